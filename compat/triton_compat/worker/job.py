"""What the host asks of a worker. It travels as a pickle between Python versions, so paths are strings."""

import os
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, cast

from triton_compat.worker.results import Cell

Autotune = Literal["first", "all", "timed"]


@dataclass(frozen=True)
class Suite:
    name: str
    paths: tuple[str, ...]
    """Relative to the job's root."""
    select: tuple[str, ...] = ()
    """As pytest arguments."""
    env: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Seat:
    """A cell, and where its Triton is."""

    cell: Cell
    triton: str
    """The folder that holds the `triton` package."""
    compile_cache: str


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

    def save(self, path: Path) -> None:
        path.write_bytes(pickle.dumps(self, protocol=4))

    @staticmethod
    def load(path: Path) -> "Job":
        return cast(Job, pickle.loads(path.read_bytes()))


@dataclass(frozen=True)
class Batch:
    """The work of one pytest process."""

    seat: Seat
    suite: Suite
    tests: tuple[str, ...] | None = None
    """None: all that it collects."""
    unimportable: tuple[str, ...] = ()
    """Files and folders that killed an earlier process while it collected them."""
    dry: bool = False
    """In cpu mode: reach and compile the launches, and compute nothing."""
    alone: bool = False


def cores() -> int:
    return len(os.sched_getaffinity(0))


def default_jobs() -> int:
    """A process for each core, as far as 3 GB of memory for each allows."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return max(1, min(cores(), memory // (3 << 30)))
