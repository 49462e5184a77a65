import pytest
import torch
import triton
import triton.language as tl
from kernels import copied


def test_reads_past_the_end():
    """memory-fault: reads up to 4 bytes past the end of `source` (400 bytes)"""
    copied(torch.ones(100, device="cuda"), shift=1)


def test_reads_before_the_start():
    """memory-fault: kernels.py:9"""
    copied(torch.ones(100, device="cuda"), shift=-2)


def test_writes_past_the_end():
    """memory-fault: writes up to 112 bytes past the end of `target`"""
    copied(torch.ones(128, device="cuda")[:100], count=128)


def test_swallows_its_fault():
    """memory-fault"""
    with pytest.raises(BaseException, match="past the end"):
        copied(torch.ones(100, device="cuda"), shift=1)


def test_reads_before_a_view_within_its_storage():
    """interpreted"""
    whole = torch.arange(100.0, device="cuda")
    assert torch.equal(copied(whole[50:], shift=-50), whole[:50])


@triton.jit
def count(counters, at):
    tl.atomic_add(counters + at, 1)


def test_updates_past_the_end():
    """memory-fault: updates up to 4 bytes past the end of `counters`"""
    count[(1,)](torch.zeros(4, dtype=torch.int32, device="cuda"), 4)


@triton.jit
def follow(table, target):
    tl.store(target, tl.load(tl.load(table).to(tl.pointer_type(tl.float32))))


def test_follows_a_pointer_table():
    """interpreted"""
    other, target = torch.full((1,), 7.0, device="cuda"), torch.empty(1, device="cuda")
    follow[(1,)](torch.tensor([other.data_ptr()], device="cuda"), target)
    assert target.item() == 7


def test_leaves_output_unwritten():
    """wrong-result"""
    assert copied(torch.zeros(100, device="cuda"), count=99).isfinite().all()


@pytest.mark.control("memory-fault")
def test_control_that_is_caught():
    """memory-fault"""
    copied(torch.ones(100, device="cuda"), shift=1)


@pytest.mark.control("wrong-result")
def test_control_that_is_missed():
    """interpreted"""
    copied(torch.ones(100, device="cuda"))
