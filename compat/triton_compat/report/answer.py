"""Everything that a report says, worked out once for all of its forms."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from triton_compat.analysis import changes, findings, support
from triton_compat.analysis.changes import Change
from triton_compat.analysis.trends import Slowdown, Trend, slowdowns, trends
from triton_compat.history import History
from triton_compat.worker import verdict
from triton_compat.worker.results import Cell, Column, Outcome, Result
from triton_compat.worker.text import counted

CPU_LIMIT = (
    "A CPU cannot prove that a kernel is right on a GPU. It finds compile errors, removed APIs, resource limits, "
    "and logic and bounds errors, but never a miscompile."
)


@dataclass(frozen=True)
class Answer:
    columns: Sequence[Column]
    """Merged and marked."""
    history: History | None = None

    @cached_property
    def suites(self) -> list[support.Support]:
        return support.by_suite(self.columns, support.published(self.columns))

    @cached_property
    def overall(self) -> support.Support:
        return support.overall(self.suites, self.columns, support.published(self.columns))

    @cached_property
    def causes(self) -> list[findings.Cause]:
        return findings.causes(findings.failures(self.columns))

    @cached_property
    def trends(self) -> list[Trend]:
        return trends(self.columns)

    @cached_property
    def slowdowns(self) -> list[Slowdown]:
        return slowdowns(self.trends, self.columns)

    @cached_property
    def changes(self) -> Counter[Change]:
        found = (self.change(column.cell, result) for column in self.columns for result in column.results)
        return Counter(filter(None, found)) if self.history else Counter()

    def earlier(self, cell: Cell, result: Result) -> Outcome | None:
        return self.history.earlier.get(cell.id, {}).get((result.suite, result.test)) if self.history else None

    def change(self, cell: Cell, result: Result) -> Change | None:
        if not self.history or not self.history.earlier or result.control or result.outcome is Outcome.NOT_RUN:
            return None
        return changes.between(self.earlier(cell, result), result.outcome)

    @property
    def modes(self) -> set[str]:
        return {column.cell.mode for column in self.columns}

    def evidence(self) -> str:
        cells = [column.cell for column in self.columns]
        gpus = ", ".join(dict.fromkeys(filter(None, (cell.gpu for cell in cells))))
        architectures = ", ".join(dict.fromkeys(cell.arch or "" for cell in cells if cell.mode == "cpu"))
        places = {
            "gpu": f"run on {gpus}" if gpus else "planned for a GPU",
            "cpu": f"checked on a CPU for {architectures}",
            "imported": "imported from JUnit files",
        }
        tests = {(result.suite, result.test) for column in self.columns for result in column.results}
        where = "; ".join(place for mode, place in places.items() if mode in self.modes)
        return f"{counted(len(tests), 'test')} on {counted(len(self.overall.standings), 'Triton release')}, {where}"

    def controls(self) -> str:
        found = Counter(
            verdict.control_status(column.cell, result) for column in self.columns for result in column.results
        )
        statuses: tuple[verdict.ControlStatus, ...] = ("caught", "missed", "not-checked")
        return ", ".join(f"{found[status]:,} {status.replace('-', ' ')}" for status in statuses if found[status])

    @cached_property
    def warnings(self) -> list[str]:
        """What qualifies the answer."""
        return [
            *findings.gap_notes(self.columns),
            *(
                f"This run was narrowed, and says nothing of other tests: {asked}"
                for asked in findings.narrowing(self.columns)
            ),
            *(f"Stale: {entry} is expected to fail, but passed." for entry in findings.stale(self.columns)),
            *(
                f"Slower: {slow.trend.kernel} takes {slow.ratio:.2f} times as long on {slow.after.triton} "
                f"as on {slow.before.triton}, in {slow.trend.test}"
                for slow in self.slowdowns
            ),
        ]
