"""The pytest plugin of a trial that varies its tests. It takes the place of the one in `running.py`."""

import math
import os
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial

import pytest

from triton_compat.core.model.results import Outcome, Result, TestId
from triton_compat.core.system.memory import own_memory
from triton_compat.worker.launches.values import Call
from triton_compat.worker.protocol.batches import Batch
from triton_compat.worker.protocol.events import Channel, Finished, Started
from triton_compat.worker.protocol.variations import Orders, Variation
from triton_compat.worker.session.varied_runs import Subject, VariedRuns
from triton_compat.worker.session.watching import Instruments
from triton_compat.worker.vary.book import Book
from triton_compat.worker.vary.exploring import Explorer
from triton_compat.worker.vary.runs import Run
from triton_compat.worker.vary.scale import Scaling

SECONDS_FOR_A_VARIATION, TIMES_THE_OWN_SECONDS = 60, 10
"""Compiling counts. After the longer of the two, its process is ended."""
MOST_MEMORY_AT_SCALE = 3 << 29
SECONDS_BETWEEN_LOOKS = 0.02


class VaryingPlugin:
    __name__ = "triton-compat-varying"

    def __init__(
        self, batch: Batch, ids: Mapping[pytest.Item, TestId], channel: Channel, watching: Instruments
    ) -> None:
        self._batch, self._ids, self._channel, self._watching = batch, ids, channel, watching
        self.runs = VariedRuns(watching)

    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str]:
        return "", "", ""

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if self.runs.stand_in and self.runs.stand_in.corners:
            threading.Thread(target=_end_past, args=[own_memory() + MOST_MEMORY_AT_SCALE], daemon=True).start()
        for item in session.items:
            test = self._ids[item]
            self._channel.send(Started(test, xfail=None))
            if isinstance(item, pytest.Function):
                self._vary(Subject(item), self._batch.orders[test])
            self._channel.send(Finished(Result(self._batch.suite.name, test, Outcome.PASSED)))
        return True

    def _vary(self, subject: Subject, orders: Orders) -> None:
        if not subject.own.functions:
            print("It is not varied, since it launches a kernel itself.")
            return
        book, stand_in = Book(orders.settled, self._channel.send), self.runs.stand_in
        run = partial(self._run, subject, book)
        own = run(Variation())
        if own.seen.launches_itself:
            print("It is not varied, since it launches a kernel itself.")
        elif stand_in and stand_in.corners:
            Scaling(run, own, subject.numbers, book, stand_in.card).explore()
        elif not own.passed:
            print("It is not varied here, since it does not hold with its own input.")
        elif orders.only:
            explorer = Explorer(run, own, subject.numbers, book)
            for variation in orders.only:
                explorer.tried(variation)
        else:
            Explorer(run, own, subject.numbers, book).explore()
        book.send()

    def _run(
        self,
        subject: Subject,
        book: Book,
        variation: Variation,
        like: Run | None = None,
        skips: Callable[[Call], bool] | None = None,
    ) -> Run:
        book.send(is_trying=True, without=None if self.runs.is_usable else variation)
        if not self.runs.is_usable:  # A fresh process takes up this variation.
            os._exit(0)
        seconds = max(SECONDS_FOR_A_VARIATION, TIMES_THE_OWN_SECONDS * like.seconds) if like else math.inf
        with self._channel.building(f"the variation {variation}", seconds):
            run = self.runs.run(subject, variation, like, skips)
        book.send()
        return run


def _end_past(most: int) -> None:
    """A test may build its input with NumPy or in Python, where nothing can be left untouched."""
    while own_memory() < most:
        time.sleep(SECONDS_BETWEEN_LOOKS)
    os._exit(1)
