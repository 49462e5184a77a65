"""The state of a process that is plain text: its environment variables, and torch's global settings."""

import os
import re
from collections.abc import Callable
from typing import Any

import torch

from triton_compat.core.resume.inputs import Settings
from triton_compat.core.safe_text import is_secret

# A run's files may be published and may come from anywhere, so they hold no value that could be a path or a secret.
_PLAIN = re.compile(r"[\w+-]{0,16}")
_SET_BY_PYTEST = "PYTEST_CURRENT_TEST"


def _attribute(owner: Any, name: str) -> tuple[Callable[[], object], Callable[[str], object]]:
    return lambda: getattr(owner, name), lambda text: setattr(owner, name, text == "True")


def _set_determinism(text: str) -> None:
    torch.set_deterministic_debug_mode(int(text))


# For each setting: how it is read, and how it is set from its text. Where that is None, a test has to set it.
_TORCH: dict[str, tuple[Callable[[], object], Callable[[str], object] | None]] = {
    "torch.default_dtype": (
        lambda: str(torch.get_default_dtype()).removeprefix("torch."),
        lambda text: torch.set_default_dtype(getattr(torch, text)),
    ),
    "torch.matmul_precision": (torch.get_float32_matmul_precision, torch.set_float32_matmul_precision),
    "torch.deterministic": (torch.get_deterministic_debug_mode, _set_determinism),
    "torch.grad": (torch.is_grad_enabled, lambda text: torch.set_grad_enabled(text == "True")),
    "torch.cudnn_tf32": _attribute(torch.backends.cudnn, "allow_tf32"),
    "torch.fp16_reduction": _attribute(torch.backends.cuda.matmul, "allow_fp16_reduced_precision_reduction"),
    "torch.bf16_reduction": _attribute(torch.backends.cuda.matmul, "allow_bf16_reduced_precision_reduction"),
    "torch.fp32_precision": (lambda: torch.backends.fp32_precision, None),
    "torch.autocast": (torch.is_autocast_enabled, None),
    "torch.modes": (lambda: (torch._C._len_torch_function_stack(), torch._C._len_torch_dispatch_stack()), None),
    "torch.working_folder": (os.getcwd, None),
}
_environment = os.environ


def variables() -> dict[str, str]:
    return _environment.copy()


def current() -> dict[str, str]:
    values = variables()
    values.pop(_SET_BY_PYTEST, None)
    for name, (read, _) in _TORCH.items():
        try:
            values[name] = str(read())
        except (AttributeError, RuntimeError, OSError):  # This torch lacks it, or a test has set it in another way.
            values[name] = "(unknown)"
    return values


def changes(before: dict[str, str], now: dict[str, str]) -> dict[str, str | None]:
    return {name: now.get(name) for name, _ in sorted(before.items() ^ now.items())}


def can_be_restored(name: str, value: str | None) -> bool:
    if name in _TORCH:
        return _TORCH[name][1] is not None and bool(_PLAIN.fullmatch(value or "."))
    return name.isidentifier() and not is_secret(name) and bool(_PLAIN.fullmatch(value or ""))


def restore(settings: Settings) -> None:
    """Does what a test did that is not run now."""
    for name, value in settings:
        if not can_be_restored(name, value):
            continue
        if value is None:
            _environment.pop(name, None)
        elif name not in _TORCH:
            _environment[name] = value
        elif write := _TORCH[name][1]:
            write(value)
