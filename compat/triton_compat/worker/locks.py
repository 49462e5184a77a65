"""How the host and the workers of one run keep in step. File locks cross into containers and die with their holder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

LEASE = "lease"


@contextmanager
def locked(folder: Path, mode: int) -> Iterator[None]:
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, mode)
        yield
    finally:
        fcntl.flock(handle, fcntl.LOCK_UN)  # a forked child may still have it open
        os.close(handle)


class Lock:
    def __init__(self, path: Path) -> None:
        self._handle = os.open(path, os.O_RDWR | os.O_CREAT)

    def take(self, mode: int = fcntl.LOCK_EX) -> bool:
        try:
            fcntl.flock(self._handle, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def release(self) -> None:
        fcntl.flock(self._handle, fcntl.LOCK_UN)


class Lease(Lock):
    """The host holds it while it wants the run to go on, so not even a killed host leaves a worker behind."""

    def __init__(self, control: Path) -> None:
        super().__init__(control / LEASE)

    def expired(self) -> bool:
        return self.take(fcntl.LOCK_SH)


class Slots:
    """Limits the pytest processes of all of a run's workers together, or those that do one thing at once."""

    def __init__(self, control: Path, count: int, name: str = "slot") -> None:
        self._all = [Lock(control / f"{name}-{number}") for number in range(count)]
        self._held: list[Lock] = []

    def take(self, everything: bool) -> list[Lock]:
        """One slot or all of them; none if that is not possible yet."""
        wanted = len(self._all) if everything else 1
        taken = list(islice((slot for slot in self._all if slot not in self._held and slot.take()), wanted))
        self._held += taken
        if len(taken) < wanted:
            self.give_back(taken)
            return []
        return taken

    def in_use(self) -> int:
        """By any worker."""
        free = [slot for slot in self._all if slot not in self._held and slot.take()]
        for slot in free:
            slot.release()
        return len(self._all) - len(free)

    def give_back(self, slots: list[Lock]) -> None:
        for slot in slots:
            slot.release()
            self._held.remove(slot)
