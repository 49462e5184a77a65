"""What a run's variations come to: how many there were, and which fail in only some cells."""

from collections.abc import Sequence
from dataclasses import replace

from triton_compat.core.model.cells import Column
from triton_compat.core.model.results import Result
from triton_compat.core.safe_text import counted


def were_asked_for(column: Column) -> bool:
    """A column that was merged from several runs has only its results to tell."""
    return "vary" in column.cell.checks or any(result.varied for result in column.results)


def extent(columns: Sequence[Column]) -> str:
    """Returns one sentence, which leaves out the controls. It is empty for a run without --vary."""
    if not any(map(were_asked_for, columns)):
        return ""
    results = [result for column in columns for result in column.results if result.varied and not result.control]
    counts = [result.varied for result in results if result.varied]
    held, wrong = sum(len(one.held) for one in counts), sum(one.wrong for one in counts)
    refused, left_out = sum(one.refused for one in counts), sum(one.left_out for one in counts)
    tests = {(result.suite, result.test) for result in results if result.varied and result.varied.judged}
    return (
        f"Tried {counted(held + wrong + refused + left_out, 'variation')}: {held:,} held, {wrong:,} went wrong, "
        f"{refused:,} were refused and {left_out:,} left out. Those that were judged come from "
        f"{counted(len(tests), 'test')}."
    )


def contrasted(columns: Sequence[Column]) -> list[Column]:
    """The project does not refuse an input that holds on some release or card. So elsewhere it is a finding."""
    holding = {
        (result.suite, result.test, variation)
        for column in columns
        for result in column.results
        if result.varied and not column.cell.name
        for variation in result.varied.held
    }

    def with_findings(result: Result) -> Result:
        varied = result.varied
        if not (varied and varied.not_compiled):
            return result
        has = {finding.variation for finding in result.findings}
        new = [one for one in varied.not_compiled if one.variation not in has]
        found = [one for one in new if (result.suite, result.test, one.variation) in holding]
        recounted = replace(varied, wrong=varied.wrong + len(found), refused=varied.refused - len(found))
        return replace(result, findings=(*result.findings, *found), varied=recounted)

    if not holding:
        return list(columns)
    return [replace(column, results=tuple(map(with_findings, column.results))) for column in columns]
