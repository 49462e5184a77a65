"""The pytest plugin for running: it turns what pytest reports into results, and sends each off once it is certain."""

import os
import time
from collections.abc import Generator, Mapping
from dataclasses import replace
from typing import Any

import pytest

from triton_compat.core.model.results import COMPILER_FAILURES, FAILURES, Outcome, Result, TestId
from triton_compat.core.safe_text import first_line
from triton_compat.worker.launches.referee import Verdict
from triton_compat.worker.protocol.batches import Batch
from triton_compat.worker.protocol.events import Channel, Failing, Finished, Started
from triton_compat.worker.session import classify, items, limits_behind, phases
from triton_compat.worker.session.watching import Instruments

END_OF_SESSION = TestId("pytest_sessionfinish")
LONGEST_SWALLOWED_ERROR = 300


class RunningPlugin:
    __name__ = "triton-compat-running"

    def __init__(
        self, batch: Batch, ids: Mapping[pytest.Item, TestId], channel: Channel, watching: Instruments
    ) -> None:
        self._batch, self._ids, self._send, self._instruments = batch, ids, channel.send, watching
        self._device, self._referee = watching.pipeline.device, watching.referee
        self._test, self._is_running = TestId(), False
        self._phases: list[Finished] = []
        self._doubt = ""

    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str]:
        return "", "", ""  # This keeps pytest's dots out of the tests' output.

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        self._test, self._phases, self._doubt = self._ids[item], [], ""
        self._send(Started(self._test, items.xfail_reason(item)))
        self._is_running = True
        self._instruments.forget()
        began = time.monotonic()
        self._device.begin_test()
        try:
            handled = yield
        except pytest.exit.Exception as stop:
            self._referee.rule(Outcome.NOT_RUN, f"The suite ended pytest during this test: {stop.msg}")
            self._send(self._conclude(item, time.monotonic() - began))
            raise
        still_usable = self._device.end_test()
        self._send(self._conclude(item, time.monotonic() - began))
        self._is_running = False
        if not still_usable:
            self._instruments.usage.report()
            os._exit(0)
        return handled

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, Any, Any]:
        try:
            return (yield)
        finally:
            self._synchronize()

    pytest_runtest_setup = pytest_runtest_teardown = pytest_runtest_call

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, Any, Any]:
        """A plugin may fail a session for a leak, but also for coverage, which is no fault of a kernel's."""
        failed_before = session.exitstatus != pytest.ExitCode.OK
        finished = yield
        if session.exitstatus != pytest.ExitCode.OK and not failed_before:
            doubt = "A plugin or a conftest made pytest fail after its last test."
            self._send(Finished(Result(self._batch.suite.name, END_OF_SESSION, Outcome.SKIPPED, doubt, doubt=doubt)))
        return finished

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        """pytest ends here. Without a word from us, that would count as a crash of the running test."""
        if self._is_running and (limit := limits_behind.explanation(excinfo.value)):
            self._send(Finished(self._result(Outcome.NOT_RUN, limit)))

    def _synchronize(self) -> None:
        try:
            self._device.synchronize()
        except Verdict as verdict:
            # The device reports late, so this happened before any assertion that the test is raising now.
            verdict.__context__ = None
            raise

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, pytest.TestReport]:
        report: pytest.TestReport = yield
        self._instruments.shared_work.credit(item, self._test)
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, Verdict):  # A shared fixture raises it again in each later test.
            self._referee.rule(error.outcome, str(error), error.culprit)
        verdict = self._referee.verdict
        if verdict and verdict.is_a_limit:
            if report.when == "teardown" and isinstance(error, AssertionError):
                # A shared fixture may be judging the tests before this one, or only missing this one's work.
                self._doubt = f"After a limit of ours, its teardown failed: {first_line(classify.message_of(error))}"
            error = _failure_interrupted_by(error) if report.when == "call" else None
            if error is None:
                return report
        if result := self._result_of_phase(item, report, error):
            out_of_memory = error is not None and classify.out_of_memory(error)
            phase = Finished(result, starved=out_of_memory or result.outcome is Outcome.TIMED_OUT)
            self._phases.append(phase)
            if result.outcome in FAILURES and not phase.starved:
                self._send(Failing(result))
        return report

    def _result_of_phase(
        self, item: pytest.Item, report: pytest.TestReport, error: BaseException | None
    ) -> Result | None:
        """A set-up or teardown that went well has no result."""
        xfail = getattr(report, "wasxfail", None)
        if isinstance(error, pytest.xfail.Exception):
            stopped = self._result(Outcome.SKIPPED, f"xfail, not run to its end: {error}")
            return replace(stopped, known=str(error) or "xfail")
        if report.skipped and xfail is None:
            return self._result(Outcome.SKIPPED, items.skip_reason(report))
        if error and (limit := limits_behind.explanation(error)):
            return self._result(Outcome.NOT_RUN, limit)
        if error:
            outcome = classify.outcome_of(error, self._instruments.tracer.compiler_errors, report.when == "call")
            failure = replace(
                self._result(outcome, self._instruments.describe(error, outcome)), output=report.longreprtext
            )
            if outcome in COMPILER_FAILURES:
                failure = replace(failure, culprit=self._instruments.tracer.kernel_behind(classify.with_causes(error)))
            return failure if xfail is None else replace(failure, known=xfail or "xfail")
        if report.longrepr and report.longreprtext.startswith("[XPASS(strict)]"):
            return self._passed_against_a_strict_xfail()
        if report.longrepr:  # A plugin has made soft assertions.
            return self._result(Outcome.WRONG_RESULT, report.longreprtext)
        if report.when == "call":
            return replace(self._result(self._device.success), known=items.xfail_reason(item))
        return None

    def _passed_against_a_strict_xfail(self) -> Result:
        """pytest fails such a test. But the fault that it expects may be one that only a GPU shows."""
        if self._device.success is Outcome.INTERPRETED and self._instruments.tracer.seen.launches:
            return self._result(Outcome.COMPILED, "It has a strict xfail, and a CPU does not show the failure.")
        return self._result(Outcome.ERROR, "It has a strict xfail, but it passed.")

    def _conclude(self, item: pytest.Item, seconds: float) -> Finished:
        nothing_ran = self._result(Outcome.NOT_RUN, "A plugin kept the test from running.")
        ending = phases.deciding(self._phases, self._referee.verdict, nothing_ran, self._instruments.is_known)
        if tampering := self._instruments.tampering():
            ending = phases.overruled(ending, tampering)
        ending = self._instruments.pipeline.amended(ending)
        control, is_script = items.control_outcomes(item), self._batch.suite.is_script
        result = replace(ending.result, seconds=seconds, control=control, is_script=is_script)
        if result.outcome not in FAILURES:
            result = replace(result, swallowed=self._swallowed_error(), doubt=self._doubt or result.doubt)
        if not self._batch.suite.poison:
            result = replace(result, note="Poison is off in this suite.")
        return replace(ending, result=result)

    def _swallowed_error(self) -> str:
        swallowed = self._instruments.tracer.seen.unexcused
        if not swallowed:
            return ""
        reason = first_line(classify.message_of(swallowed[0].error))
        return f"{swallowed[0].kernel}: {reason[:LONGEST_SWALLOWED_ERROR]}"

    def _result(self, outcome: Outcome, message: str = "") -> Result:
        return Result(self._batch.suite.name, self._test, outcome, message, launches=0)


def _failure_interrupted_by(error: BaseException | None) -> BaseException | None:
    """Finds an assertion that was on its way out when an `except` or `finally` of the test met a limit of ours."""
    earlier = error.__context__ if isinstance(error, Verdict) else None
    if isinstance(earlier, AssertionError) and classify.is_the_tests_assertion(earlier):
        return earlier
    return None
