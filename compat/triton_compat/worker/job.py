"""What the host asks of a worker. It travels as a pickle between Python versions, so paths are strings."""

import os
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, cast

from triton_compat.worker.results import Cell, Result

Autotune = Literal["first", "all", "timed"]
Purpose = Literal["run", "compile", "explain"]


@dataclass(frozen=True)
class Suite:
    name: str
    paths: tuple[str, ...]
    """Relative to the job's root."""
    select: tuple[str, ...] = ()
    """As pytest arguments."""
    env: dict[str, str] = field(default_factory=dict)
    poison: bool = True


@dataclass(frozen=True)
class Variation:
    """What an experiment changes."""

    env: dict[str, str] = field(default_factory=dict)
    options: dict[str, object] = field(default_factory=dict)
    """Of every launch, such as num_warps."""
    record: str | None = None
    """A folder in which to keep each launch's code."""
    capture: bool = False
    """Keep each launch there as a script too, with its tensors."""


@dataclass(frozen=True)
class Seat:
    """A cell, and where its Triton is."""

    cell: Cell
    triton: str
    """The folder that holds the `triton` package."""
    compile_cache: str
    done: tuple[Result, ...] = ()
    """From the run that this one resumes."""
    variation: Variation = field(default_factory=Variation)


@dataclass(frozen=True)
class Job:
    """Cells that share one torch."""

    root: str
    """The folder of matrix.yaml."""
    out: str
    seats: tuple[Seat, ...]
    suites: tuple[Suite, ...]
    timeout: float
    jobs: int
    control: str
    """Where the workers of one run find its locks."""
    autotune: Autotune = "first"
    packages: str | None = None
    """What `install` brought."""
    needs: tuple[str, ...] = ()
    """Requirements that the environment itself has to meet."""
    purpose: Purpose = "run"
    """`compile` only fills the compile caches."""
    other_cells: int = 0
    """How many more the run has, in other workers."""

    @property
    def threads(self) -> int:
        """For each process's work on the CPU. One that runs alone gets every core, as under plain pytest."""
        fans_out = self.autotune == "all" or self.purpose == "explain"
        batches = (len(self.seats) + self.other_cells) * len(self.suites)
        return max(1, cores() // (self.jobs if fans_out else min(self.jobs, batches)))

    def save(self, path: Path) -> None:
        path.write_bytes(pickle.dumps(self, protocol=4))

    @staticmethod
    def load(path: Path) -> "Job":
        return cast(Job, pickle.loads(path.read_bytes()))


@dataclass(frozen=True)
class Trial:
    """One way to run a test. A result may take several: see `examination`."""

    configuration: int = 0
    """Which of its configurations each autotuned kernel takes."""
    alone: bool = False
    dry: bool = False
    """In cpu mode: reach and compile the launches, and compute nothing."""
    repeat: int = 0
    blame: bool = False
    """Wait for each launch, to see which one faults."""
    memcheck: bool = False
    timing: bool = False


@dataclass(frozen=True)
class Batch:
    """The work of one pytest process."""

    seat: Seat
    suite: Suite
    trial: Trial
    tests: tuple[str, ...] | None = None
    """None: all that it collects."""
    unimportable: tuple[str, ...] = ()
    """Files and folders that killed an earlier process while it collected them."""


def cores() -> int:
    return len(os.sched_getaffinity(0))


def default_jobs() -> int:
    """A process for each core, as far as 3 GB of memory for each allows."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return max(1, min(cores(), memory // (3 << 30)))
