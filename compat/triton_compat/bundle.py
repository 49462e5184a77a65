"""Packs a plan for a GPU host that has torch and pytest, but no network and no Docker."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from triton_compat import archives, layers, packages, rendering, store
from triton_compat.errors import CompatError
from triton_compat.plan import Plan, PlannedCell
from triton_compat.sources import Sources
from triton_compat.worker.job import Job, Seat, cores
from triton_compat.worker.offline import MANIFEST

MAX_SOURCE_BYTES = 1_000_000_000


def write(plan: Plan, folder: Path) -> None:
    folder = folder.resolve()
    if folder.exists() and not (folder / MANIFEST).exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CompatError(f"{folder} exists and is not a bundle. Name a new or empty folder.")
    sources = Sources.of(plan)
    files = _source_files(sources)
    own, needs = packages.own_folder(plan, plan.python)
    with ThreadPoolExecutor(cores()) as pool:
        trees = list(pool.map(lambda planned: _slim(planned, plan.python), plan.cells))
        packed = dict(zip(trees, pool.map(archives.packed, trees), strict=True))

    _clear(folder)
    base = Path(os.path.commonpath(sources.folders))
    for file in files:
        _copy(file, folder / "project" / file.relative_to(base))
    root = Path("project", plan.root.relative_to(base))
    (folder / root).mkdir(parents=True, exist_ok=True)
    if own:
        shutil.copytree(own, folder / "packages")
    for tree, archive in packed.items():
        _copy(archive, folder / "triton" / f"{_name(tree)}.tar.xz")
    layers.copy_worker(folder)
    seats = (Seat(planned.cell, _name(tree), "") for planned, tree in zip(plan.cells, trees, strict=True))
    Job(
        root=str(root),
        out="",
        seats=tuple(seats),
        suites=tuple(replace(suite, paths=_relative(suite.paths, plan.root)) for suite in plan.suites),
        timeout=plan.matrix.timeout,
        jobs=1,
        control="",
        autotune=plan.matrix.autotune,
        packages="packages" if own else None,
        needs=needs,
    ).save(folder / MANIFEST)
    # Last, so that a bundle which was cut short does not run.
    (folder / "__main__.py").write_text(rendering.render("bundle_main.py.j2", python=plan.python))


def _slim(planned: PlannedCell, python: str) -> Path:
    return archives.slim(layers.triton_folder(planned.triton, python))


def _name(tree: Path) -> str:
    return f"{tree.name.rsplit('-', 2)[0]}-{store.digest(tree.name)[:8]}"


def _relative(paths: tuple[str, ...], root: Path) -> tuple[str, ...]:
    parts = (path.partition("::") for path in paths)
    return tuple(os.path.relpath(root / file, root) + separator + test for file, separator, test in parts)


def _source_files(sources: Sources) -> list[Path]:
    files = sources.files()
    sizes = {file: file.stat().st_size for file in files}
    if sum(sizes.values()) > MAX_SOURCE_BYTES:
        raise CompatError(
            f"The project's files are over a bundle's limit of {MAX_SOURCE_BYTES:,} bytes; the largest is "
            f"{max(sizes, key=sizes.__getitem__)}. List what the tests do not need in .gitignore."
        )
    return files


def _clear(folder: Path) -> None:
    """Of the last bundle's parts. A run that was made inside it stays."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "__main__.py").unlink(missing_ok=True)
    (folder / MANIFEST).touch()
    for part in ("project", "packages", "triton", "triton_compat"):
        shutil.rmtree(folder / part, ignore_errors=True)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
