"""The answer in a few lines."""

from collections.abc import Sequence

from triton_compat.analysis.findings import Cause
from triton_compat.console import say
from triton_compat.report.answer import CPU_LIMIT, Answer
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
    for warning in answer.warnings[:MOST]:
        say(excerpt(warning, 800), "yellow")
    _rest(len(answer.warnings) - MOST, "warning")
    if "cpu" in answer.modes:
        say(CPU_LIMIT, "dim")


def list_causes(causes: Sequence[Cause], most: int = MOST) -> None:
    for cause in causes[:most]:
        first, *others = cause.tests
        flaky = any(result.flaky for _, result in cause.failures)
        marks = " (known)" * cause.known + " (flaky)" * flaky
        say(f"  {cause.outcome}{marks} on {cause.releases()}: {cause.summary}", "yellow" if cause.known else "red")
        say(f"    {first}" + f" and {len(others):,} more" * bool(others))
    _rest(len(causes) - most, "cause")


def _rest(count: int, noun: str) -> None:
    if count > 0:
        say(f"  and {counted(count, f'more {noun}')}")
