"""What the marks `known` and `control` make of a result, and the exit code that follows."""

from collections.abc import Iterable
from dataclasses import replace
from enum import IntEnum
from fnmatch import fnmatchcase
from typing import Literal

from triton_compat.worker.results import FAILURES, Cell, Column, Known, Outcome, Result

ControlStatus = Literal["caught", "missed", "not-checked"]
MEMORY_DETECTORS = frozenset({"bounds", "memcheck"})


class ExitCode(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    INCOMPLETE = 3
    INTERRUPTED = 130


def matches(test: str, patterns: Iterable[str]) -> bool:
    """Only `*` and `?` are wildcards, because test ids are full of brackets."""
    return any(fnmatchcase(test, pattern.replace("[", "[[]")) for pattern in patterns)


def covers(entry: Known, cell: Cell, test: str) -> bool:
    return (
        (not entry.mode or cell.mode in entry.mode)
        and (not entry.arch or cell.arch in entry.arch)
        and matches(test, entry.tests)
    )


def marked(column: Column) -> Column:
    """The column with its cell's `known` entries applied."""

    def mark(result: Result) -> Result:
        if result.outcome in FAILURES and not result.control:
            for entry in column.cell.known:
                if covers(entry, column.cell, result.test) and result.outcome in (entry.outcome or FAILURES):
                    return replace(result, known=entry.reason)
        return result

    return replace(column, results=tuple(map(mark, column.results))) if column.cell.known else column


def control_status(cell: Cell, result: Result) -> ControlStatus | None:
    if not result.control:
        return None
    if result.outcome in result.control:
        return "caught"
    if result.outcome in FAILURES:
        return "missed"
    blind = set(result.control) == {Outcome.MEMORY_FAULT} and MEMORY_DETECTORS.isdisjoint(cell.detectors)
    return "missed" if result.outcome in (Outcome.PASSED, Outcome.INTERPRETED) and not blind else "not-checked"


def unexpected(cell: Cell, result: Result) -> bool:
    if result.control:
        return control_status(cell, result) == "missed"
    return result.outcome in FAILURES and result.known is None


def incomplete(column: Column) -> str | None:
    """Why a column cannot be taken as whole, if it cannot."""
    if column.cell.problem:
        return column.cell.problem
    for result in column.results:
        if result.outcome is Outcome.NOT_RUN:
            return result.message or "A test was not run."
    if column.cell.state != "finished":
        return "The cell did not finish."
    return None if column.results else "No test was collected."


def exit_code(columns: Iterable[Column]) -> ExitCode:
    """For columns that are `marked`."""
    columns = list(columns)
    if any(unexpected(column.cell, result) for column in columns for result in column.results):
        return ExitCode.FAILED
    return ExitCode.INCOMPLETE if not columns or any(map(incomplete, columns)) else ExitCode.OK
