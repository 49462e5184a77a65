"""Which files a helper takes over, and what becomes of a test that fails there."""

from types import SimpleNamespace

import pytest
from test_bookkeeping import Books, ran

from triton_compat.worker.protocol.events import Asking, Collected, Collecting, Started
from triton_compat.worker.schedule import attempt, spreading

TESTS = ["a::1", "a::2", "b::1", "c::1", "c::2", "d::1"]


class Pair:
    """A process that has collected the suite, and its helper."""

    def __init__(self, out):
        self.books, self.spreader = Books(out), spreading.Spreader({"suite": 4})
        self.first = self.start(self.books.first_batch)
        self.helper = self.start(self.spreader.next_helper([self.first]))
        self.send(self.first, Collected(dict.fromkeys(TESTS, ())), Asking())

    def start(self, batch):
        process = SimpleNamespace(take_output=str, take_diagnostics=list, status=0, left=[])
        process.answer = process.left.extend
        return attempt.Attempt(batch, self.books.ledger, process)

    def send(self, sender, *events):
        sender.process.events = lambda: events
        sender.follow()
        self.spreader.share_out([self.first, self.helper])
        sender.answer()

    def offer(self, tests):
        """Returns what the helper runs, once it has collected these tests."""
        self.send(self.helper, Collected(dict.fromkeys(tests, ())), Asking())
        return [test for test in tests if test not in self.helper.process.left]


@pytest.fixture
def pair(tmp_path, monkeypatch):
    monkeypatch.setattr(spreading, "free_memory", lambda: 1 << 40)
    monkeypatch.setattr(spreading, "SECONDS_ALONE_ON_A_GPU", 0)
    return Pair(tmp_path)


@pytest.mark.parametrize(("done", "taken"), [(0, TESTS[3:]), (2, ["d::1"]), (4, [])])
def test_a_helper_takes_whole_files_that_are_not_begun(pair, done, taken):
    for test in TESTS[:done]:
        pair.send(pair.first, *ran(test, "passed"), Asking())
    pair.send(pair.first, Started(TESTS[done], None))
    assert pair.offer(TESTS) == taken
    pair.send(pair.first, Asking())
    assert sorted(pair.first.process.left) == taken


def test_a_helper_that_collects_other_ids_takes_nothing_and_is_the_last(pair):
    assert pair.offer(["b::random", "c::1", "d::random"]) == []
    assert (pair.first.tests_left, pair.spreader.next_helper([pair.first])) == (len(TESTS), None)


def test_a_short_suite_on_a_gpu_gets_no_helper(pair, monkeypatch):
    clock = SimpleNamespace(now=100.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(attempt, "time", clock)
    monkeypatch.setattr(spreading, "SECONDS_ALONE_ON_A_GPU", 2)
    first = pair.start(pair.books.first_batch)
    clock.now += 10
    assert pair.spreader.next_helper([first]) is None
    pair.send(first, Collecting("a"))
    clock.now += 1
    pair.send(first, Collecting("b"))
    assert pair.spreader.next_helper([first]) is None
    clock.now += 1
    assert pair.spreader.next_helper([first]).helps


def test_no_helper_starts_without_memory(pair, monkeypatch):
    assert pair.spreader.next_helper([pair.first])
    monkeypatch.setattr(spreading, "free_memory", lambda: 1 << 20)
    assert pair.spreader.next_helper([pair.first]) is None


@pytest.mark.parametrize(
    ("later", "outcome"), [(["error"], "error"), (["passed", "passed"], "error"), (["passed", "error"], "passed")]
)
def test_a_failure_in_a_helper_goes_only_if_the_order_explains_it(pair, later, outcome):
    pair.offer(TESTS)
    pair.send(pair.helper, *ran("c::1", "error"), *ran("c::2", "passed"), *ran("d::1", "passed"))
    batches = pair.helper.conclude()
    assert batches[0].sequence == tuple(TESTS[:4])
    for ending in later:
        batches = pair.books.play(*ran("c::1", ending), batch=batches[0])
    result = pair.books.results()["c::1"]
    assert (batches, result.outcome, bool(result.doubt)) == ([], outcome, outcome == "passed")
