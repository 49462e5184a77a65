"""Kernels that torch.compile makes."""

import os

import torch
from hunted import plant  # noqa: F401 (pytest finds fixtures here)
from kernels import check_a_copy


def test_sound():
    numbers = torch.randn(64, 1000, device="cuda")
    torch.testing.assert_close(torch.compile(lambda x: x.softmax(1) * 2)(numbers), numbers.softmax(1) * 2)


def test_planted(plant):  # noqa: F811
    plant(lambda text: text.replace("arith.addf", "arith.subf"))
    torch.compile(lambda x: x + x.abs())(torch.randn(1000, device="cuda"))


def test_a_later_kernel():
    assert "TRITON_PTXAS_PATH" not in os.environ
    check_a_copy()
