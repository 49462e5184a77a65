import pytest
import torch

from compare import assert_close
from graph_reuse.graphs import HEAD, Arena, Runner
from rope import reference, rotary

pytestmark = pytest.mark.parametrize("capture", [False, True], ids=["eager", "captured"])

# Each graph's tokens, and whether it has the pre-norm output.
DROPS_PRE_NORM = [(33, True), (33, False)]
MIXED = [(5, False), (70, True), (16, False), (1, True), (70, False)]


def check(graphs, capture, **switches):
    runner = Runner(Arena(6 * 70 * HEAD), capture, **switches)
    for tokens, with_pre_norm in graphs:
        runner.build(tokens, with_pre_norm)
        for step in range(2):
            x, residual = torch.randn(2, tokens, 1, HEAD, device="cuda")
            table = rotary.table(torch.arange(tokens, device="cuda") + step * tokens, HEAD)
            total = x.double() + residual.double()
            normed = total * torch.rsqrt(total.square().mean(-1, keepdim=True) + rotary.EPSILON)
            assert_close(runner.run(x, residual, table), reference.rotate(normed, table, "interleaved"))
            if with_pre_norm:
                assert_close(runner.pre_norm, total)
            else:
                assert runner.pre_norm is None
        runner.reset()


@pytest.mark.parametrize("graphs", [DROPS_PRE_NORM, MIXED], ids=["drops-pre-norm", "mixed"])
def test_rebuilt_graphs(graphs, capture):
    check(graphs, capture)


@pytest.mark.control("wrong-result")
def test_reset_keeps_a_pointer(capture):
    check(DROPS_PRE_NORM, capture, forget_pre_norm=False)
