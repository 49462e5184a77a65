"""matrix.json. The classes here are its schema."""

import json
from dataclasses import asdict
from typing import Literal, NotRequired

from pydantic import TypeAdapter
from typing_extensions import TypedDict

from triton_compat.analysis.changes import Change
from triton_compat.analysis.support import Standing
from triton_compat.report.answer import Answer
from triton_compat.worker import verdict
from triton_compat.worker.results import SCHEMA, Cell, Kernel, Outcome, Result


class SuiteEntry(TypedDict):
    """On which releases a suite works."""

    name: str
    releases: dict[str, Standing]
    specifier: str | None


class ResultEntry(TypedDict):
    """One test in one cell."""

    cell: str
    suite: str
    test: str
    outcome: Outcome
    message: str
    known: str | None
    launches: int | None
    seconds: float
    control: NotRequired[verdict.ControlStatus]
    change: NotRequired[Change]
    flaky: NotRequired[tuple[int, int]]
    note: NotRequired[str]
    kernels: NotRequired[tuple[Kernel, ...]]


class Document(TypedDict):
    """A triton-compat run. Later releases may add keys without changing `schema`."""

    schema: Literal[1]
    cells: list[Cell]
    suites: list[SuiteEntry]
    results: list[ResultEntry]


def render(answer: Answer) -> bytes:
    """A line for each result, so that it is never all in memory as objects, and diffs well."""
    suites = [
        SuiteEntry(name=suite.name, releases=suite.standings, specifier=suite.specifier) for suite in answer.suites
    ]
    encode = TypeAdapter(ResultEntry).serializer.to_json
    sections = {
        "cells": (json.dumps(asdict(column.cell)).encode() for column in answer.columns),
        "suites": (json.dumps(suite).encode() for suite in suites),
        "results": (
            encode(_entry(answer, column.cell, result)) for column in answer.columns for result in column.results
        ),
    }
    body = b",\n".join(b'"%s": [\n%s\n]' % (name.encode(), b",\n".join(lines)) for name, lines in sections.items())
    return b'{"schema": %d,\n%s}\n' % (SCHEMA, body)


def _entry(answer: Answer, cell: Cell, result: Result) -> ResultEntry:
    entry: ResultEntry = {
        "cell": cell.id,
        "suite": result.suite,
        "test": result.test,
        "outcome": result.outcome,
        "message": result.message,
        "known": result.known,
        "launches": result.launches,
        "seconds": result.seconds,
    }
    if control := verdict.control_status(cell, result):
        entry["control"] = control
    if change := answer.change(cell, result):
        entry["change"] = change
    if result.flaky:
        entry["flaky"] = result.flaky
    if result.note:
        entry["note"] = result.note
    if result.kernels:
        entry["kernels"] = result.kernels
    return entry
