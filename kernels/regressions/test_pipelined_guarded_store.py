"""A race: with num_stages=2, a prefetched index that only a run-time `if` uses is overwritten by the next.
Source: https://github.com/triton-lang/triton/issues/8139
"""

import torch
import triton
import triton.language as tl


@triton.jit
def invert_permutation(order, position, enabled, COUNT: tl.constexpr):
    lane = tl.arange(0, 1)
    for step in tl.range(0, COUNT, num_stages=2):
        target = tl.load(order + step + lane)
        if enabled > 0:
            tl.store(position + target, step)


def test_pipelined_guarded_store():
    torch.manual_seed(0)
    count = 4096
    order = torch.randperm(count, device="cuda").int()
    position = torch.full((count,), -1, device="cuda", dtype=torch.int32)

    # 3, not 1: an argument equal to 1 becomes a compile-time constant and the branch disappears.
    invert_permutation[(1,)](order, position, 3, COUNT=count)

    torch.testing.assert_close(position.long(), order.argsort())
