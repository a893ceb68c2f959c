"""The gradients of `gemm` and `grouped_gemm`.

All that is here can be traced, captured and differentiated again: no element reaches the host.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

import andesite
from andesite._shapes import SCALE_BLOCK, fits
from andesite.epilogue import Op
from andesite.torch._definition import stand_in, wide_type
from andesite.torch._products import Batched, Grouped, summed_to

_ACTIVATIONS = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu_tanh": lambda x: functional.gelu(x, approximate="tanh"),
    "silu": functional.silu,
}


def _apply(op: Op, x: Tensor) -> Tensor:
    match op.kind:
        case "scale":
            return x * op.factor
        case "add":
            return x.add(op.tensor, alpha=op.factor) if op.factor else x
        case "multiply":
            return x * op.tensor
        case "clamp":
            return x.clamp(op.low, op.high)
    return _ACTIVATIONS[op.kind](x)


def _through(op: Op, x: Tensor, gradient: Tensor) -> Tensor:
    """The gradient of the input x of an operation, from that of its result."""
    match op.kind:
        case "add":
            return gradient
        case "scale" | "multiply":
            return _apply(op, gradient)
        case "clamp":
            return gradient.where((x >= op.low) & (x <= op.high), 0)
        case "relu":
            return torch.ops.aten.threshold_backward(gradient, x, 0)
        case "silu":
            sigmoid = x.sigmoid()
            return gradient * sigmoid * (1 + x * (1 - sigmoid))
    approximation = "tanh" if op.kind == "gelu_tanh" else "none"
    return torch.ops.aten.gelu_backward(gradient, x, approximate=approximation)


def _needs_gradient(given: object) -> bool:
    return isinstance(given, Tensor) and given.requires_grad


def _reads_input(op: Op, tensor_needs_gradient: bool) -> bool:
    return tensor_needs_gradient if op.kind == "multiply" else op.kind not in ("scale", "add")


def _inputs_of(ops: Sequence[Op], x: Tensor) -> Iterator[Tensor]:
    yield x
    for op in ops[:-1]:
        x = _apply(op, x)
        yield x


class _Scaled:
    """A matrix and its scale. `value` is their product."""

    def __init__(self, matrix: Tensor, scale: Tensor) -> None:
        self._matrix, self._scale = matrix, scale
        self._blocked = [
            axis for axis in (-2, -1) if not fits(scale.shape[axis], matrix.shape[axis])
        ]
        for axis in self._blocked:
            scale = scale.repeat_interleave(SCALE_BLOCK, axis).narrow(axis, 0, matrix.shape[axis])
        self._factors = scale
        self.value = matrix * scale

    def matrix_gradient(self, gradient: Tensor) -> Tensor:
        return gradient * self._factors

    def scale_gradient(self, gradient: Tensor) -> Tensor:
        terms = gradient * self._matrix
        for axis in self._blocked:
            blocks = self._scale.shape[axis]
            missing = blocks * SCALE_BLOCK - terms.shape[axis]
            terms = functional.pad(terms, (0, 0) * (-1 - axis) + (0, missing))
            terms = terms.unflatten(axis, (blocks, SCALE_BLOCK)).sum(axis)
        return summed_to(terms, self._scale.shape)


def _of_operands(
    gradient: Tensor, given: Mapping[str, Any], needs: Mapping[str, Any], product: Batched | Grouped
) -> dict[str, Tensor]:
    """From the gradient of the scaled product. Autograd sums those of a broadcast A or B."""
    scales = {side: given[f"scale_{side}"] for side in "ab"}
    factor = math.prod([scale for scale in scales.values() if isinstance(scale, float)])
    dtype = given["a"].dtype
    if dtype.itemsize == 1 or any(isinstance(scale, Tensor) for scale in scales.values()):
        dtype = torch.float32
    gradient = gradient.to(dtype)
    values = {side: given[side].to(dtype) for side in "ab"}
    scaled = {
        side: _Scaled(*product.scaled(side, values[side], scale))
        for side, scale in scales.items()
        if isinstance(scale, Tensor)
    }
    values |= {side: operand.value for side, operand in scaled.items()}

    found = {}
    for side in "ab":
        if not (needs[side] or needs.get(f"scale_{side}")):
            continue
        if side == "a":
            of_value = product.a_gradient(gradient, values["b"], factor)
        else:
            of_value = product.b_gradient(gradient, values["a"], values["b"], factor)
        if needs[side]:
            found[side] = scaled[side].matrix_gradient(of_value) if side in scaled else of_value
        if needs.get(f"scale_{side}"):
            of_scale = scaled[side].scale_gradient(of_value)
            found[f"scale_{side}"] = of_scale.reshape(scales[side].shape)
    return found


def _recomputed(given: Mapping[str, Any]) -> Tensor:
    """The epilogue's input, which the fused kernel never stored."""
    function: Any = andesite.grouped_gemm if "offsets" in given else andesite.gemm
    # A kernel that was named may lack the wider result.
    changes = {"epilogue": (), "out_dtype": wide_type(given["a"]), "kernel": None}
    return function(**{**given, **changes})


def worth_saving(given: Mapping[str, Any]) -> tuple[Tensor, Tensor | None, list[Tensor]]:
    """A, the bias and the epilogue's tensors, with stand-ins for those that `gradients` does not
    read: a residual, say, or the input of a frozen layer."""
    a, bias, ops = given["a"], given["bias"], given["epilogue"]
    readers = [
        index for index, op in enumerate(ops) if _reads_input(op, _needs_gradient(op.tensor))
    ]
    if not readers:
        bias = None if bias is None else stand_in(bias)
        if not any(_needs_gradient(given[name]) for name in ("b", "scale_a", "scale_b")):
            a = stand_in(a)
    tensors = [
        stand_in(op.tensor) if op.kind == "add" and index > max(readers, default=-1) else op.tensor
        for index, op in enumerate(ops)
        if op.tensor is not None
    ]
    return a, bias, tensors


def gradients(
    gradient: Tensor, given: Mapping[str, Any], needs: Mapping[str, Any]
) -> dict[str, Any]:
    """`given` has the public function's arguments. `needs` and the result go by the operator's."""
    product = Grouped(given) if "offsets" in given else Batched(given)
    ops: list[Op] = given["epilogue"]
    wide = wide_type(given["a"])
    needed = iter(needs.get("tensors", ()))
    wanted = [op.tensor is not None and next(needed) for op in ops]
    spread = [
        op if op.tensor is None else op._replace(tensor=product.spread(op.tensor).to(wide))
        for op in ops
    ]
    is_linear = not any(map(_reads_input, ops, wanted))
    inputs = [None] * len(ops) if is_linear else list(_inputs_of(spread, _recomputed(given)))
    if ops or gradient.dtype.itemsize == 1:
        gradient = gradient.to(wide)

    found: dict[str, Any] = {"tensors": []}
    for op, own, x, wants in reversed(list(zip(spread, ops, inputs, wanted, strict=True))):
        if wants:
            terms = gradient * (op.factor if op.kind == "add" else x)
            found["tensors"].insert(0, product.collect(terms, own.tensor))
        elif op.tensor is not None:
            found["tensors"].insert(0, None)
        gradient = _through(op, x, gradient)
    if needs.get("bias"):
        bias = given["bias"]
        found["bias"] = product.collect(gradient, product.bias(bias)).reshape(bias.shape)
    return found | _of_operands(gradient, given, needs, product)
