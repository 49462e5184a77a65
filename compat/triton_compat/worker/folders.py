"""Writes a run's folder: `cells/<id>/` with junit.xml and cell.json."""

import dataclasses
import fcntl
import json
import secrets
import xml.etree.ElementTree as ET
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import groupby
from pathlib import Path

from triton_compat.worker.locks import locked
from triton_compat.worker.results import FAILURES, SCHEMA, WHOLE_SUITE, Cell, Column, Outcome, Result
from triton_compat.worker.text import printable

DEFAULT_OUT = Path("compat-report")
RECORD, JUNIT, LOG = "cell.json", "junit.xml", "log.txt"
REPORT_FILES = ("index.html", "matrix.json", "matrix.schema.json", "summary.md", "badge.svg")
PROPERTY = "triton-compat."


def replace_file(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(8)}.partial")  # threads and containers share pids
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def claimed(out: Path) -> Iterator[None]:
    """Keeps other runs out of a folder."""
    out.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(locked(out, fcntl.LOCK_EX | fcntl.LOCK_NB))
        except BlockingIOError:
            raise OSError(f"Another run is writing to {out}. Wait for it, or choose another --out.") from None
        _require_ours(out)
        with suppress(FileNotFoundError), locked(out / "cells", fcntl.LOCK_EX):
            pass  # the workers of a host that was killed have now saved their results, and gone
        yield


def _require_ours(out: Path) -> None:
    if not records(out):
        for name in REPORT_FILES:
            if (out / name).exists():
                raise OSError(f"{out} has a file {name}, but is not a run. Choose another --out.")


def records(out: Path) -> list[Path]:
    """Those that we wrote."""

    def is_ours(record: Path) -> bool:
        with record.open("rb") as file:
            head = file.read(1000)
        return b'"schema"' in head and b'"triton"' in head

    return sorted(filter(is_ours, out.glob(f"cells/*/{RECORD}")))


def clear(out: Path, keep: Collection[str] = ()) -> None:
    """Of an earlier run's report, and of its cells but for those to keep. Other files stay."""
    for name in REPORT_FILES:
        (out / name).unlink(missing_ok=True)
    for record in records(out):
        if record.parent.name not in keep:
            for name in (LOG, JUNIT, RECORD):
                record.with_name(name).unlink(missing_ok=True)
            with suppress(OSError):
                record.parent.rmdir()


def cell_folder(out: Path, cell: Cell) -> Path:
    return out / "cells" / cell.id


def write_column(out: Path, column: Column) -> None:
    folder = cell_folder(out, column.cell)
    # The record goes last: it says "finished" only beside results that are whole.
    replace_file(folder / JUNIT, junit(column.results))
    record = {"schema": SCHEMA, **dataclasses.asdict(column.cell)}
    replace_file(folder / RECORD, json.dumps(record, indent=1).encode() + b"\n")


def unstarted(cell: Cell, reason: str) -> Column:
    results = tuple(Result(suite, WHOLE_SUITE, Outcome.NOT_RUN, reason, launches=0) for suite in cell.suites)
    return Column(dataclasses.replace(cell, problem=reason), results)


def junit(results: Iterable[Result]) -> bytes:
    root = ET.Element("testsuites", name="triton-compat")
    for name, members in groupby(results, lambda result: result.suite):
        suite = ET.SubElement(root, "testsuite", name=printable(name))
        suite.extend([_testcase(result) for result in members])
        suite.set("tests", str(len(suite)))
        for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            suite.set(attribute, str(len(suite.findall(f"*/{tag}"))))
    ET.indent(root, "")
    return bytes(ET.tostring(root, encoding="utf-8", xml_declaration=True))


def _testcase(result: Result) -> ET.Element:
    file, _, name = printable(result.test).partition("::")
    case = ET.Element("testcase", classname=file if name else "", name=name or file, time=f"{result.seconds:.3f}")
    properties = ET.SubElement(case, "properties")
    for key, value in (
        ("outcome", result.outcome),
        ("launches", result.launches),
        ("known", result.known),
        ("control", " ".join(result.control) or None),
        ("note", result.note or None),
        ("kernels", json.dumps([dataclasses.astuple(kernel) for kernel in result.kernels]) if result.kernels else None),
        ("flaky", result.flaky and "{}/{}".format(*result.flaky)),
    ):
        if value is not None:
            ET.SubElement(properties, "property", name=PROPERTY + key, value=printable(str(value)))
    if result.outcome is not Outcome.PASSED:
        # To any other reader a bare testcase is a pass, so what only a CPU checked is written as skipped.
        is_error = result.outcome in FAILURES or result.outcome is Outcome.NOT_RUN
        tag = "failure" if result.outcome is Outcome.WRONG_RESULT else "error" if is_error else "skipped"
        ET.SubElement(case, tag, type=str(result.outcome), message=printable(result.message))
    if result.output:
        ET.SubElement(case, "system-out").text = printable(result.output)
    return case
