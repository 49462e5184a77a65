"""The answer: on which releases a suite or a kernel works."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from packaging.version import Version

from triton_compat.analysis import ranges
from triton_compat.worker.results import FAILURES, Cell, Column, Outcome, Result


class Standing(StrEnum):
    """Of several cells for one release, the one that is last here decides."""

    UNTESTED = "untested"
    CPU_ONLY = "cpu-only"
    WORKS = "works"
    PARTIAL = "partial"
    INCOMPLETE = "incomplete"
    FAILS = "fails"


WORDS = {
    Standing.WORKS: "works on",
    Standing.FAILS: "fails on",
    Standing.CPU_ONLY: "no fault found, but only on a CPU, for",
    Standing.PARTIAL: "skips tests that run elsewhere or are expected to fail, on",
    Standing.INCOMPLETE: "incomplete on",
    Standing.UNTESTED: "launched no kernel on",
}
_RANK = list(Standing)


@dataclass(frozen=True)
class Support:
    name: str
    standings: dict[str, Standing]
    """By `build_name`, in version order."""
    failures: dict[str, int]
    specifier: str | None
    published: tuple[str, ...]

    def releases(self, standing: Standing) -> list[str]:
        return [build for build, its in self.standings.items() if its is standing]

    def in_words(self, standing: Standing) -> str:
        builds = self.releases(standing)
        released = [build for build in builds if is_release(build)]
        others = [build for build in builds if not is_release(build)]
        return ", ".join(filter(None, (ranges.in_words(released, self.published), *others)))

    def sentence(self) -> str:
        return "; ".join(
            f"{words} {self.in_words(standing)}" for standing, words in WORDS.items() if self.releases(standing)
        )


def build_name(cell: Cell) -> str:
    """A wheel may call itself 3.9.0, and still says nothing about that release."""
    return f"{cell.triton} ({cell.origin})" if cell.origin else cell.triton


def is_release(build: str) -> bool:
    return " " not in build and not Version(build).is_prerelease and not Version(build).local


def published(columns: Iterable[Column]) -> tuple[str, ...]:
    return tuple(ranges.in_order(release for column in columns for release in column.cell.published))


def by_suite(columns: Sequence[Column], releases: Collection[str]) -> list[Support]:
    return _grouped(columns, releases, lambda result: [result.suite])


def by_kernel(columns: Sequence[Column], releases: Collection[str]) -> list[Support]:
    """A test counts for each kernel that it launches anywhere, even where it failed before the launch."""
    kernels: dict[tuple[str, str], set[str]] = defaultdict(set)
    for column in columns:
        for result in column.results:
            if result.kernels:
                kernels[result.suite, result.test] |= {f"{result.suite}: {kernel.name}" for kernel in result.kernels}
    return _grouped(columns, releases, lambda result: sorted(kernels.get((result.suite, result.test), ())))


def overall(suites: Sequence[Support], columns: Sequence[Column], releases: Collection[str]) -> Support:
    """A release works where every suite does. A suite that launches no kernel anywhere has no say."""
    voices = [suite for suite in suites if set(suite.standings.values()) != {Standing.UNTESTED}]
    standings = {}
    for build in dict.fromkeys(build_name(column.cell) for column in columns):
        found = {suite.standings[build] for suite in voices} or {Standing.UNTESTED}
        standing = max(found, key=_RANK.index)
        standings[build] = Standing.PARTIAL if standing is Standing.WORKS and len(found) > 1 else standing
    failures = {build: sum(suite.failures[build] for suite in suites) for build in standings}
    return _support("All suites", standings, failures, releases)


def _grouped(
    columns: Sequence[Column], releases: Collection[str], groups_of: Callable[[Result], list[str]]
) -> list[Support]:
    members: dict[str, list[list[Result]]] = defaultdict(lambda: [[] for _ in columns])
    for at, column in enumerate(columns):
        for result in column.results:
            if not result.control:
                for name in groups_of(result):
                    members[name][at].append(result)
    cells = [column.cell for column in columns]
    return [_judge(name, list(zip(cells, results, strict=True)), releases) for name, results in members.items()]


def _judge(name: str, shares: list[tuple[Cell, list[Result]]], releases: Collection[str]) -> Support:
    owed = {result.test for cell, results in shares if cell.mode != "cpu" for result in results if _is_a_trial(result)}
    standings: dict[str, Standing] = {}
    failures: dict[str, int] = defaultdict(int)
    for cell, results in shares:
        build = build_name(cell)
        standings[build] = max(standings.get(build, Standing.UNTESTED), _standing(cell, results, owed), key=_RANK.index)
        failures[build] += sum(result.outcome in FAILURES for result in results)
    return _support(name, standings, dict(failures), releases)


def _is_a_trial(result: Result) -> bool:
    """Whether other cells have to match it. A module that fails to import is a result, but no test."""
    return result.outcome is Outcome.PASSED or (result.outcome in FAILURES and "::" in result.test.lstrip(":"))


def _standing(cell: Cell, results: list[Result], owed: set[str]) -> Standing:
    outcomes = {result.outcome for result in results}
    if outcomes & FAILURES:
        return Standing.FAILS
    if Outcome.NOT_RUN in outcomes or cell.problem or cell.state != "finished":
        return Standing.INCOMPLETE
    launched = {result.outcome for result in results if result.launches != 0}
    if cell.mode != "cpu" and (Outcome.PASSED in launched or outcomes == {Outcome.SKIPPED}):
        passed = {result.test for result in results if result.outcome is Outcome.PASSED}
        if not owed <= passed or any(result.known and result.outcome is Outcome.SKIPPED for result in results):
            return Standing.PARTIAL
        return Standing.WORKS if passed else Standing.UNTESTED
    return Standing.CPU_ONLY if launched & {Outcome.INTERPRETED, Outcome.COMPILED} else Standing.UNTESTED


def _support(name: str, standings: dict[str, Standing], failures: dict[str, int], releases: Collection[str]) -> Support:
    measured = [build for build in standings if is_release(build)]
    good = [release for release in measured if standings[release] is Standing.WORKS]
    return Support(
        name, standings, failures, ranges.specifier(good, releases and [*releases, *measured]), tuple(releases)
    )
