"""The same operations in float64 PyTorch."""

import torch

from rope.rotary import EPSILON


def rotate(x: torch.Tensor, table: torch.Tensor, layout: str) -> torch.Tensor:
    x = x.double()
    cos, sin = table.double()[:, None, 0::2], table.double()[:, None, 1::2]
    a, b = (x[..., 0::2], x[..., 1::2]) if layout == "interleaved" else x.chunk(2, -1)
    return torch.stack([a * cos - b * sin, b * cos + a * sin], -1 if layout == "interleaved" else -2).flatten(-2)


def project_and_rotate(x: torch.Tensor, weight: torch.Tensor, table: torch.Tensor, rotated_heads: int) -> torch.Tensor:
    x = x.double()
    scaled = x * torch.rsqrt(x.square().mean(-1, keepdim=True) + EPSILON)
    heads = (scaled @ weight.double()).unflatten(-1, (-1, table.shape[1]))
    return torch.cat([rotate(heads[:, :rotated_heads], table, "interleaved"), heads[:, rotated_heads:]], 1)
