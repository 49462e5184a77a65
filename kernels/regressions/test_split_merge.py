"""Merge of split-K attention partials, 128 splits x 128 columns on 2 warps, spelled three ways.
Which spelling is miscompiled depends on the release and on how many splits are live.
Sources: https://github.com/InternLM/lmdeploy/issues/4696 (materialized mask)
https://github.com/InternLM/lmdeploy/issues/4920 (advanced pointer)
"""

import pytest
import torch
import triton
import triton.language as tl


@triton.jit
def merge(
    parts,
    out,
    s_split,
    s_token,
    s_head,
    o_token,
    o_head,
    SPLITS: tl.constexpr,
    WIDTH: tl.constexpr,
    SPELLING: tl.constexpr,
):
    # One record per split: WIDTH weighted values, then its peak logit, then its mass.
    head, token = tl.program_id(0), tl.program_id(1)
    split, col = tl.arange(0, SPLITS), tl.arange(0, WIDTH)
    base = token * s_token + head * s_head
    if SPELLING == "advanced":
        parts += base
        at_stats = s_split * split + WIDTH
        at_values = split[:, None] * s_split + col[None, :]
    else:
        at_values = base + split[:, None] * s_split + col[None, :]
        at_stats = base + s_split * split + WIDTH
    peak = tl.load(parts + at_stats)
    mass = tl.load(parts + at_stats + 1)
    if SPELLING == "inline":
        keep = (col < WIDTH)[None, :] & (peak[:, None] > -float("inf"))
    else:
        live = peak > -float("inf")
        keep = (col < WIDTH)[None, :] & live[:, None]
    values = tl.load(parts + at_values, mask=keep, other=0.0)
    weight = tl.exp2(peak - tl.max(peak, 0))
    values = values * weight[:, None]
    mass = mass * weight
    merged = tl.sum(values, 0) / (tl.sum(mass, 0) + 1e-10)
    tl.store(out + token * o_token + head * o_head + col, merged, mask=col < WIDTH)


@pytest.mark.parametrize("live", [2, 107])
@pytest.mark.parametrize("spelling", ["inline", "materialized", "advanced"])
def test_merge(spelling, live):
    torch.manual_seed(0)
    heads, splits, width = 32, 128, 128
    parts = torch.randn(1, heads, splits, width + 2, device="cuda")
    parts[..., width + 1] = parts[..., width + 1].abs() + 0.5
    parts[:, :, live:, :width] = float("nan")
    parts[:, :, live:, width] = -float("inf")
    parts[:, :, live:, width + 1] = 0.0
    out = torch.full((1, heads, width), float("nan"), device="cuda", dtype=torch.bfloat16)

    merge[(heads, 1)](
        parts,
        out,
        parts.stride(2),
        parts.stride(0),
        parts.stride(1),
        out.stride(0),
        out.stride(1),
        splits,
        width,
        spelling,
        num_warps=2,
        num_stages=1,
    )

    used = parts[:, :, :live]
    weight = torch.exp2(used[..., width] - used[..., width].amax(-1, keepdim=True))
    expected = (used[..., :width] * weight[..., None]).sum(2) / (used[..., width + 1] * weight).sum(2, keepdim=True)
    torch.testing.assert_close(out.float(), expected, atol=2e-3, rtol=2e-2)
