"""From the endings of a test's hunting trials to its result."""

from dataclasses import replace

from triton_compat.core.results import Finding, Hunted, Outcome, Result
from triton_compat.worker.protocol.batches import Trial
from triton_compat.worker.protocol.events import Finished, Hunting, Suspect
from triton_compat.worker.schedule import hunting

PASSED = Result("suite", "test", Outcome.PASSED, launches=2)
SUSPECT = Finding("miscompile", "merge", "merge with SPLITS=128 is miscompiled by ptxas's optimiser.\nDetails.")


def ending(counts, *findings, outcome=Outcome.PASSED):
    suspects = tuple(Suspect(f"{finding.kernel} with BLOCK=8", finding) for finding in findings)
    return Finished(replace(PASSED, outcome=outcome), hunting=Hunting(Hunted(*counts), suspects))


def examined(result, *endings):
    """Answers each trial that is asked for with the next ending. Returns the result, and what was asked with each."""
    steps, left, asked = hunting.hunted(result, [Trial()]), list(endings), []
    try:
        so_far, (trial,) = next(steps)
        while True:
            asked.append((so_far, trial))
            so_far, (trial,) = steps.send({trial: left.pop(0)})
    except StopIteration as stop:
        assert not left
        return stop.value, asked


def test_a_finding_counts_once_a_fresh_process_has_it_too():
    with_script = replace(SUSPECT, script="repro.py")
    result, asked = examined(PASSED, ending((2, 5, 1), SUSPECT), ending((0, 1, 0), with_script))
    assert result == replace(PASSED, findings=(with_script,), hunted=Hunted(2, 5, 1))
    assert asked[1][1].suspects == (f"{SUSPECT.kernel} with BLOCK=8",)


def test_a_fresh_process_confirms_the_build_whichever_tool_it_names():
    unsteady = replace(SUSPECT, message=SUSPECT.message.replace("ptxas's optimiser", "Triton or ptxas"))
    result, _ = examined(PASSED, ending((2, 5, 0), SUSPECT), ending((0, 1, 0), unsteady))
    assert (result.findings, result.doubt) == ((unsteady,), PASSED.doubt)


def test_a_suspect_that_does_not_come_back_is_only_a_doubt():
    result, _ = examined(PASSED, ending((2, 5, 0), SUSPECT), ending((0, 1, 0)))
    assert result.findings == ()
    assert "SPLITS=128" in result.doubt


def test_a_crash_costs_neither_the_outcome_nor_what_was_found_before_it():
    crash = ending((2, 3, 1), SUSPECT, outcome=Outcome.CRASHED)
    result, _ = examined(PASSED, crash, ending((2, 4, 0)), ending((0, 1, 0), SUSPECT))
    assert result == replace(PASSED, findings=(SUSPECT,), hunted=Hunted(2, 7, 1))


def test_a_run_that_stops_before_the_hunt_shows_no_pass_and_keeps_a_failure():
    for outcome, shown in [(Outcome.PASSED, Outcome.NOT_RUN), (Outcome.WRONG_RESULT, Outcome.WRONG_RESULT)]:
        _, asked = examined(replace(PASSED, outcome=outcome), ending((1, 0, 0)))
        assert asked[0][0].outcome is shown


def test_a_test_that_launched_nothing_is_not_hunted():
    assert examined(replace(PASSED, launches=0)) == (replace(PASSED, launches=0), [])
