"""index.html: the summary as plain HTML, and the results as data for the script that draws the grid."""

import re
import shlex
from collections import defaultdict
from collections.abc import Hashable
from functools import lru_cache
from statistics import median
from typing import Any

from triton_compat import rendering
from triton_compat.analysis import support, trends
from triton_compat.report.answer import CPU_LIMIT, Answer
from triton_compat.worker import verdict
from triton_compat.worker.results import Cell, Kernel, Result

TEXT_LIMIT = 30_000_000
LEFT_OUT = "[Left out, to keep this page small. The cell's junit.xml has it.]"
MOST_CAUSES = 50
MOST_KERNELS = 200
MOST_LINES = 8


class _Table(dict[Hashable, int]):
    """Numbers each distinct value, since most results of a run are alike."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = len(self)
        return self[value]


class _Texts(_Table):
    size = 0

    def __missing__(self, value: Any) -> int:
        self.size += len(value)
        return self[LEFT_OUT] if self.size > TEXT_LIMIT and len(value) > 200 else super().__missing__(value)


def render(answer: Answer) -> str:
    started = sorted(filter(None, (column.cell.started for column in answer.columns)))
    return rendering.render(
        "report/page.html.j2",
        answer=answer,
        Standing=support.Standing,
        standings={standing for suite in answer.suites for standing in suite.standings.values()},
        cpu_limit=CPU_LIMIT,
        causes=answer.causes[:MOST_CAUSES],
        date=started[-1][:10] if started else None,
        data=_data(answer),
    )


def _data(answer: Answer) -> dict[str, Any]:
    texts, results = _Texts({"": 0}), _Table({None: 0})
    causes = {id(result): at for at, cause in enumerate(answer.causes[:MOST_CAUSES]) for _, result in cause.failures}
    rows: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0] * len(answer.columns))
    controls = set()
    for at, column in enumerate(answer.columns):
        for result in column.results:
            rows[result.suite, result.test][at] = results[_fields(answer, column.cell, result, texts, causes)]
            if result.control:
                controls.add((result.suite, result.test))
    suites = _Table()
    for suite, _ in rows:
        suites[suite]
    order = sorted(rows, key=lambda key: (suites[key[0]], _natural(key[1])))
    return {
        "cells": [_cell(column.cell, verdict.incomplete(column)) for column in answer.columns],
        "suites": list(suites),
        "rows": [[suites[suite], test, int((suite, test) in controls), rows[suite, test]] for suite, test in order],
        "results": list(results),
        "texts": list(texts),
        "kernels": _kernels(answer),
    }


def _fields(answer: Answer, cell: Cell, result: Result, texts: _Texts, causes: dict[int, int]) -> Hashable:
    """In the order in which model.js unpacks them."""
    change = answer.change(cell, result)
    return (
        result.outcome,
        texts[result.message],
        texts[result.output],
        texts[result.known or ""],
        texts[result.note],
        texts[_described(result.kernels)],
        result.launches,
        verdict.control_status(cell, result),
        change,
        change and answer.earlier(cell, result),
        result.flaky,
        causes.get(id(result)),
    )


@lru_cache(maxsize=4096)
def _described(kernels: tuple[Kernel, ...]) -> str:
    return "\n".join(
        f"{kernel.name}: {kernel.registers} registers, {kernel.spills:,} B spilled, {kernel.shared:,} B shared"
        + (f", {median(kernel.microseconds):,.1f} µs" if kernel.microseconds else "")
        for kernel in kernels
    )


def _natural(test: str) -> list[Any]:
    """Puts the spellings of one case side by side, and 9 before 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", test)]


def _cell(cell: Cell, problem: str | None) -> dict[str, Any]:
    facts = {
        "Triton": support.build_name(cell),
        "torch": cell.torch,
        "Python": cell.python,
        "GPU": cell.gpu,
        "Architecture": cell.arch,
        "Driver": cell.driver,
        "ptxas": cell.ptxas,
        "Detectors": ", ".join(cell.detectors) or "none",
        "Engine": cell.engine,
        "Compile cache": cell.cache and "{:,} hits, {:,} misses".format(*cell.cache),
        "Wheel hash": cell.wheel_hash,
        "Started": cell.started,
    }
    return {
        **{name: getattr(cell, name) for name in ("id", "triton", "origin", "torch", "arch", "mode", "detectors")},
        "build": support.build_name(cell),
        "facts": [[name, value] for name, value in facts.items() if value],
        "problem": problem,
        "command": None if cell.mode == "imported" else _command(cell),
        "pytestArguments": shlex.join(cell.pytest_args),
    }


def _command(cell: Cell) -> str:
    options = {
        "config": cell.config if cell.config != "matrix.yaml" else None,
        "cell" if cell.origin else "triton": cell.id.partition("~")[0] if cell.origin else cell.triton,
        "torch": None if cell.origin else cell.torch,
        "mode": cell.mode,
        "arch": cell.arch if cell.mode == "cpu" else None,
        "out": "compat-repro",
    }
    given = [f"--{name}={shlex.quote(value)}" for name, value in options.items() if value]
    return " ".join(["triton-compat run", *given, *["--sanitize"] * ("memcheck" in cell.detectors)])


def _kernels(answer: Answer) -> list[dict[str, Any]]:
    """For each kernel, its distinct launches; those that change most across releases come first."""
    slower = {(id(slow.trend), slow.after.id) for slow in answer.slowdowns}
    lines: dict[tuple[str, str], dict[Hashable, trends.Trend]] = defaultdict(dict)
    for trend in answer.trends:
        lines[trend.suite, trend.kernel].setdefault(tuple(trend.points.items()), trend)

    def line(trend: trends.Trend) -> dict[str, Any]:
        points = [
            [
                at,
                kernel.registers,
                kernel.spills,
                kernel.shared,
                median(kernel.microseconds) if kernel.microseconds else None,
            ]
            for at, kernel in trend.points.items()
        ]
        flagged = [at for at in trend.points if (id(trend), answer.columns[at].cell.id) in slower]
        return {"test": trend.test, "points": points, "slower": flagged}

    def interest(line: dict[str, Any]) -> tuple[bool, float]:
        registers = [point[1] for point in line["points"]]
        return bool(line["slower"]), max(registers) / max(min(registers), 1)

    kernels: list[dict[str, Any]] = [
        {
            "suite": suite,
            "name": name,
            "lines": sorted(map(line, found.values()), key=interest, reverse=True)[:MOST_LINES],
        }
        for (suite, name), found in lines.items()
    ]
    return sorted(kernels, key=lambda kernel: interest(kernel["lines"][0]), reverse=True)[:MOST_KERNELS]
