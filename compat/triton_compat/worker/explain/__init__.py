"""`explain`: experiments on one test, the conclusion that they support, and a folder for an upstream report."""

from dataclasses import replace
from pathlib import Path

from triton_compat.worker import verdict
from triton_compat.worker.explain import conclusion, folder, reproduction
from triton_compat.worker.explain.evidence import Evidence
from triton_compat.worker.explain.experiments import Laboratory, supervised
from triton_compat.worker.job import Job
from triton_compat.worker.results import FAILURES, WHOLE_SUITE, Column, Outcome, Result
from triton_compat.worker.supervisor import say
from triton_compat.worker.verdict import ExitCode


def run(job: Job) -> None:
    out = Path(job.out)
    columns = supervised(job)
    results = [result for column in columns for result in column.results]
    tests = [result for result in results if "::" in result.test]
    if not tests:
        _give_up(out, columns, results)
        return
    chosen = next((result for result in tests if result.outcome in FAILURES), tests[0])
    if others := len({result.test for result in tests}) - 1:
        say(f"Explaining {chosen.test}. {others} more match; name one of them to explain it")
    evidence = Evidence(chosen.test, {column.cell: _result_in(column, chosen) for column in columns})
    laboratory = Laboratory(job, chosen.suite, chosen.test)
    evidence = laboratory.investigate(evidence)
    evidence = replace(evidence, script=reproduction.make(laboratory, evidence, out))
    folder.write(out, evidence, conclusion.draw(evidence), reproduction.differences(laboratory, evidence, out))


def _result_in(column: Column, chosen: Result) -> Result:
    """Where the test was not collected, that of the module or conftest which kept it from being."""
    own = [result for result in column.results if result.suite == chosen.suite]
    in_the_way = (
        result
        for result in own
        if result.test == WHOLE_SUITE or chosen.test.startswith(result.test.removesuffix("conftest.py"))
    )
    absent = replace(chosen, outcome=Outcome.NOT_RUN, message="It was not collected.")
    return next((result for result in own if result.test == chosen.test), next(in_the_way, absent))


def _give_up(out: Path, columns: list[Column], results: list[Result]) -> None:
    if blocked := [result for result in results if result.outcome in (*FAILURES, Outcome.NOT_RUN)]:
        code = ExitCode.INCOMPLETE if verdict.incomplete(columns[0]) else ExitCode.USAGE
        folder.refuse(out, f"No such test was collected. {blocked[0].test}: {blocked[0].message}", code)
    else:
        asked = columns[0].cell.tests[0]
        folder.refuse(out, f"No test matches `{asked}`. Give its id as the report shows it.", ExitCode.USAGE)
