"""`quantize` against the arithmetic that docs/gemm.md gives."""

import random

import pytest
import torch
from torch.nn import functional

import andesite
from arrays import kinds_with_fp8
from values import FP8_TYPES, by_blocks, expect_equal, normal, scattered

LARGEST = dict(zip([*FP8_TYPES, torch.int8], [448, 57344, 240, 57344, 127], strict=True))


def reference(x, dtype, block):
    *batch, rows, columns = x.shape
    block = block or (1, columns)
    sizes = x.float().abs().reshape(-1, 1, rows, columns)
    peaks = functional.max_pool2d(sizes, block, ceil_mode=True)
    scale = peaks.reshape(*batch, *peaks.shape[-2:]) / LARGEST[dtype]
    scaled = x.float() * by_blocks(1 / scale, x.shape, block)
    return (scaled.round() if dtype == torch.int8 else scaled).to(dtype), scale


@kinds_with_fp8
@pytest.mark.parametrize("dtype", LARGEST, ids=str)
def test_types(kind, dtype):
    x = normal(5, 40, dtype=torch.bfloat16)
    results = kind.call(andesite.quantize, x, dtype)
    for actual, expected in zip(results, reference(x, dtype, None), strict=True):
        expect_equal(actual, expected)


@kinds_with_fp8
@pytest.mark.parametrize(
    ("shape", "block"),
    [((2, 3, 2, 9), None), ((3, 2, 2, 130), [1, 128]), ((2, 129, 130), (128, 128))],
)
def test_blocks_of_strided_batches(kind, shape, block):
    x = scattered(normal(*shape), random.Random(1))
    results = kind.call(andesite.quantize, x, "int8", block=block)
    for actual, expected in zip(results, reference(x, torch.int8, block), strict=True):
        expect_equal(actual, expected)


@kinds_with_fp8
@pytest.mark.parametrize("shape", [(0, 4), (3, 0), (0, 3, 4)])
def test_without_elements(kind, shape):
    q, scale = kind.call(andesite.quantize, torch.zeros(shape), "int8")
    expect_equal(q, torch.zeros(shape, dtype=torch.int8))
    expect_equal(scale, torch.ones(*shape[:-1], 1))
