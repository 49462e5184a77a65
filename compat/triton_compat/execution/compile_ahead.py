"""Fills each release's compile cache with no GPU.

A kernel that is missed here is compiled on the GPU host. That is slower, and the result is the same.
"""

import json
import tempfile
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from triton_compat.common.console import complain
from triton_compat.core.errors import BuildError
from triton_compat.core.model import verdicts
from triton_compat.core.model.cells import Column
from triton_compat.core.model.results import WHOLE_SUITE, Outcome, Result
from triton_compat.core.safe_text import counted, excerpt, first_few, first_line
from triton_compat.core.store import run_folder, used_binaries
from triton_compat.core.system import fingerprints
from triton_compat.core.system.atomic import digest, replace_file
from triton_compat.envs import compile_cache, installs
from triton_compat.envs.engines.interface import Engine, Environment
from triton_compat.execution.runner import Runner
from triton_compat.planning.plan import Plan, PlannedCell, Triton
from triton_compat.project.sources import Sources

COMPLAINT_LIMIT = 800
REASON_LIMIT = 120
MOST_NAMED = 3
# An assertion or a compile error ends a test on the GPU too, so no kernel is missed after it.
CUT_SHORT = (Outcome.TIMED_OUT, Outcome.CRASHED, Outcome.ERROR, Outcome.COMPILED, Outcome.NOT_RUN)


@dataclass(frozen=True)
class Receipt:
    """What came of one stand-in's dry run."""

    seconds: float
    kernels: int
    cut_short: list[tuple[str, str]]
    """Each test or module that did not get to its end, with the reason."""
    files_read: list[tuple[str, str]]
    binaries: list[str]
    """The folders of the compile cache that it used."""


@dataclass(frozen=True)
class CompiledAhead:
    caches: dict[Triton, Path]
    receipts: dict[str, Receipt]
    """By the stand-in's id. One whose environment could not be built has none."""
    stand_ins: tuple[str, ...]

    @property
    def seconds(self) -> float:
        return sum(receipt.seconds for receipt in self.receipts.values())

    @property
    def files_read(self) -> set[tuple[str, str]]:
        return {(path, mark) for receipt in self.receipts.values() for path, mark in receipt.files_read}

    @property
    def binaries(self) -> set[str]:
        return {name for receipt in self.receipts.values() for name in receipt.binaries}

    def shortfall(self) -> str | None:
        """Says in one line what is missing, if anything is."""
        sentences = []
        empty = [name for name in self.stand_ins if name not in self.receipts or not self.receipts[name].kernels]
        if empty:
            sentences.append(f"Nothing could be compiled ahead for {first_few(empty, MOST_NAMED)}.")
        reasons = {test: reason for receipt in self.receipts.values() for test, reason in receipt.cut_short}
        if reasons:
            named = first_few([f"{test} ({reason})" for test, reason in reasons.items()], MOST_NAMED)
            tests = counted(len(reasons), "test")
            sentences.append(f"The dry run of {tests} was cut short, so kernels may be missing: {named}.")
        return " ".join(sentences) or None


def fill(plan: Plan, engine: Engine, jobs: int | None) -> CompiledAhead:
    """Runs those of the plan's stand-in cells that no earlier call has."""
    files = _receipt_files(plan, engine)
    receipts = {}
    owed = {}
    for planned, file in files.items():
        if receipt := _valid_receipt(file, plan.root):
            receipts[planned.cell.id] = receipt
        else:
            owed[planned] = file
    if owed:
        receipts |= _compile(plan, engine, owed, jobs)
    caches = {planned.triton: file.parent for planned, file in files.items()}
    return CompiledAhead(caches, receipts, tuple(planned.cell.id for planned in plan.stand_ins))


def _receipt_files(plan: Plan, engine: Engine) -> dict[PlannedCell, Path]:
    """Names a file in each stand-in's compile cache, which holds its receipt once it is compiled."""
    environments: dict[PlannedCell, Environment] = {}
    for planned in plan.stand_ins:
        try:
            environments[planned] = engine.build(planned)
        except BuildError as error:
            complain(f"Nothing is compiled ahead for {planned.cell.id}: {error}")
    sources = Sources.of(plan.matrix, plan.root)
    worker = installs.worker().name  # A newer worker may reach more kernels.
    files = {}
    for planned, environment in environments.items():
        cell = planned.cell
        folder = compile_cache.folder(plan.matrix, sources, environment.triton_key)
        asked = [plan.workload.suites, plan.workload.autotune, cell.arch, cell.env, cell.tests, cell.pytest_args]
        files[planned] = folder / f"ahead-{digest([worker, environment.installed, asked, 'hunt' in cell.checks])}"
    return files


def _valid_receipt(file: Path, root: Path) -> Receipt | None:
    """Returns a stored receipt, unless a file that its dry run read has changed."""
    if not file.exists():
        return None
    receipt = Receipt(**json.loads(file.read_bytes()))
    return None if fingerprints.first_changed(receipt.files_read, root) else receipt


def _compile(plan: Plan, engine: Engine, files: dict[PlannedCell, Path], jobs: int | None) -> dict[str, Receipt]:
    began = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="triton-compat-") as out:
        runner = Runner(plan, engine, list(files), "compile-ahead", jobs)
        runner.run(runner.start(Path(out)))
        columns = {column.cell.id: column for column in run_folder.readable_columns(Path(out))}
    seconds_for_each = round((time.monotonic() - began) / len(files), 2)
    used = {folder: used_binaries.take(folder, out) for folder in {file.parent for file in files.values()}}
    receipts = {}
    for planned, file in files.items():
        column = columns[planned.cell.id]
        receipt = receipts[column.cell.id] = _receipt(column, seconds_for_each, used[file.parent])
        # A dry run judges no launch and no variation, so no check is owed.
        if reason := verdicts.incomplete(replace(column, cell=replace(column.cell, checks=()))):
            complain(f"{column.cell.id} is not all compiled ahead: {excerpt(reason, COMPLAINT_LIMIT)}")
        # Another try may get further than one that ran out of time, so that one leaves no receipt.
        elif not any(result.outcome is Outcome.TIMED_OUT for result in _cut_short(column)):
            replace_file(file, json.dumps(asdict(receipt)).encode())
    return receipts


def _receipt(column: Column, seconds: float, binaries: list[str]) -> Receipt:
    cut_short = []
    for result in _cut_short(column):
        name = result.test if result.test != WHOLE_SUITE else f"the suite {result.suite}"
        cut_short.append((name, f"{result.outcome}: {first_line(result.message)[:REASON_LIMIT]}"))
    return Receipt(seconds, sum(column.measured.cache or ()), cut_short, list(column.measured.files_read), binaries)


def _cut_short(column: Column) -> list[Result]:
    return [result for result in column.results if result.outcome in CUT_SHORT and result.outcome not in result.control]
