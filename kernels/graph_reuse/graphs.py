"""Builds, captures and rebuilds small graphs in one arena: a residual add, an RMS norm, and RoPE."""

import math

import torch
import triton
import triton.language as tl

from rope import rotary

HEAD = 128


@triton.jit
def _add_and_norm(x, residual, out, pre_norm, epsilon, HEAD: tl.constexpr):
    at = tl.program_id(0) * HEAD + tl.arange(0, HEAD)
    total = tl.load(x + at) + tl.load(residual + at)
    if pre_norm is not None:
        tl.store(pre_norm + at, total)
    tl.store(out + at, total * tl.rsqrt(tl.sum(total * total, 0) / HEAD + epsilon))


class Arena:
    def __init__(self, elements: int) -> None:
        self._memory, self._used = torch.empty(elements, device="cuda"), 0

    def take(self, *shape: int) -> torch.Tensor:
        start, self._used = self._used, self._used + math.prod(shape)
        return self._memory[start : self._used].view(shape)

    def clear(self) -> None:
        self._used = 0


class Runner:
    def __init__(self, arena: Arena, capture: bool, forget_pre_norm: bool = True) -> None:
        self._arena, self._capture, self._forget_pre_norm = arena, capture, forget_pre_norm
        self._graph: torch.cuda.CUDAGraph | None = None
        self.pre_norm: torch.Tensor | None = None

    def build(self, tokens: int, with_pre_norm: bool) -> None:
        self._x, self._residual = self._arena.take(2, tokens, 1, HEAD)
        if with_pre_norm:
            self.pre_norm = self._arena.take(tokens, 1, HEAD)
        self._table = self._arena.take(tokens, HEAD)
        self._normed, self._out = self._arena.take(2, tokens, 1, HEAD)
        if self._capture:
            self._launch()  # compiles, which cannot happen inside a capture
            self._graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph):
                self._launch()

    def run(self, x: torch.Tensor, residual: torch.Tensor, table: torch.Tensor) -> torch.Tensor:
        for slot, given in ((self._x, x), (self._residual, residual), (self._table, table)):
            slot.copy_(given)
        (self._graph.replay if self._graph else self._launch)()
        return self._out

    def reset(self) -> None:
        self._arena.clear()
        self._graph = None
        if self._forget_pre_norm:
            self.pre_norm = None

    def _launch(self) -> None:
        _add_and_norm[(len(self._x),)](self._x, self._residual, self._normed, self.pre_norm, rotary.EPSILON, HEAD)
        rotary.rotate(self._normed, self._table, "interleaved", self._out)
