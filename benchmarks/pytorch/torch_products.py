"""The products that are raced: their data, their reference, and how each side computes them."""

from __future__ import annotations

import ctypes
import dataclasses
import itertools
import random
from collections.abc import Callable
from functools import cached_property, partial

import torch

import c_api

SCALE_BLOCK = 128
FP8 = torch.float8_e4m3fn
TYPES = {
    torch.bfloat16: c_api.DataType.BF16,
    torch.float32: c_api.DataType.F32,
    torch.float64: c_api.DataType.F64,
    torch.int8: c_api.DataType.I8,
    torch.int32: c_api.DataType.I32,
    FP8: c_api.DataType.F8_E4M3,
}

# Of an element's error, over its magnitude plus the root mean square of all.
TOLERANCES = {torch.bfloat16: 2**-7, torch.float32: 2**-14, torch.float64: 2**-42, torch.int32: 0}
FAST_ACCUMULATION_TOLERANCE = 2**-4


@dataclasses.dataclass(frozen=True)
class Shape:
    m: int  # of a group, on average
    n: int
    k: int
    groups: int = 0  # 0 if rows are not grouped
    ragged: bool = False

    def __str__(self) -> str:
        sizes = [self.groups] * (self.groups != 0) + [self.m, self.n, self.k]
        return "x".join(map(str, sizes)) + "r" * self.ragged

    @property
    def rows(self) -> int:
        return self.m * max(self.groups, 1)

    @property
    def flops(self) -> int:
        return 2 * self.rows * self.n * self.k

    def group_ends(self) -> list[int]:
        """Ragged groups have exponentially distributed sizes, and every fifth one is empty."""
        draw = random.Random(self.groups)
        weights = [
            (draw.expovariate(1) if group % 5 != 1 else 0) if self.ragged else 1
            for group in range(max(self.groups, 1))
        ]
        totals = list(itertools.accumulate(weights))
        return [round(self.rows * total / totals[-1]) for total in totals]


@dataclasses.dataclass
class Product:
    """A and B are both contiguous along K. B and its scale have a first axis for the groups."""

    shape: Shape
    a: torch.Tensor
    b: torch.Tensor
    c: torch.Tensor
    peer: Callable[[], torch.Tensor]
    a_scale: torch.Tensor | None = None
    b_scale: torch.Tensor | None = None
    offsets: torch.Tensor | None = None
    bias: torch.Tensor | None = None
    gelu: bool = False
    fast: bool = False

    def problem(self) -> c_api.Problem:
        shape = self.shape
        problem = c_api.Problem(
            ctypes.sizeof(c_api.Problem), shape.rows, shape.n, shape.k, max(shape.groups, 1)
        )
        problem.a, problem.b, problem.c = map(_matrix, (self.a, self.b, self.c))
        if self.a_scale is not None:
            problem.a_scale, problem.b_scale = map(_scale, (self.a_scale, self.b_scale))
        if self.bias is not None:
            tensor = _matrix(self.bias.expand(shape.rows, shape.n))
            problem.epilogue[0] = c_api.EpilogueOp(c_api.EpilogueKind.ADD, factor=1, tensor=tensor)
        if self.gelu:
            problem.epilogue[1] = c_api.EpilogueOp(c_api.EpilogueKind.GELU_TANH)
        if self.offsets is not None:
            problem.flags |= c_api.Flag.GROUPED_ROWS
        if self.fast:
            problem.flags |= c_api.Flag.FAST_ACCUMULATION
        return problem

    def operands(self) -> c_api.Operands:
        tensors = (self.a, self.b, self.c, self.a_scale, self.b_scale)
        operands = c_api.Operands(ctypes.sizeof(c_api.Operands), *map(_address, tensors))
        operands.tensors[0] = _address(self.bias)
        operands.offsets = _address(self.offsets)
        return operands

    def check(self, who: str, result: torch.Tensor) -> float:
        """The largest error in a result, which must be within the tolerance."""
        expected = self._reference
        floor = expected.square().mean().sqrt()
        errors = (result.to(expected.dtype) - expected).abs() / (expected.abs() + floor)
        error = float(errors.max())
        tolerance = FAST_ACCUMULATION_TOLERANCE if self.fast else TOLERANCES[self.c.dtype]
        if not error <= tolerance:
            wrong = ~(errors <= tolerance)
            row, column = divmod(int(wrong.flatten().to(torch.uint8).argmax()), self.shape.n)
            raise RuntimeError(
                f"{who} has {int(wrong.sum())} wrong elements; the first is C[{row}, {column}] ="
                f" {float(result[row, column]):.6g} and not {float(expected[row, column]):.6g}"
            )
        return error

    @cached_property
    def _reference(self) -> torch.Tensor:
        wide = torch.float32 if self.c.dtype == torch.bfloat16 else torch.float64
        a = _scaled(self.a.to(wide), self.a_scale)
        parts = []
        ends = self.shape.group_ends()
        for group, (start, end) in enumerate(itertools.pairwise([0, *ends])):
            scale = None if self.b_scale is None else self.b_scale[group]
            parts.append(a[start:end] @ _scaled(self.b[group].to(wide), scale))
        result = torch.cat(parts)
        if self.bias is not None:
            result += self.bias
        return torch.nn.functional.gelu(result, approximate="tanh") if self.gelu else result


def _address(tensor: torch.Tensor | None) -> int | None:
    return None if tensor is None else int(tensor.data_ptr())


def _strides(tensor: torch.Tensor) -> tuple[int, int, int]:
    return tensor.stride(-2), tensor.stride(-1), tensor.stride(0) if tensor.dim() == 3 else 0


def _matrix(tensor: torch.Tensor) -> c_api.Matrix:
    return c_api.Matrix(TYPES[tensor.dtype], 0, *_strides(tensor))


def _scale(tensor: torch.Tensor) -> c_api.Scale:
    return c_api.Scale(*tensor.shape[-2:], *_strides(tensor))


def _scaled(values: torch.Tensor, scale: torch.Tensor | None) -> torch.Tensor:
    if scale is None:
        return values
    for axis, size in enumerate(values.shape):
        if scale.shape[axis] not in (1, size):
            scale = scale.repeat_interleave(SCALE_BLOCK, axis).narrow(axis, 0, size)
    return values * scale


def _random(dtype: torch.dtype, *sizes: int) -> torch.Tensor:
    """Normally distributed, since a card's power draw, and so its clock, depends on the values."""
    if dtype == torch.int8:
        return torch.randn(*sizes, device="cuda").mul_(32).clamp_(-127, 127).to(dtype)
    drawn = torch.bfloat16 if dtype == FP8 else dtype
    return torch.randn(*sizes, dtype=drawn, device="cuda").to(dtype)


def _random_scale(*sizes: int) -> torch.Tensor:
    return torch.rand(*sizes, device="cuda") + 0.5


def _matrices(
    shape: Shape, dtype: torch.dtype, output: torch.dtype
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    a = _random(dtype, shape.rows, shape.k)
    b = _random(dtype, max(shape.groups, 1), shape.n, shape.k).transpose(1, 2)
    return a, b, torch.empty(shape.rows, shape.n, dtype=output, device="cuda")


def _offsets(shape: Shape) -> torch.Tensor:
    return torch.tensor(shape.group_ends(), dtype=torch.int32, device="cuda")


def plain(shape: Shape, dtype: torch.dtype) -> Product:
    a, b, c = _matrices(shape, dtype, dtype)
    return Product(shape, a, b, c, partial(torch.mm, a, b[0]))


def int8(shape: Shape) -> Product:
    a, b, c = _matrices(shape, torch.int8, torch.int32)
    return Product(shape, a, b, c, partial(torch._int_mm, a, b[0]))


def biased(shape: Shape, gelu: bool) -> Product:
    a, b, c = _matrices(shape, torch.bfloat16, torch.bfloat16)
    b *= shape.k**-0.5  # The bias, and the bend of GELU, must matter to the check.
    bias = _random(torch.bfloat16, shape.n)
    call = partial(torch._addmm_activation, use_gelu=True) if gelu else torch.addmm
    return Product(shape, a, b, c, partial(call, bias, a, b[0]), bias=bias, gelu=gelu)


def _scaled_product(
    shape: Shape, a_scale: torch.Tensor, b_scale: torch.Tensor, fast: bool
) -> Product:
    a, b, c = _matrices(shape, FP8, torch.bfloat16)
    peer = partial(
        torch._scaled_mm, a, b[0], a_scale, b_scale[0], out_dtype=c.dtype, use_fast_accum=fast
    )
    return Product(shape, a, b, c, peer, a_scale, b_scale, fast=fast)


def line_scaled(shape: Shape, fast: bool) -> Product:
    return _scaled_product(shape, _random_scale(shape.m, 1), _random_scale(1, 1, shape.n), fast)


def block_scaled(shape: Shape) -> Product:
    """The scales are laid out as PyTorch needs them: A's along M, and B's along K."""
    k_blocks, n_blocks = (-(-size // SCALE_BLOCK) for size in (shape.k, shape.n))
    a_scale = _random_scale(k_blocks, shape.m).t()
    b_scale = _random_scale(1, n_blocks, k_blocks).transpose(1, 2)
    return _scaled_product(shape, a_scale, b_scale, fast=False)


def grouped(shape: Shape) -> Product:
    a, b, c = _matrices(shape, torch.bfloat16, torch.bfloat16)
    offsets = _offsets(shape)
    return Product(shape, a, b, c, partial(torch._grouped_mm, a, b, offs=offsets), offsets=offsets)


def scaled_grouped(shape: Shape, fast: bool) -> Product:
    a, b, c = _matrices(shape, FP8, torch.bfloat16)
    offsets = _offsets(shape)
    a_scale, b_scale = _random_scale(shape.rows), _random_scale(shape.groups, shape.n)
    call = partial(torch._scaled_grouped_mm, offs=offsets, out_dtype=c.dtype, use_fast_accum=fast)
    peer = partial(call, a, b, a_scale, b_scale)
    return Product(shape, a, b, c, peer, a_scale[:, None], b_scale[:, None], offsets, fast=fast)
