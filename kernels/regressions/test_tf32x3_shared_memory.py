"""A pipelined tf32x3 matmul whose inputs are widened to fp32 needs about twice the shared memory.
Source: https://github.com/triton-lang/triton/issues/11526
"""

import torch
import triton
import triton.language as tl


@triton.jit
def precise_linear(inputs, weights, result, depth, ROWS: tl.constexpr, COLS: tl.constexpr, STEP: tl.constexpr):
    row = tl.arange(0, ROWS)
    col = tl.arange(0, COLS)
    total = tl.zeros((ROWS, COLS), tl.float32)
    for start in range(0, depth, STEP):
        inner = start + tl.arange(0, STEP)
        x = tl.load(inputs + row[:, None] * depth + inner[None, :]).to(tl.float32)
        w = tl.load(weights + col[:, None] * depth + inner[None, :])
        total = tl.dot(x, tl.trans(w), total, input_precision="tf32x3")
    tl.store(result + row[:, None] * COLS + col[None, :], total)


def test_tf32x3_shared_memory():
    torch.manual_seed(0)
    rows, cols, depth = 32, 128, 1024
    inputs = torch.randint(-4, 5, (rows, depth), device="cuda").bfloat16()
    weights = torch.randint(-4, 5, (cols, depth), device="cuda").float()
    result = torch.zeros(rows, cols, device="cuda")

    precise_linear[(1,)](inputs, weights, result, depth, ROWS=rows, COLS=cols, STEP=64, num_warps=4, num_stages=7)

    torch.testing.assert_close(result, inputs.float() @ weights.T)
