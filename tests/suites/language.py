"""A test for each part of the language that libraries use. Each is right on a GPU, and has its numbers checked."""

import pytest
import torch
import triton
import triton.language as tl
from packaging.version import Version
from triton.language.extra.cuda import libdevice

RELEASE = Version(triton.__version__).release
close = torch.testing.assert_close


def needs(name):
    return pytest.mark.skipif(not hasattr(tl, name), reason=f"needs tl.{name}")


def randn(*shape, dtype=torch.float32):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(sum(shape))).to(dtype).cuda()


def integers(low, high, *shape, dtype=torch.int32):
    return torch.randint(low, high, shape, generator=torch.Generator().manual_seed(0), dtype=dtype).cuda()


@triton.jit
def convert(source, target):
    at = tl.arange(0, 256)
    tl.store(target + at, (tl.load(source + at).to(tl.float32) * 1.5).to(target.dtype.element_ty))


@pytest.mark.parametrize("name", ["float16", "bfloat16", "float8_e4m3fn", "float8_e5m2", "float64", "int8"])
def test_dtype(name):
    dtype = getattr(torch, name)
    source = (randn(256) * torch.logspace(-7, 1.3, 256).cuda()).to(dtype)
    target = torch.empty_like(source)
    convert[(1,)](source, target)
    assert torch.equal(target.float(), (source.float() * 1.5).to(dtype).float())


@triton.jit
def multiply_and_add(left, right, addend, target):
    at = tl.arange(0, 64)
    tl.store(target + at, tl.load(left + at) * tl.load(right + at) + tl.load(addend + at))


@pytest.mark.parametrize("fusion", [True, False])
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_a_half_product_is_rounded_unless_it_is_fused(dtype, fusion):
    a, b = randn(2, 64, dtype=dtype)
    rounded, target = a * b, torch.empty_like(a)
    multiply_and_add[(1,)](a, b, -rounded, target, enable_fp_fusion=fusion)
    lost_in_rounding = (a.float() * b.float() - rounded.float()).to(dtype)
    assert lost_in_rounding.any()
    is_fused = fusion and (dtype is torch.float16 or RELEASE >= (3, 3))
    assert torch.equal(target, lost_in_rounding if is_fused else torch.zeros_like(a))


@triton.jit
def integer_arithmetic(left, right, target):
    at = tl.arange(0, 64)
    a, b = tl.load(left + at), tl.load(right + at)
    tl.store(target + at, a * 2_000_000_011 + (a >> 3) + (a << 29) + (a ^ b) + tl.abs(a) + tl.minimum(a, b))
    safe = tl.where(b == 0, 1, b)  # On a GPU, a division by zero is undefined even if its result is not used.
    tl.store(target + 64 + at, tl.where(b != 0, a // safe * 100 + a % safe, 0))
    tl.inline_asm_elementwise("bar.sync 0;", "=r", [], dtype=tl.int32, is_pure=False, pack=1)
    tl.store(target + 128 + at, tl.umulhi(a.to(tl.uint32), 1 << 31).to(tl.int32))


def test_integers_wrap_and_divide_toward_zero():
    a, b, target = integers(-999, 999, 64), integers(-2, 3, 64), integers(0, 1, 3, 64)
    integer_arithmetic[(1,)](a, b, target)
    a, b, safe = a.long(), b.long(), torch.where(b == 0, 1, b).long()
    assert torch.equal(target[0], (a * 2_000_000_011 + (a >> 3) + (a << 29) + (a ^ b) + a.abs() + a.minimum(b)).int())
    assert torch.equal(target[1].long(), (a.div(safe, rounding_mode="trunc") * 100 + a.fmod(safe)) * (b != 0))
    assert torch.equal(target[2].long(), (a & 0xFFFFFFFF) >> 1)


@triton.jit
def mathematics(source, target):
    at = tl.arange(0, 64)
    x = tl.load(source + at)
    tl.store(target + at, tl.exp(x * 20) + tl.exp2(x))
    tl.store(target + 64 + at, tl.log(tl.abs(x)) + tl.sqrt(x * x) + tl.rsqrt(x * x + 1) + tl.sigmoid(x))
    tl.store(target + 128 + at, tl.erf(x) + tl.floor(x) + tl.cos(x) + tl.clamp(x, -1.0, 0.5) + tl.fma(x, x, x))
    tl.store(target + 192 + at, libdevice.pow(x * x, 0.3) + libdevice.log1p(x * x) + libdevice.rint(x * 4))
    tl.store(target + 256 + at, libdevice.isnan(tl.sqrt(x)).to(tl.float32) + tl.maximum(tl.sqrt(x), 0.0))


def test_mathematics():
    x, target = randn(64), randn(5, 64)
    mathematics[(1,)](x, target)
    expected = [
        (x * 20).exp() + x.exp2(),
        x.abs().log() + x.abs() + (x * x + 1).rsqrt() + x.sigmoid(),
        x.erf() + x.floor() + x.cos() + x.clamp(-1, 0.5) + x * x + x,
        (x * x).pow(0.3) + (x * x).log1p() + (x * 4).round(),
        (x < 0) + x.sqrt().nan_to_num(0),
    ]
    close(target, torch.stack(expected), rtol=2e-5, atol=1e-5)


@triton.jit
def multiply(left, right, target, depth, PRECISION: tl.constexpr):
    rows, inner = tl.arange(0, 64), tl.arange(0, 32)
    a = left + rows[:, None] * depth + inner[None, :]
    b = right + rows[:, None] * depth + inner[None, :]
    total = tl.zeros((64, 64), target.dtype.element_ty)
    for start in range(0, depth, 32):
        inside = (start + inner < depth)[None, :]
        x, y = tl.load(a, mask=inside, other=0.0), tl.load(b, mask=inside, other=0.0)
        total = tl.dot(x, tl.trans(y), total, input_precision=PRECISION, out_dtype=total.dtype)
        a += 32
        b += 32
    tl.store(target + rows[:, None] * 64 + rows[None, :], total)


@pytest.mark.parametrize(
    ("name", "precision"), [("float16", None), ("float8_e4m3fn", None), ("int8", None), ("float32", "tf32x3")]
)
def test_pipelined_dot(name, precision):
    a, b = (integers(-3, 4, 2, 64, 144).float() if name != "float32" else randn(2, 64, 144)).to(getattr(torch, name))
    target = torch.empty(64, 64, dtype=torch.int32 if name == "int8" else torch.float32, device="cuda")
    multiply[(1,)](a, b, target, 144, precision, num_stages=3)
    close(target.double(), a.double() @ b.double().T, rtol=1e-4, atol=1e-4)


@triton.jit
def reshaping(source, target, places):
    at = tl.arange(0, 128)
    x = tl.load(source + at)
    even, odd = tl.split(tl.reshape(x, (64, 2)))
    tl.store(target + at, tl.reshape(tl.join(odd, even), (128,)))
    tl.store(target + 128 + at, tl.reshape(tl.permute(tl.reshape(x, (2, 4, 16)), (2, 0, 1)), (128,)))
    tl.store(target + 256 + at, tl.sort(x))
    tl.store(target + 384 + at, tl.cumsum(x, 0, reverse=True))
    tl.store(places + tl.arange(0, 8), tl.argmax(tl.reshape(x, (16, 8)), 0))


def test_shapes_sorting_and_scans():
    x, target, places = randn(128), randn(4, 128), integers(0, 1, 8)
    reshaping[(1,)](x, target, places)
    swapped, permuted = x.view(64, 2).flip(1).flatten(), x.view(2, 4, 16).permute(2, 0, 1).flatten()
    close(target, torch.stack([swapped, permuted, x.sort().values, x.flip(0).cumsum(0).flip(0)]))
    assert torch.equal(places.long(), x.view(16, 8).argmax(0))


@triton.jit
def counting(values, counts, drawn):
    tl.store(counts + tl.arange(0, 32), tl.histogram(tl.load(values + tl.arange(0, 512)), 32))
    tl.store(drawn + tl.arange(0, 4), tl.randint(7, tl.arange(0, 4)))


def test_histogram_and_random_numbers():
    values, counts, drawn = integers(0, 32, 512), integers(0, 1, 32), integers(0, 1, 4)
    counting[(1,)](values, counts, drawn)
    assert torch.equal(counts.long(), values.bincount(minlength=32))
    assert drawn.tolist() == [philox(7, counter) for counter in range(4)]


def philox(key, counter):
    c, k = [counter, 0, 0, 0], [key, 0]
    for _ in range(10):
        a, b = 0xD2511F53 * c[0], 0xCD9E8D57 * c[2]
        c = [(b >> 32) ^ c[1] ^ k[0], b % 2**32, (a >> 32) ^ c[3] ^ k[1], a % 2**32]
        k = [(k[0] + 0x9E3779B9) % 2**32, (k[1] + 0xBB67AE85) % 2**32]
    return (c[0] + 2**31) % 2**32 - 2**31


@triton.jit
def gathering(source, places, target):
    at = tl.arange(0, 8)[:, None] * 16 + tl.arange(0, 16)[None, :]
    tl.store(target + at, tl.gather(tl.load(source + at), tl.load(places + at), 1))


@needs("gather")
def test_gather():
    source, places, target = randn(8, 16), integers(0, 16, 8, 16), randn(8, 16)
    gathering[(1,)](source, places, target)
    assert torch.equal(target, source.gather(1, places.long()))


@triton.jit
def accumulate(source, sums, peaks, lock, locked_sums):
    at = tl.arange(0, 32)
    row = tl.load(source + tl.program_id(0) * 32 + at)
    tl.atomic_add(sums + at // 2, row)
    tl.atomic_max(peaks + at, row)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(locked_sums + at, tl.load(locked_sums + at) + row)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


def test_atomics_and_a_spin_lock():
    source, lock = randn(8, 32), integers(0, 1, 1)
    sums, peaks, locked_sums = torch.zeros(16).cuda(), torch.full((32,), -9.0).cuda(), torch.zeros(32).cuda()
    accumulate[(8,)](source, sums, peaks, lock, locked_sums)
    close((sums, peaks, locked_sums), (source.view(8, 16, 2).sum((0, 2)), source.amax(0), source.sum(0)))


@triton.jit(noinline=True)
def steps_to_one(number):
    steps = 0
    while number != 1:
        number = number // 2 if number % 2 == 0 else 3 * number + 1
        steps += 1
    return steps


@triton.jit
def halved_if_large(number):
    if number > 10:
        return number // 2
    return number


@triton.jit
def branching(target, count):
    number = tl.program_id(0)
    if number == 0 or number >= count:
        return
    a, b = 0, 1
    for _ in range(number, 0, -1):
        a, b = b, a + b
    tl.store(target + number, halved_if_large(steps_to_one(number)) * 100 + a)


def test_control_flow_and_calls():
    target = integers(0, 1, 8)
    branching[(10,)](target, 8)
    assert target.tolist() == [0, 1, 101, 702, 203, 505, 808, 813]


@triton.jit
def through_block_pointers(source, target, rows, columns):
    block = tl.make_block_ptr(source, (columns, rows), (1, columns), (0, 0), (32, 16), (0, 1))
    out = tl.make_block_ptr(target, (columns, rows), (rows, 1), (0, 0), (32, 16), (1, 0))
    for _ in range(0, rows, 16):
        tile = tl.load(block, boundary_check=(0, 1), padding_option="zero")
        tl.store(out, tile + tl.sum(tile, 0)[None, :], boundary_check=(0, 1))
        block, out = tl.advance(block, (0, 16)), tl.advance(out, (0, 16))


@pytest.mark.skipif(RELEASE >= (3, 9), reason="block pointers were removed")
def test_block_pointers():
    source, target = randn(40, 20), randn(20, 40)
    through_block_pointers[(1,)](source, target, 40, 20)
    close(target, source.T + source.sum(1))


@triton.jit
def sum_of_products(left, right, target, depth):
    total = tl.zeros((64, 64), tl.float32)
    for start in range(0, depth, 32):
        total = tl.dot(left.load([0, start]), right.load([0, start]).T, total)
    target.store([0, 0], total)


@triton.jit
def with_its_own_descriptors(left, right, target, depth):
    sum_of_products(
        tl.make_tensor_descriptor(left, [50, depth], [depth, 1], [64, 32]),
        tl.make_tensor_descriptor(right, [40, depth], [depth, 1], [64, 32]),
        tl.make_tensor_descriptor(target, [50, 40], [40, 1], [64, 64]),
        depth,
    )


@needs("make_tensor_descriptor")
@pytest.mark.parametrize("made_on", ["host", "device"])
def test_descriptors(made_on):
    from triton.tools.tensor_descriptor import TensorDescriptor

    a, b, target = randn(50, 80, dtype=torch.float16), randn(40, 80, dtype=torch.float16), randn(50, 40)
    if made_on == "host":
        described = map(TensorDescriptor.from_tensor, (a, b, target), ([64, 32], [64, 32], [64, 64]))
        sum_of_products[(1,)](*described, 80)
    else:
        triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8, device="cuda"))
        with_its_own_descriptors[(1,)](a, b, target, 80)
    close(target.double(), a.double() @ b.double().T, rtol=1e-4, atol=1e-4)


@triton.jit
def assembly(source, target):
    at = tl.arange(0, 64)
    code: tl.constexpr = """{
        .reg .pred large;
        setp.gt.f32 large, $1, 0f3F800000;
        @large mov.f32 $0, $1;
        @!large ex2.approx.ftz.f32 $0, $1;
        @!large fma.rn.f32 $0, $0, 2.0, 1.;
    }"""
    tl.store(target + at, tl.inline_asm_elementwise(code, "=&r,r", [tl.load(source + at)], tl.float32, True, 1))


def test_inline_assembly():
    x, target = randn(64), randn(64)
    assembly[(1,)](x, target)
    close(target, torch.where(x > 1, x, x.exp2() * 2 + 1))


@triton.jit
def scalars(target, flags, small, large, real, flag, nothing):
    tl.store(target, small + large + real + (nothing is None))
    tl.store(flags + tl.arange(0, 2), (tl.load(flags + tl.arange(0, 2)) == 0) & flag)


class Pointer:
    """Triton takes any object that has these two."""

    def __init__(self, tensor):
        self.dtype, self.data_ptr = tensor.dtype, lambda: tensor.data_ptr()


def test_arguments_of_every_kind():
    target, flags = randn(1), torch.tensor([True, False]).cuda()
    scalars[(1,)](Pointer(target), flags, 1, 1 << 33, 2048.0, True, None)
    assert (target.item(), flags.tolist()) == (2**33 + 2048, [False, True])


@triton.jit
def from_a_tuple(pointers, sizes):
    at = tl.arange(0, 16)
    tl.store(pointers[1] + at, tl.load(pointers[0] + at, mask=at < sizes[0]) * sizes[1] + sizes[2])


@pytest.mark.skipif(RELEASE < (3, 3), reason="needs tuples as arguments")
def test_tuples_and_masked_lanes():
    source, target = randn(10), randn(16)
    from_a_tuple[(1,)]((source, target), (10, 1, 3))
    close(target, torch.cat([source, source[:6] * 0]) + 3)


@triton.jit
def checked(source):
    tl.device_assert(tl.load(source + tl.arange(0, 4)) >= 0, "negative")
    tl.device_print("value", tl.load(source))


def test_an_assertion_that_holds():
    checked[(1,)](integers(0, 5, 4), debug=True)
