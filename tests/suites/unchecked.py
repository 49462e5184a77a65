import torch
import triton
import triton.language as tl
from kernels import check_a_copy


@triton.jit
def fill(target, VALUE: tl.constexpr):
    tl.store(target, VALUE)


@triton.jit
def like_cutlass(target):
    tl.store(target, 1)


def test_launches_one_after_many_others():
    """not-run: like_cutlass is named like the library kernels"""
    target = torch.zeros(1, device="cuda")
    for value in range(51):
        fill[(1,)](target, value)
    like_cutlass[(1,)](target)
    assert target.item() == 1


def test_after_it():
    """passed"""
    check_a_copy()
