"""summary.md. Its size is bounded, however large the run."""

import re
from collections.abc import Iterator

from triton_compat.analysis.support import Standing
from triton_compat.report.answer import CPU_LIMIT, Answer
from triton_compat.worker.text import counted

MOST_ROWS = 40
LONGEST_TEXT = 300
SIGNS = {
    Standing.WORKS: "✅",
    Standing.FAILS: "❌",
    Standing.CPU_ONLY: "CPU",
    Standing.PARTIAL: "partial",
    Standing.INCOMPLETE: "not run",
    Standing.UNTESTED: "none",
}


def render(answer: Answer) -> str:
    return "\n".join(_lines(answer)) + "\n"


def _lines(answer: Answer) -> Iterator[str]:
    yield f"## Triton compatibility\n\n{_code(answer.evidence())}\n"
    if "cpu" in answer.modes:
        yield f"> {CPU_LIMIT}\n"
    builds = list(answer.overall.standings)[-MOST_ROWS:]
    yield _row("Suite", *map(_code, builds), "Range")
    yield _row("---", *(":-:" for _ in builds), "---")
    for suite in answer.suites[:MOST_ROWS]:
        signs = (SIGNS[suite.standings[build]] for build in builds)
        yield _row(_code(suite.name), *signs, _code(suite.specifier or ""))
    yield from _rest(len(answer.suites), "suite")
    if answer.changes:
        yield (
            "\nSince the last run: "
            + ", ".join(f"{count:,} {change}" for change, count in answer.changes.items())
            + "."
        )
    if answer.causes:
        yield "\n### Failures\n"
        yield _row("Outcome", "Releases", "Tests", "Cause")
        yield _row("---", "---", "---", "---")
    for cause in answer.causes[:MOST_ROWS]:
        first, *others = cause.tests
        tests = _code(first) + f" and {len(others):,} more" * bool(others)
        yield _row(cause.outcome + " (known)" * cause.known, _code(cause.releases()), tests, _code(cause.summary))
    yield from _rest(len(answer.causes), "cause")
    if controls := answer.controls():
        yield f"\nControls: {controls}."
    for warning in answer.warnings[:MOST_ROWS]:
        yield f"\n- {_code(warning)}"
    yield from _rest(len(answer.warnings), "warning")


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _rest(count: int, noun: str) -> list[str]:
    return [f"\nAnd {counted(count - MOST_ROWS, f'more {noun}')}: see index.html."] if count > MOST_ROWS else []


def _code(text: str) -> str:
    """In a code span, nothing is markup, a link or a mention."""
    text = " ".join(text.split())
    text = re.sub(r"\\+(?=\|)", r"\g<0> ", text[:LONGEST_TEXT] + "…" * (len(text) > LONGEST_TEXT))
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if text else ""
