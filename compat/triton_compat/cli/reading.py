"""The command that renders runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from triton_compat import config, github, history, merging, runs
from triton_compat import report as reporting
from triton_compat.cli.options import KnownFrom, Out
from triton_compat.console import say
from triton_compat.report import terminal
from triton_compat.report.answer import Answer
from triton_compat.worker import folders, verdict


def report(
    paths: Annotated[list[Path] | None, Argument(metavar="[PATH]...", help="Runs, or folders of them.")] = None,
    junit: Annotated[
        list[str] | None, Option(metavar="LABELS:FILE", help="Such as triton=3.5.1,torch=2.9.1:junit.xml. Repeatable.")
    ] = None,
    out: Out = folders.DEFAULT_OUT,
    history_folder: Annotated[
        Path | None, Option("--history", metavar="DIR", help="Keep past runs there, and show what changed.")
    ] = None,
    matrix: KnownFrom = None,
) -> None:
    """Merge runs and JUnit files into one report. With neither, render --out again."""
    sources = paths or ([] if junit else [out])
    found = [column for path in sources for column in runs.read(path, leave_out=out)]
    merged = merging.merge([*found, *map(runs.imported, junit or ())])
    merged = runs.with_known(merged, config.load(matrix, "unchecked") if matrix else None)
    columns = [verdict.marked(column) for column in merged]
    with folders.claimed(out):
        runs.require_none_lost(merged, sources, out)
        past = history.record(history_folder, columns) if history_folder else None
        runs.save(merged, out)
        present(Answer(columns, past), out)


def present(answer: Answer, out: Path) -> None:
    reporting.write(answer, out)
    terminal.summarize(answer)
    say(f"Report: {out / 'index.html'}", "bold")
    github.publish(answer)
