"""Writes a run's folder: `cells/<id>/` with junit.xml and cell.json."""

import dataclasses
import fcntl
import json
import secrets
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from triton_compat.worker.locks import locked
from triton_compat.worker.results import FAILURES, SCHEMA, WHOLE_SUITE, Cell, Column, Kernel, Outcome, Result
from triton_compat.worker.text import printable

DEFAULT_OUT = Path("compat-report")
RECORD, JUNIT, LOG = "cell.json", "junit.xml", "log.txt"
REPORT_FILES = ("index.html", "matrix.json", "matrix.schema.json", "summary.md", "badge.svg")
PROPERTY = "triton-compat."
# To any other reader a bare testcase is a pass, so what only a CPU checked is written as skipped.
_TAGS = {
    **dict.fromkeys(Outcome, "skipped"),
    **dict.fromkeys((*FAILURES, Outcome.NOT_RUN), "error"),
    Outcome.WRONG_RESULT: "failure",
    Outcome.PASSED: "",
}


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
    record = {"schema": SCHEMA, **dataclasses.asdict(column.cell), "results": len(column.results)}
    replace_file(folder / RECORD, json.dumps(record, indent=1).encode() + b"\n")


def unstarted(cell: Cell, reason: str) -> Column:
    results = tuple(Result(suite, WHOLE_SUITE, Outcome.NOT_RUN, reason, launches=0) for suite in cell.suites)
    return Column(dataclasses.replace(cell, problem=reason), results)


def junit(results: Iterable[Result]) -> bytes:
    """Written as text, since ElementTree takes longer over a large run than all the rest of its report."""
    lines = ['<?xml version="1.0" encoding="utf-8"?>', '<testsuites name="triton-compat">']
    for name, group in groupby(results, lambda result: result.suite):
        members = list(group)
        tags = Counter(_TAGS[result.outcome] for result in members)
        counts = f'failures="{tags["failure"]}" errors="{tags["error"]}" skipped="{tags["skipped"]}"'
        lines += [f'<testsuite name={_quoted(name)} tests="{len(members)}" {counts}>', *map(_testcase, members)]
        lines.append("</testsuite>")
    return "\n".join([*lines, "</testsuites>\n"]).encode()


def _testcase(result: Result) -> str:
    file, _, name = result.test.partition("::")
    owner, name = (file, name) if file and name else ("", result.test)
    names = f"classname={_quoted(owner)} name={_quoted(name)}"
    marks = _properties(
        result.outcome, result.launches, result.known, result.control, result.note, result.kernels, result.flaky
    )
    tag = _TAGS[result.outcome]
    ending = f'<{tag} type="{result.outcome}" message={_quoted(result.message)}/>' if tag else ""
    output = f"<system-out>{escape(printable(result.output))}</system-out>" if result.output else ""
    return f'<testcase {names} time="{result.seconds:.3f}">{marks}{ending}{output}</testcase>'


@lru_cache(maxsize=4096)
def _properties(
    outcome: Outcome,
    launches: int | None,
    known: str | None,
    control: tuple[Outcome, ...],
    note: str,
    kernels: tuple[Kernel, ...],
    flaky: tuple[int, int] | None,
) -> str:
    values = {
        "outcome": outcome,
        "launches": launches,
        "known": known,
        "control": " ".join(control) or None,
        "note": note or None,
        "kernels": json.dumps([dataclasses.astuple(kernel) for kernel in kernels]) if kernels else None,
        "flaky": flaky and "{}/{}".format(*flaky),
    }
    given = ((key, _quoted(str(value))) for key, value in values.items() if value is not None)
    entries = "".join(f'<property name="{PROPERTY}{key}" value={value}/>' for key, value in given)
    return f"<properties>{entries}</properties>"


@lru_cache(maxsize=1 << 16)
def _quoted(text: str) -> str:
    return quoteattr(printable(text))
