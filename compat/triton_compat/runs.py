"""Reads runs from disk, and joins them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from packaging.version import InvalidVersion, Version
from pydantic import TypeAdapter, ValidationError

from triton_compat import junit
from triton_compat.errors import CompatError
from triton_compat.worker import folders
from triton_compat.worker.results import SCHEMA, WHOLE_SUITE, Cell, Column, Outcome, Result, worst

_CELL = TypeAdapter(Cell)


def read(path: Path) -> list[Column]:
    """Every cell below a folder, whatever the folders on the way are called."""
    if path.is_file():
        raise CompatError(f"{path} is a file, not a run. For JUnit XML, say whose it is: --junit triton=3.5.1:{path}")
    records = sorted(path.rglob(folders.RECORD))
    if not records:
        raise CompatError(f"There is no run in {path}: it has no {folders.RECORD}. `triton-compat run` makes one.")
    return [read_cell(record.parent) for record in records]


def read_cell(folder: Path) -> Column:
    record = folder / folders.RECORD
    try:
        fields = json.loads(record.read_bytes())
        if fields["schema"] > SCHEMA:
            raise CompatError(f"{record} was written by a newer triton-compat. Upgrade to read it.")
        cell = _CELL.validate_python(fields)
        for release in (cell.triton, *cell.published):
            Version(release)
    except (ValueError, LookupError, TypeError, ValidationError, InvalidVersion, RecursionError) as error:
        raise CompatError(f"{record} is not a cell's record: {error}") from None
    try:
        return Column(cell, junit.read(folder / folders.JUNIT).results)
    except (CompatError, OSError) as error:  # one lost file should not cost the whole report
        return Column(replace(cell, problem=f"Its results cannot be read: {error}"), ())


def merge(columns: Iterable[Column]) -> list[Column]:
    """One column for each thing that was measured, in version order. The order of the input never matters."""
    columns = sorted(columns, key=lambda column: (column.cell.started or "", repr(column.cell)))
    furthest: dict[str, int] = defaultdict(int)
    for column in columns:
        furthest[column.cell.id] = max(furthest[column.cell.id], _progress(column.cell))
    groups = defaultdict(list)
    for column in columns:
        if _progress(column.cell) == furthest[column.cell.id]:
            groups[_identity(column.cell)].append(column)
    joined = sorted(map(_join, groups.values()), key=_order)
    owed = defaultdict(set)  # what a superseded placeholder promised
    for column in columns:
        owed[column.cell.id].update(column.cell.suites)
    return _named_apart(_spelled_out([_with_placeholders(column, owed[column.cell.id]) for column in joined]))


def _progress(cell: Cell) -> int:
    """A cell that measured itself supersedes one that failed to start, and that one a mere plan."""
    return 2 if cell.wheel_hash or cell.mode == "imported" else int(cell.state != "planned")


def _identity(cell: Cell) -> tuple[object, ...]:
    measured = (cell.triton, cell.torch, cell.arch, cell.mode, cell.wheel_hash, cell.detectors)
    return measured if _progress(cell) == 2 else (cell.id,)


def _order(column: Column) -> tuple[object, ...]:
    cell = column.cell
    return (Version(cell.triton), cell.mode != "gpu", len(cell.arch or ""), cell.arch or "", repr(_identity(cell)))


def _join(columns: list[Column]) -> Column:
    if len(columns) == 1:
        return columns[0]
    found = defaultdict(list)
    for column in sorted(columns, key=lambda column: (repr(column.cell), repr(column.results))):
        for result in column.results:
            found[result.suite, result.test].append(result)
    collected = {suite for suite, test in found if test != WHOLE_SUITE}
    results = tuple(_reconcile(same) for (suite, test), same in found.items() if test != WHOLE_SUITE or suite not in collected)
    cells = [column.cell for column in columns]
    cell = replace(
        cells[-1],
        problem=next(filter(None, (cell.problem for cell in cells)), None),
        state="finished" if all(cell.state == "finished" for cell in cells) else cells[-1].state,
        suites=tuple(dict.fromkeys(suite for cell in cells for suite in cell.suites)),
        collected=sum(result.test != WHOLE_SUITE for result in results),
    )
    return Column(cell, results)


def _reconcile(results: list[Result]) -> Result:
    measured = [result for result in results if result.outcome is not Outcome.NOT_RUN] or results
    chosen = worst(measured)
    if len(measured) == 1 or chosen.outcome is Outcome.NOT_RUN:
        return chosen
    outcomes = ", ".join(sorted(result.outcome for result in measured))
    return replace(chosen, note=f"{chosen.note}\nThe worst of {len(measured)} results: {outcomes}.".strip())


def _with_placeholders(column: Column, suites: set[str]) -> Column:
    """A suite that was planned, while the cell ran only others."""
    missing = replace(column.cell, suites=tuple(sorted(suites - set(column.cell.suites))))
    return Column(column.cell, column.results + folders.unstarted(missing, "No result arrived.").results)


def _spelled_out(columns: list[Column]) -> list[Column]:
    """Where a whole suite did not run, each test that other cells know of is `not-run`."""
    tests: dict[str, dict[str, tuple[Outcome, ...]]] = defaultdict(dict)
    for column in columns:
        for result in column.results:
            if result.test != WHOLE_SUITE:
                tests[result.suite][result.test] = result.control

    def spell_out(column: Column) -> Column:
        has = {(result.suite, result.test) for result in column.results}
        results = []
        for result in column.results:
            if result.test == WHOLE_SUITE and (others := [test for test in tests[result.suite] if (result.suite, test) not in has]):
                results += [replace(result, test=test, control=tests[result.suite][test]) for test in others]
            else:
                results.append(result)
        return Column(column.cell, tuple(results))

    return [spell_out(column) if any(result.test == WHOLE_SUITE for result in column.results) else column for column in columns]


def _named_apart(columns: list[Column]) -> list[Column]:
    """One plan can be run on two kinds of GPU."""
    seen: Counter[str] = Counter()
    named = []
    for column in columns:
        seen[column.cell.id] += 1
        suffix = f"~{seen[column.cell.id]}" if seen[column.cell.id] > 1 else ""
        named.append(Column(replace(column.cell, id=column.cell.id + suffix), column.results))
    return named
