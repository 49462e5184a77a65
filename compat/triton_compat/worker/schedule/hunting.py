"""The trials of `--hunt`. They are apart from those that decide a test's outcome, so nothing in them can change it."""

from collections.abc import Generator
from dataclasses import replace

from triton_compat.core.results import FAILURES, MISCOMPILE, Hunted, Outcome, Result
from triton_compat.core.safe_text import first_line
from triton_compat.worker.protocol.batches import Trial
from triton_compat.worker.protocol.events import NOTHING_HUNTED, Finished, Suspect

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
        suspects: list[Suspect] = []
        launches = 0
        for start in range(MOST_STARTS):
            hunt = replace(trial, hunt=True, repeat=start)
            seen = (yield _unfinished(result), [hunt])[hunt]
            counts = seen.hunting.hunted
            # Each start checks the real launches again, and they count once.
            result = _with_more(result, replace(counts, launches=max(counts.launches - launches, 0)))
            launches = max(launches, counts.launches)
            suspects += seen.hunting.suspects
            if seen.result.outcome not in CUT_SHORT:
                break
        if suspects:
            builds = tuple(sorted({suspect.build for suspect in suspects}))
            again = replace(trial, hunt=True, repeat=MOST_STARTS, suspects=builds)
            found = (yield _unfinished(result), [again])[again].hunting.suspects
            result = _confirmed(result, suspects, found)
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


def _confirmed(result: Result, suspects: list[Suspect], found: tuple[Suspect, ...]) -> Result:
    builds = {suspect.build for suspect in suspects}
    confirmed = {suspect.build: suspect.finding for suspect in found if suspect.build in builds}
    result = replace(result, findings=(*result.findings, *confirmed.values()))
    if lost := [first_line(suspect.finding.message) for suspect in suspects if suspect.build not in confirmed]:
        return replace(result, doubt=result.doubt or f"The hunt saw this once, and not in a fresh process: {lost[0]}")
    return result
