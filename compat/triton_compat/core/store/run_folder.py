"""A run's folder: the report's files at its top, and `cells/<id>/` with a cell's record, results, log and scripts."""

import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from triton_compat.core.errors import CompatError
from triton_compat.core.model.cells import Cell, Column, without_results
from triton_compat.core.model.results import Outcome
from triton_compat.core.store import cell_json, inputs_json, junit_xml, migration
from triton_compat.core.system.atomic import replace_file
from triton_compat.core.system.locks import locked

DEFAULT_OUT = Path("compat-report")
RECORD, JUNIT, LOG, INPUTS = "cell.json", "junit.xml", "log.txt", "inputs.json"
FINDINGS = "findings"
"""The folder in a cell that holds the standalone scripts of its findings."""
REPORT_FILES = ("index.html", "matrix.json", "matrix.schema.json", "summary.md", "badge.svg")
_DAMAGE = (OSError, SyntaxError, ValueError, LookupError, TypeError, AttributeError)


@contextmanager
def claimed(out: Path) -> Iterator[None]:
    """Keeps other runs out of a folder. It refuses a folder in which we would overwrite someone else's files."""

    def refuse() -> None:
        raise CompatError(f"Another run is writing to {out}. Wait for it, or choose another --out.")

    out.mkdir(parents=True, exist_ok=True)
    with locked(out, if_busy=refuse):
        _require_ours(out)
        _wait_for_orphaned_workers(out)
        yield


@contextmanager
def worked_in(out: Path) -> Iterator[None]:
    """A worker holds this while it may write results, so that the next run to claim the folder waits for it."""
    with locked(out / "cells", shared=True):
        yield


def _wait_for_orphaned_workers(out: Path) -> None:
    """The workers of a host that was killed still save their results before they go."""
    if (out / "cells").is_dir():
        with locked(out / "cells"):
            return


def _require_ours(out: Path) -> None:
    if records(out):
        return
    for name in REPORT_FILES:
        if (out / name).exists():
            raise CompatError(f"{out} has a file {name}, but is not a run. Choose another --out.")


def records(out: Path) -> list[Path]:
    """Lists the cell.json files that we wrote. Another program's files of that name are left out."""

    def is_ours(record: Path) -> bool:
        with record.open("rb") as file:
            head = file.read(1000)
        return b'"schema"' in head and b'"triton"' in head

    return sorted(record for record in out.glob(f"cells/*/{RECORD}") if is_ours(record))


def state_of(record: Path) -> str:
    """Says how far a cell has got, without reading its results."""
    return cell_json.parse(json.loads(record.read_bytes())).state


def count_started(out: Path) -> int:
    """Counts the cells of a run that got further than being planned."""
    return sum(b'"state": "planned"' not in record.read_bytes() for record in records(out))


def has_results(out: Path, out_of_date_too: bool = True) -> bool:
    """Whether any test of a run has ended as something else than `not-run`."""
    results = (result for column in readable_columns(out, with_inputs=False) for result in column.results)
    return any(result.outcome is not Outcome.NOT_RUN and (out_of_date_too or not result.reason) for result in results)


def clear_report(out: Path) -> None:
    for name in REPORT_FILES:
        (out / name).unlink(missing_ok=True)


def clear(out: Path, keep: Collection[str] = ()) -> None:
    """Deletes an earlier run's report, and each of its cells whose id is not in `keep`. Other files stay."""
    clear_report(out)
    for record in records(out):
        if record.parent.name in keep:
            continue
        clear_findings(record.parent)
        for name in (LOG, INPUTS, JUNIT, RECORD):
            record.with_name(name).unlink(missing_ok=True)
        with suppress(OSError):  # The user has put other files there.
            record.parent.rmdir()


def clear_findings(cell: Path) -> None:
    if (cell / FINDINGS).is_symlink():
        (cell / FINDINGS).unlink()
    shutil.rmtree(cell / FINDINGS, ignore_errors=True)


def cell_folder(out: Path, cell: Cell) -> Path:
    return out / "cells" / cell.id


def write_column(out: Path, column: Column, is_copy: bool = False) -> None:
    inputs = cell_folder(out, column.cell) / INPUTS
    if any(result.inputs for result in column.results):
        replace_file(inputs, inputs_json.render(column.results))
    else:
        inputs.unlink(missing_ok=True)
    # The record goes last, so that it says "finished" only beside results that are whole.
    replace_file(cell_folder(out, column.cell) / JUNIT, junit_xml.render(column.results))
    write_record(out, column, is_copy)


def write_record(out: Path, column: Column, is_copy: bool = False) -> None:
    """Writes only cell.json, for a column whose results are those that are stored."""
    replace_file(cell_folder(out, column.cell) / RECORD, cell_json.render(column, is_copy))


def read_column(folder: Path, with_inputs: bool = True) -> Column:
    """The one reader of a stored cell. Lost results only make it incomplete, since one file should not cost a report.

    It takes the types in cell.json on trust. For a run that may come from anywhere, the host checks them first.
    """
    content = json.loads((folder / RECORD).read_bytes())
    record, logs = cell_json.parse(content), tuple(folder.glob(LOG))
    try:
        results = junit_xml.read(folder / JUNIT)
    except _DAMAGE as error:
        # The log keeps the damaged file's text, since saving this column may replace the file.
        logs += tuple(file for file in folder.glob(JUNIT) if file.stat().st_size <= junit_xml.MAX_BYTES)
        return without_results(record.column((), logs), f"Its results cannot be read: {folder / JUNIT}: {error}")
    written = int(content.get("results", record.collected))
    if written > len(results) and not record.problem:
        problem = f"Its {JUNIT} lacks {written - len(results):,} of the {written:,} results that it held."
        record = replace(record, problem=problem)
    if with_inputs:
        results = inputs_json.attached(results, folder / INPUTS)
    return migration.upgraded(record.column(results, logs))


def readable_columns(out: Path, with_inputs: bool = True) -> Iterator[Column]:
    """Yields the cells of a run whose records are undamaged."""
    for record in records(out):
        with suppress(*_DAMAGE):
            yield read_column(record.parent, with_inputs)
