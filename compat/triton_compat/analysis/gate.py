"""Holds a project's declared range against what was measured."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from packaging.specifiers import SpecifierSet

from triton_compat.analysis import findings, ranges, support
from triton_compat.analysis.support import Standing, Support
from triton_compat.worker import verdict
from triton_compat.worker.results import Column
from triton_compat.worker.verdict import ExitCode


@dataclass(frozen=True)
class Judgement:
    suites: list[Support]
    kernels: list[Support]
    declared: str | None
    deciding: Support
    """Of the cells inside the declared range."""
    causes: list[findings.Cause]
    unmeasured: list[str]
    """Published and claimed, but not in the run."""
    suggestion: str | None
    narrowing: list[str]
    exit_code: ExitCode
    gaps: Sequence[str] = ()
    """Why cells inside the declared range are incomplete."""


def judge(columns: Sequence[Column], published: Collection[str], declared: str | None) -> Judgement:
    claim = SpecifierSet(declared or "")
    inside = [column for column in columns if claim.contains(column.cell.triton, prereleases=True)]
    suites = support.by_suite(columns, published)
    deciding = support.overall(suites, inside, published)
    everywhere = support.overall(suites, columns, published)
    causes = findings.causes(findings.failures(inside))
    measured = {column.cell.triton for column in columns if not column.cell.origin}
    if declared is None:
        code = verdict.exit_code(columns)
    elif causes:
        code = ExitCode.FAILED
    else:
        whole = set(deciding.standings.values()) == {Standing.WORKS} and not any(map(verdict.incomplete, inside))
        code = ExitCode.OK if whole else ExitCode.INCOMPLETE
    return Judgement(
        suites=suites,
        kernels=support.by_kernel(columns, published),
        declared=declared,
        deciding=deciding,
        causes=causes,
        unmeasured=ranges.in_order(set(claim.filter(published)) - measured) if declared is not None else [],
        suggestion=deciding.specifier or everywhere.specifier,
        narrowing=findings.narrowing(inside),
        exit_code=code,
        gaps=findings.gap_notes(inside),
    )
