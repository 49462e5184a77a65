"""A small decoder on the RoPE and paged attention kernels, which can take its prompt in chunks."""

from dataclasses import dataclass

import torch
import triton

from paged_attention import attention
from paged_attention.attention import HEAD, PAGE
from rope import rotary

CHUNK = 512
VOCABULARY, LAYERS = 100, 2


@dataclass(frozen=True)
class Weights:
    embedding: torch.Tensor
    layers: torch.Tensor
    """[LAYERS, 3, HEAD, HEAD]: the projections to queries, keys and values, of one head."""

    @staticmethod
    def random() -> "Weights":
        layers = torch.randn(LAYERS, 3, HEAD, HEAD, device="cuda") / HEAD**0.5
        return Weights(torch.randn(VOCABULARY, HEAD, device="cuda"), layers)


class Decoder:
    def __init__(self, weights: Weights, capacity: int) -> None:
        pages = triton.cdiv(capacity, PAGE)
        self._weights, self._length = weights, 0
        self._cache = torch.empty(LAYERS, 2, pages, PAGE, 1, HEAD, dtype=torch.float16, device="cuda")
        self._pages = torch.arange(pages, dtype=torch.int32, device="cuda")

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """[batch, new] to [batch * new, HEAD]. Every sequence of the batch goes on from the one in the cache."""
        (batch, new), first = tokens.shape, self._length
        self._length += new
        table = rotary.table(torch.arange(first, self._length, device="cuda").repeat(batch), HEAD)
        hidden = self._weights.embedding[tokens.flatten()]
        for projections, (key_cache, value_cache) in zip(self._weights.layers, self._cache, strict=True):
            queries, keys, values = (hidden @ projections).half().unsqueeze(2)
            queries, keys = (rotary.rotate(x, table, "half-split") for x in (queries, keys))
            attention.store(key_cache, self._pages, first, keys[:new])
            attention.store(value_cache, self._pages, first, values[:new])
            attended = attention.attend(
                queries, [new] * batch, [self._length] * batch, key_cache, value_cache, self._pages.expand(batch, -1)
            )
            hidden = hidden + attended.squeeze(1)
        return hidden.half()


def prefill_whole(weights: Weights, prompt: torch.Tensor) -> torch.Tensor:
    return Decoder(weights, len(prompt)).forward(prompt[None])


def prefill_in_chunks(weights: Weights, prompt: torch.Tensor, batch_axis: int = 0) -> torch.Tensor:
    decoder = Decoder(weights, len(prompt))
    *full, last = prompt.split(CHUNK)
    return torch.cat([*(decoder.forward(chunk.unsqueeze(batch_axis)) for chunk in full), decoder.forward(last[None])])
