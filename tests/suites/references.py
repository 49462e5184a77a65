import pytest
import torch
from kernels import check_a_copy, copied


def token_by_token(source):
    """Each turn adds a gradient as large as the source."""
    return sum(source[at].sum() for at in range(len(source)))


def long_source():
    return torch.zeros(1024, 16384, device="cuda", requires_grad=True)


def test_short_backward_is_computed():
    """interpreted"""
    source = torch.randn(50, 8, device="cuda", requires_grad=True)
    token_by_token(source * source).backward()
    torch.testing.assert_close(copied(source.grad.flatten()), 2 * source.detach().flatten())


def test_long_backward_is_never_begun():
    """compiled: over the interpreter's budget. The test ran to its end."""
    source = long_source()
    total = token_by_token(source)
    is_dry = torch.ones(1).item() == 0
    total.register_hook(lambda _: None if is_dry else pytest.fail("The backward pass has begun."))
    total.backward()
    assert (source.grad.shape, source.grad.stride(), source.grad.is_cuda) == (source.shape, source.stride(), True)
    check_a_copy()


def test_short_part_of_a_long_backward():
    """interpreted"""
    weight = torch.ones((), device="cuda", requires_grad=True)
    total = token_by_token(long_source()) + 3 * weight
    assert torch.autograd.grad(total, weight, retain_graph=True) == (3,)
    total.backward(inputs=[weight])
    assert weight.grad == 3
    check_a_copy()


class Wrong(torch.autograd.Function):
    @staticmethod
    def forward(context, source):
        context.mark_dirty(source)
        return source

    @staticmethod
    def backward(context, gradient):
        torch.testing.assert_close(copied(gradient.reshape(1)), gradient.reshape(1) + 1)


@pytest.mark.parametrize("on_a_view", [False, True])
def test_fault_at_the_start_of_a_long_backward(on_a_view):
    """wrong-result"""
    total = token_by_token(long_source())
    Wrong.apply(total.view(1) if on_a_view else total)
    total.backward()


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_dry_run_has_zeros_at_every_turn(dtype):
    """compiled: over the interpreter's budget. The test ran to its end."""
    torch.randn(1 << 30, device="cuda")
    source = torch.randn(4, 6, 8, dtype=dtype, device="cuda", requires_grad=True)
    turns = [source[at, 1:5].exp() for at in range(4)]
    assert not torch.stack(turns).any()
    torch.stack(turns).sum().backward()
    assert source.grad.dtype is dtype
    assert not source.grad.any()
    check_a_copy()


def test_dry_run_inverts_its_zeros():
    """compiled: over the interpreter's budget. The test ran to its end."""
    torch.randn(1 << 30, device="cuda")
    assert not torch.linalg.inv(torch.randn(2, 4, 4, device="cuda")).any()
    check_a_copy()


def into_a_view(total, left, right):
    """The view is not contiguous, and has to stay where it is."""
    view = torch.zeros_like(total).t()
    assert torch.addmm(total, left, right, out=view) is view
    assert view.stride() == (1, len(view))
    return view


@pytest.mark.parametrize(
    "add_product",
    [
        torch.addmm,
        torch.Tensor.addmm_,
        lambda total, left, right: torch.addmm(total, left, right, out=total),
        lambda total, left, right: torch.addmm(total, left, right, out=total.new_empty(0)),
        into_a_view,
    ],
    ids=["new", "in place", "into its input", "into an empty tensor", "into a view"],
)
def test_half_product_is_rounded_once(add_product):
    """interpreted"""
    total, left, right = (torch.randn(64, 64, dtype=torch.bfloat16, device="cuda") for _ in range(3))
    expected = torch.addmm(total.float(), left.float(), right.float()).bfloat16()
    result = add_product(total, left, right)
    assert result.is_cuda
    assert torch.equal(result, expected)
    check_a_copy()


def test_product_into_out_is_charged_for_its_factors():
    """interpreted"""
    left, right = torch.ones(1, 4, device="cuda"), torch.ones(4, 1 << 20, device="cuda")
    assert (torch.mm(left, right, out=torch.empty(1, 1 << 20, device="cuda")) == 4).all()
    check_a_copy()


def test_product_of_mixed_dtypes():
    """error: dtype"""
    torch.ones(4, 4, dtype=torch.float16, device="cuda") @ torch.ones(4, 4, device="cuda")
