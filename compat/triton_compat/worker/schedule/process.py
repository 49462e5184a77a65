"""One forked pytest process, as its supervisor sees it: its events, its output, its time limits and its death."""

import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import NoReturn

from triton_compat.worker.protocol.batches import Files
from triton_compat.worker.protocol.children import die_with_parent
from triton_compat.worker.protocol.events import (
    Collected,
    Collecting,
    Compiled,
    Compiling,
    Ended,
    Event,
    Finished,
    Forked,
    Started,
)
from triton_compat.worker.schedule.output import Output

COMPILE_LIMIT = 600.0
IMPORT_LIMIT = 120.0
SECONDS_TO_DIE = 1.0


class Process:
    def __init__(self, body: Callable[[Connection], None], timeout: float) -> None:
        """Forks, and runs `body` in the child. `timeout` is the limit for each test, apart from compiling."""
        self._connection, child_connection = Pipe()
        output, child_output = os.pipe()
        sys.stdout.flush()
        self.pid = os.fork()
        if self.pid == 0:
            _become_child(body, child_connection, child_output)
        child_connection.close()
        os.close(child_output)

        self.output = Output(output)
        self._has_hung_up = False
        self.overdue = False
        self.status: int | None = None
        """How its batch ended."""
        self.is_alive = True
        """Only a template lives on after its batch."""
        self._at_work = self.pid
        self.limit = self.compile_limit = 0.0
        self._timeout = timeout
        self._deadline = 0.0
        self._seconds_left_before_compiling = 0.0
        self._compiles: list[str] = []
        self._own_deadlines: list[tuple[float, float]] = []
        """For each compile that is under way, when it is overdue, and the seconds that it was given."""
        self._allow(max(timeout, IMPORT_LIMIT))

    @property
    def handles(self) -> list[int]:
        """The open pipes from the process, for the supervisor to wait on."""
        have_ended = {self._connection.fileno(): self._has_hung_up, self.output.pipe: self.output.has_ended}
        return [handle for handle, has_ended in have_ended.items() if not has_ended]

    @property
    def compiling(self) -> str | None:
        """The kernel that it is compiling, if any."""
        return self._compiles[-1] if self._compiles else None

    def events(self) -> Iterator[Event]:
        """Yields all that has happened since the last call. Once `status` is set, nothing more will."""
        exited = os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        self.output.read()
        while event := self._receive():
            self._move_deadline(event)
            if isinstance(event, Forked):
                self._at_work = event.pid
            elif isinstance(event, Ended):
                self._at_work, self.status = self.pid, 0
                return
            yield event
        if exited:
            self.kill()
        elif time.monotonic() > self._deadline:
            with suppress(ProcessLookupError):  # The first signal makes it print its stack and die.
                os.kill(self._at_work, signal.SIGKILL if self.overdue else signal.SIGUSR1)
            self.overdue = True
            self._deadline = time.monotonic() + SECONDS_TO_DIE

    def last_events(self) -> Iterator[Event]:
        """Yields what a process that was killed had still sent."""
        while event := self._receive():
            yield event

    def answer(self, answer: object) -> None:
        with suppress(OSError):
            self._connection.send(answer)

    def go_on_with(self, files: Files) -> None:
        """Gives a template the files of another group."""
        self.status, self.overdue = None, False
        self._compiles, self._own_deadlines = [], []
        self._allow(max(self._timeout, IMPORT_LIMIT))
        self.answer(files)

    def kill(self) -> None:
        """Kills the process and whatever it started."""
        for kill, target in ((os.kill, self.pid), (os.killpg, self.pid), (os.killpg, self._at_work)):
            with suppress(ProcessLookupError):
                kill(target, signal.SIGKILL)
        _, wait_status = os.waitpid(self.pid, 0)
        self.status, self.is_alive = os.waitstatus_to_exitcode(wait_status), False

    def close(self) -> None:
        if self.is_alive:
            self.kill()
        self._connection.close()
        os.close(self.output.pipe)

    def _receive(self) -> Event | None:
        try:
            return self._connection.recv() if self._connection.poll() else None
        except (EOFError, OSError):
            self._has_hung_up = True
            return None

    def _allow(self, seconds: float) -> None:
        self.limit, self._deadline = seconds, time.monotonic() + seconds

    def _allow_a_compile(self) -> None:
        self._deadline, self.compile_limit = min(
            [(time.monotonic() + COMPILE_LIMIT, COMPILE_LIMIT), *self._own_deadlines]
        )

    def _move_deadline(self, event: Event) -> None:
        if self.overdue:
            return
        match event:
            case Started():
                self._allow(self._timeout)
            case Collecting() | Collected() | Finished():
                self._allow(max(self._timeout, IMPORT_LIMIT))
            case Compiling(kernel, seconds):
                if not self._compiles:
                    self._seconds_left_before_compiling = self._deadline - time.monotonic()
                self._compiles.append(kernel)
                self._own_deadlines.append((time.monotonic() + seconds, seconds))
                self._allow_a_compile()
            case Compiled():
                self._compiles.pop()
                self._own_deadlines.pop()
                self._allow_a_compile()
                if not self._compiles:
                    self._deadline = time.monotonic() + self._seconds_left_before_compiling


def _become_child(body: Callable[[Connection], None], connection: Connection, output: int) -> NoReturn:
    status = 1
    try:
        os.setsid()
        die_with_parent()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        body(connection)
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(Exception):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(status)
