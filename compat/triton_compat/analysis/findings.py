"""What a reader has to know beside the ranges: failures by cause, gaps, and `known` entries that no longer hold."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from triton_compat.analysis import ranges, support
from triton_compat.worker import verdict
from triton_compat.worker.results import FAILURES, Cell, Column, Known, Outcome, Result

_NUMBERS = re.compile(r"0x[0-9a-f]+|(?<![\w.])-?\d[\d,.]*(e[-+]?\d+)?")


@dataclass(frozen=True)
class Cause:
    outcome: Outcome
    summary: str
    known: bool
    failures: tuple[tuple[Cell, Result], ...]

    @property
    def tests(self) -> list[str]:
        return list(dict.fromkeys(result.test for _, result in self.failures))

    def releases(self) -> str:
        cells = [cell for cell, _ in self.failures]
        wheels = dict.fromkeys(support.build_name(cell) for cell in cells if cell.origin)
        released = ranges.in_words({cell.triton for cell in cells if not cell.origin}, cells[0].published)
        return ", ".join(filter(None, (released, *wheels)))


def failures(columns: Iterable[Column]) -> list[tuple[Cell, Result]]:
    """Missed controls are among them, and caught ones are not."""
    return [
        (column.cell, result)
        for column in columns
        for result in column.results
        if (verdict.unexpected(column.cell, result) if result.control else result.outcome in FAILURES)
    ]


def causes(found: Iterable[tuple[Cell, Result]]) -> list[Cause]:
    """Grouped by their reason or, but for its numbers, their message. The unexpected come first, then the widest."""
    groups = defaultdict(list)
    for cell, result in found:
        known = not verdict.unexpected(cell, result)
        summary = _summary(result, known)
        groups[result.outcome, known, summary if known else (result.suite, _NUMBERS.sub("#", summary))].append(
            (cell, result)
        )
    grouped = [
        Cause(outcome, _summary(same[0][1], known), known, tuple(same)) for (outcome, known, _), same in groups.items()
    ]
    return sorted(grouped, key=lambda cause: (cause.known, -len(cause.failures)))


def _summary(result: Result, known: bool) -> str:
    if result.control:
        return f"A control was missed: it should end in {' or '.join(result.control)}."
    return result.known if known and result.known else result.message.strip().partition("\n")[0][:300] or "No message."


def gaps(columns: Iterable[Column]) -> dict[str, list[Cell]]:
    """The incomplete cells, by their reason."""
    found = defaultdict(list)
    for column in columns:
        if reason := verdict.incomplete(column):
            found[reason].append(column.cell)
    return dict(found)


def stale(columns: Sequence[Column]) -> list[str]:
    """Each expected failure whose tests all passed on a GPU."""
    outcomes: dict[Known, set[Outcome]] = defaultdict(set)
    for column in columns:
        if column.cell.mode != "cpu":
            for result in column.results:
                entries = [entry for entry in column.cell.known if verdict.covers(entry, column.cell, result.test)]
                if result.known and not entries:  # the test's own xfail
                    entries = [Known((result.test,), result.known)]
                for entry in entries:
                    outcomes[entry].add(result.outcome)
    return [
        f"{', '.join(entry.tests)} ({entry.reason})" for entry, seen in outcomes.items() if seen == {Outcome.PASSED}
    ]


def gap_notes(columns: Sequence[Column]) -> list[str]:
    return [f"Incomplete: {', '.join(cell.id for cell in cells)}. {reason}" for reason, cells in gaps(columns).items()]


def narrowing(columns: Iterable[Column]) -> list[str]:
    """What the command line took away from the suites, which limits what "works" covers."""
    return list(
        dict.fromkeys(
            " ".join(asked) for column in columns if (asked := (*column.cell.tests, *column.cell.pytest_args))
        )
    )
