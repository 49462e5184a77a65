"""Runs a bundle, on its host's own torch and pytest."""

import argparse
import importlib.util
import lzma
import os
import shutil
import sys
import tarfile
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from triton_compat.worker import folders, verdict
from triton_compat.worker.job import Job, Seat, cores, default_jobs
from triton_compat.worker.locks import Lease
from triton_compat.worker.results import Column
from triton_compat.worker.supervisor import Supervisor
from triton_compat.worker.text import counted
from triton_compat.worker.verdict import ExitCode

MANIFEST = "bundle.pickle"


class Refusal(Exception):
    pass


def main(bundle: str) -> int:
    try:
        return _run(Path(bundle), _parse_arguments())
    except (Refusal, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return ExitCode.USAGE
    except KeyboardInterrupt:
        return ExitCode.INTERRUPTED


def _parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "triton-compat")
    parser = argparse.ArgumentParser(
        prog="python BUNDLE", description="Runs this bundle's suites on each Triton in it."
    )
    parser.add_argument("--out", type=Path, default=Path("compat-report"), help="the run's folder")
    parser.add_argument("--triton", default="", help="only these releases, separated by commas")
    parser.add_argument("--suite", action="append", default=[], help="only this suite; repeatable")
    parser.add_argument("--test", action="append", default=[], help="only this test id or pattern; repeatable")
    parser.add_argument("--jobs", type=int, default=default_jobs(), help="pytest processes at once")
    parser.add_argument(
        "--cache", type=Path, default=os.environ.get("TRITON_COMPAT_CACHE", cache), help="where releases are unpacked"
    )
    parser.add_argument("pytest_args", nargs="*", help="after --, arguments for pytest")
    return parser.parse_args()


def _run(bundle: Path, arguments: argparse.Namespace) -> ExitCode:
    for name in ("torch", "pytest"):
        if importlib.util.find_spec(name) is None:
            raise Refusal(f"A bundle runs on its host's own {name}, and {sys.executable} has none.")
    job = _selected(Job.load(bundle / MANIFEST), arguments)
    print(f"Mode {job.seats[0].cell.mode} (as bundled), engine bundle ({sys.executable})", file=sys.stderr)
    out = arguments.out.resolve()
    with folders.claimed(out), tempfile.TemporaryDirectory(prefix="triton-compat-") as control:
        folders.clear(out)
        for seat in job.seats:
            folders.write_column(out, folders.unstarted(seat.cell, "Never started."))
        seats = _seated(job.seats, bundle, arguments.cache.resolve() / "unpacked", Path(control))
        packages = job.packages and str(bundle / job.packages)
        job = replace(job, root=str(bundle / job.root), out=str(out), seats=seats, control=control, packages=packages)
        Lease(Path(control)).take()
        supervisor = Supervisor(job)
        columns = supervisor.run()
    _summarize(columns, arguments.out)
    return ExitCode.INTERRUPTED if supervisor.interrupted else verdict.exit_code(columns)


def _selected(job: Job, arguments: argparse.Namespace) -> Job:
    releases = [release for release in arguments.triton.split(",") if release]
    for wanted, held in (
        (releases, [seat.cell.triton for seat in job.seats]),
        (arguments.suite, [suite.name for suite in job.suites]),
    ):
        for name in set(wanted) - set(held):
            raise Refusal(f"This bundle has no {name}. It has: {', '.join(held)}.")
    suites = tuple(suite for suite in job.suites if suite.name in (arguments.suite or [suite.name]))
    seats = []
    for seat in job.seats:
        if seat.cell.triton in (releases or [seat.cell.triton]):
            tests = tuple(arguments.test) or seat.cell.tests
            pytest_args = (*seat.cell.pytest_args, *arguments.pytest_args)
            cell = replace(
                seat.cell, suites=tuple(suite.name for suite in suites), tests=tests, pytest_args=pytest_args
            )
            seats.append(replace(seat, cell=cell))
    return replace(job, seats=tuple(seats), suites=suites, jobs=max(1, arguments.jobs))


def _seated(seats: tuple[Seat, ...], bundle: Path, cache: Path, control: Path) -> tuple[Seat, ...]:
    missing = {seat.triton for seat in seats if not (cache / seat.triton).is_dir()}
    if missing:
        began = time.monotonic()
        cache.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(cores()) as pool:
            list(pool.map(lambda name: _unpack(bundle / "triton" / f"{name}.tar.xz", cache / name), missing))
        print(f"Unpacked {counted(len(missing), 'release')} in {time.monotonic() - began:.1f} s", file=sys.stderr)
    return tuple(Seat(seat.cell, str(cache / seat.triton), str(control / seat.triton)) for seat in seats)


def _unpack(archive: Path, target: Path) -> None:
    partial = Path(tempfile.mkdtemp(prefix=f"{target.name}.", suffix=".partial", dir=target.parent))
    try:
        with tarfile.open(archive, "r|xz", bufsize=1 << 20, copybufsize=1 << 20) as content:  # type: ignore[call-overload]
            content.extraction_filter = getattr(tarfile, "data_filter", None)
            content.extractall(partial)
        partial.rename(target)
    except (tarfile.TarError, lzma.LZMAError, EOFError) as error:
        raise Refusal(f"{archive} is damaged ({error}). Copy the bundle again.") from None
    except OSError:
        if not target.is_dir():  # or another run was quicker
            raise
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _summarize(columns: list[Column], out: Path) -> None:
    for reason in dict.fromkeys(filter(None, map(verdict.incomplete, columns))):
        print(f"Not run: {reason}")
    failures = sum(verdict.unexpected(column.cell, result) for column in columns for result in column.results)
    print(f"{counted(failures, 'unexpected failure')}. Copy {out} back, and see it with: triton-compat report {out}")
