"""The same operations in float64 PyTorch."""

import torch


def merge(records: torch.Tensor) -> torch.Tensor:
    values, peak, mass = records.double().split([records.shape[-1] - 2, 1, 1], -1)
    weight = torch.exp2(peak - peak.amax(-2, keepdim=True))
    return (values.where(peak > -torch.inf, 0) * weight).sum(-2) / (mass * weight).sum(-2)


def hadamard(x: torch.Tensor) -> torch.Tensor:
    matrix = x.new_ones(1, 1)
    while len(matrix) < x.shape[-1]:
        matrix = torch.kron(x.new_tensor([[1, 1], [1, -1]]), matrix)
    return x @ matrix / x.shape[-1] ** 0.5


def decode(queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    logits = torch.einsum("thd,thkd->thk", queries.double(), keys.double()) / keys.shape[-1] ** 0.5
    unused = torch.arange(keys.shape[2], device=keys.device) >= lengths[:, None, None]
    return torch.einsum("thk,thkd->thd", logits.masked_fill(unused, -torch.inf).softmax(-1), values.double())
