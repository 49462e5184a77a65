"""How far two sound builds of one launch may differ. No fixed number works, so each launch's own noise is measured."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import torch

from triton_compat.worker.cpu import stages
from triton_compat.worker.hunt import witness
from triton_compat.worker.hunt.specimen import Buffer, Contents, Specimen
from triton_compat.worker.triton.contents import launch_contents

MARGIN = 8
"""A gap has to be this many times the noise."""
RANDOM_NUDGES = 6
# Larger nudges show where a result jumps, as at a threshold or a tie.
STRONG_FACTOR, STRONGEST_NUDGE, STRONG_MARGIN = 32, 2**-6, 2
UNSPECIFIED = 77
LOST_IN_CANCELLING = 2**-16
"""A result that is this small beside the inputs may be nothing but roundings, however steady it seems."""


@dataclass(frozen=True)
class Expectation:
    """What one storage must hold."""

    buffer: Buffer
    values: Any
    """As float64 or int64. A float is NaN where nothing can be said."""
    allowed: float

    def up_to_the_last_change(self, before: Any) -> Any:
        """Leaves out the values at the end which the storage holds already."""
        held = _numbers(self.buffer, before)
        changes = ((self.values != held) & (self.values.isfinite() | held.isfinite())).nonzero()
        return self.values[: int(changes[-1]) + 1 if len(changes) else 0].clone()


@dataclass(frozen=True)
class Gap:
    address: int
    elements: int
    first: int
    actual: float
    expected: float
    allowed: float


Expectations = dict[int, Expectation]


def to_rounding(specimen: Specimen, outputs: Contents) -> Expectations:
    """Expects these outputs, up to a few roundings of the largest value. This costs no further run."""
    precision, expectations = launch_contents.precision(specimen.launch.binary), {}
    for address, buffer in specimen.written.items():
        values = _numbers(buffer, outputs[address])
        if buffer.dtype.is_floating_point:
            values = values.nan_to_num(math.nan, math.nan, math.nan)
            step = max(MARGIN * precision, 2 * torch.finfo(buffer.dtype).eps)
            expectations[address] = Expectation(buffer, values, step * _largest(values))
        else:  # An integer that is made from a float may be rounded the other way.
            expectations[address] = Expectation(buffer, values, 1 if precision else 0)
    return expectations


def with_noise(expectations: Expectations, specimen: Specimen, inputs: Contents, seed: int) -> Expectations:
    """Also allows for all that a sound build may change: roundings, fusing, the order of programs, and masked lanes."""
    floor = LOST_IN_CANCELLING * _typical_input(specimen, inputs)
    widened = {address: replace(one, allowed=max(one.allowed, floor)) for address, one in expectations.items()}
    for margin, outputs in _disturbed_runs(specimen, inputs, torch.Generator().manual_seed(seed)):
        for address, expected in widened.items():
            disturbed, values = _numbers(expected.buffer, outputs[address]), expected.values
            if values.is_floating_point():
                values = values.where(disturbed.isfinite(), math.nan)
            allowed = max(expected.allowed, margin * _largest(_distance(disturbed, values)))
            widened[address] = replace(expected, values=values, allowed=allowed)
    return widened


def only_where_changed(expectations: Expectations, inputs: Contents, actual: Contents) -> Expectations:
    """For a witness that ran only some programs: it agrees with `actual` wherever it has not written."""
    narrowed = {}
    for address, expected in expectations.items():
        is_untouched = expected.values == _numbers(expected.buffer, inputs[address])
        values = torch.where(is_untouched, _numbers(expected.buffer, actual[address]), expected.values)
        narrowed[address] = replace(expected, values=values)
    return narrowed


def first_gap(outputs: Contents, expectations: Expectations) -> Gap | None:
    for address, expected in expectations.items():
        actual = _numbers(expected.buffer, outputs[address])
        is_near = _distance(actual, expected.values) <= expected.allowed
        wrong = (expected.values.isfinite() & ~is_near).nonzero().flatten()
        if len(wrong):
            first = int(wrong[0])
            return Gap(
                address, len(wrong), first, actual[first].item(), expected.values[first].item(), expected.allowed
            )
    return None


def _disturbed_runs(specimen: Specimen, inputs: Contents, random: Any) -> Iterator[tuple[int, Contents]]:
    """Yields outputs that are as right as the witness's own, each with the margin that its distance gets."""
    forward = range(specimen.programs)
    yield MARGIN, witness.outputs_of(specimen, stages.EARLIEST, inputs, forward[::-1])
    yield MARGIN, witness.outputs_of(specimen, stages.EARLIEST, inputs, forward, UNSPECIFIED)
    precision = launch_contents.precision(specimen.launch.binary)
    if not precision:
        return
    yield MARGIN, witness.outputs_of(specimen, (stages.FUSED,), inputs, forward)
    # TF32 cuts bits off, so its errors all lean one way.
    yield MARGIN, witness.outputs_of(specimen, stages.EARLIEST, _nudged(specimen, inputs, precision, None), forward)
    for size, margin in ((precision, MARGIN), (min(STRONG_FACTOR * precision, STRONGEST_NUDGE), STRONG_MARGIN)):
        for _ in range(RANDOM_NUDGES // 2):
            yield (
                margin,
                witness.outputs_of(specimen, stages.EARLIEST, _nudged(specimen, inputs, size, random), forward),
            )


def _nudged(specimen: Specimen, inputs: Contents, size: float, random: Any) -> Contents:
    """Moves each float by a share of itself: either way at random or, without `random`, toward zero."""
    nudged = dict(inputs)
    for address, buffer in specimen.buffers.items():
        if buffer.is_read and buffer.dtype.is_floating_point:
            nudged[address] = inputs[address].clone()
            values = _numbers(buffer, inputs[address])
            # Steps of one size would leave the low bits as they were, and with them the roundings.
            steps = torch.randn(values.shape, generator=random, device="cpu") if random else -1
            limit = torch.finfo(buffer.dtype).max
            moved = (values + values * size * steps).clamp(-limit, limit)
            buffer.typed(nudged[address]).copy_(moved.where(values.isfinite(), values))
    return nudged


def _typical_input(specimen: Specimen, inputs: Contents) -> float:
    sizes = [0.0]
    for address, buffer in specimen.buffers.items():
        if buffer.is_read and buffer.dtype.is_floating_point and len(inputs[address]):
            sizes.append(_largest(_numbers(buffer, inputs[address]).abs().nanmedian().reshape(1)))
    return max(sizes)


def _numbers(buffer: Buffer, content: Any) -> Any:
    return buffer.typed(content).to(torch.float64 if buffer.dtype.is_floating_point else torch.int64)


def _distance(one: Any, other: Any) -> Any:
    return (one - other).double().abs()


def _largest(values: Any) -> float:
    return float(values.nan_to_num(0, 0, 0).abs().max()) if len(values) else 0.0
