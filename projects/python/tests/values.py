"""Inputs whose products and sums are exact, so that results can be compared for equality."""

import numpy as np
import torch

FP8_TYPES = [torch.float8_e4m3fn, torch.float8_e5m2, torch.float8_e4m3fnuz, torch.float8_e5m2fnuz]

_generator = torch.Generator()


def reseed():
    _generator.manual_seed(7)


def integers(*shape, dtype=torch.float32, low=-3, high=3):
    return torch.randint(low, high + 1, shape, generator=_generator).to(dtype)


def powers_of_two(*shape):
    return 2.0 ** integers(*shape, low=-2, high=2)


def normal(*shape, dtype=torch.float32):
    return torch.randn(shape, generator=_generator).to(dtype)


def scattered(tensor, random):
    """The same values, with the axes in any order, gaps between them, and any alignment."""
    strides, span = [0] * tensor.ndim, random.choice([1, 1, 1, 2])
    for axis in sorted(range(tensor.ndim), key=lambda axis: random.random() * 2 - axis):
        strides[axis] = span
        span *= max(tensor.shape[axis], 1) + random.choice([0, 0, 0, 1])
    offset = random.choice([16, 16, 17])
    memory = torch.full((offset + span + 16,), 77).to(tensor.dtype)
    return memory.as_strided(tensor.shape, strides, offset).copy_(tensor)


def by_blocks(scale, shape, block):
    """A factor for each element of matrices of this shape."""
    rows, columns = shape[-2:]
    spread = scale.repeat_interleave(block[0], -2).repeat_interleave(block[1], -1)
    return spread[..., :rows, :columns]


def expect_equal(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if actual.is_floating_point():
        actual, expected = actual.double(), expected.double()
    np.testing.assert_array_equal(actual.numpy(force=True), expected.numpy(force=True))
