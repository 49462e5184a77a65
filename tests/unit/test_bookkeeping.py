"""The ledger's account of a cell, and what an attempt enters there as its process runs and dies."""

import signal
from functools import partial
from types import SimpleNamespace

import pytest

from triton_compat.core.model.cells import Cell, Measurement
from triton_compat.core.model.jobs import Seat, Suite, Workload
from triton_compat.core.model.results import Outcome, Result, TestId
from triton_compat.core.store import run_folder
from triton_compat.worker.protocol.batches import Batch, Trial
from triton_compat.worker.protocol.events import (
    Collected,
    Collecting,
    Compiled,
    Failing,
    Finished,
    Measured,
    Started,
    Unusable,
)
from triton_compat.worker.schedule.attempt import Attempt
from triton_compat.worker.schedule.follow_up_trials import examine
from triton_compat.worker.schedule.ledger import Ledger
from triton_compat.worker.schedule.suite_work import SuiteWork

SUITE = Suite("suite", (".",))
A, B, C = map(TestId, "abc")
ABC, ONLY_A = Collected(dict.fromkeys((A, B, C), ())), Collected({A: ()})


def ran(test, outcome, **fields):
    return Started(TestId(test), None), Finished(Result("suite", TestId(test), Outcome(outcome)), **fields)


class Books:
    def __init__(self, out, checks=()):
        seat = Seat(Cell("cell", "3.9.0", "gpu", suites=("suite",), checks=checks), "", "")
        self.ledger, self.first_batch = Ledger(seat, out), Batch(seat, SUITE, Trial())
        self.work = SuiteWork(self.first_batch, self.ledger, partial(examine, Workload((SUITE,), 3), seat.cell), True)

    def play(self, *events, batch=None, crowded=False, **death):
        """Lets a process send these events and die. Returns the batches that it leaves."""
        fields = {"status": 0, "overdue": False, "compiling": None, "limit": 3, "compile_limit": 60} | death
        silence = SimpleNamespace(go_to_the_next_test=str, take=str, take_diagnostics=list)
        process = SimpleNamespace(events=lambda: events, output=silence, answer=bool, **fields)
        attempt = Attempt(batch or self.first_batch, self.work, process)
        attempt.crowded = crowded
        attempt.follow()
        return attempt.conclude()

    def results(self):
        return {result.test: result for result in self.ledger.column().results}

    def outcomes(self):
        return {test: result.outcome for test, result in self.results().items()}


@pytest.fixture
def books(tmp_path):
    return Books(tmp_path)


def test_a_suite_is_owed_from_the_start(books):
    assert books.outcomes() == {"*": "not-run"}


def test_a_death_costs_one_test_and_the_rest_go_on(books):
    (rest,) = books.play(ABC, *ran("a", "passed"), Started(B, "a reason"), status=-signal.SIGSEGV)
    assert books.outcomes() == {"a": "passed", "b": "crashed", "c": "not-run"}
    assert (books.results()["b"].message, books.results()["b"].known) == (
        "The process was killed by SIGSEGV.",
        "a reason",
    )
    assert rest.tests == ("c",)


@pytest.mark.parametrize(
    ("compiling", "message"), [(None, "No end after 3 s."), ("merge", "No end after 60 s while compiling merge.")]
)
def test_a_hang_names_its_limit(books, compiling, message):
    books.play(ABC, Started(A, None), status=-signal.SIGUSR1, overdue=True, compiling=compiling)
    assert (books.results()["a"].outcome, books.results()["a"].message) == ("timed-out", message)


@pytest.mark.parametrize(("number", "outcome"), [(signal.SIGABRT, "crashed"), (signal.SIGKILL, "not-run")])
def test_a_death_while_importing_leaves_out_that_module(books, number, outcome):
    (again,) = books.play(Collecting(TestId("test_bad.py")), status=-number)
    assert (books.outcomes()["test_bad.py"], again.unimportable) == (outcome, ("test_bad.py",))


def test_a_process_that_gets_nowhere_is_not_started_again(books):
    assert books.play(ABC, status=4) == []
    assert set(books.outcomes().values()) == {"not-run"}


@pytest.mark.parametrize("crowded", [False, True])
def test_only_a_test_that_starved_beside_others_runs_again(books, crowded):
    further = books.play(ONLY_A, *ran("a", "error", starved=True), crowded=crowded)
    assert [batch.trial for batch in further] == ([Trial(alone=True)] if crowded else [])
    assert books.outcomes() == {"a": "not-run" if crowded else "error"}


def test_a_process_that_finds_the_gpu_full_gets_one_try_alone(books):
    (alone,) = books.play(Unusable("full", starved=True), crowded=True, status=1)
    assert books.play(Unusable("full", starved=True), batch=alone, status=1) == []
    assert (alone.trial.alone, books.results()["*"].message) == (True, "full")


def test_failures_are_repeated_and_their_compiles_are_not_counted_twice(tmp_path):
    books = Books(tmp_path, checks=("confirm",))
    (repeat,) = books.play(ONLY_A, Compiled(hit=False), *ran("a", "error"))
    assert books.play(Compiled(hit=True), *ran("a", "error"), batch=repeat) == []
    assert (books.outcomes(), books.ledger.column().measured.cache) == ({"a": "error"}, (0, 1))


def test_a_closed_ledger_is_on_disk_with_all_that_was_measured(books, tmp_path):
    first, second = Measurement(ptxas="12.8", detectors=("poison",)), Measurement(detectors=("memcheck",))
    books.play(Measured(first), Measured(second), ONLY_A, *ran("a", "wrong-result"))
    books.ledger.close()
    (column,) = run_folder.readable_columns(tmp_path)
    assert (column.measured.ptxas, column.measured.detectors) == ("12.8", ("memcheck", "poison"))
    assert (column.status.state, column.status.exit_status, column.status.collected) == ("finished", 1, 1)


def test_a_failure_before_a_hang_is_not_tried_again(books):
    failing = Failing(Result("suite", "a", Outcome.WRONG_RESULT, "off by one"))
    assert books.play(ONLY_A, Started(A, None), failing, crowded=True, overdue=True, status=-9) == []
    assert "Before that, it ended as wrong-result: off by one" in books.results()["a"].message


def test_a_failure_that_passes_alone_is_tried_after_the_tests_before_it(tmp_path):
    books = Books(tmp_path, checks=("confirm",))
    (batch,) = books.play(ABC, *ran("a", "passed"), *ran("b", "error"), *ran("c", "passed"))
    while not batch.trial.after:
        (batch,) = books.play(*ran("b", "passed"), batch=batch)
    assert (batch.tests, batch.sequence) == (("b",), ("a", "b"))
    assert books.play(*ran("a", "passed"), *ran("b", "error"), batch=batch) == []
    assert (books.results()["b"].flaky, books.outcomes()) == (None, {"a": "passed", "b": "error", "c": "passed"})


def test_further_trials_keep_pytests_order_however_the_tests_ended(tmp_path):
    books = Books(tmp_path, checks=("confirm",))
    (repeat,) = books.play(ABC, *ran("c", "error"), *ran("b", "passed"), *ran("a", "error"))
    assert repeat.tests == ("a", "c")


def of_file(name, start=0):
    return {TestId(f"{name}::{number}"): () for number in range(start, start + 20)}


def all_ran(tests, failing=()):
    return [event for test in tests for event in ran(test, "error" if test in failing else "passed")]


@pytest.fixture
def two_groups(books):
    return books.play(Collected(of_file("x") | of_file("y")))


def test_each_group_imports_only_its_own_files(two_groups):
    assert [(batch.imports, len(batch.tests)) for batch in two_groups] == [(("x",), 20), (("y",), 20)]


def test_a_failure_is_tried_after_the_whole_suite_once_all_groups_are_done(books, two_groups):
    x, y = two_groups
    assert books.play(Collected(of_file("y")), *all_ran(y.tests, ["y::1"]), batch=y) == []
    (ordered,) = books.play(Collected(of_file("x")), *all_ran(x.tests), batch=x)
    assert (ordered.imports, ordered.tests, ordered.sequence) == ((), ("y::1",), (*x.tests, "y::0", "y::1"))
    (again,) = books.play(*all_ran(ordered.sequence), batch=ordered)
    assert (again.imports, again.sequence) == (("y",), ("y::0", "y::1"))
    assert books.play(*all_ran(again.sequence, ["y::1"]), batch=again) == []
    assert books.work.is_done
    assert (books.outcomes()["y::1"], "It needs what" in books.results()["y::1"].doubt) == ("passed", True)


def test_a_group_that_finds_too_few_tests_alone_imports_every_file(books, two_groups):
    (again,) = books.play(Collected({}), batch=two_groups[0])
    assert (again.imports, again.tests) == ((), two_groups[0].tests)
    assert books.play(Collected({}), batch=again) == []
    assert books.outcomes()["x::0"] == "not-run"


def test_a_group_whose_ids_differ_in_each_process_reports_its_own(books, two_groups):
    own = of_file("x", start=100)
    books.play(Collected(own), *all_ran(own), batch=two_groups[0])
    assert list(books.outcomes().items())[:20] == [(test, "passed") for test in own]
