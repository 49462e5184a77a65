import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
import triton
import triton.language as tl
from kernels import check_a_copy, copied


def test_exits_quietly():
    """crashed: exited with status 0"""
    os._exit(0)


def test_aborts():
    """crashed: SIGABRT"""
    os.abort()


def test_hangs_with_a_child():
    """timed-out: No end after 3 s"""
    subprocess.run(["sleep", "600"])


def test_raises():
    """error: KeyError"""
    raise KeyError("missing")


def test_calls_exit():
    """error: SystemExit"""
    sys.exit(0)


def test_skips():
    """skipped: not today"""
    pytest.skip("not today")


def test_is_wrong():
    """wrong-result"""
    source = torch.ones(8, device="cuda")
    assert torch.equal(copied(source), source + 1)


@pytest.mark.xfail(reason="a known slip")
def test_is_expected_to_be_wrong():
    """wrong-result"""
    assert sum([1, 1]) == 3


def test_does_not_compile():
    """compile-error: power of 2"""
    copied(torch.ones(8, device="cuda"), block=48)


@triton.jit
def product(matrices, DEPTH: tl.constexpr):
    side, depth = tl.arange(0, 64), tl.arange(0, DEPTH)
    left = tl.load(matrices + side[:, None] * DEPTH + depth[None, :])
    right = tl.load(matrices + (64 + side[None, :]) * DEPTH + depth[:, None])
    tl.store(matrices + side[:, None] * 64 + side[None, :], tl.dot(left, right).to(tl.float16))


def multiply(depth):
    """It takes 256 bytes of shared memory for each step of depth."""
    product[(1,)](torch.ones(2, 64, depth, dtype=torch.float16, device="cuda"), depth)


def test_needs_too_much_shared_memory():
    """out-of-resources: shared memory"""
    multiply(1024)


@pytest.fixture
def broken_teardown():
    yield
    raise OSError("in teardown")


def test_fails_in_teardown(broken_teardown):
    """error: in teardown"""
    check_a_copy()


def test_prints_a_gigabyte():
    """wrong-result: after the flood"""
    for _ in range(1000):
        os.write(1, b"x" * 1_000_000)
    pytest.fail("after the flood")


def test_fails_only_once():
    """wrong-result"""
    mark = Path(".failed-before")
    before = mark.exists()
    mark.touch()
    assert before


def test_takes_a_while():
    """interpreted"""
    time.sleep(0.5)
    check_a_copy()


@pytest.mark.parametrize("name", ["-x", "é \"'", "a::b", "<&>\n"])
def test_has_an_odd_name(name):
    """interpreted"""
    check_a_copy()
