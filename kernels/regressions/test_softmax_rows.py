"""tl.softmax(x, dim=1) on a square tile broadcasts its row maxima and row sums along the wrong axis.
Source: https://github.com/triton-lang/triton/issues/11406
"""

import torch
import triton
import triton.language as tl


@triton.jit
def normalise_rows(logits, probabilities, SIDE: tl.constexpr):
    at = tl.arange(0, SIDE)[:, None] * SIDE + tl.arange(0, SIDE)[None, :]
    tl.store(probabilities + at, tl.softmax(tl.load(logits + at), dim=1))


def test_softmax_rows():
    torch.manual_seed(0)
    logits = torch.randn(32, 32, device="cuda")
    probabilities = torch.zeros_like(logits)

    normalise_rows[(1,)](logits, probabilities, SIDE=32)

    torch.testing.assert_close(probabilities, logits.softmax(1), rtol=1e-4, atol=1e-5)
