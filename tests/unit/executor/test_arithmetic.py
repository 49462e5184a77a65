"""Numbers come out as on a GPU. What is expected follows from each format's definition, and not from our code."""

import numpy as np
import pytest
from small_kernels import Kernel, elementwise, integers

LOWEST, HIGHEST = -(2**31), 2**31 - 1
LANES = 256
# Each has its bits of exponent and of mantissa, and the pattern of its largest finite number.
FORMATS = {"f16": (5, 10, 0x7BFF), "bf16": (8, 7, 0x7F7F), "f8E5M2": (5, 2, 0x7B), "f8E4M3FN": (4, 3, 0x7E)}


def test_integers_wrap_and_division_never_traps(built):
    left, right = integers(HIGHEST, LOWEST, -7, 7), integers(2, -1, 2, 0)
    expected = {
        "addi": [LOWEST + 1, HIGHEST, -5, 7],
        "muli": [-2, LOWEST, -14, 0],
        "divsi": [HIGHEST // 2, LOWEST, -3, -1],
        "remsi": [1, 0, -1, -1],
        "divui": [HIGHEST // 2, 0, HIGHEST - 3, -1],
        "shli": [-4, 0, -28, 7],
        "shrsi": [HIGHEST // 4, -1, -2, 7],
    }
    operations = {f"arith.{name} %a, %b : tensor<4xi32>": "i32" for name in expected}
    outputs = {name: np.zeros(4, np.int32) for name in expected}
    built(elementwise(4, {"a": "i32", "b": "i32"}, operations)).launch(left=left, right=right, **outputs)
    assert {name: output.tolist() for name, output in outputs.items()} == expected


def test_fusing_leaves_out_the_rounding_of_a_product(build_folder):
    operations = ["arith.mulf %a, %a", "arith.subf %out0, %b", "arith.subf %b, %out0", "arith.addf %c, %out0"]
    ir = elementwise(2, dict.fromkeys("abc", "f32"), {f"{text} : tensor<2xf32>": "f32" for text in operations})
    a = np.full(2, 1 + 2**-12, np.float32)
    for fused, rest in [([], 0), (["f16", "bf16"], 0), (["f32"], 2**-24)]:
        outputs = {name: np.ones(2, np.float32) for name in "wxyz"}
        Kernel(ir, build_folder, fused).launch(a=a, b=a * a, c=-a * a, **outputs)
        assert [outputs[name][0] for name in "xyz"] == [rest, -rest, rest]


def finite_numbers(name):
    """Returns the value of each positive pattern, in order."""
    exponent_bits, mantissa_bits, largest = FORMATS[name]
    exponent, mantissa = np.divmod(np.arange(largest + 1), 2**mantissa_bits)
    bias = 2 ** (exponent_bits - 1) - 1
    return np.ldexp((exponent > 0) + mantissa / 2**mantissa_bits, np.maximum(exponent, 1) - bias).astype(np.float32)


def sign_bit(name):
    return 1 << sum(FORMATS[name][:2])


def converted(built, name, wide=(), patterns=()):
    """Returns `wide` rounded to the nearest and toward zero, and `patterns` as float32."""
    small, large = f"tensor<{LANES}x{name}>", f"tensor<{LANES}xf32>"
    operations = {
        f"tt.fp_to_fp %wide, rounding = rtne : {large} -> {small}": name,
        f"tt.fp_to_fp %wide, rounding = rtz : {large} -> {small}": name,
        f"tt.fp_to_fp %narrow : {small} -> {large}": "f32",
    }
    programs = max(len(wide), len(patterns)) // LANES + 1
    bits = np.uint8 if name.startswith("f8") else np.uint16
    dtypes = {"wide": np.float32, "narrow": bits, "nearest": bits, "cut": bits, "widened": np.float32}
    arrays = {array: np.zeros(programs * LANES, dtype) for array, dtype in dtypes.items()}
    arrays["wide"][: len(wide)], arrays["narrow"][: len(patterns)] = wide, patterns
    built(elementwise(LANES, {"wide": "f32", "narrow": name}, operations)).launch((programs, 1, 1), **arrays)
    return arrays["nearest"][: len(wide)], arrays["cut"][: len(wide)], arrays["widened"][: len(patterns)]


@pytest.mark.parametrize("name", FORMATS)
def test_every_small_float_converts_exactly(built, name):
    numbers = finite_numbers(name)
    patterns = np.arange(len(numbers))
    numbers, patterns = np.concatenate([numbers, -numbers]), np.concatenate([patterns, patterns | sign_bit(name)])
    nearest, cut, widened = converted(built, name, numbers, patterns)
    assert np.array_equal(nearest, patterns)
    assert np.array_equal(cut, patterns)
    assert widened.tobytes() == numbers.tobytes()


@pytest.mark.parametrize("name", FORMATS)
def test_rounding_around_every_tie(built, name):
    numbers = finite_numbers(name)
    lower, ties = np.arange(len(numbers) - 1), numbers[:-1] + np.diff(numbers) / 2
    below, above = np.nextafter(ties, np.float32(0)), np.nextafter(ties, np.float32("inf"))
    nearest, cut, _ = converted(built, name, np.concatenate([below, ties, above]))
    assert np.array_equal(nearest, np.concatenate([lower, lower + lower % 2, lower + 1]))
    assert np.array_equal(cut, np.tile(lower, 3))


@pytest.mark.parametrize(("name", "beyond"), [("f16", np.inf), ("bf16", np.inf), ("f8E5M2", 57344), ("f8E4M3FN", 448)])
def test_only_eight_bits_saturate_and_nan_stays(built, name, beyond):
    nearest, _, _ = converted(built, name, [np.finfo(np.float32).max, -np.inf, np.nan])
    _, _, widened = converted(built, name, patterns=nearest)
    np.testing.assert_array_equal(widened, [beyond, -beyond, np.nan])


def test_our_own_exponential_and_a_float_as_an_integer(built):
    x = np.float32([*np.linspace(-103, 88, LANES - 5), -200, 3e9, -np.inf, np.inf, np.nan])
    kind = f"tensor<{LANES}xf32>"
    operations = {f"math.exp %x : {kind}": "f32", f"arith.fptosi %x : {kind} to tensor<{LANES}xi32>": "i32"}
    exponential, whole = np.zeros_like(x), np.zeros(LANES, np.int32)
    built(elementwise(LANES, {"x": "f32"}, operations)).launch(x=x, exponential=exponential, whole=whole)
    with np.errstate(over="ignore"):
        np.testing.assert_allclose(exponential, np.exp(x.astype(np.float64)), rtol=3e-7, atol=2e-45)
    assert whole.tolist() == [*map(int, x[:-4]), HIGHEST, LOWEST, HIGHEST, 0]
