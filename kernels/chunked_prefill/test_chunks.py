import pytest
import torch

from chunked_prefill import model, reference
from compare import assert_close


def check(tokens, **switches):
    weights, prompt = model.Weights.random(), torch.randint(model.VOCABULARY, (tokens,), device="cuda")
    chunked = model.prefill_in_chunks(weights, prompt, **switches)
    assert_close(chunked, model.prefill_whole(weights, prompt))
    assert_close(chunked, reference.prefill(weights, prompt))


@pytest.mark.parametrize("tokens", [32, 511, 512, 513, 1500], ids="tokens{}".format)
def test_chunked_equals_whole(tokens):
    check(tokens)


@pytest.mark.control("wrong-result")
@pytest.mark.parametrize("tokens", [513], ids="tokens{}".format)
def test_batch_axis_on_the_wrong_side(tokens):
    check(tokens, batch_axis=1)
