"""Each kernel's registers, spills, shared memory and time across releases."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from triton_compat.worker.results import Cell, Column, Kernel

# Whole processes differ by a few percent however often one launch is repeated, and events tick in 0.5 µs.
MARGIN = 0.05
RESOLUTION = 1.0
FEWEST_ROUNDS = 3


@dataclass(frozen=True)
class Trend:
    """One launch of one test."""

    suite: str
    kernel: str
    test: str
    points: dict[int, Kernel]
    """By column."""


@dataclass(frozen=True)
class Slowdown:
    trend: Trend
    before: Cell
    after: Cell
    ratio: float


def trends(columns: Sequence[Column]) -> list[Trend]:
    points: dict[tuple[str, str, str, int], dict[int, Kernel]] = defaultdict(dict)
    for at, column in enumerate(columns):
        for result in column.results:
            if result.kernels and not result.control:
                seen: dict[str, int] = defaultdict(int)
                for kernel in result.kernels:
                    seen[kernel.name] += 1
                    points[result.suite, kernel.name, result.test, seen[kernel.name]][at] = kernel
    return [Trend(suite, kernel, test, found) for (suite, kernel, test, _), found in points.items()]


def slower(before: Sequence[float], after: Sequence[float]) -> bool:
    """Every round after is slower than every round before, and the medians differ by more than the rounds scatter."""
    if min(len(before), len(after)) < FEWEST_ROUNDS or min(after) <= max(before):
        return False
    noise = max(median(abs(time - median(rounds)) for time in rounds) for rounds in (before, after))
    return median(after) - median(before) > max(4 * noise, MARGIN * median(before), RESOLUTION)


def slowdowns(found: Sequence[Trend], columns: Sequence[Column]) -> list[Slowdown]:
    """From each timed release to the next on the same GPU; the largest first."""
    flagged = []
    for trend in found:
        timed = [(columns[at].cell, kernel.microseconds) for at, kernel in trend.points.items() if kernel.microseconds]
        for (old, before), (new, after) in pairwise(sorted(timed, key=lambda point: point[0].gpu or "")):
            if old.gpu == new.gpu and slower(before, after):
                flagged.append(Slowdown(trend, old, new, median(after) / max(median(before), RESOLUTION)))
    return sorted(flagged, key=lambda slowdown: -slowdown.ratio)
