"""What a GEMM or a convolution may do to each of its sums x, before the one rounding.

    andesite.gemm(a, b, epilogue=[epilogue.silu(), epilogue.multiply(gate)])

A tensor is broadcast to the shape of the result.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from andesite._types import Array

__all__ = ["Op", "add", "clamp", "gelu", "gelu_tanh", "multiply", "relu", "scale", "silu"]


class Op(NamedTuple):
    """One operation. `kind` is the name of the function below that made it."""

    kind: str
    tensor: Array | None = None
    factor: float = 0.0
    low: float = 0.0
    high: float = 0.0


def scale(factor: float) -> Op:
    """factor * x"""
    return Op("scale", factor=factor)


def add(tensor: Array, factor: float = 1.0) -> Op:
    """x + factor * tensor. With a factor of 0, the tensor's NaNs do not reach the result."""
    return Op("add", tensor, factor)


def multiply(tensor: Array) -> Op:
    """x * tensor"""
    return Op("multiply", tensor)


def clamp(low: float = -math.inf, high: float = math.inf) -> Op:
    """x, held between the two. A NaN stays one."""
    return Op("clamp", low=low, high=high)


def relu() -> Op:
    """x, or 0 if it is negative."""
    return Op("relu")


def gelu() -> Op:
    """x * (1 + erf(x / sqrt(2))) / 2"""
    return Op("gelu")


def gelu_tanh() -> Op:
    """The usual approximation of GELU by tanh."""
    return Op("gelu_tanh")


def silu() -> Op:
    """x / (1 + exp(-x))"""
    return Op("silu")
