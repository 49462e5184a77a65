"""A three-dimensional fp32 tl.dot with IEEE precision (no tensor cores) aborts the compiler.
Source: https://github.com/triton-lang/triton/issues/6157
"""

import torch
import triton
import triton.language as tl


@triton.jit
def batched_product(first, second, result, BATCH: tl.constexpr, SIDE: tl.constexpr):
    edge = tl.arange(0, SIDE)
    at = tl.arange(0, BATCH)[:, None, None] * SIDE * SIDE + edge[None, :, None] * SIDE + edge[None, None, :]
    tl.store(result + at, tl.dot(tl.load(first + at), tl.load(second + at), input_precision="ieee"))


def test_batched_ieee_dot():
    torch.manual_seed(0)
    batch, side = 4, 16
    first = torch.randint(-8, 9, (batch, side, side), device="cuda").float()
    second = torch.randint(-8, 9, (batch, side, side), device="cuda").float()
    result = torch.zeros_like(first)

    batched_product[(1,)](first, second, result, BATCH=batch, SIDE=side)

    torch.testing.assert_close(result, first @ second)
