"""Turns a miscompile into a finding that is ready to act on: its message, and its standalone script."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from triton_compat.core.model.results import MISCOMPILE, Finding, Reach
from triton_compat.core.safe_text import counted
from triton_compat.core.store.explanation_folder import EXPECTED, INPUTS, SCRIPT
from triton_compat.core.system import atomic
from triton_compat.worker.hunt.cross_check import Miscompile
from triton_compat.worker.hunt.neighbours import MOST_REPEATS
from triton_compat.worker.hunt.specimen import Specimen
from triton_compat.worker.launches.values import Call
from triton_compat.worker.protocol.configurations import Configuration
from triton_compat.worker.recording import script
from triton_compat.worker.tensors.snapshot import as_bytes

MOST_SAVED_BYTES = 64 << 20
ID_LENGTH = 10


@dataclass(frozen=True)
class Build:
    kernel: str
    settings: Mapping[str, object]
    """Its constexprs, warps and stages."""
    specialisation: Sequence[object]
    change: str = ""
    """For a neighbour, how it differs from the build that the test launched."""
    configuration: Configuration | None = None
    """The autotune configuration that gives it, if the test would not have taken that by itself."""
    variation: str = ""
    """For a build that only a varied test launches, the change in words."""

    def __str__(self) -> str:
        return f"{self.kernel} with {', '.join(f'{name}={value}' for name, value in self.settings.items())}"

    @property
    def id(self) -> str:
        return atomic.digest([str(self), self.specialisation])[:ID_LENGTH]

    @property
    def reached_by(self) -> Reach:
        if self.change:
            return "hunt"
        if self.variation:
            return "variation"
        return "configuration" if self.configuration else "test"

    def without_its_configuration(self) -> str:
        if self.configuration is None:
            return ""
        names = [setting.partition(":")[0] for setting in self.configuration.settings]
        own = {name: self.settings[name] for name in names if isinstance(self.settings.get(name), int)}
        return f"configs = [c for c in configs if not {own}.items() <= c.all_kwargs().items()]"


def finding(build: Build, specimen: Specimen, miscompile: Miscompile) -> Finding:
    usage = specimen.launch.binary.usage
    lines = [
        f"{build} is miscompiled by {miscompile.tool}.",
        build.change and f"The hunt invented this build. The test's own has {build.change}.",
        build.variation and f"The test comes to this build {build.variation}.",
        _what_differs(specimen, miscompile),
        miscompile.evidence,
        f"The build has {usage.registers} registers and {counted(usage.spills, 'byte')} of spills.",
    ]
    return Finding(
        MISCOMPILE, build.kernel, "\n".join(filter(None, lines)), build=build.id, reached_by=build.reached_by
    )


def _what_differs(specimen: Specimen, miscompile: Miscompile) -> str:
    gap = miscompile.gap
    if gap is None:
        return "It goes out of bounds, and the front end's IR does not."
    return (
        f"In `{specimen.names[gap.address]}`, {gap.elements:,} elements are wrong. Element {gap.first:,} is "
        f"{gap.actual:g} and should be {gap.expected:g}, where noise explains at most {gap.allowed:.2g}."
    )


def save_script(call: Call, miscompile: Miscompile, folder: Path) -> None:
    """Raises script.Unwritable."""
    expectations = miscompile.expectations
    allowed = {address: expected.allowed for address, expected in expectations.items()}
    dtypes = {address: expected.buffer.dtype for address, expected in expectations.items()}
    text, storages = script.of(call.kernel, call.grid, call.arguments, call.options, script.Bounds(dtypes, allowed))
    if sum(storage.nbytes() for storage in storages) > MOST_SAVED_BYTES:
        raise script.Unwritable(f"its tensors are over {MOST_SAVED_BYTES >> 20} MiB")
    addresses = [storage.data_ptr() for storage in storages]
    inputs = [miscompile.inputs.get(storage.data_ptr(), as_bytes(storage)).cpu() for storage in storages]
    folder.mkdir(parents=True, exist_ok=True)
    expected = {
        addresses.index(address): one.up_to_the_last_change(miscompile.inputs[address])
        for address, one in expectations.items()
    }
    torch.save([_as_repeats(content) for content in inputs], folder / INPUTS)
    torch.save(expected, folder / EXPECTED)
    (folder / SCRIPT).write_text(text, "utf-8")


def _as_repeats(content: Any) -> Any:
    """A neighbour's storage is many copies of the test's. Of an expanded tensor, torch saves only one."""
    for repeats in range(MOST_REPEATS, 1, -1):
        if len(content) % repeats == 0:
            rows = content.view(repeats, len(content) // repeats)
            if torch.equal(rows[1:], rows[:-1]):
                return rows[0].clone().expand_as(rows)
    return content
