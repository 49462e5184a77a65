"""Answers in a few lines."""

from collections import defaultdict
from collections.abc import Sequence

from triton_compat.analysis.changes import Change
from triton_compat.analysis.differences import Difference
from triton_compat.analysis.findings import Cause, causes
from triton_compat.analysis.gate import Judgement
from triton_compat.analysis.support import Standing
from triton_compat.console import say
from triton_compat.report.answer import CPU_LIMIT, Answer
from triton_compat.worker.results import FAILURES
from triton_compat.worker.text import counted, excerpt

MOST = 8


def summarize(answer: Answer) -> None:
    say(f"\n{answer.evidence()}", "bold")
    width = max((len(suite.name) for suite in answer.suites[: MOST * 3]), default=0)
    for suite in answer.suites[: MOST * 3]:
        say(f"  {suite.name:{width}}  {suite.sentence()}")
    _rest(len(answer.suites) - MOST * 3, "suite")
    if answer.causes:
        say("Failures", "bold")
        list_causes(answer.causes)
    if controls := answer.controls():
        say(f"Controls: {controls}")
    if answer.changes:
        say("Since the last run: " + ", ".join(f"{count:,} {change}" for change, count in answer.changes.items()))
    _warn(answer.warnings)
    if "cpu" in answer.modes:
        say(CPU_LIMIT, "dim")


def list_causes(causes: Sequence[Cause], most: int = MOST, tests: int = 1) -> None:
    for cause in causes[:most]:
        flaky = any(result.flaky for _, result in cause.failures)
        marks = " (known)" * cause.known + " (flaky)" * flaky
        say(f"  {cause.outcome}{marks} on {cause.releases()}: {cause.summary}", "yellow" if cause.known else "red")
        _list_tests(cause.tests, tests)
    _rest(len(causes) - most, "cause")


def _warn(warnings: Sequence[str]) -> None:
    for warning in warnings[:MOST]:
        say(excerpt(warning, 800), "yellow")
    _rest(len(warnings) - MOST, "warning")


def _rest(count: int, noun: str) -> None:
    if count > 0:
        say(f"  and {counted(count, f'more {noun}')}")


def pronounce(judgement: Judgement) -> None:
    for title, supports in (("Suites", judgement.suites), ("Kernels", judgement.kernels)):
        if supports:
            say(title, "bold")
        for one in supports:
            say(f"  {one.name}: {one.specifier or 'no range'}")
            say(f"    {one.sentence()}", "dim")
    if judgement.declared is None:
        say("No range is declared, here or in pyproject.toml, so the whole run decides.", "bold")
    else:
        inside = judgement.deciding.sentence() or "the run has no cell inside it"
        say(f"Declared triton{judgement.declared}: {inside}", "bold")
    list_causes(judgement.causes)
    _warn(judgement.gaps)
    if judgement.unmeasured:
        say(f"Claimed, but never measured: {', '.join(judgement.unmeasured)}", "yellow")
    for asked in judgement.narrowing:
        say(f"This run was narrowed, and says nothing of other tests: {asked}", "yellow")
    if judgement.suggestion:
        say(f"Declare: triton{judgement.suggestion}", "bold")
    elif judgement.deciding.releases(Standing.WORKS):
        say("There is no range to declare: it takes releases, and the index's list of those in between.")
    else:
        say("There is no range to declare: no release was shown to work on a GPU.")


def list_differences(found: Sequence[Difference]) -> None:
    for change in Change:
        if same := [difference for difference in found if difference.change is change]:
            say(f"{change.capitalize()}: {len(same):,}", "bold")
            others: dict[str, list[str]] = defaultdict(list)
            failures = []
            for difference in same:
                sides = list(filter(None, (difference.old, difference.new)))
                cell, result = sides[0 if change is Change.FIXED else -1]
                if result.outcome in FAILURES and not result.control and change is not Change.GONE:
                    failures.append((cell, result))
                else:
                    others[" to ".join(side[1].outcome for side in sides)].append(result.test)
            list_causes(causes(failures), most=5 * MOST, tests=5)
            for outcomes, tests in others.items():
                say(f"  {outcomes}")
                _list_tests(list(dict.fromkeys(tests)), 5)
    if not found:
        say("No outcome differs.")


def _list_tests(tests: list[str], most: int) -> None:
    say("    " + "\n    ".join(tests[:most]) + f" and {len(tests) - most:,} more" * (len(tests) > most))
