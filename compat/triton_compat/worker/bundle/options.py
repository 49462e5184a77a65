"""A bundle's options, and the part of the bundle that they select."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from triton_compat.core.choosing import narrowing, sharding
from triton_compat.core.errors import CompatError
from triton_compat.core.model.cells import Cell
from triton_compat.core.model.jobs import Suite
from triton_compat.core.store.bundle_folder import Manifest

GPU_CHECKS = ("sanitize", "time")


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python BUNDLE", description="Runs the bundled suites on each Triton.")
    add = parser.add_argument
    add("--out", type=Path, help="the folder for the run, or for the explanation")
    add("--triton", default="", help="only these releases, separated by commas")
    add("--suite", action="append", default=[], help="only this suite; repeatable")
    add("--test", action="append", default=[], help="only this test id or pattern; repeatable")
    add("--shard", metavar="I/N", type=sharding.parse, help="only this part of each cell's tests, such as 2/4")
    add("--explain", metavar="TEST", help="find out by experiment why this test fails")
    add("--hunt", action="store_true", help="also look for miscompiles that the tests do not assert or reach")
    add("--vary", action="store_true", help="also run passing tests with other sizes, layouts and scales")
    add("--sanitize", action="store_true", help="also run each test under compute-sanitizer's memcheck")
    add("--time", action="store_true", help="also time each launch, with the GPU to itself")
    add("--no-confirm", action="store_true", help="do not repeat failures")
    add("--resume", action="store_true", help="keep the results in --out that still hold")
    add("--jobs", type=int, help="processes at once; one a core if unset")
    add("--cache", type=Path, default=_default_cache(), help="where to unpack")
    add("pytest_args", nargs="*", help="after --, arguments for pytest")
    options = parser.parse_args()
    if options.resume and options.explain:
        raise CompatError("An explanation cannot be resumed. Leave out --resume.")
    return options


def _default_cache() -> Path:
    if chosen := os.environ.get("TRITON_COMPAT_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "triton-compat")


def selected(manifest: Manifest, options: argparse.Namespace, root: Path) -> Manifest:
    """Returns the manifest with only the releases and suites that were asked for, and with the options in its cells."""
    releases = [release.strip().removeprefix("v") for release in options.triton.split(",") if release.strip()]
    _require_held(releases, [bundled.cell.triton for bundled in manifest.cells])
    _require_held(options.suite, [suite.name for suite in manifest.workload.suites])
    for check in GPU_CHECKS:
        if getattr(options, check) and manifest.cells[0].cell.mode == "cpu":
            raise CompatError(f"--{check} needs a GPU, and this bundle was made for cpu mode.")

    suites = tuple(suite for suite in manifest.workload.suites if not options.suite or suite.name in options.suite)
    left_out = tuple(suite.name for suite in manifest.workload.suites if suite not in suites)
    cells = []
    for bundled in manifest.cells:
        if not releases or bundled.cell.triton in releases:
            policy = replace(bundled.policy, suites_left_out=bundled.policy.suites_left_out + left_out)
            policy = replace(policy, shard=None if options.explain else options.shard or policy.shard)
            cells.append(replace(bundled, cell=_with_options(bundled.cell, suites, options, root), policy=policy))
    return replace(manifest, cells=tuple(cells), workload=replace(manifest.workload, suites=suites))


def _require_held(wanted: Sequence[str], held: Sequence[str]) -> None:
    for name in wanted:
        if name not in held:
            raise CompatError(f"This bundle has no {name}. It has: {', '.join(held)}.")


def _with_options(cell: Cell, suites: Sequence[Suite], options: argparse.Namespace, root: Path) -> Cell:
    checks = set(cell.checks) | {check for check in ("hunt", "vary", *GPU_CHECKS) if getattr(options, check)}
    if options.no_confirm:
        checks.discard("confirm")
    arguments, named_by_path = narrowing.without_paths(options.pytest_args, root)
    tests = [options.explain] if options.explain else [*options.test, *named_by_path]
    return replace(
        cell,
        suites=tuple(suite.name for suite in suites),
        tests=tuple(tests or cell.tests),
        pytest_args=(*cell.pytest_args, *arguments),
        checks=tuple(sorted(checks)),
    )
