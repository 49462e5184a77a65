"""Any use of tl.make_block_ptr: the API was removed and now raises while the kernel is traced.
Source: https://github.com/ROCm/aiter/issues/4950
"""

import torch
import triton
import triton.language as tl


@triton.jit
def double_rows(source, result, n_rows, COLS: tl.constexpr, ROWS: tl.constexpr):
    top = tl.program_id(0) * ROWS
    reader = tl.make_block_ptr(source, (n_rows, COLS), (COLS, 1), (top, 0), (ROWS, COLS), (1, 0))
    writer = tl.make_block_ptr(result, (n_rows, COLS), (COLS, 1), (top, 0), (ROWS, COLS), (1, 0))
    tl.store(writer, 2 * tl.load(reader, boundary_check=(0,)), boundary_check=(0,))


def test_block_pointer_removed():
    torch.manual_seed(0)
    source = torch.randn(100, 64, device="cuda")
    result = torch.zeros_like(source)

    double_rows[(triton.cdiv(100, 32),)](source, result, 100, COLS=64, ROWS=32)

    torch.testing.assert_close(result, 2 * source)
