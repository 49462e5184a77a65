"""sum(a[:, :, None] * b[None, :, :]) is rewritten to a matmul even when the summed axis is not the middle one.
Source: https://github.com/triton-lang/triton/issues/10574
"""

import torch
import triton
import triton.language as tl


@triton.jit
def sum_last_axis(first, second, result, SIDE: tl.constexpr):
    at = tl.arange(0, SIDE)[:, None] * SIDE + tl.arange(0, SIDE)[None, :]
    a = tl.load(first + at)
    b = tl.load(second + at)
    tl.store(result + at, tl.sum(a[:, :, None] * b[None, :, :], axis=2))


def test_outer_product_wrong_axis():
    torch.manual_seed(0)
    side = 32
    first = torch.randint(-4, 5, (side, side), device="cuda").float()
    second = torch.randint(-4, 5, (side, side), device="cuda").float()
    result = torch.zeros(side, side, device="cuda")

    sum_last_axis[(1,)](first, second, result, SIDE=side)

    torch.testing.assert_close(result, first * second.sum(1)[None, :])
