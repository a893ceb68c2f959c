"""The raced matrix products. A and B are both contiguous along K."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

import andesite
from andesite.benchmark import _cublas
from andesite.benchmark._contest import Contest, bytes_of, rounding
from andesite.benchmark._shapes import Product

SCALE_BLOCK = 128
FP8 = torch.float8_e4m3fn
TOLERANCES = {torch.bfloat16: 2**-7, torch.float32: 2**-14, torch.float64: 2**-42, torch.int32: 0}
FAST_ACCUMULATION_TOLERANCE = 2**-4


def _random(dtype: torch.dtype, *sizes: int) -> torch.Tensor:
    """Normally distributed, since a card's power draw, and so its clock, depends on the values."""
    if dtype == torch.int8:
        return torch.randn(*sizes).mul_(32).clamp_(-127, 127).to(dtype)
    return torch.randn(*sizes, dtype=torch.bfloat16 if dtype == FP8 else dtype).to(dtype)


def _random_scale(*sizes: int) -> torch.Tensor:
    return torch.rand(*sizes) + 0.5


def _inputs(shape: Product, dtype: torch.dtype) -> tuple[torch.Tensor, torch.Tensor]:
    groups = [shape.groups] if shape.groups else []
    return _random(dtype, shape.rows, shape.k), _random(dtype, *groups, shape.n, shape.k).mT


def _scaled(values: torch.Tensor, scale: torch.Tensor | None) -> torch.Tensor:
    if scale is None:
        return values
    for axis, size in enumerate(values.shape):
        if scale.shape[axis] not in (1, size):
            scale = scale.repeat_interleave(SCALE_BLOCK, axis).narrow(axis, 0, size)
    return values * scale


def _expected(
    shape: Product, a: torch.Tensor, b: torch.Tensor, wide: torch.dtype, options: dict[str, Any]
) -> torch.Tensor:
    scale_a, scale_b = options.get("scale_a"), options.get("scale_b")
    if not shape.groups:
        result = _scaled(a.to(wide), scale_a) @ _scaled(b.to(wide), scale_b)
        result += options.get("bias", 0)
        gelu = partial(torch.nn.functional.gelu, approximate="tanh")
        return gelu(result) if "epilogue" in options else result
    parts = []
    for group, (start, end) in enumerate(itertools.pairwise([0, *shape.group_ends()])):
        part = a[start:end].to(wide) @ b[group].to(wide)
        parts.append(part if scale_b is None else part * scale_b[group])
    return torch.cat(parts) * (1 if scale_a is None else scale_a[:, None])


def _contest(
    shape: Product,
    operands: tuple[torch.Tensor, ...],
    peer: Callable[[], torch.Tensor],
    dtype: torch.dtype = torch.bfloat16,
    **options: Any,
) -> Contest:
    """`operands` and `options` are the arguments of our function, and `dtype` is its result's."""
    a, b = operands[:2]
    out = torch.empty(shape.rows, shape.n, dtype=dtype)
    wide = torch.float32 if dtype == torch.bfloat16 else torch.float64
    expected = _expected(shape, a, b, wide, options)
    share = FAST_ACCUMULATION_TOLERANCE if options.get("fast_accumulation") else TOLERANCES[dtype]
    function = andesite.grouped_gemm if shape.groups else andesite.gemm
    used_matrices = len(set(shape.group_ends()) - {0})
    return Contest(
        partial(function, *operands, out=out, **options),
        peer,
        out,
        expected,
        rounding(expected, share),
        flops=2 * shape.rows * shape.n * shape.k,
        bytes=bytes_of(a, out) + used_matrices * shape.n * shape.k * b.itemsize,
    )


def against_cublas(shape: Product, portable: bool = False) -> Contest:
    a, b = _inputs(shape, torch.bfloat16)
    kernel = None
    if portable:
        names = (route["kernel"] for route in andesite.explain(a, b)["ranking"])
        kernel = next(name for name in names if "loop-portable" in name)
    return _contest(shape, (a, b), _cublas.fastest_product(a, b), kernel=kernel)


def plain(shape: Product, dtype: str) -> Contest:
    a, b = _inputs(shape, getattr(torch, dtype))
    return _contest(shape, (a, b), partial(torch.mm, a, b), a.dtype)


def int8(shape: Product) -> Contest:
    a, b = _inputs(shape, torch.int8)
    return _contest(shape, (a, b), partial(torch._int_mm, a, b), torch.int32)


def biased(shape: Product, gelu: bool) -> Contest:
    a, b = _inputs(shape, torch.bfloat16)
    b *= shape.k**-0.5  # The bias, and the bend of GELU, must matter to the check.
    bias = _random(torch.bfloat16, shape.n)
    if not gelu:
        return _contest(shape, (a, b), partial(torch.addmm, bias, a, b), bias=bias)
    peer = partial(torch._addmm_activation, bias, a, b, use_gelu=True)
    return _contest(shape, (a, b), peer, bias=bias, epilogue=[andesite.epilogue.gelu_tanh()])


def _with_scales(
    shape: Product, scale_a: torch.Tensor, scale_b: torch.Tensor, fast: bool
) -> Contest:
    operands = _inputs(shape, FP8)
    call = torch._scaled_mm
    if shape.groups:
        offsets = torch.tensor(shape.group_ends(), dtype=torch.int32)
        call = partial(torch._scaled_grouped_mm, offs=offsets)
    peer = partial(call, *operands, scale_a, scale_b, out_dtype=torch.bfloat16, use_fast_accum=fast)
    ours = (*operands, offsets) if shape.groups else operands
    return _contest(shape, ours, peer, scale_a=scale_a, scale_b=scale_b, fast_accumulation=fast)


def line_scaled(shape: Product, fast: bool = False) -> Contest:
    return _with_scales(shape, _random_scale(shape.m, 1), _random_scale(1, shape.n), fast)


def block_scaled(shape: Product) -> Contest:
    """The scales are laid out as PyTorch needs them: A's along M, and B's along K."""
    k_blocks, n_blocks = (-(-size // SCALE_BLOCK) for size in (shape.k, shape.n))
    scales = _random_scale(k_blocks, shape.m).T, _random_scale(n_blocks, k_blocks).T
    return _with_scales(shape, *scales, fast=False)


def grouped(shape: Product) -> Contest:
    a, b = _inputs(shape, torch.bfloat16)
    offsets = torch.tensor(shape.group_ends(), dtype=torch.int32)
    return _contest(shape, (a, b, offsets), partial(torch._grouped_mm, a, b, offs=offsets))


def scaled_grouped(shape: Product, fast: bool = False) -> Contest:
    scales = _random_scale(shape.rows), _random_scale(shape.groups, shape.n)
    return _with_scales(shape, *scales, fast)
