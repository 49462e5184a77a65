"""One launch of _merge. It fails if its tensors end unlike expected.pt, which is known to be right."""

from pathlib import Path

import torch
import triton
import triton.language as tl


@triton.jit
def _hadamard(x, WIDTH: tl.constexpr, STAGES: tl.constexpr):
    # Every stage has the same shape: sums of neighbours go to the first half, and differences to the second.
    for _ in tl.static_range(STAGES):
        even, odd = tl.split(tl.reshape(x, (WIDTH // 2, 2)))
        x = tl.reshape(tl.trans(tl.join(even + odd, even - odd), 1, 0), (WIDTH,))
    return x * (WIDTH**-0.5)


@triton.jit
def _merge(
    records, out, split_stride, token_stride, head_stride, out_token_stride, out_head_stride,
    SPLITS: tl.constexpr, HEAD: tl.constexpr, DEPTH: tl.constexpr, WIDTH: tl.constexpr,
    SPELLING: tl.constexpr, HADAMARD_STAGES: tl.constexpr,
):  # fmt: skip
    # The spellings mean the same. Small edits here move the miscompile, so confirm any on a GPU.
    head, token = tl.program_id(0), tl.program_id(1)
    split, col = tl.arange(0, DEPTH), tl.arange(0, WIDTH)
    base = token * token_stride + head * head_stride
    if SPELLING == "advanced":
        records += base
        at_stats = split_stride * split + HEAD
        at_values = split[:, None] * split_stride + col[None, :]
    else:
        at_values = base + split[:, None] * split_stride + col[None, :]
        at_stats = base + split_stride * split + HEAD
    if SPLITS == DEPTH:
        peak = tl.load(records + at_stats)
        mass = tl.load(records + at_stats + 1)
    else:
        peak = tl.load(records + at_stats, mask=split < SPLITS, other=-float("inf"))
        mass = tl.load(records + at_stats + 1, mask=split < SPLITS, other=0.0)
    if SPELLING == "inline":
        keep = (col < HEAD)[None, :] & (peak[:, None] > -float("inf"))
    else:
        live = peak > -float("inf")
        keep = (col < HEAD)[None, :] & live[:, None]
    values = tl.load(records + at_values, mask=keep, other=0.0)
    weight = tl.exp2(peak - tl.max(peak, 0))
    values = values * weight[:, None]
    mass = mass * weight
    merged = tl.sum(values, 0) / (tl.sum(mass, 0) + 1e-10)
    if HADAMARD_STAGES > 0:
        merged = _hadamard(merged, WIDTH, HADAMARD_STAGES)
    tl.store(out + token * out_token_stride + head * out_head_stride + col, merged, mask=col < HEAD)


def tensors_in(file):
    contents = torch.load(Path(__file__).with_name(file), weights_only=True)
    memory = [content.flatten().cuda() for content in contents]

    def view(number, dtype, shape, strides, offset):
        return torch.empty(0, dtype=dtype, device="cuda").set_(memory[number].untyped_storage(), offset, shape, strides)

    return [
        view(0, torch.float32, (2, 8, 8, 66), (4224, 528, 66, 1), 0),
        view(1, torch.float32, (2, 8, 64), (512, 64, 1), 0),
    ]


print("Triton", triton.__version__, "on", torch.cuda.get_device_name())
tensors = tensors_in("inputs.pt")
_merge[(2, 2)](
    records=tensors[0],
    out=tensors[1],
    split_stride=66,
    token_stride=4224,
    head_stride=528,
    out_token_stride=512,
    out_head_stride=64,
    SPLITS=8,
    HEAD=64,
    DEPTH=128,
    WIDTH=64,
    SPELLING='inline',
    HADAMARD_STAGES=6,
    num_warps=1,
    num_stages=1,
)
torch.cuda.synchronize()

expected_file = Path(__file__).with_name("expected.pt")
expectations = torch.load(expected_file, map_location="cpu", weights_only=True)
untouched = tensors_in("inputs.pt")


def memory_behind(tensor, dtype):
    return torch.empty(0, dtype=dtype, device="cuda").set_(tensor.untyped_storage()).cpu()


for number, position, dtype, allowed in [(1, 1, torch.float32, 0.0001652240753173828)]:
    # The file has the start of an output's memory, and the rest must stay as it was. A NaN allows anything.
    start = expectations[number]
    rest = memory_behind(untouched[position], dtype)[len(start) :]
    expected = torch.cat([start, rest.to(start.dtype)])
    actual, is_known = memory_behind(tensors[position], dtype).to(start.dtype), expected.isfinite()
    torch.testing.assert_close(actual[is_known], expected[is_known], rtol=0, atol=allowed)
print("right")
