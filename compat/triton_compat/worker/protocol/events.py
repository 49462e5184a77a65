"""What a pytest process tells its supervisor."""

import math
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import FileIO
from multiprocessing.connection import Connection
from typing import Any

from triton_compat.core.model.cells import Measurement
from triton_compat.core.model.results import Fault, Finding, Hunted, Outcome, Result, TestId
from triton_compat.core.resume.recording import Usage
from triton_compat.worker.protocol.configurations import Configuration, Tuning
from triton_compat.worker.protocol.variations import Try

NOTHING_HUNTED = Hunted(0, 0, 0)
NEXT_TEST = b"\0triton-compat: next test\0"
"""It stands in a process's output before each test's own."""


class CannotRun(Exception):
    """The cell is not what its column says, or cannot use its GPU. It reaches the supervisor as `Unusable`."""


@dataclass(frozen=True)
class Measured:
    measurement: Measurement


@dataclass(frozen=True)
class Unusable:
    """No test can run, through no fault of the tests."""

    reason: str
    starved: bool = False
    """It ran out of memory, which other processes may have taken."""


@dataclass(frozen=True)
class Usable:
    """Takes back an `Unusable` that was sent ahead of a step which might have killed the process."""


@dataclass(frozen=True)
class Collecting:
    path: TestId | None
    """The file or folder that is being imported, or None once that is over."""


@dataclass(frozen=True)
class Collected:
    """The answer is the tests to run, in order."""

    tests: dict[TestId, tuple[Fault, ...]]
    """Each test's id, with the outcomes of its `control` marker."""


@dataclass(frozen=True)
class Used:
    """All that the process has used so far. It comes when a suite has been listed, and after the last test."""

    usage: Usage


@dataclass(frozen=True)
class Forked:
    """The batch goes on in this child of a template."""

    pid: int


@dataclass(frozen=True)
class Ended:
    """A template's child has exited with status 0. The answer is the files of another group."""


@dataclass(frozen=True)
class Started:
    test: TestId
    xfail: str | None
    """The reason of its `xfail` marker, in case the process dies before it can report."""


@dataclass(frozen=True)
class Compiling:
    kernel: str
    seconds: float = math.inf
    """A shorter limit than the usual one, for this and all that it compiles in turn."""


@dataclass(frozen=True)
class Compiled:
    hit: bool | None
    """Whether the compile cache had the kernel. It is None after a build of our own, which is not counted."""


@dataclass(frozen=True)
class Tuned:
    """It is sent before the launch, which may kill the process."""

    tuning: Tuning


@dataclass(frozen=True)
class Screening:
    """A configuration is being tried that the test did not ask for. So a death now is not the test's."""

    name: str
    """A fresh process knows the screening by this."""
    configuration: Configuration


@dataclass(frozen=True)
class Screened:
    """The test goes on."""


@dataclass(frozen=True)
class CostAhead:
    """Says what the run is about to spend. The user is told once."""

    message: str


@dataclass(frozen=True)
class Failing:
    """The running test has failed. It is sent at once, since the process may die before the test ends."""

    result: Result


@dataclass(frozen=True)
class Suspect:
    build: str
    """A fresh process knows it by this. The finding's words may differ there, if the build has a race."""
    finding: Finding
    without_its_configuration: str = ""
    """For a declared build, the line that takes it from the autotuner's list."""


@dataclass(frozen=True)
class OwnFault:
    """What a kernel does wrong in one of its declared configurations, whatever compiles it."""

    configuration: Configuration
    outcome: Outcome
    message: str
    race: Finding | None = None


@dataclass(frozen=True)
class Hunting:
    """What the hunt has come to in the running test. It is sent at each step, since a build may kill the process."""

    hunted: Hunted = NOTHING_HUNTED
    suspects: tuple[Suspect, ...] = ()
    own_faults: tuple[OwnFault, ...] = ()
    launched_builds: frozenset[str] = frozenset()
    sound_builds: frozenset[str] = frozenset()
    sound_configurations: frozenset[Configuration] = frozenset()
    obstacle: str = ""
    """What keeps the hunt from working at all, such as a missing C compiler."""


@dataclass(frozen=True)
class Bulk:
    """How large a test's launches were. Unlike its time, that is the same on every machine."""

    elements: int = 0
    long_axes: int = 0
    """The most axes longer than 1 that one of their tensors had."""


@dataclass(frozen=True)
class Varying:
    """What the running test's variations have come to. One counts as left out until it ends, in case it kills us."""

    tries: tuple[Try, ...] = ()
    is_trying: bool = False


@dataclass(frozen=True)
class Finished:
    """The ending of one trial of one test."""

    result: Result
    starved: bool = False
    """It ran out of memory or time, which other processes may have taken."""
    tunings: tuple[Tuning, ...] = ()
    killed_a_screening: tuple[Configuration, ...] = ()
    """The configurations that ended an earlier process of this trial."""
    needs_no_numbers: bool = False
    """For a failure in a dry run, whether it is sure to come with any numbers."""
    came_after_others: bool = False
    apart: bool = False
    """For a failure, whether it may come of running the test's group apart from the others."""
    hunting: Hunting = Hunting()
    varying: Varying = Varying()
    bulk: Bulk = Bulk()
    is_chosen: bool = False
    """Whether --vary takes this case of its function."""


Event = (
    Measured
    | Unusable
    | Usable
    | Collecting
    | Used
    | Forked
    | Ended
    | Collected
    | Started
    | Compiling
    | Compiled
    | Tuned
    | Screening
    | Screened
    | CostAhead
    | Failing
    | Hunting
    | Varying
    | Finished
)


class Channel:
    """The pytest process's end of its pipe to the supervisor."""

    def __init__(self, connection: Connection | None) -> None:
        """In the foreground there is no supervisor, and so no connection."""
        self._connection = connection
        self.is_supervised = connection is not None
        self._owner = os.getpid()
        self._lock = threading.RLock()
        self._measured: set[Measurement] = set()
        self._output = FileIO(os.dup(1), "w") if connection else None  # A test may redirect the usual one.

    def send(self, event: Event) -> None:
        # If a test has forked, its child must not speak for it.
        if self._connection is None or os.getpid() != self._owner:
            return
        with self._lock:
            for stream in (sys.__stdout__, sys.__stderr__):
                if stream and not stream.closed:
                    stream.flush()
            if self._output and isinstance(event, Started):
                self._output.write(NEXT_TEST)
            self._connection.send(event)

    def ask(self, event: Collected | Ended) -> Any:
        """Sends an event, and waits for the supervisor's answer."""
        with self._lock:
            self.send(event)
            return self._connection.recv() if self._connection and os.getpid() == self._owner else None

    def measure(self, measurement: Measurement) -> None:
        """Sends each measurement once."""
        if measurement not in self._measured:
            self._measured.add(measurement)
            self.send(Measured(measurement))

    def take_over(self) -> None:
        """Lets a template's child speak. What the template has measured holds for each of its children."""
        self._owner = os.getpid()
        self.send(Forked(self._owner))
        for measurement in self._measured:
            self.send(Measured(measurement))

    @contextmanager
    def building(self, kernel: str, seconds: float = math.inf) -> Iterator[None]:
        """Stops the test's clock during a build of our own, as it is stopped while Triton compiles."""
        self.send(Compiling(kernel, seconds))
        try:
            yield
        finally:
            self.send(Compiled(hit=None))
