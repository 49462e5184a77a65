"""Runs a job: imports torch once, then forks a pytest process for each batch, side by side."""

import gc
import os
import select
import signal
import site
import sys
import time
from collections import deque
from functools import partial
from pathlib import Path

from triton_compat.worker import requirements
from triton_compat.worker.attempt import Attempt
from triton_compat.worker.job import Batch, Job, cores
from triton_compat.worker.ledger import Ledger
from triton_compat.worker.locks import Lease, Lock, Slots
from triton_compat.worker.process import Process
from triton_compat.worker.results import WHOLE_SUITE, Column

TICK = 0.02
HEARTBEAT = 20.0


class Supervisor:
    def __init__(self, job: Job) -> None:
        self.interrupted = False
        self._job = job
        self._lease = Lease(Path(job.control))
        self._slots = Slots(Path(job.control), job.jobs)
        self._ledgers = {seat.cell.id: Ledger(job, seat) for seat in job.seats}
        self._queue = deque(Batch(seat, suite) for seat in job.seats for suite in job.suites)
        self._active: dict[Attempt, list[Lock]] = {}
        self._columns: list[Column] = []
        self._next_heartbeat = time.monotonic() + HEARTBEAT

    def run(self) -> list[Column]:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._interrupt)
        try:
            _import_shared_packages(self._job)
            requirements.check(self._job.needs)
        except requirements.Unmet as error:
            self._abandon(str(error))
        except Exception as error:
            self._abandon(f"The cell's environment is broken: {type(error).__name__}: {error}")
        try:
            while (self._queue or self._active) and not self.interrupted and not self._lease.expired():
                self._start_batches()
                select.select([handle for attempt in self._active for handle in attempt.process.handles], [], [], TICK)
                self._follow_batches()
                self._beat()
        finally:
            for attempt in self._active:
                if attempt.process.status is None:
                    attempt.process.kill()
            for cell in list(self._ledgers):
                self._close(cell)
        return self._columns

    def _interrupt(self, *_: object) -> None:
        self.interrupted = True

    def _abandon(self, reason: str) -> None:
        for batch in self._queue:
            self._ledgers[batch.seat.cell.id].owe(batch.suite.name, WHOLE_SUITE, reason=reason)
        self._queue.clear()

    def _start_batches(self) -> None:
        from triton_compat.worker import session  # not at the top: a broken environment may lack pytest

        while self._queue and (slots := self._slots.take(everything=self._queue[0].alone)):
            batch = self._queue.popleft()
            process = Process(partial(session.run, self._job, batch), self._job.timeout)
            attempt = Attempt(batch, self._ledgers[batch.seat.cell.id], process)
            self._active[attempt] = slots

    def _follow_batches(self) -> None:
        crowded = self._slots.in_use() > 1
        for attempt in list(self._active):
            attempt.crowded |= crowded and not attempt.batch.alone
            attempt.follow()
            if attempt.process.status is not None:
                self._retire(attempt)
            else:
                attempt.ledger.checkpoint()

    def _retire(self, attempt: Attempt) -> None:
        for batch in attempt.conclude():
            (self._queue.append if batch.alone else self._queue.appendleft)(batch)
        attempt.process.close()
        self._slots.give_back(self._active.pop(attempt))
        seat = attempt.batch.seat
        if all(batch.seat is not seat for batch in (*self._queue, *(other.batch for other in self._active))):
            self._close(seat.cell.id)

    def _close(self, cell: str) -> None:
        ledger = self._ledgers.pop(cell)
        self._columns.append(ledger.close())
        _say(f"{cell}: {ledger.tally()}")

    def _beat(self) -> None:
        if time.monotonic() > self._next_heartbeat:
            self._next_heartbeat = time.monotonic() + HEARTBEAT
            for ledger in dict.fromkeys(attempt.ledger for attempt in self._active):
                _say(f"{ledger.cell.id}: {ledger.progress()}")


def _say(text: str) -> None:
    try:
        os.write(sys.stderr.fileno(), f"{text}\n".encode())
    except BrokenPipeError:  # the host is gone, and the results still have to be saved
        return


def _import_shared_packages(job: Job) -> None:
    """Nothing here may touch CUDA: a context does not survive a fork."""
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, cores() // job.jobs)))
    if job.packages:
        before = list(sys.path)
        site.addsitedir(job.packages)
        sys.path[:] = [path for path in sys.path if path not in before] + before
    import torch.testing  # noqa: F401

    import triton_compat.worker.session  # noqa: F401

    gc.freeze()  # or each child's collector walks, and so copies, all that torch holds
