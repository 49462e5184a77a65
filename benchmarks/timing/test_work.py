"""Two kernels, each as it is and with a fifth more work."""

import pytest
import torch
import triton
import triton.language as tl

pytestmark = pytest.mark.parametrize("work", [100, 120])


@triton.jit
def copy(source, target, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at, tl.load(source + at))


@triton.jit
def halve_the_gap(values, steps, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    value = tl.load(values + at)
    for _ in range(steps):
        value = 0.5 * value + 1
    tl.store(values + at, value)


def test_bound_by_memory(work):
    source = torch.randn(work * 256, 1024, device="cuda")
    target = torch.empty_like(source)
    copy[(len(source),)](source, target, 1024)
    assert torch.equal(source, target)


def test_bound_by_arithmetic(work):
    values = torch.zeros(1024, 1024, device="cuda")
    halve_the_gap[(len(values),)](values, work * 16, 1024)
    assert (values == 2).all()
