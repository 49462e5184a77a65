"""The old value of a one-element atomic_add is broadcast into a 2D store address, but only one thread has it.
Source: https://github.com/triton-lang/triton/issues/7402
"""

import torch
import triton
import triton.language as tl


@triton.jit
def append_record(cursor, record, table, WIDTH: tl.constexpr):
    slot = tl.atomic_add(cursor + tl.arange(0, 1), 1, sem="relaxed")
    col = tl.arange(0, WIDTH)[None, :]
    tl.store(table + slot[:, None] * WIDTH + col, tl.load(record + col))


def test_atomic_result_broadcast():
    torch.manual_seed(0)
    width, first, writers = 16, 3, 4
    record = torch.randint(1, 1000, (width,), device="cuda", dtype=torch.int64)
    cursor = torch.full((1,), first, device="cuda", dtype=torch.int32)
    table = torch.zeros(12, width, device="cuda", dtype=torch.int64)

    append_record[(writers,)](cursor, record, table, WIDTH=width)

    expected = torch.zeros_like(table)
    expected[first : first + writers] = record
    torch.testing.assert_close(table, expected)
