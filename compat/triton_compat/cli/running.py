"""The commands that start from matrix.yaml."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from triton_compat import bundle as bundling
from triton_compat import machine, runner, runs
from triton_compat import plan as planning
from triton_compat.cli.options import DEFAULT_OUT, Out, PytestArgs, Where, Which
from triton_compat.cli.reading import present
from triton_compat.console import progress, say
from triton_compat.plan import Plan, Selection
from triton_compat.report.answer import Answer
from triton_compat.worker import folders, verdict
from triton_compat.worker.job import default_jobs
from triton_compat.worker.text import counted
from triton_compat.worker.verdict import ExitCode


def plan(
    which: Which,
    where: Where,
    as_json: Annotated[bool, Option("--json", help="Print JSON, such as a CI job matrix takes.")] = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write each cell there as not-run, for `report`.")] = None,
) -> None:
    """List the cells. Installs nothing."""
    setting = machine.choose(where.mode, where.engine)
    (progress if as_json else say)(setting.explanation)
    made = planning.make(which.selection(), setting)
    cells = [
        {name: getattr(planned.cell, name) for name in ("id", "triton", "torch", "arch", "mode")}
        for planned in made.cells
    ]
    if out:
        with folders.claimed(out):
            folders.clear(out)
            runner.announce(made.cells, out)
    if as_json:
        print(json.dumps({"cells": cells, "suites": [suite.name for suite in made.suites], "python": made.python}))
        return
    width = max(len(cell["id"]) for cell in cells)
    for cell in cells:
        say(f"  {cell['id']:{width}}  " + (f"torch {cell['torch']}" if cell["torch"] else "this environment's torch"))
    say(
        f"{counted(len(cells), 'cell')} on Python {made.python}. Suites: {', '.join(suite.name for suite in made.suites)}"
    )


def build(which: Which, where: Where) -> None:
    """Make the images or environments. Needs no GPU."""
    made = _planned(which.selection(), where)
    if not _runner(made, where).build():
        raise Exit(ExitCode.INCOMPLETE)
    say(f"{counted(len(made.cells), 'cell')} ready")


def run(
    which: Which,
    where: Where,
    out: Out = DEFAULT_OUT,
    pytest_args: PytestArgs = None,
) -> None:
    """Build, run the cells, and report."""
    made = _planned(which.selection(pytest_args), where, needs_gpu=True)
    work = _runner(made, where)
    interrupted = True
    with folders.claimed(out):
        with suppress(KeyboardInterrupt):
            work.run(out)
            interrupted = False
        columns = runs.load(out / "cells")
        present(Answer(columns), out)
    raise Exit(ExitCode.INTERRUPTED if interrupted else verdict.exit_code(columns))


def bundle(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder, or an earlier bundle.")],
    which: Which,
    mode: Annotated[machine.RunMode, Option(help="How the bundle will run.")] = "gpu",
) -> None:
    """Pack for a GPU host that has torch and pytest, but no network. There: python DIR --out RUN"""
    setting = machine.Setting(mode, "bundle", f"Mode {mode}, engine bundle (on its host's own torch and pytest)")
    say(setting.explanation)
    made = planning.make(which.selection(), setting)
    bundling.write(made, folder)
    say(
        f"Bundled {counted(len(made.cells), 'cell')}. On the host, with Python {made.python}: python {folder} --out RUN"
    )


def _planned(selection: Selection, where: Where, needs_gpu: bool = False) -> Plan:
    setting = machine.choose(where.mode, where.engine)
    say(setting.explanation)
    if needs_gpu and setting.mode == "gpu":
        machine.require_gpu(selection.arch)
    return planning.make(selection, setting)


def _runner(made: Plan, where: Where) -> runner.Runner:
    return runner.Runner(made, runner.Options(where.jobs or default_jobs(), where.base_image, where.network))


COMMANDS = (plan, build, run, bundle)
