"""A lock stands for memory that only one process can have."""

import fcntl
import time
from pathlib import Path

from kernels import check_a_copy

MEMORY, HELD, MISSED = Path(".memory"), Path(".held"), Path(".missed")


def wait_for(file):
    while not file.exists():
        time.sleep(0.02)


def test_holds_the_memory():
    """interpreted"""
    with MEMORY.open("w") as memory:
        fcntl.flock(memory, fcntl.LOCK_EX)
        HELD.touch()
        wait_for(MISSED)
        check_a_copy()


def test_needs_the_memory():
    """interpreted"""
    wait_for(HELD)
    with MEMORY.open("w") as memory:
        try:
            fcntl.flock(memory, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            MISSED.touch()
            raise MemoryError from None
    check_a_copy()


def test_needs_more_than_there_is():
    """error: MemoryError"""
    raise MemoryError
