"""The operators that quantize, reduce, scan and sort, and their gradients."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

import andesite
from andesite import _shapes
from andesite.torch._definition import define, fake_result, stand_in, wide_type


def _fake_quantize(x: Tensor, dtype: torch.dtype, *, block: Any = None) -> tuple[Tensor, ...]:
    return tuple(fake_result(result, [x]) for result in _shapes.quantize(x, dtype, block))


def _fake_reduce(x: Tensor, op: str = "sum", *, dtype: Any = None) -> Tensor:
    return fake_result(_shapes.reduce(x, op, dtype), [x])


def _fake_scan(x: Tensor, op: str = "sum", *, exclusive: bool = False, dtype: Any = None) -> Tensor:
    return fake_result(_shapes.scan(x, op, dtype), [x])


def _fake_sort(*inputs: Tensor, descending: bool = False) -> Any:
    results = tuple(fake_result(result, inputs) for result in _shapes.sort(*inputs))
    return results if len(results) > 1 else results[0]


def _mark_constant(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    ctx.mark_non_differentiable(*output)


def _save_input(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    ctx.others, ctx.settings = [one for one in inputs if isinstance(one, str)], keyword_only_inputs
    ctx.save_for_backward(stand_in(inputs[0]) if ctx.others == ["sum"] else inputs[0])


def _only_first(ctx: Any, gradient: Tensor | None) -> tuple[Tensor | None, ...]:
    return gradient, *[None] * (len(ctx.needs_input_grad) - 1)


def _scan_back(x: Tensor, op: str = "sum", *, exclusive: bool = False) -> Tensor:
    return andesite.scan(x.flip(-1), op, exclusive=exclusive).flip(-1)


def _places(x: Tensor) -> Tensor:
    return torch.arange(x.shape[-1], device=x.device).expand(x.shape)


def _is_chosen(x: Tensor, extreme: Tensor) -> Tensor:
    return (x == extreme) | x.isnan()


def _reduce_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    (x,), (op,) = ctx.saved_tensors, ctx.others
    if op == "sum":
        return _only_first(ctx, gradient.expand(x.shape))
    if op in ("min", "max"):
        chosen = _is_chosen(x, andesite.reduce(x.detach(), op))
        return _only_first(ctx, (gradient.to(wide_type(x)) / chosen.sum()).where(chosen, 0))
    flat = x.flatten().to(wide_type(gradient))
    others = andesite.scan(flat, op, exclusive=True) * _scan_back(flat, op, exclusive=True)
    return _only_first(ctx, gradient * others.reshape(x.shape))


def _product_scan_gradient(x: Tensor, gradient: Tensor) -> Tensor:
    """Dividing by x serves up to the first zero. That one counts as 1, and later ones get 0."""
    if torch.is_grad_enabled():
        # A second derivative is coming, for which that is wrong at the zeros.
        return torch.ops.aten.cumprod_backward(gradient, x, -1, andesite.scan(x, "prod"))
    is_zero = x == 0
    is_first_zero = is_zero & (andesite.scan(is_zero.int()) == 1)
    sums = _scan_back(gradient * andesite.scan(x, "prod"))
    sums_without = _scan_back(gradient * andesite.scan(x.masked_fill(is_first_zero, 1), "prod"))
    return sums_without.where(is_first_zero, sums / x.masked_fill(is_zero, 1))


def _scan_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    (given,), (op,) = ctx.saved_tensors, ctx.others
    x, gradient = (torch.atleast_1d(one.to(wide_type(gradient))) for one in (given, gradient))
    if ctx.settings["exclusive"]:
        gradient = functional.pad(gradient, (0, 1))[..., 1:]
    if op == "sum":
        found = _scan_back(gradient)
    elif op in ("min", "max"):
        chosen = _is_chosen(x, andesite.scan(x.detach(), op))
        sources = andesite.scan(_places(x).where(chosen, 0), "max")
        found = torch.zeros_like(x).scatter_add(-1, sources, gradient)
    else:
        found = _product_scan_gradient(x, gradient)
    return _only_first(ctx, found.reshape(given.shape))


def _sort_backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
    keys = torch.atleast_1d(ctx.saved_tensors[0].detach())
    _, sources = andesite.sort(keys, _places(keys), **ctx.settings)
    targets = torch.empty_like(sources).scatter(-1, sources, _places(keys))
    return tuple(
        gradient.reshape(keys.shape).gather(-1, targets).reshape(gradient.shape) if needed else None
        for gradient, needed in zip(gradients, ctx.needs_input_grad, strict=True)
    )


define(
    "quantize",
    "(Tensor x, ScalarType dtype, *, int[]? block=None) -> (Tensor, Tensor)",
    andesite.quantize,
    _fake_quantize,
    _mark_constant,
    lambda ctx, *gradients: _only_first(ctx, None),
)
define(
    "reduce",
    '(Tensor x, str op="sum", *, ScalarType? dtype=None) -> Tensor',
    andesite.reduce,
    _fake_reduce,
    _save_input,
    _reduce_backward,
)
define(
    "scan",
    '(Tensor x, str op="sum", *, bool exclusive=False, ScalarType? dtype=None) -> Tensor',
    andesite.scan,
    _fake_scan,
    _save_input,
    _scan_backward,
)
for _name, _schema in (
    ("sort", "(Tensor keys, *, bool descending=False) -> Tensor"),
    ("sort_pairs", "(Tensor keys, Tensor values, *, bool descending=False) -> (Tensor, Tensor)"),
):
    define(_name, _schema, andesite.sort, _fake_sort, _save_input, _sort_backward)
