"""The way of a gradient back through an epilogue, to the sums that it was fused into."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from andesite.epilogue import Op
from andesite.torch._definition import stand_in
from andesite.torch._fused import Given
from andesite.torch._products import Batched, Grouped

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


def needs_gradient(given: object) -> bool:
    return isinstance(given, Tensor) and given.requires_grad


def _reads_input(op: Op, tensor_needs_gradient: bool) -> bool:
    return tensor_needs_gradient if op.kind == "multiply" else op.kind not in ("scale", "add")


def _inputs_of(ops: Sequence[Op], x: Tensor) -> Iterator[Tensor]:
    yield x
    for op in ops[:-1]:
        x = _apply(op, x)
        yield x


def _readers(ops: Sequence[Op]) -> list[int]:
    return [index for index, op in enumerate(ops) if _reads_input(op, needs_gradient(op.tensor))]


def recomputes(ops: Sequence[Op]) -> bool:
    """Whether the way back needs the epilogue's input, which the fused kernel never stored."""
    return bool(_readers(ops))


def worth_saving(given: Given) -> Given:
    """With stand-ins for the bias and the epilogue's tensors, where `back_through` does not read
    them: a residual, say."""
    last_reader = max(_readers(given["epilogue"]), default=-1)
    kept = dict(given)
    kept["epilogue"] = [
        op._replace(tensor=stand_in(op.tensor)) if op.kind == "add" and index > last_reader else op
        for index, op in enumerate(given["epilogue"])
    ]
    if last_reader < 0 and given.get("bias") is not None:
        kept["bias"] = stand_in(given["bias"])
    return kept


def back_through(
    gradient: Tensor,
    ops: Sequence[Op],
    needs: Mapping[str, Any],
    recomputed: Callable[[], Tensor],
    product: Batched | Grouped,
    wide: torch.dtype,
) -> tuple[Tensor, list[Tensor | None]]:
    """The gradients of the epilogue's input and of its tensors, from that of its result."""
    needed = iter(needs.get("tensors", ()))
    wanted = [op.tensor is not None and next(needed) for op in ops]
    spread = [
        op if op.tensor is None else op._replace(tensor=product.spread(op.tensor).to(wide))
        for op in ops
    ]
    is_linear = not any(map(_reads_input, ops, wanted))
    inputs = [None] * len(ops) if is_linear else list(_inputs_of(spread, recomputed()))
    if ops or gradient.dtype.itemsize == 1:
        gradient = gradient.to(wide)

    of_tensors: list[Tensor | None] = []
    for op, own, x, wants in reversed(list(zip(spread, ops, inputs, wanted, strict=True))):
        if wants:
            terms = gradient * (op.factor if op.kind == "add" else x)
            of_tensors.insert(0, product.collect(terms, own.tensor))
        elif op.tensor is not None:
            of_tensors.insert(0, None)
        gradient = _through(op, x, gradient)
    return gradient, of_tensors
