"""The commands that start from matrix.yaml."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from triton_compat import ahead, machine, packages, runner, runs, store
from triton_compat import bundle as bundling
from triton_compat import plan as planning
from triton_compat.cli.options import Checks, CompileAhead, Out, PytestArgs, Where, Which
from triton_compat.cli.reading import present
from triton_compat.console import progress, say
from triton_compat.errors import CompatError
from triton_compat.plan import Plan, Selection
from triton_compat.report.answer import Answer
from triton_compat.worker import folders, verdict
from triton_compat.worker.architectures import CARDS
from triton_compat.worker.explain import folder as explanation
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
    packages.require_paths(made)
    cells = [
        {name: getattr(planned.cell, name) for name in ("id", "triton", "torch", "arch", "mode")}
        for planned in made.cells
    ]
    suites = [suite.name for suite in made.suites]
    if out:
        with folders.claimed(out):
            runner.announce(made.cells, out)
    if as_json:
        print(json.dumps({"cells": cells, "suites": suites, "python": made.python}))
        return
    width = max(len(cell["id"]) for cell in cells)
    for cell in cells:
        say(f"  {cell['id']:{width}}  " + (f"torch {cell['torch']}" if cell["torch"] else "this environment's torch"))
    say(f"{counted(len(cells), 'cell')} on Python {made.python}. Suites: {', '.join(suites)}")


def build(which: Which, where: Where, compile_ahead: CompileAhead = True) -> None:
    """Make the images or environments, and compile ahead. Needs no GPU."""
    made = _planned(which.selection(), where)
    with suppress(CompatError):
        if made.setting.mode == "gpu" and not which.arch:
            made = replace(made, arch=(machine.find_gpu().arch,))
    with store.in_use():
        if not runner.Runner(made, _options(where)).build():
            raise Exit(ExitCode.INCOMPLETE)
        if compile_ahead and set(made.arch) <= CARDS.keys():
            ahead.fill(made, _options(where))
    say(f"{counted(len(made.cells), 'cell')} ready")


def run(
    which: Which,
    where: Where,
    checks: Checks,
    out: Out = folders.DEFAULT_OUT,
    resume: Annotated[bool, Option("--resume", help="Keep the results in --out that still hold.")] = False,
    pytest_args: PytestArgs = None,
) -> None:
    """Build, run the cells, and report."""
    made = _planned(checks.applied(which.selection(pytest_args)), where, needs_gpu=True)
    work = runner.Runner(made, _options(where))
    interrupted = True
    with store.in_use(), folders.claimed(out):
        kept = work.resumable(out) if resume else {}
        with suppress(KeyboardInterrupt):
            work.run(out, kept)
            interrupted = False
        columns = runs.load(out / "cells")
        present(Answer(columns), out)
    raise Exit(ExitCode.INTERRUPTED if interrupted else verdict.exit_code(columns))


def explain(
    name: Annotated[str, Argument(metavar="TEST", help="A test's id, or the end of it.")],
    which: Which,
    where: Where,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to attach to a report.")] = explanation.DEFAULT_OUT,
) -> None:
    """Find out by experiment why a test fails. It tries every release, unless --triton names some."""
    asked = replace(which.selection(), tests=(name,), checks=("confirm",), comparing=True, every_release=True)
    made = _planned(asked, where, needs_gpu=True)
    last = made.cells[-1]
    beside_one_torch = {
        cell.triton: replace(last, cell=replace(cell.cell, torch=last.cell.torch), triton=cell.triton)
        for cell in made.cells
    }
    work = runner.Runner(replace(made, cells=tuple(beside_one_torch.values())), _options(where), "explain")
    with store.in_use(), folders.claimed(out):
        explanation.clear(out)
        work.run(out)
    code = explanation.show(out)
    say(f"Folder: {out}", "bold")
    raise Exit(code)


def bundle(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder, or an earlier bundle.")],
    which: Which,
    where: Where,
    checks: Checks,
    compile_ahead: CompileAhead = True,
    pytest_args: PytestArgs = None,
) -> None:
    """Pack for a GPU host that has torch and pytest, but no network. There: python DIR --out RUN"""
    if where.engine == "docker":
        raise CompatError("A bundle is compiled ahead with --engine venv or current, and needs no Docker.")
    mode: machine.RunMode = "cpu" if where.mode == "cpu" else "gpu"
    setting = machine.Setting(mode, "bundle", f"Mode {mode}, engine bundle (on its host's own torch and pytest)")
    say(setting.explanation)
    made = planning.make(checks.applied(which.selection(pytest_args)), setting)
    bundling.check(made, folder)
    here = replace(made, setting=replace(setting, engine="current" if where.engine == "current" else "venv"))
    with store.in_use():
        bundling.write(made, folder.resolve(), ahead.fill(here, _options(where)) if compile_ahead else {})
    say(
        f"Bundled {counted(len(made.cells), 'cell')}. On the host, with Python {made.python}: python {folder} --out RUN"
    )


def _planned(selection: Selection, where: Where, needs_gpu: bool = False) -> Plan:
    setting = machine.choose(where.mode, where.engine, selection.comparing)
    say(setting.explanation)
    if needs_gpu and setting.mode == "gpu":
        machine.require_gpu(selection.arch)
    return planning.make(selection, setting)


def _options(where: Where) -> runner.Options:
    return runner.Options(where.jobs or default_jobs(), where.base_image, where.network)
