"""The work that a supervisor gives to one pytest process."""

from collections.abc import Mapping
from dataclasses import dataclass

from triton_compat.core.jobs import Seat, Suite
from triton_compat.core.resume.inputs import Settings


@dataclass(frozen=True)
class Trial:
    """One way to run a test. A result may take several trials: see `schedule/follow_up_trials.py`."""

    configuration: int = 0
    """Which of its configurations each autotuned kernel takes."""
    alone: bool = False
    """No other process of the run may work meanwhile."""
    dry: bool = False
    """In cpu mode, reach and compile the launches, and compute nothing."""
    front_end: bool = False
    """In cpu mode, run the IR from before Triton's passes."""
    ahead: bool = False
    """Fill the compile cache with all that a GPU host will need."""
    survey: bool = False
    """Only note which kernels it calls, for choosing a sample."""
    repeat: int = 0
    """Tells apart trials that are otherwise equal."""
    in_order: bool = False
    """Run the tests that came before it first, as in its first trial."""
    blame: bool = False
    """Wait for each launch, to see which one faults."""
    memcheck: bool = False
    timing: bool = False
    hunt: bool = False
    suspects: tuple[str, ...] = ()
    """For a hunt that confirms, the builds that it is to look at."""


@dataclass(frozen=True)
class Batch:
    """Tests of one suite in one cell, all to be tried in the same way."""

    seat: Seat
    suite: Suite
    trial: Trial
    tests: tuple[str, ...] | None = None
    """None stands for all the tests that the process collects."""
    sequence: tuple[str, ...] = ()
    """For a trial in order, `tests` with those that lead up to them. Only the endings of `tests` count."""
    unimportable: tuple[str, ...] = ()
    """Files and folders that killed an earlier process while it collected them."""
    helps: bool = False
    """It has no tests of its own. It collects all, and then takes over some from another process."""
    round: int = 1
    """After an edit, a suite's tests may run in several rounds."""
    left_behind: Mapping[str, Settings] | None = None
    """The settings that tests are known to leave. The process makes those of tests that it passes over, if any."""
