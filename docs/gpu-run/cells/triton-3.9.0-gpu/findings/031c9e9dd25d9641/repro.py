"""One launch of _project_and_rotate. It fails if its tensors end unlike expected.pt, which is known to be right."""

from pathlib import Path

import torch
import triton
import triton.language as tl


@triton.jit(do_not_specialize=['tokens'])
def _project_and_rotate(
    x, weight, table, out, tokens, rotated_heads, epsilon,
    HIDDEN: tl.constexpr, HEAD: tl.constexpr, TILE: tl.constexpr, STEP: tl.constexpr,
    SPELLING: tl.constexpr, MASK_TABLE: tl.constexpr,
):  # fmt: skip
    token = tl.program_id(0) * TILE + tl.arange(0, TILE)
    head, columns = tl.program_id(1), tl.num_programs(1) * HEAD
    col = tl.arange(0, HEAD)[None, :]
    if SPELLING == "inline":
        inside = token[:, None] < tokens
    else:
        live = token < tokens
        inside = live[:, None]

    squares = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, HEAD), tl.float32)
    for start in range(0, HIDDEN, STEP):
        inner = start + tl.arange(0, STEP)
        tile = tl.load(x + token[:, None] * HIDDEN + inner[None, :], mask=inside, other=0.0)
        squares += tl.sum(tile.to(tl.float32) * tile.to(tl.float32), 1)
        total = tl.dot(tile, tl.load(weight + inner[:, None] * columns + head * HEAD + col), total)
    total *= tl.rsqrt(squares / HIDDEN + epsilon)[:, None]

    if head < rotated_heads:
        if MASK_TABLE:
            angles = tl.load(table + token[:, None] * HEAD + col, mask=inside, other=0.0)
        else:
            angles = tl.load(table + token[:, None] * HEAD + col)
        cos, sin = tl.split(tl.reshape(angles, (TILE, HEAD // 2, 2)))
        a, b = tl.split(tl.reshape(total, (TILE, HEAD // 2, 2)))
        total = tl.reshape(tl.join(a * cos - b * sin, b * cos + a * sin), (TILE, HEAD))
    tl.store(out + token[:, None] * columns + head * HEAD + col, total, mask=inside)


def tensors_in(file):
    contents = torch.load(Path(__file__).with_name(file), weights_only=True)
    memory = [content.flatten().cuda() for content in contents]

    def view(number, dtype, shape, strides, offset):
        return torch.empty(0, dtype=dtype, device="cuda").set_(memory[number].untyped_storage(), offset, shape, strides)

    return [
        view(0, torch.bfloat16, (1, 256), (256, 1), 0),
        view(1, torch.bfloat16, (256, 256), (256, 1), 0),
        view(2, torch.float32, (1, 64), (64, 1), 0),
        view(3, torch.bfloat16, (1, 4, 64), (256, 64, 1), 0),
    ]


print("Triton", triton.__version__, "on", torch.cuda.get_device_name())
tensors = tensors_in("inputs.pt")
_project_and_rotate[(1, 2)](
    x=tensors[0],
    weight=tensors[1],
    table=tensors[2],
    out=tensors[3],
    tokens=1,
    rotated_heads=3,
    epsilon=1e-06,
    HIDDEN=256,
    HEAD=128,
    TILE=64,
    STEP=64,
    SPELLING='materialized',
    MASK_TABLE=True,
)
torch.cuda.synchronize()

expected_file = Path(__file__).with_name("expected.pt")
expectations = torch.load(expected_file, map_location="cpu", weights_only=True)
untouched = tensors_in("inputs.pt")


def memory_behind(tensor, dtype):
    return torch.empty(0, dtype=dtype, device="cuda").set_(tensor.untyped_storage()).cpu()


for number, position, dtype, allowed in [(3, 3, torch.bfloat16, 7.0)]:
    # The file has the start of an output's memory, and the rest must stay as it was. A NaN allows anything.
    start = expectations[number]
    rest = memory_behind(untouched[position], dtype)[len(start) :]
    expected = torch.cat([start, rest.to(start.dtype)])
    actual, is_known = memory_behind(tensors[position], dtype).to(start.dtype), expected.isfinite()
    torch.testing.assert_close(actual[is_known], expected[is_known], rtol=0, atol=allowed)
print("right")
