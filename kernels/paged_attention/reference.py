"""The same operation in float32 PyTorch."""

import torch


def attend(queries: torch.Tensor, positions: torch.Tensor, keys: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
    """Some queries [rows, heads, head_size] of one sequence, over all its keys [length, kv_heads, head_size]."""
    grouped = queries.float().unflatten(1, (keys.shape[1], -1))
    logits = torch.einsum("qhgd,khd->hgqk", grouped, keys.float()) / keys.shape[-1] ** 0.5
    future = torch.arange(len(keys), device=keys.device) > positions[:, None]
    return torch.einsum("hgqk,khd->qhgd", logits.masked_fill(future, -torch.inf).softmax(-1), values.float()).flatten(
        1, 2
    )
