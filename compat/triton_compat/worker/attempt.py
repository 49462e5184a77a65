"""Follows one batch through its process: books the results, blames a death on one test, and says what is left."""

import signal
import time
from dataclasses import replace

from triton_compat.worker.events import Collected, Collecting, Event, Finished, Measured, Started, Unusable
from triton_compat.worker.job import Batch
from triton_compat.worker.ledger import Ledger
from triton_compat.worker.process import COMPILE_LIMIT, Process
from triton_compat.worker.results import FAILURES, MESSAGE_LIMIT, OUTPUT_LIMIT, WHOLE_SUITE, Outcome, Result
from triton_compat.worker.text import excerpt

COMPILER_VERDICTS = (Outcome.COMPILE_ERROR, Outcome.OUT_OF_RESOURCES)


class Attempt:
    def __init__(self, batch: Batch, ledger: Ledger, process: Process) -> None:
        self.batch, self.ledger, self.process = batch, ledger, process
        self.crowded = False
        """Whether another process may have run beside it."""
        self._suite = batch.suite.name
        self._pending: dict[str, None] | None = None if batch.tests is None else dict.fromkeys(batch.tests)
        self._collecting: str | None = None
        self._running: Started | None = None
        self._since = time.monotonic()
        self._advanced = False
        self._unusable: str | None = None
        self._unchecked: list[str] = []
        self._starved: list[str] = []
        ledger.begin()

    def follow(self) -> None:
        for event in self.process.events():
            self._note(event)

    def conclude(self) -> list[Batch]:
        """Once the process is dead: the batches that take up what it left."""
        batch, output = self.batch, self.process.take_output()
        rest = []
        if self._running:
            self._settle(self._blame(self._running.test, output))
        elif self._collecting and not self._unusable:
            self._book(self._blame(self._collecting, output).result)
            rest.append(replace(batch, unimportable=(*batch.unimportable, self._collecting)))
        else:
            self.ledger.log(excerpt(output, OUTPUT_LIMIT))
        if self._pending and self._advanced:
            rest.append(replace(batch, tests=tuple(self._pending)))
        elif not rest:
            self._give_up(output)
        if self._unchecked:
            rest.append(replace(batch, tests=tuple(self._unchecked), dry=True))
        if self._starved:
            rest.append(replace(batch, tests=tuple(self._starved), alone=True))
        return rest

    def _note(self, event: Event) -> None:
        match event:
            case Measured(fields):
                self.ledger.measure(fields)
            case Unusable(reason):
                self._unusable = reason
            case Collecting(path):
                self._collecting = path
            case Collected(tests):
                self._collecting = None
                if self._pending is None:
                    self._pending = dict.fromkeys(tests)
                    self.ledger.collect(self._suite, tests)
            case Started():
                self.ledger.log(excerpt(self.process.take_output(), OUTPUT_LIMIT))
                self._running, self._since = event, time.monotonic()
            case Finished(result):
                output = "\n".join(filter(None, (result.output, self.process.take_output().strip())))
                event = replace(event, result=replace(result, output=output))
                if self._running:
                    self._settle(event)
                else:  # a module that failed to import, or skipped itself
                    self._book(event.result)

    def _blame(self, test: str, output: str) -> Finished:
        process = self.process
        status, kernel = process.status or 0, process.compiling
        during = f" while compiling {kernel}" if kernel else "" if self._running else " while importing it"
        if process.overdue:
            outcome = Outcome.TIMED_OUT
            message = f"No end after {COMPILE_LIMIT if kernel else process.limit:g} s{during}."
        else:
            outcome = Outcome.CRASHED
            how = f"was killed by {_signal_name(-status)}" if status < 0 else f"exited with status {status}"
            message = f"The process {how}{during}."
        known = self._running.xfail if self._running else None
        seconds = time.monotonic() - self._since
        result = replace(self.ledger.get(self._suite, test), outcome=outcome, message=message, known=known)
        return Finished(replace(result, output=output, seconds=seconds), process.overdue or status == -signal.SIGKILL)

    def _settle(self, event: Finished) -> None:
        result = event.result
        self._running, self._advanced = None, True
        if self._pending:
            self._pending.pop(result.test, None)
        if self.batch.dry:
            result = self._after_dry_run(result)
        elif result.outcome is Outcome.COMPILED:
            self._unchecked.append(result.test)
            result = replace(result, outcome=Outcome.NOT_RUN)  # until the dry run has compiled the other launches
        elif event.starved and self.crowded:
            self._starved.append(result.test)
            result = replace(result, outcome=Outcome.NOT_RUN, message=f"To be run again alone: {result.message}")
        self._book(result)

    def _after_dry_run(self, dry: Result) -> Result:
        """A dry run computes nothing, so only what the compiler said counts against the test."""
        if dry.outcome in COMPILER_VERDICTS or self.process.compiling:
            return dry
        first = self.ledger.get(self._suite, dry.test)
        launches = max(first.launches or 0, dry.launches or 0)
        if not launches:
            return replace(first, outcome=Outcome.SKIPPED, message=f"Needs a real GPU. {first.message}")
        if dry.outcome is Outcome.INTERPRETED:
            ending = "The test ran to its end."
        else:
            ending = f"The test stopped early, so it may have more launches: {dry.message.strip().splitlines()[0]}"
        message = f"{first.message} {ending}"
        return replace(first, outcome=Outcome.COMPILED, message=message, launches=launches, note=dry.note)

    def _book(self, result: Result) -> None:
        output = excerpt(result.output, OUTPUT_LIMIT)
        message = excerpt(result.message, MESSAGE_LIMIT)
        self.ledger.log(f"{result.test} {result.outcome}\n{message}\n{output}")
        self.ledger.record(replace(result, message=message, output=output if result.outcome in FAILURES else ""))

    def _give_up(self, output: str) -> None:
        if self._unusable:
            reason = self._unusable
        elif self.process.status == 0 and self._pending is not None:
            reason = "pytest collected this test, but a fresh process did not run it."
        else:
            reason = f"pytest ended before it ran a test:\n{output.strip() or f'exit status {self.process.status}'}"
        for test in [WHOLE_SUITE] if self._pending is None else self._pending:
            self.ledger.owe(
                self._suite, test, self.ledger.get(self._suite, test).control, excerpt(reason, MESSAGE_LIMIT)
            )


def _signal_name(number: int) -> str:
    return next((known.name for known in signal.Signals if known == number), f"signal {number}")
