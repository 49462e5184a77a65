"""Follows one batch through its process: books the endings, blames a death on one test, and says what is left."""

import signal
import time
from dataclasses import dataclass, field, replace

from triton_compat.core.model.results import WHOLE_SUITE, Outcome, Result, TestId
from triton_compat.core.resume.recording import Usage
from triton_compat.worker.protocol.batches import Batch, Peril, Purpose, Trial
from triton_compat.worker.protocol.configurations import Tuning, by_kernel
from triton_compat.worker.protocol.events import (
    Collected,
    Collecting,
    Compiled,
    CostAhead,
    Event,
    Failing,
    Finished,
    Hunting,
    Measured,
    Screened,
    Screening,
    Started,
    Tuned,
    Unusable,
    Usable,
    Used,
    Varying,
)
from triton_compat.worker.schedule.process import Process
from triton_compat.worker.schedule.suite_work import SuiteWork

OUT_OF_MEMORY = "No kernel does that, but Linux does when the machine or its container runs out of memory."


@dataclass
class _Running:
    """What is known of the running test, in case its process dies."""

    test: TestId
    xfail: str | None = None
    since: float = field(default_factory=time.monotonic)
    first_failure: Result | None = None
    tunings: list[Tuning] = field(default_factory=list)
    hunting: Hunting = field(default_factory=Hunting)
    varying: Varying = field(default_factory=Varying)


class Attempt:
    def __init__(self, batch: Batch, work: SuiteWork, process: Process) -> None:
        self.batch, self.work, self.process = batch, work, process
        self.crowded = False
        """Whether another process may have run beside this one."""
        self.cost_ahead = ""
        """What the process has said that the run is about to spend."""
        self._pending = dict.fromkeys(batch.tests or ())
        self._earlier_tests: list[TestId] = []
        self._importing: TestId | None = None
        self._running: _Running | None = None
        self._screening: Screening | None = None
        self._unusable: Unusable | None = None
        self._usage = Usage(is_partial=True)
        work.ledger.begin()

    def running_for(self) -> tuple[float, str]:
        """Returns the seconds that it has spent in its running test, and that test."""
        return (time.monotonic() - self._running.since, self._running.test) if self._running else (0.0, "")

    def follow(self) -> None:
        for event in self.process.events():
            self._note(event)

    def abandon(self) -> None:
        """Kills the process, and still books each test that it had finished."""
        self.process.kill()
        for event in self.process.last_events():
            self._note(event)

    def conclude(self) -> list[Batch]:
        """Once the process has ended, returns the batches that take up what it left, and those that are due now."""
        rest = self._rest(self.process.output.take())
        # A screening starts its tests again, and a hunt or a variation is started again. So their use is seen there.
        trial = self.batch.trial
        if not (self._usage.is_partial and (self._screening or trial.hunts or trial.varies)):
            self.work.note_usage(self.batch, self._usage)
        return [rest] if rest else self.work.after(self.batch)

    def _rest(self, output: str) -> Batch | None:
        batch = self.batch
        if self._screening:
            death = self._describe_death()
            self.work.ledger.log(f"{death} It was screening {self._screening.configuration}.\n{output}")
            return self._without_screening(self._screening)
        if self._running:
            self._settle(self._running, self._death_in(self._running, output))
        elif self._importing and not self._unusable and batch.lists:
            self._record(self._death_in(_Running(self._importing), output).result)
            return replace(batch, unimportable=(*batch.unimportable, self._importing))
        else:
            self.work.ledger.log(output)
        if self._pending and self._earlier_tests:
            return replace(batch, tests=tuple(self._pending), sequence=batch.sequence[len(self._earlier_tests) :])
        starved = self.crowded and self._unusable is not None and self._unusable.starved
        if starved and batch.lists:
            return replace(batch, trial=replace(batch.trial, alone=True))
        self._give_up(output, starved)
        return None

    def _note(self, event: Event) -> None:
        match event:
            case Measured(measurement) if not self.batch.trial.varies:  # It may have run on another device.
                self.work.ledger.measure(measurement)
                self._usage.measured = self._usage.measured.updated(measurement)
            case Used(usage):
                self._usage = replace(usage, measured=self._usage.measured)
            case Unusable():
                self._unusable = event
            case Usable():
                self._unusable = None
            case Collecting(path):
                self._importing = path
            case Collected(tests):
                self._importing = None
                self.batch = self.work.fitted(self.batch, tests, self._usage)
                self._pending = dict.fromkeys(self.batch.tests or ())
                self.process.answer(self.batch.sequence or self.batch.tests)
            case Started(test, xfail):
                self.work.ledger.log(self.process.output.go_to_the_next_test())
                self._running, self._usage = _Running(test, xfail), replace(self._usage, is_partial=True)
            case Failing(result) if self._running:
                self._running.first_failure = self._running.first_failure or result
            case Hunting() if self._running:
                self._running.hunting = event
            case Varying() if self._running:
                self._running.varying = event
            case Tuned(tuning) if self._running:
                self._running.tunings.append(tuning)
            case Screening():
                self._screening = event
            case Screened():
                self._screening = None
            case CostAhead(message):
                self.cost_ahead = message
            case Compiled(bool(hit)):
                if self.batch.trial.is_ahead or self.batch.trial.purpose is Purpose.FIRST:  # Later ones only ever hit.
                    self.work.ledger.count_compile(hit)
            case Finished():
                self._note_ending(event)

    def _note_ending(self, ending: Finished) -> None:
        outputs = (ending.result.output, self.process.output.take().strip())
        result = replace(ending.result, output="\n".join(output for output in outputs if output))
        if self._running:
            self._settle(self._running, replace(ending, result=result))
        elif self.batch.lists or self.batch.trial == Trial():  # A module did not import, or a session ended badly.
            self._record(result)

    def _without_screening(self, screening: Screening) -> Batch:
        """Starts the interrupted test again, after the tests that it came after."""
        test = self._running.test if self._running else None
        batch = replace(self.batch, perils=(*self.batch.perils, Peril(screening.name, screening.configuration, test)))
        if batch.lists:
            return batch
        return replace(batch, tests=tuple(self._pending), sequence=batch.sequence or batch.tests or ())

    def _death_in(self, running: _Running, output: str) -> Finished:
        process = self.process
        result = replace(
            self._result(
                running.test, Outcome.TIMED_OUT if process.overdue else Outcome.CRASHED, self._describe_death()
            ),
            output=output,
            seconds=time.monotonic() - running.since,
            known=running.xfail,
            died_compiling=process.compiling is not None,
            culprit=process.compiling or "",
        )
        starved = process.overdue or process.status == -signal.SIGKILL
        if failure := running.first_failure:
            # Whatever killed the process, another try must not take this failure away.
            message = f"{result.message}\n\nBefore that, it ended as {failure.outcome}: {failure.message}"
            result, starved = replace(result, message=message), False
        elif starved and not process.overdue:
            result = replace(result, outcome=Outcome.NOT_RUN, message=f"{result.message} {OUT_OF_MEMORY}")
        return Finished(result, starved, tunings=by_kernel(running.tunings))

    def _describe_death(self) -> str:
        process, status = self.process, self.process.status or 0
        if process.compiling:
            limit, during = process.compile_limit, f" while compiling {process.compiling}"
        elif self._running:
            limit, during = process.limit, ""
        else:
            limit, during = process.limit, " while importing it"
        if process.overdue:
            return f"No end after {limit:g} s{during}."
        if status < 0:
            return f"The process was killed by {_signal_name(-status)}{during}."
        return f"The process exited with status {status}{during}."

    def _result(self, test: TestId, outcome: Outcome, message: str) -> Result:
        return Result(self.batch.suite.name, test, outcome, message, launches=0, control=self.work.control_of(test))

    def _settle(self, running: _Running, ending: Finished) -> None:
        result, self._running = ending.result, None
        if result.outcome is Outcome.COMPILE_ERROR or result.died_compiling:
            result = _with_diagnostics(result, self.process.output.take_diagnostics())
        self._log(result)
        self._earlier_tests.append(running.test)
        if running.test not in self._pending:  # It only led up to the tests of this batch.
            return
        del self._pending[running.test]
        ending = replace(
            ending,
            result=result,
            starved=ending.starved and self.crowded,
            came_after_others=len(self._earlier_tests) > 1,
            hunting=running.hunting,
            varying=running.varying,
            killed_a_screening=tuple(peril.configuration for peril in self.batch.perils if peril.test == running.test),
        )
        self.work.settle(self.batch.trial, ending)

    def _record(self, result: Result) -> None:
        self._log(result)
        self.work.record_beside_the_tests(self.batch, result)

    def _log(self, result: Result) -> None:
        heading = f"{result.test} {result.outcome}"
        if self.batch.trial != Trial():
            heading += f" ({self.batch.trial})"
        self.work.ledger.log(f"{heading}\n{result.message}\n{result.output}")

    def _give_up(self, output: str, starved: bool) -> None:
        """Ends each test that is still pending as `not-run`, since a fresh process would get no further."""
        if self._unusable:
            reason = self._unusable.reason
        elif self.process.status == 0 and not self.batch.lists:
            reason = "pytest collected this test, but a fresh process did not run it."
        else:
            last_words = output.strip() or f"exit status {self.process.status}"
            reason = f"pytest ended before it ran a test:\n{last_words}"
        if self.batch.lists:
            self.work.ledger.record(self._result(WHOLE_SUITE, Outcome.NOT_RUN, reason))
        for test in self._pending:
            self.work.settle(self.batch.trial, Finished(self._result(test, Outcome.NOT_RUN, reason), starved))


def _with_diagnostics(result: Result, diagnostics: list[str]) -> Result:
    """Triton's own exception may say no more than "PassManager::run failed"."""
    new = [line for line in diagnostics if line not in result.message]
    if not new:
        return result
    return replace(result, message="\n".join([result.message, "", "The compiler said:", *new]))


def _signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"
