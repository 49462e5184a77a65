"""The commands that turn finished runs into a decision."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from triton_compat import declarations, index, runs, spelling
from triton_compat.analysis import differences, gate, support
from triton_compat.cli.options import Suites, parsed
from triton_compat.console import progress
from triton_compat.errors import CompatError
from triton_compat.report import terminal
from triton_compat.worker import folders
from triton_compat.worker.results import Column
from triton_compat.worker.verdict import ExitCode

Side = Annotated[str, Argument(help="A run; one column of it, as RUN:3.5.1; or just 3.5.1, of compat-report.")]


def check(
    run: Annotated[Path, Argument(help="A run, or a folder of them.")] = folders.DEFAULT_OUT,
    declared: Annotated[
        str | None, Option(metavar="SPEC", help="The range that you claim; that of pyproject.toml if unset.")
    ] = None,
    suite: Suites = None,
) -> None:
    """Give the measured ranges, and hold the declared one against them."""
    if declared is None:
        claim = declarations.in_pyproject(Path.cwd())
    else:
        claim = parsed("declared", spelling.specifier, declared.strip().removeprefix("triton"))
    columns = runs.narrowed(runs.load(run), suite)
    judgement = gate.judge(columns, _published(columns), claim)
    terminal.pronounce(judgement)
    raise Exit(judgement.exit_code)


def diff(old: Side, new: Side, suite: Suites = None) -> None:
    """Show what broke and what was fixed, between two runs or two columns. Exits 1 on a new, unexpected failure."""
    pairs = differences.paired(*(runs.narrowed(_side(text), suite) for text in (old, new)))
    if not any(before and after for before, after in pairs):
        raise CompatError(f"{old} and {new} have no cell in common. Name one column of each, as in RUN:3.5.1.")
    found = differences.between(pairs)
    terminal.list_differences(found)
    raise Exit(ExitCode.FAILED if any(difference.alarming for difference in found) else ExitCode.OK)


def _published(columns: list[Column]) -> list[str]:
    """Releases may have appeared since the run, also between its own."""
    then = support.published(columns)
    with suppress(CompatError):
        return [*then, *index.final(index.releases("triton"))]
    progress("The package index does not answer, so only the releases that the run knew of are considered")
    return list(then)


def _side(text: str) -> list[Column]:
    if Path(text).exists():
        return runs.load(Path(text))
    folder, _, name = text.rpartition(":")
    if not folder and not folders.DEFAULT_OUT.exists():
        raise CompatError(f"There is no run {text}, and no {folders.DEFAULT_OUT} that it could be a column of.")
    columns = runs.load(Path(folder or folders.DEFAULT_OUT))
    with suppress(ValueError):  # then it is a cell's id
        name = spelling.version(name)
    found = [column for column in columns if name in (column.cell.id, column.cell.triton)]
    if len(found) != 1:
        choices = ", ".join(column.cell.id for column in found or columns)
        raise CompatError(
            f"`{name}` names {len(found)} columns of {folder or folders.DEFAULT_OUT}. Choose from: {choices}."
        )
    return found
