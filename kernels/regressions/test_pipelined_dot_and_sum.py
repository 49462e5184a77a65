"""A pipelined loop uses one loaded tile both in a dot and in a sum of squares, as a fused RMS norm does.
The wrong elements differ from run to run, and `ptxas -O0` hides them, as it would a race between threads.
Source: `--hunt` found it as a neighbour of a build in kernels/rope.
"""

import pytest
import torch
import triton
import triton.language as tl


@triton.jit
def normed_product(x, weight, out, HIDDEN: tl.constexpr, COLUMNS: tl.constexpr, TILE: tl.constexpr):
    row = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    column = tl.arange(0, COLUMNS)[None, :]
    squares = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, COLUMNS), tl.float32)
    for start in range(0, HIDDEN, TILE):
        inner = start + tl.arange(0, TILE)
        tile = tl.load(x + row * HIDDEN + inner[None, :])
        squares += tl.sum(tile.to(tl.float32) * tile.to(tl.float32), 1)
        total = tl.dot(tile, tl.load(weight + inner[:, None] * COLUMNS + column), total)
    tl.store(out + row * COLUMNS + column, total * tl.rsqrt(squares / HIDDEN)[:, None])


@pytest.mark.parametrize("stages", [2, 3, 4])
def test_pipelined_dot_and_sum(stages):
    torch.manual_seed(0)
    rows, hidden, columns, tile = 4096, 256, 128, 64
    x = torch.randint(-4, 5, (rows, hidden), device="cuda").bfloat16()
    weight = torch.randint(-4, 5, (hidden, columns), device="cuda").bfloat16()
    out = torch.zeros(rows, columns, device="cuda")

    normed_product[(rows // tile,)](x, weight, out, hidden, columns, tile, num_warps=4, num_stages=stages)

    expected = (x.double() @ weight.double()) * x.double().square().mean(1, keepdim=True).rsqrt()
    torch.testing.assert_close(out, expected.float(), atol=1e-3, rtol=1e-4)
