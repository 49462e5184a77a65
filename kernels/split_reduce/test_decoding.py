from typing import NamedTuple

import pytest
import torch

from compare import DTYPES, assert_close
from split_reduce import decoding, reference

pytestmark = pytest.mark.parametrize("spelling", decoding.SPELLINGS)


class Case(NamedTuple):
    splits: int
    live: int
    head_size: int
    dtype: str
    warps: int

    def __str__(self):
        return f"splits{self.splits}-live{self.live}-head{self.head_size}-{self.dtype}-warps{self.warps}"


TWO_SPLITS = Case(2, 1, 64, "fp16", 1)
ODD_SIZES = Case(7, 5, 80, "fp32", 4)
FEW_LIVE = Case(128, 2, 128, "bf16", 2)
MANY_LIVE = Case(128, 107, 128, "bf16", 2)


def partial_results(case, tokens=1, heads=32):
    records = torch.randn(tokens, heads, case.splits, case.head_size + 2, device="cuda")
    records[..., -1] = records[..., -1].abs() + 0.5
    records[:, :, case.live :, :-2] = torch.nan
    records[:, :, case.live :, -2] = -torch.inf
    records[:, :, case.live :, -1] = 0.0
    return records


@pytest.mark.parametrize(
    "case",
    [TWO_SPLITS, ODD_SIZES, Case(32, 32, 96, "bf16", 2), Case(128, 107, 72, "fp16", 4), FEW_LIVE, MANY_LIVE],
    ids=str,
)
def test_merge(case, spelling):
    records = partial_results(case)
    merged = decoding.merge(records, DTYPES[case.dtype], spelling, case.warps)
    assert_close(merged, reference.merge(records))


@pytest.mark.parametrize("case", [Case(8, 3, 64, "fp32", 1), Case(64, 50, 128, "fp16", 4)], ids=str)
def test_merge_with_hadamard(case, spelling):
    records = partial_results(case, tokens=2, heads=8)
    rotated = decoding.merge(records, DTYPES[case.dtype], spelling, case.warps, rotate=True)
    assert_close(rotated, reference.hadamard(reference.merge(records)))


@pytest.mark.parametrize("case", [TWO_SPLITS, ODD_SIZES, Case(16, 13, 128, "bf16", 2)], ids=str)
def test_decode(case, spelling):
    heads, keys_per_split, dtype = 2, 40, DTYPES[case.dtype]
    lengths = torch.tensor([case.live * keys_per_split - 7, 1], dtype=torch.int32, device="cuda")
    queries = torch.randn(2, heads, case.head_size, dtype=dtype, device="cuda")
    keys, values = torch.randn(2, 2, heads, case.splits * keys_per_split, case.head_size, dtype=dtype, device="cuda")
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
    assert_close(attended, reference.decode(queries, keys, values, lengths))
