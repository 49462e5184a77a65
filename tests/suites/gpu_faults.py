import torch
from kernels import check_a_copy, copied


def test_illegal_access_that_nothing_waits_for():
    """memory-fault: copy, launched at kernels.py:14"""
    copied(torch.ones(100, device="cuda"), shift=1 << 40)


def test_after_the_fault():
    """passed"""
    check_a_copy()


def test_leaves_output_unwritten():
    """wrong-result"""
    assert copied(torch.zeros(100, device="cuda"), count=99).isfinite().all()


def test_reads_just_past_the_end():
    """passed"""
    copied(torch.ones(100, device="cuda"), shift=1)


def test_hangs_the_gpu():
    """timed-out"""
    torch.cuda._sleep(1 << 40)


def test_after_the_hang():
    """passed"""
    check_a_copy()
