import os
import time
from contextlib import suppress
from pathlib import Path

import torch
from kernels import check_a_copy

STARTED, FULL = Path(".started"), Path(".full")


def wait_for(file):
    while not file.exists():
        time.sleep(0.02)


def test_fills_the_gpu():
    wait_for(STARTED)
    held = []
    for size in (1 << 30, 1 << 25):
        with suppress(torch.OutOfMemoryError):
            while True:
                held.append(torch.zeros(size, dtype=torch.uint8, device="cuda"))
    FULL.touch()
    until = time.monotonic() + 8
    while time.monotonic() < until:  # also takes what the dying process frees
        with suppress(torch.OutOfMemoryError):
            held.append(torch.zeros(1 << 25, dtype=torch.uint8, device="cuda"))


class TestBeside:
    def test_dies_once_it_is_full(self):
        STARTED.touch()
        wait_for(FULL)
        os._exit(1)

    def test_in_the_next_process(self):
        check_a_copy()


def test_in_a_later_suite():
    check_a_copy()
