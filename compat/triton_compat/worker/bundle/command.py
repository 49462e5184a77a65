"""A bundle's command. It takes the same steps as `triton-compat run`, on its host's own torch and pytest."""

import argparse
import importlib.util
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

from triton_compat.core import run_control
from triton_compat.core.errors import CompatError
from triton_compat.core.model import grounds, verdicts
from triton_compat.core.model.cells import Cell, Column
from triton_compat.core.model.jobs import Job, Seat, SharedRun, Task
from triton_compat.core.model.verdicts import ExitCode
from triton_compat.core.resume.project import Project
from triton_compat.core.resume.review import kept_in_words
from triton_compat.core.run_control import Run
from triton_compat.core.safe_text import counted, for_log
from triton_compat.core.store import bundle_folder, explanation_folder, run_folder
from triton_compat.core.store.bundle_folder import Manifest
from triton_compat.worker import tasks
from triton_compat.worker.bundle import options, resuming, unpacking
from triton_compat.worker.protocol.log import leave, say

STOPPED_EARLY = "The worker ended before the cell was done."


@dataclass(frozen=True)
class Request:
    """What one start of a bundle is to work on."""

    bundle: Path
    manifest: Manifest
    """The part of the bundle's manifest that the options select."""
    fingerprint: str
    """The fingerprint of the bundle as it is now."""
    project: Project
    out: Path
    cache: Path
    jobs: int | None


def main(bundle_path: str) -> NoReturn:
    try:
        leave(_run(Path(bundle_path).absolute(), options.parse()))
    except (CompatError, OSError) as error:
        say(f"Error: {error}")
        leave(ExitCode.USAGE)
    except KeyboardInterrupt:
        leave(ExitCode.INTERRUPTED)


def _run(bundle: Path, given: argparse.Namespace) -> ExitCode:
    for name in ("torch", "pytest"):
        if importlib.util.find_spec(name) is None:
            raise CompatError(f"A bundle runs on its host's own {name}, and {sys.executable} has none.")
    whole = Manifest.load(bundle)
    manifest = options.selected(whole, given, bundle / whole.root)
    say(f"Mode {manifest.cells[0].cell.mode} (as bundled), engine bundle ({sys.executable})")
    default_out = explanation_folder.DEFAULT_OUT if given.explain else run_folder.DEFAULT_OUT
    fingerprint = bundle_folder.fingerprint(bundle, whole.files)
    request = Request(
        bundle,
        manifest,
        fingerprint,
        resuming.project(bundle, whole, fingerprint),
        out=given.out or default_out,
        cache=given.cache.resolve(),
        jobs=None if given.jobs is None else max(1, given.jobs),
    )
    run = Run(request.out, {bundled.cell: bundled.policy for bundled in manifest.cells}, say)
    with run_folder.claimed(request.out):
        return _explain(request, run) if given.explain else _test(request, run, given.resume)


def _explain(request: Request, run: Run) -> ExitCode:
    explanation_folder.clear(request.out)
    run.announce()
    _perform("explain", request, _unpacked_seats(request, [bundled.cell for bundled in request.manifest.cells]))
    return explanation_folder.show(request.out)


def _test(request: Request, run: Run, resume: bool) -> ExitCode:
    if resume:
        run.resume(request.project)
    else:
        run.announce()
    was_interrupted = False
    try:
        _perform("test", request, _seats_with_work(request, run))
    except KeyboardInterrupt:
        was_interrupted = True
    run.close()
    exit_code = ExitCode.INTERRUPTED if was_interrupted else run.judge()
    run.give_way_if_empty(lambda: request.project)
    _summarize(run.columns_as_asked, request.out)
    return exit_code


def _seats_with_work(request: Request, run: Run) -> list[Seat]:
    unfinished = {}
    for bundled in request.manifest.cells:
        setting = resuming.setting(request.bundle, request.manifest, bundled, request.project, request.jobs != 1)
        if earlier := run.take_up(bundled.cell, setting):
            unfinished[bundled.cell] = setting, earlier
    seats = []
    for seat in _unpacked_seats(request, list(unfinished)):
        setting, earlier = unfinished[seat.cell]
        seats.append(replace(seat, policy=run.policy(seat.cell), setting=setting, earlier=earlier))
    return seats


def _unpacked_seats(request: Request, cells: list[Cell]) -> list[Seat]:
    """Unpacks only what these cells need."""
    if not cells:
        return []
    wanted = tuple(bundled for bundled in request.manifest.cells if bundled.cell in cells)
    return unpacking.unpack(replace(request.manifest, cells=wanted), request.bundle, request.fingerprint, request.cache)


def _perform(task: Task, request: Request, seats: list[Seat]) -> None:
    """Runs the seats in this very process, which is the bundle's only worker."""
    if not seats:
        return
    with run_control.leased(request.out, request.jobs, len(seats)) as (run, _lease):
        try:
            tasks.perform(task, _job(request, run, seats))
        finally:
            run_control.close_unfinished(request.out, [seat.cell for seat in seats], STOPPED_EARLY)


def _job(request: Request, run: SharedRun, seats: list[Seat]) -> Job:
    packages = request.bundle / bundle_folder.PACKAGES
    return Job(
        run,
        request.manifest.workload,
        tuple(seats),
        root=str(request.bundle / request.manifest.root),
        bytecode=str(unpacking.bytecode_folder(request.cache)),
        native_code=str(unpacking.native_code_folder(request.cache)),
        packages=str(packages) if packages.is_dir() else None,
        needs=request.manifest.needs,
        folders=(str(request.bundle / bundle_folder.PROJECT),),
    )


def _summarize(columns: list[Column], out: Path) -> None:
    for reason in dict.fromkeys(verdicts.incomplete(column) for column in columns):
        if reason:
            print(for_log(f"Not run: {reason}"))
    if kept := kept_in_words(columns):
        print(for_log(kept))
    for sentence in grounds.in_words(columns):
        print(sentence)
    failures = sum(verdicts.unexpected(column, result) for column in columns for result in column.results)
    print(for_log(f"{counted(failures, 'unexpected failure')}. Copy {out} back, then: triton-compat report {out}"))
