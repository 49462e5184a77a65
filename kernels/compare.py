"""The one comparison that all suites use."""

import torch

DTYPES = {"fp16": torch.float16, "bf16": torch.bfloat16, "fp32": torch.float32}


def tolerance(dtype: torch.dtype) -> float:
    """Two roundings to the dtype, and what sums and fast exponentials lose in float32."""
    return 2 * torch.finfo(dtype).eps + 32 * torch.finfo(torch.float32).eps


def assert_close(actual: torch.Tensor, expected: torch.Tensor) -> None:
    """An element may be off by `tolerance` times its own size plus its row's RMS, which allows for cancellation."""
    __tracebackhide__ = True
    if actual.shape != expected.shape:
        raise AssertionError(f"the shape is {tuple(actual.shape)}, expected {tuple(expected.shape)}")
    relative = tolerance(actual.dtype)
    wide = torch.promote_types(expected.dtype, torch.float32)
    actual, expected = actual.to(wide), expected.to(wide)

    size = expected.nan_to_num(0, 0, 0).abs()
    limit = relative * (size + size.square().mean(-1, keepdim=True).sqrt())
    error = (actual - expected).abs()
    if (error - limit).max() <= 0:
        return

    def describe(wrong: torch.Tensor, how: str) -> str:
        first = tuple(int(index) for index in torch.unravel_index(wrong.flatten().byte().argmax(), wrong.shape))
        return (
            f"{int(wrong.sum()):,} of {wrong.numel():,} elements {how}; "
            f"first at {list(first)}: {float(actual[first]):.6g}, expected {float(expected[first]):.6g}"
        )

    nan = actual.isnan() != expected.isnan()
    infinite = (actual.isinf() | expected.isinf()) & (actual != expected) & ~nan
    off = (error > limit) & actual.isfinite() & expected.isfinite()
    problems = []
    if nan.any():
        problems.append(describe(nan, "are NaN on one side only"))
    if infinite.any():
        problems.append(describe(infinite, "differ in an infinity"))
    if off.any():
        worst = error.where(off, 0).argmax()
        by, allowed = float(error.flatten()[worst]), float(limit.flatten()[worst])
        problems.append(describe(off, f"are off, by up to {by:.3g} against a limit of {allowed:.3g}"))
    if problems:
        raise AssertionError("\n".join(problems))
