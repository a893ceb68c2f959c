"""`gemm` against PyTorch's float64 arithmetic on the CPU."""

import random

import numpy as np
import pytest
import torch
from torch.nn import functional

import andesite
from andesite import epilogue
from arrays import GpuTensors, NumPy, every_kind, for_kinds, kinds_with_fp8
from values import FP8_TYPES, by_blocks, expect_equal, integers, normal, powers_of_two, scattered

E4M3, E5M2, E4M3_FNUZ, E5M2_FNUZ = FP8_TYPES


def product(a, b):
    return a.double() @ b.double()


@kinds_with_fp8
@pytest.mark.parametrize(
    ("a_type", "b_type", "result_type"),
    [
        *((dtype,) * 3 for dtype in (torch.half, torch.bfloat16, torch.float, torch.double)),
        (torch.int8, torch.int8, torch.int32),
        (torch.int32, torch.int32, torch.int32),
        *((dtype, dtype, torch.bfloat16) for dtype in FP8_TYPES),
        (E4M3, E5M2, torch.bfloat16),
        (E5M2_FNUZ, E4M3_FNUZ, torch.bfloat16),
    ],
    ids=str,
)
def test_input_types(kind, a_type, b_type, result_type):
    a, b = integers(19, 48, dtype=a_type), integers(24, 48, dtype=b_type).T
    expect_equal(kind.call(andesite.gemm, a, b), product(a, b).to(result_type))


@kinds_with_fp8
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, *FP8_TYPES], ids=str)
def test_result_types(kind, dtype):
    a, b = integers(5, 16, dtype=torch.bfloat16), integers(16, 8, dtype=torch.bfloat16)
    expected = product(a, b).float().to(dtype)
    expect_equal(kind.call(andesite.gemm, a, b, out_dtype=dtype), expected)
    expect_equal(kind.call(andesite.gemm, a, b, out=torch.zeros(5, 8).to(dtype)), expected)


@pytest.mark.parametrize("spelling", ["float32", np.float32, np.dtype("f4"), torch.float32])
def test_spellings_of_a_type(spelling):
    a = np.ones((2, 2), np.float16)
    assert andesite.gemm(a, a, out_dtype=spelling).dtype == np.float32


@every_kind
@pytest.mark.parametrize(
    ("a_shape", "b_shape"),
    [
        ((1, 1), (1, 1)),
        ((0, 4), (4, 3)),
        ((2, 4), (4, 0)),
        ((2, 0), (0, 3)),
        ((0, 2, 4), (4, 3)),
        ((3, 0, 2, 4), (3, 1, 4, 3)),
        ((2, 3, 2, 0), (3, 0, 3)),
        ((129, 65), (65, 130)),
    ],
)
def test_edges_of_sizes(kind, a_shape, b_shape):
    a, b = integers(*a_shape, dtype=torch.half), integers(*b_shape, dtype=torch.half)
    bias = integers(b_shape[-1])
    actual = kind.call(andesite.gemm, a, b, bias=bias, scale_a=torch.ones(*a_shape[:-1], 1))
    expect_equal(actual, (product(a, b) + bias).half())


def broadcast_operand(choose, batch, shape, make):
    own = [choose.choice([size, size, 1]) for size in batch][choose.choice([0, 0, 1, 3]) :]
    tensor = make(*own, *shape)
    return scattered(tensor, choose) if choose.random() < 0.6 else tensor


@every_kind
@pytest.mark.parametrize(
    "seeds", [range(25), pytest.param(range(25, 200), marks=pytest.mark.standard)], ids=str
)
def test_any_batches_strides_and_alignment(kind, seeds):
    for seed in seeds:
        choose = random.Random(seed)
        batch = [choose.randint(1, 3) for _ in range(choose.randint(0, 3))]
        m, n, k = (choose.choice([1, 3, 8, 16]) for _ in range(3))
        a = broadcast_operand(choose, batch, (m, k), lambda *s: integers(*s, dtype=torch.half))
        b = broadcast_operand(choose, batch, (k, n), lambda *s: integers(*s, dtype=torch.half))
        expected = product(a, b)
        batch, keywords = expected.shape[:-2], {}
        for name, shapes, combine in (
            ("scale_a", [(m, 1), (1, 1)], torch.mul),
            ("scale_b", [(1, n), (1, 1)], torch.mul),
            ("bias", [(1, n), (m, 1), (m, n)], torch.add),
        ):
            if choose.random() < 0.5:
                tensor = broadcast_operand(choose, batch, choose.choice(shapes), powers_of_two)
                keywords[name], expected = kind.put(tensor), combine(expected, tensor)

        room = scattered(torch.zeros(expected.shape), choose)
        out = kind.put(room)
        assert andesite.gemm(kind.put(a), kind.put(b), out=out, **keywords) is out
        room.copy_(expected)
        assert torch.equal(kind.memory_of(out), room._base), f"seed {seed}"


@every_kind
def test_operands_that_are_expanded(kind):
    a, b = integers(1, 1, 8).expand(2, 5, 8), integers(8, 1).expand(8, 4)
    scale = torch.tensor(2.0).expand(5, 1)
    expect_equal(kind.call(andesite.gemm, a, b, scale_a=scale), (2 * product(a, b)).float())


def test_numpy_strides_that_tensors_lack():
    records = np.zeros((6, 8), [("tag", "u1"), ("value", "f4")])
    records["value"] = integers(6, 8).numpy()
    a, b = records["value"], integers(8, 5).numpy()[::-1, ::-1]
    memory = np.full((7, 5), 77, np.float32)
    andesite.gemm(a, b, out=memory[:0:-1])
    assert np.array_equal(memory, [[77] * 5, *(a @ b)[::-1]])


M, N, K = 5, 144, 272
SCALES_A = {"tensor": ((), (M, K)), "rows": ((M, 1), (1, K)), "blocks": ((M, 3), (1, 128))}
SCALES_B = {"tensor": ((1,), (K, N)), "columns": ((1, N), (K, 1)), "blocks": ((3, 2), (128, 128))}


@kinds_with_fp8
@pytest.mark.parametrize("mode_a", SCALES_A)
@pytest.mark.parametrize("mode_b", SCALES_B)
def test_scale_modes(kind, mode_a, mode_b):
    a, b = integers(M, K, dtype=E4M3), integers(N, K, dtype=E4M3).T
    (shape_a, block_a), (shape_b, block_b) = SCALES_A[mode_a], SCALES_B[mode_b]
    scale_a, scale_b = powers_of_two(*shape_a), powers_of_two(*shape_b)
    actual = kind.call(andesite.gemm, a, b, scale_a=scale_a, scale_b=scale_b, out_dtype="float32")
    a = a.double() * by_blocks(torch.atleast_2d(scale_a), a.shape, block_a)
    b = b.double() * by_blocks(torch.atleast_2d(scale_b), b.shape, block_b)
    expect_equal(actual, (a @ b).float())


@kinds_with_fp8
@pytest.mark.parametrize("b_batch", [(), (2,)])
@pytest.mark.parametrize("m", [0, 1, 3])
def test_batches_of_block_scales(kind, m, b_batch):
    a, b = integers(2, m, 144, dtype=E4M3), integers(*b_batch, 16, 144, dtype=E4M3).mT
    scale_a, scale_b = powers_of_two(2, m, 2), powers_of_two(*b_batch, 2, 1)
    actual = kind.call(andesite.gemm, a, b, scale_a=scale_a, scale_b=scale_b, out_dtype="float32")
    a = a.double() * by_blocks(scale_a, a.shape, (1, 128))
    expect_equal(actual, (a @ (b.double() * by_blocks(scale_b, b.shape, (128, 128)))).float())


@every_kind
def test_scales_that_are_numbers_come_before_the_bias(kind):
    a, b, bias = integers(4, 16, dtype=torch.int8), integers(16, 3, dtype=torch.int8), integers(3)
    actual = kind.call(andesite.gemm, a, b, scale_a=np.float32(0.5), scale_b=3, bias=bias)
    expect_equal(actual, (1.5 * product(a, b) + bias).float())


EPILOGUES = {
    "scale": (lambda t: [epilogue.scale(-2)], lambda x, t: -2 * x),
    "add": (lambda t: [epilogue.add(t), epilogue.add(t[0], 0.5)], lambda x, t: x + t + t[0] / 2),
    "add_nothing": (lambda t: [epilogue.add(t * torch.nan, 0)], lambda x, t: x),
    "multiply": (lambda t: [epilogue.multiply(t[:, :1])], lambda x, t: x * t[:, :1]),
    "clamp": (lambda t: [epilogue.clamp(-1, 2)], lambda x, t: x.clamp(-1, 2)),
    "clamp_above": (lambda t: [epilogue.clamp(high=1)], lambda x, t: x.clamp(max=1)),
    "relu": (lambda t: [epilogue.relu()], lambda x, t: x.relu()),
    "gelu": (lambda t: [epilogue.gelu()], lambda x, t: functional.gelu(x)),
    "gelu_tanh": (
        lambda t: [epilogue.gelu_tanh()],
        lambda x, t: functional.gelu(x, approximate="tanh"),
    ),
    "gate": (lambda t: [epilogue.silu(), epilogue.multiply(t)], lambda x, t: t * x * x.sigmoid()),
    "longest": (
        lambda t: [*(epilogue.add(t[row]) for row in range(6)), epilogue.relu()],
        lambda x, t: (x + t.sum(0)).relu(),
    ),
}


@for_kinds(NumPy, GpuTensors)
@pytest.mark.parametrize("name", EPILOGUES)
def test_epilogues_follow_the_bias(kind, name):
    make, reference = EPILOGUES[name]
    a, b, bias, tensor = integers(6, 8) / 4, integers(8, 9), integers(9), integers(6, 9)
    actual = kind.call(andesite.gemm, a, b, bias=bias, epilogue=make(tensor))
    expected = reference(product(a, b) + bias, tensor)
    np.testing.assert_allclose(actual.numpy(), expected.numpy(), rtol=1.3e-6, atol=1e-5)


@every_kind
def test_out_may_be_added_to_itself(kind):
    a, b, c = integers(6, 8), integers(8, 9), integers(6, 9)
    out = kind.put(c)
    andesite.gemm(kind.put(a), kind.put(b), out=out, epilogue=[epilogue.add(out, -2)])
    expect_equal(kind.get(out), a @ b - 2 * c)


@every_kind
@pytest.mark.parametrize("options", [{"split_k": 1}, {"split_k": 3}, {"stream_k": True}], ids=str)
def test_splits_get_their_workspace(kind, options):
    a, b = integers(9, 512, dtype=torch.half), integers(16, 512, dtype=torch.half).T
    expect_equal(kind.call(andesite.gemm, a, b, **options), product(a, b).half())


@for_kinds(GpuTensors)
@pytest.mark.parametrize("dtype", [torch.bfloat16, E4M3, E4M3_FNUZ], ids=str)
def test_batch_invariance_holds_at_any_address(kind, dtype):
    a, b = normal(40, 512, dtype=dtype), normal(24, 512, dtype=dtype).T
    options = {"batch_invariant": True, "out_dtype": torch.float32}
    whole = kind.call(andesite.gemm, a, b, **options)
    for start in (8, 1):
        row = torch.cat([a[0, :start], a[7]])[None, start:]
        expect_equal(kind.call(andesite.gemm, row, b, **options), whole[7:8])
