"""`reduce`, `scan` and `sort` against PyTorch and NumPy on the CPU."""

import math
import random

import numpy as np
import pytest
import torch

import andesite
from arrays import bits_of, every_kind, kinds_with_fp8
from values import expect_equal, integers, scattered

REDUCTIONS = {"sum": torch.sum, "prod": torch.prod, "min": torch.min, "max": torch.max}
SCANS = {
    "sum": (lambda x: x.cumsum(-1), 0),
    "prod": (lambda x: x.cumprod(-1), 1),
    "min": (lambda x: x.cummin(-1).values, math.inf),
    "max": (lambda x: x.cummax(-1).values, -math.inf),
}
SHAPES = [(), (1,), (0,), (0, 3), (3, 0), (300,), (4, 1), (2, 3, 7)]


@every_kind
@pytest.mark.parametrize("op", REDUCTIONS)
@pytest.mark.parametrize("dtype", [torch.float32, torch.int8, torch.bool], ids=str)
def test_reduce(kind, op, dtype):
    x = scattered(torch.tensor([[100, -3, 5], [120, 1, 7]]).to(dtype), random.Random(3))
    expect_equal(kind.call(andesite.reduce, x, op), REDUCTIONS[op](x))


@every_kind
@pytest.mark.parametrize("op", SCANS)
def test_scan(kind, op):
    x = scattered(integers(3, 9, low=1), random.Random(3))
    inclusive, identity = SCANS[op]
    expect_equal(kind.call(andesite.scan, x, op), inclusive(x))
    shifted = torch.cat([torch.full((3, 1), float(identity)), inclusive(x)[:, :-1]], dim=1)
    expect_equal(kind.call(andesite.scan, x, op, exclusive=True), shifted)
    expect_equal(kind.call(andesite.scan, x[1], op, exclusive=True), shifted[1])


@every_kind
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_shapes(kind, shape):
    x = integers(*shape, dtype=torch.int32)
    expect_equal(kind.call(andesite.reduce, x), x.sum())
    expect_equal(kind.call(andesite.scan, x), x.cumsum(-1))
    expect_equal(kind.call(andesite.sort, x), x.sort().values)


@pytest.mark.parametrize(
    "dtype", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "?"]
)
def test_types(dtype):
    x = np.array([3, 0, 100, 100, 100, 1]).astype(dtype)
    total = dtype if dtype[0] == "f" or dtype == "u8" else "i8"
    for actual, expected in (
        (andesite.reduce(x), x.sum(dtype=total)),
        (andesite.scan(x), x.cumsum(dtype=total)),
        (andesite.scan(x, "max"), np.maximum.accumulate(x)),
        (andesite.sort(x), np.sort(x)),
    ):
        np.testing.assert_array_equal(actual, expected, strict=True)


@every_kind
def test_dtype_is_that_of_the_sum(kind):
    x = torch.tensor([256, 1, 1], dtype=torch.bfloat16)
    expect_equal(kind.call(andesite.reduce, x, dtype=torch.float32), torch.tensor(258.0))
    x = torch.tensor([2**31 - 1, 1], dtype=torch.int32)
    expect_equal(kind.call(andesite.scan, x, dtype="int32"), x.cumsum(0, dtype=torch.int32))
    expect_equal(kind.call(andesite.scan, x), torch.tensor([2**31 - 1, 2**31]))


@every_kind
@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("shape", [(60,), (3, 20)])
def test_sort_is_stable(kind, shape, descending):
    keys = integers(*shape)
    keys[..., :5] = torch.tensor([math.nan, -0.0, math.inf, 0.0, -math.inf])
    places = torch.arange(shape[-1]).expand(shape)
    keys = scattered(keys, random.Random(5))
    results = kind.call(andesite.sort, keys, places, descending=descending)
    for actual, expected in zip(
        results, keys.sort(stable=True, descending=descending), strict=True
    ):
        expect_equal(actual, expected)


@kinds_with_fp8
def test_sort_moves_values_of_any_type(kind):
    values = torch.arange(256, dtype=torch.uint8).view(torch.float8_e5m2)
    _, moved = kind.call(andesite.sort, torch.arange(256, 0, -1), values)
    assert moved.dtype == values.dtype
    expect_equal(bits_of(moved), bits_of(values).flip(0))
