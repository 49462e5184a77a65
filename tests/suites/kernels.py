import torch
import triton
import triton.language as tl


@triton.jit
def copy(source, target, count, shift, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at, tl.load(source + at + shift, mask=at < count), mask=at < count)


def copied(source, count=None, shift=0, block=64):
    target = torch.empty_like(source)
    copy[(triton.cdiv(source.numel(), block),)](source, target, count or source.numel(), shift, block)
    return target


def check_a_copy():
    source = torch.randn(100, device="cuda")
    assert torch.equal(copied(source), source)
