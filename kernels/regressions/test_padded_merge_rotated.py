"""A merge of 8 splits in a tile of 128 rows, on one warp, with a Hadamard rotation fused in. The numbers are finite,
and wrong. The same PTX is right through `ptxas -O0`.
Source: `--hunt` found it as a neighbour of a build in kernels/split_reduce.
"""

import torch
import triton
import triton.language as tl


@triton.jit
def merge_and_rotate(
    parts, out, s_split, s_head, SPLITS: tl.constexpr, ROWS: tl.constexpr, WIDTH: tl.constexpr, STAGES: tl.constexpr
):
    # One record per split: WIDTH weighted values, then its peak logit, then its mass.
    head = tl.program_id(0)
    split, col = tl.arange(0, ROWS), tl.arange(0, WIDTH)
    at_values = head * s_head + split[:, None] * s_split + col[None, :]
    at_stats = head * s_head + s_split * split + WIDTH
    peak = tl.load(parts + at_stats, mask=split < SPLITS, other=-float("inf"))
    mass = tl.load(parts + at_stats + 1, mask=split < SPLITS, other=0.0)
    values = tl.load(parts + at_values, mask=(col < WIDTH)[None, :] & (peak[:, None] > -float("inf")), other=0.0)
    weight = tl.exp2(peak - tl.max(peak, 0))
    values = values * weight[:, None]
    mass = mass * weight
    merged = tl.sum(values, 0) / (tl.sum(mass, 0) + 1e-10)
    for _ in tl.static_range(STAGES):
        even, odd = tl.split(tl.reshape(merged, (WIDTH // 2, 2)))
        merged = tl.reshape(tl.trans(tl.join(even + odd, even - odd), 1, 0), (WIDTH,))
    tl.store(out + head * WIDTH + col, merged * (WIDTH**-0.5), mask=col < WIDTH)


def test_padded_merge_rotated():
    torch.manual_seed(0)
    heads, splits, width, stages = 32, 8, 64, 6
    parts = torch.randn(heads, splits, width + 2, device="cuda")
    parts[..., width + 1] = parts[..., width + 1].abs() + 0.5
    out = torch.full((heads, width), float("nan"), device="cuda")

    merge_and_rotate[(heads,)](
        parts, out, parts.stride(1), parts.stride(0), splits, 128, width, stages, num_warps=1, num_stages=1
    )

    weight = torch.exp2(parts[..., width] - parts[..., width].amax(-1, keepdim=True))
    expected = (parts[..., :width] * weight[..., None]).sum(1) / (parts[..., width + 1] * weight).sum(1, keepdim=True)
    for _ in range(stages):
        even, odd = expected[:, 0::2], expected[:, 1::2]
        expected = torch.cat([even + odd, even - odd], 1)
    torch.testing.assert_close(out, expected * width**-0.5, atol=1e-4, rtol=1e-3)
