"""The vocabulary that the host and the worker share: outcomes, results and cells."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Literal

Mode = Literal["gpu", "cpu", "imported"]

SCHEMA = 1
WHOLE_SUITE = "*"
"""Stands for the tests of a suite that was never collected."""

MESSAGE_LIMIT = 4_000
OUTPUT_LIMIT = 16_000


class Outcome(str, Enum):
    """From best to worst."""

    PASSED = "passed"
    INTERPRETED = "interpreted"
    COMPILED = "compiled"
    SKIPPED = "skipped"
    NOT_RUN = "not-run"
    WRONG_RESULT = "wrong-result"
    ERROR = "error"
    OUT_OF_RESOURCES = "out-of-resources"
    COMPILE_ERROR = "compile-error"
    TIMED_OUT = "timed-out"
    CRASHED = "crashed"
    MEMORY_FAULT = "memory-fault"

    def __str__(self) -> str:
        return self.value


SEVERITY = {outcome: rank for rank, outcome in enumerate(Outcome)}
FAILURES = frozenset(outcome for outcome in Outcome if SEVERITY[outcome] > SEVERITY[Outcome.NOT_RUN])


@dataclass(frozen=True, slots=True)
class Kernel:
    """One binary that a test launched."""

    name: str
    registers: int
    spills: int
    """Bytes of local memory for each thread."""
    shared: int
    """Bytes for each block."""
    microseconds: tuple[float, ...] = ()
    """With --time: the median of each round."""


@dataclass(frozen=True, slots=True)
class Result:
    """One test in one cell."""

    suite: str
    test: str
    outcome: Outcome
    message: str = ""
    output: str = ""
    seconds: float = 0.0
    launches: int | None = None
    """None where nobody counted: in imported results."""
    known: str | None = None
    """Why it was expected to fail."""
    control: tuple[Outcome, ...] = ()
    """The outcomes that this test's deliberate fault must end in."""
    note: str = ""
    kernels: tuple[Kernel, ...] = ()
    flaky: tuple[int, int] | None = None
    """For a failure that came and went: in how many tries it failed, and how many there were."""


def worst(results: Iterable[Result]) -> Result:
    """Ties go by content, so that order never matters."""
    return max(results, key=lambda result: (SEVERITY[result.outcome], result.known is None, repr(result)))


@dataclass(frozen=True)
class Known:
    """An entry of `known` in matrix.yaml. A field left empty limits nothing."""

    tests: tuple[str, ...]
    reason: str
    triton: str = ""
    mode: tuple[str, ...] = ()
    arch: tuple[str, ...] = ()
    outcome: tuple[Outcome, ...] = ()


@dataclass(frozen=True)
class Cell:
    """One column, as cell.json holds it: first as planned, then as the worker measured it."""

    id: str
    triton: str
    mode: Mode
    torch: str | None = None
    arch: str | None = None
    origin: str = ""
    """Tells a wheel, or another index's build, from the release of that version."""
    state: Literal["planned", "running", "finished"] = "planned"
    problem: str | None = None
    """Why the cell is incomplete."""
    engine: str | None = None
    python: str | None = None
    wheel_hash: str | None = None
    ptxas: str | None = None
    gpu: str | None = None
    driver: str | None = None
    detectors: tuple[str, ...] = ()
    started: str | None = None
    seconds: float | None = None
    exit_status: int | None = None
    collected: int = 0
    cache: tuple[int, int] | None = None
    """How many compiles the cache answered, and how many it did not."""
    config: str | None = None
    """The path of matrix.yaml as it was given, for the command that reproduces a result."""
    suites: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    """The patterns of --test, if only some were asked for."""
    pytest_args: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    """Which of `confirm`, `sanitize` and `time` were asked for."""
    inputs: str | None = None
    """A hash of all that its results depend on, for --resume."""
    known: tuple[Known, ...] = ()
    """The entries that cover this Triton release."""
    published: tuple[str, ...] = ()
    """The Triton releases that existed, so that a range can leave out those that nobody measured."""


@dataclass(frozen=True)
class Column:
    """A cell with its results."""

    cell: Cell
    results: tuple[Result, ...]
    logs: tuple[Path, ...] = field(default=(), compare=False)
