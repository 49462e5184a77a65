"""Writes one launch as a script that needs only torch and Triton."""

import inspect
import re
from dataclasses import dataclass, field
from typing import Any

import torch

from triton_compat.core.store.explanation_folder import EXPECTED, INPUTS
from triton_compat.worker.triton.contents import kernel_source

TEMPLATE = '''"""One launch of {name}. It fails if its tensors end unlike {expected}, which is known to be right."""

from pathlib import Path

import torch
import triton
import triton.language as tl
{bindings}

{kernels}

def tensors_in(file):
    contents = torch.load(Path(__file__).with_name(file), weights_only=True)
    memory = [content.flatten().cuda() for content in contents]

    def view(number, dtype, shape, strides, offset):
        return torch.empty(0, dtype=dtype, device="cuda").set_(memory[number].untyped_storage(), offset, shape, strides)

    return [
{views}
    ]


print("Triton", triton.__version__, "on", torch.cuda.get_device_name())
tensors = tensors_in("{inputs}")
{name}[{grid}](
{arguments}
)
torch.cuda.synchronize()

{check}'''
LIKE_A_GOOD_RELEASE = """if Path(__file__).with_name("{expected}").exists():
    for actual, expected in zip(tensors, tensors_in("{expected}")):
        # Releases may sum in another order, so allow four roundings, of an element and of a typical one.
        relative = max(4 * torch.finfo(actual.dtype).eps, 1e-4) if actual.is_floating_point() else 0
        actual, expected = (tensor.double() if relative else tensor for tensor in (actual, expected))
        typical = float(expected.nan_to_num(0, 0, 0).abs().nanmean().nan_to_num()) if relative else 0
        torch.testing.assert_close(actual, expected, rtol=relative, atol=relative * typical, equal_nan=True)
    print("right")
"""
WITHIN_BOUNDS = """expected_file = Path(__file__).with_name("{expected}")
expectations = torch.load(expected_file, map_location="cpu", weights_only=True)
untouched = tensors_in("{inputs}")


def memory_behind(tensor, dtype):
    return torch.empty(0, dtype=dtype, device="cuda").set_(tensor.untyped_storage()).cpu()


for number, position, dtype, allowed in {outputs}:
    # The file has the start of an output's memory, and the rest must stay as it was. A NaN allows anything.
    start = expectations[number]
    rest = memory_behind(untouched[position], dtype)[len(start) :]
    expected = torch.cat([start, rest.to(start.dtype)])
    actual, is_known = memory_behind(tensors[position], dtype).to(start.dtype), expected.isfinite()
    torch.testing.assert_close(actual[is_known], expected[is_known], rtol=0, atol=allowed)
print("right")
"""
TEMPLATE_IMPORTS = ("import triton as triton", "import triton.language as tl")
TEMPLATE_NAMES = ("tensors", "tensors_in", "torch", "Path", "actual", "expected")


class Unwritable(Exception):
    """A launch cannot be written as a script. The message completes "There is no script, since"."""


@dataclass(frozen=True)
class Bounds:
    """For the address of each storage that a launch writes: its elements' type, and how far each may be off."""

    dtypes: dict[int, Any]
    allowed: dict[int, float]


def of(
    kernel: Any, grid: Any, arguments: tuple[Any, ...], options: dict[str, Any], bounds: Bounds | None = None
) -> tuple[str, list[Any]]:
    """Returns the script for a launch, and the storages whose bytes it loads."""
    source = kernel_source.describe(kernel)
    given = dict(zip(source.parameters, arguments, strict=False)) | options
    writer = _Writer()
    name = writer.expression(kernel, source.name)
    argument_lines = [f"    {parameter}={writer.expression(value, parameter)}," for parameter, value in given.items()]
    if callable(grid):
        grid = grid(source.defaults | given)
    imports_first = sorted(writer.bindings.values(), key=lambda line: "=" in line)
    text = TEMPLATE.format(
        name=name,
        inputs=INPUTS,
        check=_check(writer, bounds),
        expected=EXPECTED,
        bindings="".join(f"{line}\n" for line in imports_first),
        kernels="\n\n".join(writer.kernels),
        views="\n".join(f"        {view}," for view in writer.views),
        grid=tuple(int(size) for size in grid),
        arguments="\n".join(argument_lines),
    )
    return text, list(writer.storages.values())


def _check(writer: "_Writer", bounds: Bounds | None) -> str:
    if bounds is None:
        return LIKE_A_GOOD_RELEASE.format(expected=EXPECTED)
    outputs = []
    for address, allowed in bounds.allowed.items():
        if address not in writer.storages:
            raise Unwritable("an output is not among its arguments")
        number = list(writer.storages).index(address)
        position = next(at for at, view in enumerate(writer.views) if view.startswith(f"view({number},"))
        outputs.append((number, position, bounds.dtypes[address], allowed))
    return WITHIN_BOUNDS.format(inputs=INPUTS, expected=EXPECTED, outputs=outputs)


@dataclass
class _Writer:
    """Turns values into Python source, and gathers the definitions that this source needs."""

    bindings: dict[str, str] = field(default_factory=dict)
    """For each global name of the script, the import or assignment that makes it."""
    kernels: list[str] = field(default_factory=list)
    views: list[str] = field(default_factory=list)
    """For each tensor, the call that rebuilds it from its storage."""
    storages: dict[int, Any] = field(default_factory=dict)
    """The storages by their address, so that tensors which share memory still do in the script."""
    _kernel_names: dict[int, str] = field(default_factory=dict)

    def expression(self, value: Any, role: str) -> str:
        """Returns the source for a value. If there can be none, the error calls the value by its `role`."""
        if isinstance(value, torch.Tensor):
            return self._add_tensor(value)
        if kernel_source.is_kernel(value):
            return self._kernel_names.get(id(value)) or self._add_kernel(value)
        if type(value) in (tuple, list):
            parts = "".join(f"{self.expression(part, role)}, " for part in value)
            return f"({parts})"
        if literal := kernel_source.literal(value):
            return literal
        raise Unwritable(f"`{role}` is a {type(value).__name__}")

    def _add_tensor(self, tensor: Any) -> str:
        storage = tensor.untyped_storage()
        self.storages.setdefault(storage.data_ptr(), storage)
        number = list(self.storages).index(storage.data_ptr())
        layout = f"{tensor.dtype}, {tuple(tensor.shape)}, {tensor.stride()}, {tensor.storage_offset()}"
        self.views.append(f"view({number}, {layout})")
        return f"tensors[{len(self.views) - 1}]"

    def _add_kernel(self, kernel: Any) -> str:
        """Adds a kernel's definition, after all that it uses, and returns its name in the script."""
        source = kernel_source.describe(kernel)
        name = self._kernel_names[id(kernel)] = self._unused(source.name)
        text = re.sub(r"def \w+", f"def {name}", source.text, count=1)
        for path, value in kernel_source.outside_names(kernel):
            if inspect.ismodule(value) and not _is_installed_everywhere(value.__name__):
                continue  # The module is the project's own. Those of its members that the kernel uses come next.
            if len(path) == 1 or not self._is_imported(path[0]):
                dotted_name = rf"(?<![\w.]){re.escape('.'.join(path))}\b"
                text = re.sub(dotted_name, self._bind(path[-1], value), text)
        self.kernels.append(f"{_decorator(source)}\n{text.rstrip()}\n")
        return name

    def _bind(self, name: str, value: Any) -> str:
        """Gives the script a value from outside the kernel, and returns the name that it has there."""
        if kernel_source.is_kernel(value):
            return self.expression(value, name)
        if statement := _import_statement(value):
            before, after = f"{statement} as ", ""
        else:
            before, after = "", f" = {self.expression(value, name)}"
        line = f"{before}{name}{after}"
        if line in TEMPLATE_IMPORTS or self.bindings.get(name) == line:
            return name
        name = self._unused(name)
        self.bindings[name] = f"{before}{name}{after}"
        return name

    def _is_imported(self, name: str) -> bool:
        return name in ("tl", "triton") or "import " in self.bindings.get(name, "")

    def _unused(self, name: str) -> str:
        taken = {*self.bindings, *self._kernel_names.values(), *TEMPLATE_NAMES}
        while name in taken:
            name += "_"
        return name


def _decorator(source: kernel_source.KernelSource) -> str:
    options = []
    if source.unspecialized:
        options.append(f"do_not_specialize={source.unspecialized}")
    if source.noinline:
        options.append("noinline=True")
    return f"@triton.jit({', '.join(options)})" if options else "@triton.jit"


def _import_statement(value: Any) -> str | None:
    """Returns the statement that imports a value, without its `as`, or None if the value has to be written out."""
    if inspect.ismodule(value):
        return f"import {value.__name__}"
    if kernel_source.literal(value):
        return None
    module = getattr(value, "__module__", "")
    if _is_installed_everywhere(module) and hasattr(value, "__name__"):
        return f"from {module} import {value.__name__}"
    return None


def _is_installed_everywhere(module: str) -> bool:
    return module.partition(".")[0] in ("triton", "math")
