"""One cell's account of what is done and what is still owed. Every test that is not done reads `not-run`."""

import time
from collections import Counter
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from triton_compat.worker import folders, verdict
from triton_compat.worker.job import Job, Seat
from triton_compat.worker.results import WHOLE_SUITE, Column, Outcome, Result

NOT_REACHED = "The run ended before it reached this test."
LOG_LIMIT = 20_000_000


class Ledger:
    def __init__(self, job: Job, seat: Seat) -> None:
        self.cell = replace(seat.cell, state="running", started=_now())
        self._out = Path(job.out)
        self._results: dict[str, dict[str, Result]] = {suite.name: {} for suite in job.suites}
        self._began: float | None = None
        self._next_save = 0.0
        self._logged = 0
        for suite in job.suites:
            self.owe(suite.name, WHOLE_SUITE)

    def begin(self) -> None:
        self._began = self._began or time.monotonic()

    def measure(self, fields: dict[str, Any]) -> None:
        self.cell = replace(self.cell, **fields)

    def owe(self, suite: str, test: str, control: tuple[Outcome, ...] = (), reason: str = NOT_REACHED) -> None:
        self._results[suite][test] = Result(suite, test, Outcome.NOT_RUN, reason, launches=0, control=control)

    def collect(self, suite: str, tests: dict[str, tuple[Outcome, ...]]) -> None:
        self._results[suite].pop(WHOLE_SUITE, None)
        self.measure({"collected": self.cell.collected + len(tests)})
        for test, control in tests.items():
            self.owe(suite, test, control)

    def get(self, suite: str, test: str) -> Result:
        return self._results[suite].get(test) or Result(suite, test, Outcome.NOT_RUN, NOT_REACHED, launches=0)

    def record(self, result: Result) -> None:
        self._results[result.suite][result.test] = result

    def log(self, text: str) -> None:
        if text.strip() and self._logged < LOG_LIMIT:
            folder = folders.cell_folder(self._out, self.cell)
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / folders.LOG).open("a", encoding="utf-8", errors="replace") as log:
                self._logged += log.write(text.rstrip() + "\n")

    def column(self) -> Column:
        return Column(self.cell, tuple(result for suite in self._results.values() for result in suite.values()))

    def tally(self) -> str:
        counts = Counter(result.outcome for result in self.column().results if result.test != WHOLE_SUITE)
        return ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in Outcome if counts[outcome]) or "no test ran"

    def progress(self) -> str:
        done = sum(result.outcome is not Outcome.NOT_RUN for result in self.column().results)
        return f"{done:,} done of {self.cell.collected:,} collected so far"

    def checkpoint(self) -> None:
        """Saves what a kill should not lose, in at most a twentieth of the time."""
        if (began := time.monotonic()) >= self._next_save:
            folders.write_column(self._out, self.column())
            self._next_save = time.monotonic() + max(2.0, 20 * (time.monotonic() - began))

    def close(self) -> Column:
        seconds = round(time.monotonic() - self._began, 2) if self._began else None
        self.measure({"state": "finished", "seconds": seconds})
        self.measure({"exit_status": int(verdict.exit_code([verdict.marked(self.column())]))})
        folders.write_column(self._out, self.column())
        return verdict.marked(self.column())


def _now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")
