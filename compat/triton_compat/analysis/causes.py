"""Groups failures and findings by their cause, so that one fault in many tests is reported once."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from triton_compat.analysis import support
from triton_compat.core.model import findings, verdicts
from triton_compat.core.model.cells import Column
from triton_compat.core.model.results import (
    DEPRECATION,
    FAILURES,
    FINDING_KINDS,
    MISCOMPILE,
    REACHES,
    RIGHT,
    Finding,
    FindingKind,
    Outcome,
    Remedy,
    Result,
)
from triton_compat.core.safe_text import first_few, first_line
from triton_compat.core.system import atomic

Failure = tuple[Column, Result]
Sighting = tuple[Column, Result, Finding]

LONGEST_SUMMARY = 300
KEY_LENGTH = 10
MOST_KERNELS = 3
_TIED_TO_TESTS = [kind for kind in FINDING_KINDS if kind != DEPRECATION]
_NUMBERS = re.compile(r"0x[0-9a-f]+|(?<![\w.])-?\d[\d,.]*(e[-+]?\d+)?")


@dataclass(frozen=True)
class Cause:
    """Failures, or findings, that seem to have the same fault behind them."""

    key: str
    """It is the same in every run that has this cause, so that a link to it lasts."""
    outcome: Outcome | FindingKind
    summary: str
    known: bool
    failures: tuple[Failure, ...]
    kernels: tuple[str, ...] = ()
    """The kernels that its findings name."""
    whole_cells: tuple[Column, ...] = ()
    """The columns that have it outside any test. Only a deprecation has such, and it may have no `failures`."""
    is_a_warning: bool = False
    findings: tuple[Finding, ...] = ()
    """One for each of `failures`, if it is a cause of findings."""

    @property
    def finding(self) -> Finding | None:
        return self.findings[0] if self.findings else None

    @property
    def script(self) -> str:
        """The standalone script of the first finding that has one."""
        return next((finding.script for finding in self.findings if finding.script), "")

    @property
    def reach(self) -> str:
        """For a miscompile, says how near real use comes to it."""
        reached_by = {finding.reached_by for finding in self.findings}
        return next((words for reach, words in REACHES.items() if reach in reached_by), "")

    @property
    def builds(self) -> list[str]:
        """Names the wrong builds of a known miscompile, whose summary is only its reason."""
        is_hidden = self.known and self.outcome == MISCOMPILE
        return list(dict.fromkeys(first_line(finding.message) for finding in self.findings if is_hidden))

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """Returns those that hold for each of its findings."""
        return _shared_remedies(self.findings)

    def remedies_of(self, build: str) -> tuple[Remedy, ...]:
        """Returns what avoids one of its `builds`, without the `remedies` that avoid them all."""
        own = [finding for finding in self.findings if first_line(finding.message) == build]
        for_all_builds = self.remedies
        return tuple(remedy for remedy in _shared_remedies(own) if remedy not in for_all_builds)

    @property
    def blame(self) -> str:
        """Says where a failure lies, as far as its summary does not."""
        results = [result for _, result in self.failures]
        if self.findings or self.known or not results or results[0].control:
            return ""
        kernels = [name for name in _suspected(results[0]) if name not in re.findall(r"\w+", self.summary)]
        sentences = [
            kernels and f"In {first_few(kernels, MOST_KERNELS)}.",
            all(result.passes_are_to_blame for result in results) and "Triton's passes are to blame.",
        ]
        return " ".join(sentence for sentence in sentences if sentence)

    @property
    def tests(self) -> list[str]:
        return list(dict.fromkeys(result.test for _, result in self.failures))

    @property
    def passing_tests(self) -> set[str]:
        """The tests whose own checks held, so that only the finding shows the fault."""
        return {result.test for _, result in self.failures if result.outcome in RIGHT}

    @property
    def can_be_debugged(self) -> bool:
        """Whether plain pytest stops at it. Only the hunt shows a miscompile."""
        return not self.known and not self.is_a_warning and self.outcome != MISCOMPILE

    @property
    def suites(self) -> list[str]:
        return list(dict.fromkeys(result.suite for _, result in self.failures))

    def releases(self) -> str:
        """Says in words which releases it was seen on, and then which other builds."""
        return support.builds_in_words([*self.whole_cells, *(column for column, _ in self.failures)])


def of(columns: Sequence[Column]) -> list[Cause]:
    """Returns the causes of all that fails a run. A missed control is a failure, and a caught one is not."""
    failures: list[Failure] = []
    for column in columns:
        failures += [(column, result) for result in column.results if _is_a_failure(column, result)]
    # A finding is listed before the failures, of which it may well be the reason.
    found = [cause for kind in _TIED_TO_TESTS for cause in of_findings(columns, kind) if not cause.is_a_warning]
    return sorted([*found, *grouped(failures)], key=lambda cause: cause.known)


def of_warnings(columns: Sequence[Column]) -> list[Cause]:
    """Returns the causes of the findings that are no failures, and that nobody expected."""
    found = [cause for kind in _TIED_TO_TESTS for cause in of_findings(columns, kind) if cause.is_a_warning]
    return [*(cause for cause in found if not cause.known), *_of_deprecations(columns)]


def of_findings(columns: Iterable[Column], kind: FindingKind) -> list[Cause]:
    return grouped_findings(_sightings(columns, kind))


def grouped_findings(sightings: Iterable[Sighting]) -> list[Cause]:
    """Groups findings of one kind and kernel that have the same reason, the same line of code, or the same summary."""
    groups: dict[Hashable, list[Sighting]] = defaultdict(list)
    for column, result, finding in sightings:
        shared = finding.known or finding.place or first_line(finding.message)
        likeness = (finding.kind, finding.kernel, finding.known is None, shared)
        groups[likeness].append((column, result, finding))
    return _in_order(_cause_of_findings(_key(likeness), group) for likeness, group in groups.items())


def grouped(failures: Iterable[Failure]) -> list[Cause]:
    """Groups failures into causes. The unexpected ones come first, and then those with the most failures."""
    groups: dict[Hashable, list[Failure]] = defaultdict(list)
    for column, result in failures:
        groups[_likeness(column, result)].append((column, result))
    return _in_order(_cause(_key(likeness), group) for likeness, group in groups.items())


def _sightings(columns: Iterable[Column], kind: FindingKind) -> Iterator[Sighting]:
    for column in columns:
        for result in column.results:
            if result.findings:
                yield from ((column, result, finding) for finding in findings.of_kind(result, kind))


def _of_deprecations(columns: Sequence[Column]) -> list[Cause]:
    """One of Triton's warnings is one cause, however many kernels and cells it is given for."""
    in_tests: dict[str, list[Sighting]] = defaultdict(list)
    in_cells: dict[str, list[Column]] = defaultdict(list)
    for column, result, finding in _sightings(columns, DEPRECATION):
        if finding.known is None:
            in_tests[first_line(finding.message)].append((column, result, finding))
    for column in columns:
        # These belong to no test, so only an entry for all tests expects them.
        expected = (
            DEPRECATION in entry.outcome and verdicts.covers(entry, column, "") for entry in column.policy.known
        )
        for text in () if any(expected) else column.measured.deprecations:
            in_cells[first_line(text)].append(column)
    return [
        Cause(
            key=_key((DEPRECATION, summary)),
            outcome=DEPRECATION,
            summary=summary,
            known=False,
            failures=tuple((column, result) for column, result, _ in in_tests[summary]),
            kernels=tuple(sorted({finding.kernel for _, _, finding in in_tests[summary]})),
            whole_cells=tuple(in_cells[summary]),
            is_a_warning=True,
        )
        for summary in sorted({*in_cells, *in_tests})
    ]


def _key(likeness: Hashable) -> str:
    return atomic.digest(likeness)[:KEY_LENGTH]


def _in_order(causes: Iterable[Cause]) -> list[Cause]:
    return sorted(causes, key=lambda cause: (cause.known, -len(cause.failures)))


def _is_a_failure(column: Column, result: Result) -> bool:
    if result.control:
        return verdicts.unexpected(column, result)
    return result.outcome in FAILURES


def _likeness(column: Column, result: Result) -> Hashable:
    """Returns what failures of one cause share: a known reason, or a suite, kernels and a message but for numbers."""
    known = not verdicts.ended_unexpectedly(column, result)
    summary = _summary(result, known)
    if known:
        return result.outcome, summary
    return result.outcome, result.suite, _NUMBERS.sub("#", summary), *_suspected(result)


def _suspected(result: Result) -> list[str]:
    """Wrong numbers all read alike, so only the kernels tell one such fault from another."""
    if named := findings.kernel_at_fault(result):
        return [named]
    return sorted({kernel.name for kernel in result.kernels}) if result.outcome is Outcome.WRONG_RESULT else []


def _cause(key: str, failures: list[Failure]) -> Cause:
    column, result = failures[0]
    known = not verdicts.ended_unexpectedly(column, result)
    return Cause(key, result.outcome, _summary(result, known), known, tuple(failures))


def _cause_of_findings(key: str, sightings: list[Sighting]) -> Cause:
    _, _, first = sightings[0]
    summary = first.known or first_line(first.message)[:LONGEST_SUMMARY] or "No message."
    if first.kernel not in re.findall(r"\w+", summary):
        summary = f"{first.kernel}: {summary}"
    found = tuple(finding for _, _, finding in sightings)
    places = tuple((column, result) for column, result, _ in sightings)
    is_a_warning = not any(finding.fails_the_run for finding in found)
    is_known = first.known is not None
    return Cause(key, first.kind, summary, is_known, places, (first.kernel,), is_a_warning=is_a_warning, findings=found)


def _summary(result: Result, known: bool) -> str:
    if result.control:
        return f"A control was missed: it should end in {' or '.join(result.control)}."
    if known and result.known:
        return result.known
    return first_line(result.message)[:LONGEST_SUMMARY] or "No message."


def _shared_remedies(found: Sequence[Finding]) -> tuple[Remedy, ...]:
    offered = dict.fromkeys(remedy for finding in found for remedy in finding.remedies)
    return tuple(remedy for remedy in offered if all(remedy in finding.remedies for finding in found))
