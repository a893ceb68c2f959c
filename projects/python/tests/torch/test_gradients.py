"""Each gradient against PyTorch's own, of the same function written out."""

import math

import pytest
import torch
from torch_support import (
    DEVICE,
    assert_matches,
    compare,
    ends,
    exact_gemm,
    exact_grouped_gemm,
    positive,
    random,
)

import andesite
from andesite import epilogue

FP8 = torch.float8_e4m3fn


def leaf(*shape, dtype=torch.float32):
    return random(*shape, dtype=dtype, grad=True)


@pytest.mark.parametrize(
    "dtype", [torch.float64, torch.float32, torch.float16, torch.bfloat16], ids=str
)
def test_linear_layer(dtype):
    weight, bias = leaf(24, 40, dtype=dtype), leaf(24, dtype=dtype)
    compare(andesite.gemm, exact_gemm, leaf(2, 9, 40, dtype=dtype), weight.T, bias=bias)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ((5, 7), (7, 3)),
        ((1, 1), (1, 1)),
        ((2, 5, 7), (2, 7, 3)),
        ((5, 7), (2, 7, 3)),
        ((2, 1, 5, 7), (3, 7, 3)),
        ((0, 7), (7, 3)),
        ((5, 0), (0, 3)),
        ((0, 5, 7), (7, 3)),
    ],
    ids=str,
)
def test_shapes(a, b):
    compare(andesite.gemm, exact_gemm, leaf(*a), leaf(*b), bias=leaf(a[-2], 1))


EPILOGUES = {
    "relu": lambda: [epilogue.relu()],
    "gelu": lambda: [epilogue.gelu()],
    "gelu_tanh": lambda: [epilogue.gelu_tanh()],
    "clamp": lambda: [epilogue.clamp(-1, 2), epilogue.clamp(high=1.5)],
    "gate": lambda: [epilogue.silu(), epilogue.multiply(leaf(9, 3))],
    "linear": lambda: [
        epilogue.scale(0.5),
        epilogue.add(leaf(3), -2),
        epilogue.multiply(random(9, 1)),
    ],
    "chain": lambda: [
        epilogue.add(random(9, 3)),
        epilogue.multiply(leaf(9, 1)),
        epilogue.gelu(),
        epilogue.add(leaf(9, 1), 0.25),
        epilogue.multiply(leaf(2, 9, 3)),
        epilogue.silu(),
    ],
    "by batch or group": lambda: [epilogue.multiply(leaf(2, 1, 3)), epilogue.add(leaf(1, 9, 3))],
}


@pytest.mark.parametrize("name", EPILOGUES)
def test_epilogue(name):
    keywords = {"bias": leaf(3), "scale_b": 0.5, "epilogue": EPILOGUES[name]()}
    compare(andesite.gemm, exact_gemm, leaf(2, 9, 7), leaf(7, 3), **keywords)


@pytest.mark.parametrize("name", EPILOGUES)
def test_grouped_epilogue(name):
    keywords = {"bias": leaf(2, 3), "scale_a": 0.5, "epilogue": EPILOGUES[name]()}
    compare(
        andesite.grouped_gemm, exact_grouped_gemm, leaf(9, 7), leaf(2, 7, 3), ends(3, 8), **keywords
    )


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("out_dtype", [None, torch.float32], ids=str)
def test_epilogue_of_narrow_floats(dtype, out_dtype):
    a, b, gate = (leaf(*shape, dtype=dtype) for shape in ((9, 16), (16, 8), (9, 8)))
    ops = [epilogue.silu(), epilogue.multiply(gate)]
    compare(andesite.gemm, exact_gemm, a, b, bias=leaf(8), epilogue=ops, out_dtype=out_dtype)


def test_a_multiplier_without_axes():
    """Its gradient is one long sum, which has a relative error bound only if nothing cancels."""
    a, b, factor = positive(2, 9, 7), positive(7, 3), positive(1, grad=True)
    ops = [epilogue.multiply(factor[0]), epilogue.gelu()]
    results = andesite.gemm(a, b, epilogue=ops), exact_gemm(a, b, epilogue=ops)
    assert_matches(*(torch.autograd.grad(y.sum(), factor, retain_graph=True)[0] for y in results))


def test_only_a_tensor_of_the_epilogue_needs_a_gradient():
    ops = [epilogue.multiply(leaf(5, 3))]
    compare(andesite.gemm, exact_gemm, random(5, 7), random(7, 3), epilogue=ops)


@pytest.mark.parametrize(
    ("dtype", "scale_a", "scale_b"),
    [
        (torch.float32, (), (1, 1)),
        (torch.float32, (2, 5, 1), (2, 1, 130)),
        (torch.int8, (5, 1), (1, 130)),
        (FP8, (1,), (1, 130)),
        (FP8, (5, 2), (2, 2)),
    ],
    ids=str,
)
def test_scales(dtype, scale_a, scale_b):
    a, b = (random(*s, dtype=dtype, grad=dtype.itemsize > 1) for s in ((2, 5, 144), (144, 130)))
    scales = {"scale_a": positive(*scale_a, grad=True), "scale_b": positive(*scale_b, grad=True)}
    compare(andesite.gemm, exact_gemm, a, b, out_dtype=torch.float32, **scales)


@pytest.mark.parametrize(
    ("scale_a", "scale_b"), [((9,), (3, 4)), ((9, 1), (3,)), ((), ())], ids=str
)
def test_grouped_scales(scale_a, scale_b):
    scales = {"scale_a": positive(*scale_a, grad=True), "scale_b": positive(*scale_b, grad=True)}
    compare(
        andesite.grouped_gemm,
        exact_grouped_gemm,
        leaf(9, 7),
        leaf(3, 7, 4),
        ends(2, 6, 9),
        **scales,
    )


@pytest.mark.parametrize(
    "offsets",
    [
        (0, 0, 0, 70),
        (70, 70, 70, 70),
        (1, 2, 35, 68),
        (0, 0, 0, 0),
        (32, 64, 65, 66),
        (40, -5, 9, 99),
    ],
    ids=str,
)
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_groups_of_any_size(dtype, offsets):
    a, b, bias = (leaf(*shape, dtype=dtype) for shape in ((70, 8), (4, 8, 8), (4, 8)))
    compare(andesite.grouped_gemm, exact_grouped_gemm, a, b, ends(*offsets), bias=bias)


@pytest.mark.parametrize(("rows", "offsets"), [(0, (0, 0)), (4, ())])
def test_no_rows_or_no_groups(rows, offsets):
    leaves = leaf(rows, 7), leaf(len(offsets), 7, 3), leaf(len(offsets), 3)
    result = andesite.grouped_gemm(*leaves[:2], ends(*offsets), bias=leaves[2])
    for gradient, own in zip(torch.autograd.grad(result.sum(), leaves), leaves, strict=True):
        assert torch.equal(gradient, torch.zeros_like(own))


def test_rows_after_the_last_group_reach_no_gradient():
    a, scale, gate = leaf(9, 7), positive(9, grad=True), leaf(9, 3)
    with torch.no_grad():
        a[6:], scale[6:], gate[6:] = math.nan, math.nan, math.nan
    keywords = {"scale_a": scale, "bias": leaf(3), "epilogue": [epilogue.multiply(gate)]}
    compare(andesite.grouped_gemm, exact_grouped_gemm, a, leaf(2, 7, 3), ends(2, 6), **keywords)


def test_second_derivatives():
    def dense(a, b, gate):
        return andesite.gemm(a, b[0], epilogue=[epilogue.silu(), epilogue.multiply(gate)])

    def grouped(a, b, bias):
        return andesite.grouped_gemm(a, b, ends(1, 3), bias=bias, epilogue=[epilogue.gelu()])

    leaves = [leaf(*shape, dtype=torch.float64) for shape in ((3, 2), (2, 2, 2), (2,))]
    assert torch.autograd.gradgradcheck(dense, leaves, fast_mode=True)
    assert torch.autograd.gradgradcheck(grouped, leaves, fast_mode=True)


def test_out_passes_gradients_on():
    def into(a, b):
        out = torch.empty(3, 5, device=DEVICE).T
        assert andesite.gemm(a, b, out=out) is out
        return out

    compare(into, exact_gemm, leaf(5, 7), leaf(7, 3))


@pytest.mark.parametrize("make", [epilogue.add, epilogue.multiply])
def test_out_may_be_a_tensor_of_the_epilogue(make):
    def in_place(a, b, c):
        out = c.clone()
        return andesite.gemm(a, b, out=out, epilogue=[make(out), epilogue.silu()])

    def exact(a, b, c):
        return exact_gemm(a, b, epilogue=[make(c), epilogue.silu()])

    compare(in_place, exact, leaf(5, 7), leaf(7, 3), leaf(5, 3))


FROZEN = torch.linspace(-1, 1, 49, device=DEVICE).view(7, 7)
NEED_NO_VALUES = {
    "frozen layer": lambda gemm, x: gemm(x, FROZEN, bias=x[0]),
    "residual": lambda gemm, x: gemm(FROZEN, FROZEN, epilogue=[epilogue.gelu(), epilogue.add(x)]),
    "sum": lambda gemm, x: andesite.reduce(x) if gemm is andesite.gemm else x.sum(),
    "running sum": lambda gemm, x: andesite.scan(x) if gemm is andesite.gemm else x.cumsum(-1),
}


@pytest.mark.parametrize("name", NEED_NO_VALUES)
def test_an_input_that_no_gradient_reads_may_change(name):
    def through(gemm):
        def function(x):
            x = x.clone()
            result = NEED_NO_VALUES[name](gemm, x)
            x.fill_(math.nan)
            return result

        return function

    compare(through(andesite.gemm), through(exact_gemm), leaf(7, 7))


def test_an_activation_keeps_what_came_before_it():
    ops = [epilogue.add(leaf(5, 3)), epilogue.silu(), epilogue.add(leaf(3))]
    compare(andesite.gemm, exact_gemm, leaf(5, 7), random(7, 3), bias=random(3), epilogue=ops)


def with_ties():
    """Rows with no zero, one and two, and with equal extremes."""
    rows = [[2, -1, 3, 3, -1.5], [1.5, 2, 0, -2, -2], [0.5, 0, 3, 0, 2]]
    return torch.tensor(rows, device=DEVICE, requires_grad=True)


@pytest.mark.parametrize("rows", [1, 2, 3])
@pytest.mark.parametrize(
    ("op", "theirs"),
    [("sum", torch.sum), ("prod", torch.prod), ("min", torch.amin), ("max", torch.amax)],
)
def test_reduce(op, theirs, rows):
    compare(lambda x: andesite.reduce(x[:rows], op), lambda x: theirs(x[:rows]), with_ties())


SCANS = {
    "sum": (0, lambda x: x.cumsum(-1)),
    "prod": (1, lambda x: x.cumprod(-1)),
    "min": (math.inf, lambda x: x.cummin(-1).values),
    "max": (-math.inf, lambda x: x.cummax(-1).values),
}


@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize("op", SCANS)
def test_scan(op, exclusive):
    identity, inclusive = SCANS[op]

    def theirs(x):
        shifted = torch.nn.functional.pad(inclusive(x), (1, -1), value=identity)
        return (shifted if exclusive else inclusive(x)).clamp(-99, 99)

    compare(lambda x: andesite.scan(x, op, exclusive=exclusive).clamp(-99, 99), theirs, with_ties())


@pytest.mark.parametrize("op", SCANS)
def test_second_derivatives_of_a_scan(op):
    def gradient_through(scan):
        def gradient(x):
            return torch.autograd.grad((scan(x) * x).sum(), x, create_graph=True)[0]

        return gradient

    ours = gradient_through(lambda x: andesite.scan(x, op))
    compare(ours, gradient_through(SCANS[op][1]), with_ties())


@pytest.mark.parametrize("descending", [False, True])
def test_sort(descending):
    def ours(keys, values):
        pair = andesite.sort(keys, values, descending=descending)
        return torch.stack([*pair, andesite.sort(keys, descending=descending)])

    def theirs(keys, values):
        ordered, sources = keys.sort(stable=True, descending=descending)
        return torch.stack([ordered, values.gather(-1, sources), ordered])

    compare(ours, theirs, with_ties(), leaf(3, 5))


def test_sort_by_integer_keys():
    keys = torch.tensor([2, 0, 1], device=DEVICE)
    compare(
        lambda values: andesite.sort(keys, values)[1], lambda values: values[[1, 2, 0]], leaf(3)
    )


def test_quantized_values_are_constants():
    x = leaf(4, 16)
    values, scale = andesite.quantize(x, FP8)
    assert not values.requires_grad
    assert not scale.requires_grad
    assert_matches(scale, x.abs().amax(1, keepdim=True) / 448)
