"""The trials of `--hunt`. They are apart from those that decide a test's outcome, so nothing in them can change it."""

from collections.abc import Generator
from dataclasses import replace

from triton_compat.core.results import FAILURES, MISCOMPILE, Finding, Hunted, Outcome, Result
from triton_compat.core.safe_text import first_line
from triton_compat.worker.protocol.batches import Trial
from triton_compat.worker.protocol.events import NOTHING_HUNTED, Finished

Steps = Generator[tuple[Result, list[Trial]], dict[Trial, Finished], Result]

NOT_WORTH_HUNTING = (Outcome.SKIPPED, Outcome.NOT_RUN, Outcome.TIMED_OUT, Outcome.CRASHED, Outcome.MEMORY_FAULT)
CUT_SHORT = (Outcome.TIMED_OUT, Outcome.CRASHED, Outcome.MEMORY_FAULT)
MOST_STARTS = 3
"""A neighbour may kill its process. The next one goes on with the neighbours that are left."""


def hunted(result: Result, trials: list[Trial]) -> Steps:
    """Hunts each of a test's trials, one for each configuration, and keeps what a fresh process finds again."""
    if result.outcome in NOT_WORTH_HUNTING or not result.launches:
        return result
    result = replace(result, hunted=NOTHING_HUNTED)
    for trial in trials:
        suspects: list[str] = []
        launches = 0
        for start in range(MOST_STARTS):
            hunt = replace(trial, hunt=True, repeat=start)
            seen = (yield _unfinished(result), [hunt])[hunt]
            counts = seen.hunting.hunted
            # Each start checks the real launches again, and they count once.
            result = _with_more(result, replace(counts, launches=max(counts.launches - launches, 0)))
            launches = max(launches, counts.launches)
            suspects += [first_line(finding.message) for finding in seen.hunting.findings]
            if seen.result.outcome not in CUT_SHORT:
                break
        if suspects:
            again = replace(trial, hunt=True, repeat=MOST_STARTS, suspects=tuple(sorted(set(suspects))))
            found = (yield _unfinished(result), [again])[again].hunting.findings
            result = _confirmed(result, again.suspects, found)
    return result


def _unfinished(result: Result) -> Result:
    """A run that is stopped keeps a failure, and shows no pass that the hunt could have overturned."""
    if result.outcome in FAILURES or any(finding.kind == MISCOMPILE for finding in result.findings):
        return result
    return replace(result, outcome=Outcome.NOT_RUN, message="The run ended before this test was hunted.", hunted=None)


def _with_more(result: Result, more: Hunted) -> Result:
    had = result.hunted or NOTHING_HUNTED
    total = Hunted(had.launches + more.launches, had.neighbours + more.neighbours, had.dropped + more.dropped)
    return replace(result, hunted=total)


def _confirmed(result: Result, suspects: tuple[str, ...], found: tuple[Finding, ...]) -> Result:
    builds = set(map(_build_in, suspects))
    again = [finding for finding in found if _build_in(finding.message) in builds]
    result = replace(result, findings=(*result.findings, *again))
    confirmed = {_build_in(finding.message) for finding in again}
    if lost := [suspect for suspect in suspects if _build_in(suspect) not in confirmed]:
        return replace(result, doubt=result.doubt or f"The hunt saw this once, and not in a fresh process: {lost[0]}")
    return result


def _build_in(message: str) -> str:
    """A build with a race may be steady in one process and not in the next, and then another tool is named."""
    return message.partition(" is miscompiled by ")[0]
