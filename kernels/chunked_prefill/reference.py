"""The same model in PyTorch. It rounds to fp16 where the model stores a tensor."""

import torch

from chunked_prefill.model import Weights
from paged_attention import reference as attention
from rope import reference as rope
from rope import rotary


def prefill(weights: Weights, prompt: torch.Tensor) -> torch.Tensor:
    positions = torch.arange(len(prompt), device=prompt.device)
    hidden = weights.embedding[prompt]
    table = rotary.table(positions, hidden.shape[1])
    for projections in weights.layers:
        queries, keys, values = (hidden @ projections).half().unsqueeze(2)
        queries, keys = (rope.rotate(x, table, "half-split").half() for x in (queries, keys))
        hidden = hidden + attention.attend(queries, positions, keys, values).half().squeeze(1)
    return hidden
