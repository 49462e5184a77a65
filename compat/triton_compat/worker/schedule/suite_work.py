"""One suite in one cell: its listing, its groups, and the batches that their tests ask for.

The first process imports every file and lists the tests. If they make one group, it runs them too. Otherwise each
group gets a process that imports only its own files. A group's further trials wait until it has no process at work,
so which tests share a process never depends on timing.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from triton_compat.core.choosing import groups, sharding
from triton_compat.core.model.jobs import Seat
from triton_compat.core.model.results import WHOLE_SUITE, Fault, IsKnown, Outcome, Reason, Result, TestId, not_run
from triton_compat.core.model.verdicts import asked_for
from triton_compat.core.resume import recording
from triton_compat.core.resume.inputs import Inputs
from triton_compat.core.resume.recording import Usage
from triton_compat.worker.protocol.batches import ALL_FILES, After, Batch, Files, Trial
from triton_compat.worker.protocol.events import Finished
from triton_compat.worker.schedule import cases, keeping
from triton_compat.worker.schedule.examinations import Examinations
from triton_compat.worker.schedule.fair_trials import Steps, unfinished
from triton_compat.worker.schedule.ledger import Ledger

NOT_REACHED = "The run ended before it reached this test."

Controls = Mapping[TestId, tuple[Fault, ...]]


@dataclass(eq=False)
class _Group:
    """One that has to run, and is not done."""

    batch: Batch
    tests: tuple[TestId, ...]
    usage: Usage = field(default_factory=Usage)
    is_collected: bool = False
    can_be_kept: bool = True


class SuiteWork:
    def __init__(
        self, listing: Batch, ledger: Ledger, examine: Callable[[IsKnown, Finished], Steps[Result]], splits: bool
    ) -> None:
        self.ledger, self._listing, self._splits = ledger, listing, splits
        self._suite = listing.suite.name
        self._results = ledger.results[self._suite]
        self._examinations = Examinations(partial(examine, ledger.is_known), ledger.record)
        self._varies = "vary" in listing.seat.cell.checks and not listing.trial.dry
        self._candidates: dict[TestId, Finished] = {}
        """The first endings that wait for their group's, among which --vary will choose."""
        self._controls: Controls = {}
        self._of_modules: list[Result] = []
        self._listing_inputs: Inputs | None = None
        self._groups: dict[Files, _Group] = {}
        self.group_count = 1
        self._due: list[Batch] = []
        self._at_work = Counter([ALL_FILES])
        self._was_owed = None if ledger.seat.earlier.is_replaced else self._results.get(WHOLE_SUITE)
        ledger.record(not_run(self._suite, WHOLE_SUITE, NOT_REACHED, Reason.UNFINISHED))

    @property
    def is_done(self) -> bool:
        return not self._at_work.total()

    def control_of(self, test: TestId) -> tuple[Fault, ...]:
        return self._controls.get(test, ())

    def fitted(self, batch: Batch, collected: Controls, usage: Usage) -> Batch:
        """Returns the batch with the tests that its process is to run, now that it has collected these."""
        if batch.lists:
            return self._after_listing(batch, collected, usage)
        group = self._groups.get(batch.group)
        if group is None or group.is_collected or collected.keys() >= set(group.tests):
            if group:
                group.is_collected = True
            return batch
        own = asked_for([test for test in collected if test.file in batch.group], batch.seat.cell.tests)
        if len(own) < len(group.tests) and batch.imports:  # Its tests come of what another file does on import.
            group.batch = replace(group.batch, imports=ALL_FILES, first_files=())
            self._due.append(group.batch)
            return replace(batch, tests=())
        group.is_collected = True
        if len(own) == len(group.tests):  # Ids that are made of random values differ in each process.
            self._rename(group, dict(zip(group.tests, own, strict=True)))
        return replace(batch, tests=group.tests)

    def record_beside_the_tests(self, batch: Batch, result: Result) -> None:
        """Enters the result of a module, or of a session."""
        self.ledger.record(result)
        if batch.lists:
            self._of_modules.append(self._results[result.test])
        elif batch.group in self._groups:
            self._groups[batch.group].can_be_kept = False

    def settle(self, trial: Trial, ending: Finished) -> None:
        result = ending.result
        has_held = (self._suite, result.test) in self.ledger.seat.earlier.held
        is_apart = ALL_FILES not in self._groups and not has_held and not self.ledger.is_known(result)
        is_first = not self._examinations.is_waiting(result.test)
        if is_first and self._varies and cases.can_be_varied(result):
            self._candidates[result.test] = ending
            self.ledger.record(unfinished(result))
        else:
            self._examinations.settle(trial, replace(ending, apart=is_apart))

    def note_usage(self, batch: Batch, usage: Usage) -> None:
        """A result rests on all that any of its trials used."""
        files = set(groups.files_of(batch.tests or ()))
        for group in self._groups.values():
            if not files.isdisjoint(group.batch.group or groups.files_of(group.tests)):
                group.usage.add(usage)

    def after(self, ended: Batch) -> list[Batch]:
        """Returns the batches that are due, once one has left nothing undone."""
        self._at_work[ended.group] -= 1
        due, self._due = self._due, []
        self._at_work.update(batch.group for batch in due)
        for files, group in list(self._groups.items()):
            if not (self._at_work[files] or self._at_work[ALL_FILES]):
                due += self._next_in(group)
        if self.is_done:
            due += self._batches(replace(self._listing, group=ALL_FILES), tuple(self._controls), After.THE_SUITE)
        return due

    def _next_in(self, group: _Group) -> list[Batch]:
        candidates = [self._candidates.pop(test) for test in group.tests if test in self._candidates]
        for ending in cases.with_choice(candidates):
            self._examinations.settle(group.batch.trial, ending)
        if any(map(self._examinations.is_waiting, group.tests)):
            return self._batches(replace(group.batch, first_files=()), group.tests, After.NOTHING, After.ITS_GROUP)
        del self._groups[group.batch.group]
        if group.can_be_kept and (inputs := self._inputs(group.usage, groups.digest(group.tests))):
            for test in group.tests:
                self._results[test] = replace(self._results[test], inputs=inputs)
        return []

    def _batches(self, model: Batch, in_order: tuple[TestId, ...], *kinds: After) -> list[Batch]:
        """Makes a batch for each trial of these kinds that any of these tests has asked for."""
        batches = []
        for trial, wanting in self._examinations.wanted.items():
            if trial.after in kinds and (tests := tuple(test for test in in_order if test in wanting)):
                orders = {test: wanting.pop(test) for test in tests}
                sequence = in_order[: in_order.index(tests[-1]) + 1] if trial.after else ()
                seat = self._on_the_stand_in(model.seat) if trial.stand_in else model.seat
                batches.append(replace(model, seat=seat, trial=trial, tests=tests, sequence=sequence, orders=orders))
        self._at_work[model.group] += len(batches)
        return batches

    def _on_the_stand_in(self, seat: Seat) -> Seat:
        return replace(seat, cell=replace(seat.cell, mode="cpu", arch=self.ledger.arch))

    def _after_listing(self, batch: Batch, collected: Controls, usage: Usage) -> Batch:
        seat = self.ledger.seat
        tests = asked_for(list(collected), seat.cell.tests)
        self._controls, self._listing = (
            {test: collected[test] for test in tests},
            replace(batch, trial=self._listing.trial),
        )
        self._listing_inputs = self._inputs(usage, seat.setting.selection if seat.setting else "")
        others = sharding.files_of_others(tests, seat.policy, turn=seat.cell.suites.index(self._suite))
        self.ledger.count_listed(self._suite, len(tests), others)
        own = tuple(test for test in tests if test.file not in others)
        listed = groups.of(tests) if self._splits else [own, *groups.of(set(tests) - set(own))]
        self._enter(keeping.fitted(self._results, listed, self._listing_inputs, usage.loaded, seat.earlier), others)

        owed = [
            one for one in listed if one and one[0].file not in others and not keeping.is_kept(self._results[one[0]])
        ]
        if owed == [tuple(tests)]:
            self._groups[ALL_FILES] = _Group(self._listing, owed[0], is_collected=True)
            return replace(batch, tests=owed[0])
        first_files = tuple(group[0].file for group in owed) if seat.cell.mode == "cpu" and len(owed) > 1 else ()
        self.group_count = len(listed)
        for group in owed:
            files = groups.files_of(group)
            self._due.append(replace(self._listing, group=files, tests=group, imports=files, first_files=first_files))
            self._groups[files] = _Group(self._due[-1], group)
        return replace(batch, tests=())

    def _enter(self, stored: dict[TestId, Result], files_of_other_shards: set[str]) -> None:
        """Puts in the listed tests, each with its stored result or as owed."""
        stored.pop(WHOLE_SUITE, None)
        self._results.clear()
        if self._was_owed:
            self.ledger.record(self._was_owed)
        if not self.ledger.seat.earlier.is_replaced:  # A run of some tests leaves the others in their places.
            self._results.update(stored)
        self._results.update({result.test: replace(result, inputs=self._listing_inputs) for result in self._of_modules})
        for test, control in self._controls.items():
            result = stored.get(test)
            if test.file in files_of_other_shards and not keeping.is_kept(result):
                result = replace(not_run(self._suite, test, sharding.ELSEWHERE, Reason.ELSEWHERE), control=control)
            elif result is None or (result.outcome is Outcome.NOT_RUN and result.reason is not Reason.OUT_OF_DATE):
                result = replace(not_run(self._suite, test, NOT_REACHED, Reason.UNFINISHED), control=control)
            self._results[test] = result

    def _rename(self, group: _Group, names: dict[TestId, TestId]) -> None:
        group.tests = tuple(names.values())
        self._controls = {names.get(test, test): control for test, control in self._controls.items()}
        results = [replace(result, test=names.get(test, test)) for test, result in self._results.items()]
        self._results.clear()
        self._results.update({result.test: result for result in results})

    def _inputs(self, usage: Usage, subject: str) -> Inputs | None:
        setting, checks = self.ledger.seat.setting, self.ledger.seat.cell.checks
        if setting is None:
            return None
        return recording.inputs_of(usage, setting, self._suite, subject, checks, self._listing_inputs)
