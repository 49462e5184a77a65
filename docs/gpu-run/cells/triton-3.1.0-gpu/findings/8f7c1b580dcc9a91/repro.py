"""One launch of add_partial_sums. It fails if its tensors end unlike expected.pt, which is known to be right."""

from pathlib import Path

import torch
import triton
import triton.language as tl


@triton.jit
def add_partial_sums(first, second, total, HEAD: tl.constexpr):
    column = tl.arange(0, HEAD)
    tl.store(total + column, tl.load(first + column) + tl.load(second + column))


def tensors_in(file):
    contents = torch.load(Path(__file__).with_name(file), weights_only=True)
    memory = [content.flatten().cuda() for content in contents]

    def view(number, dtype, shape, strides, offset):
        return torch.empty(0, dtype=dtype, device="cuda").set_(memory[number].untyped_storage(), offset, shape, strides)

    return [
        view(0, torch.float32, (128,), (1,), 0),
        view(0, torch.float32, (128,), (1,), 128),
        view(1, torch.float32, (128,), (1,), 0),
    ]


print("Triton", triton.__version__, "on", torch.cuda.get_device_name())
tensors = tensors_in("inputs.pt")
add_partial_sums[(1,)](
    first=tensors[0],
    second=tensors[1],
    total=tensors[2],
    HEAD=128,
)
torch.cuda.synchronize()

expected_file = Path(__file__).with_name("expected.pt")
expectations = torch.load(expected_file, map_location="cpu", weights_only=True)
untouched = tensors_in("inputs.pt")


def memory_behind(tensor, dtype):
    return torch.empty(0, dtype=dtype, device="cuda").set_(tensor.untyped_storage()).cpu()


for number, position, dtype, allowed in [(1, 2, torch.float32, 0.0007121562957763672)]:
    # The file has the start of an output's memory, and the rest must stay as it was. A NaN allows anything.
    start = expectations[number]
    rest = memory_behind(untouched[position], dtype)[len(start) :]
    expected = torch.cat([start, rest.to(start.dtype)])
    actual, is_known = memory_behind(tensors[position], dtype).to(start.dtype), expected.isfinite()
    torch.testing.assert_close(actual[is_known], expected[is_known], rtol=0, atol=allowed)
print("right")
