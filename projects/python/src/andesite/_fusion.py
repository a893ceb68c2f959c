"""The arguments that matrix products and convolutions share: `bias`, `epilogue` and `out`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from andesite import _abi
from andesite._layout import Layout
from andesite._library import c_real
from andesite._types import DataType, Shape
from andesite.epilogue import Op

# What a call's arrays, and its errors, call the tensors of the epilogue.
EPILOGUE_NAMES = tuple(f"epilogue[{index}]" for index in range(_abi.EPILOGUE_OPS))
KINDS = {kind.name.lower(): kind for kind in _abi.EpilogueKind}
KINDS_WITH_TENSOR = ("add", "multiply")

# An operation without its tensor: the kind, factor, low and high.
BareOp: TypeAlias = tuple[str, float, float, float]


def _too_many_operations(count: int) -> ValueError:
    return ValueError(
        f"the epilogue has {count} operations, but may have {_abi.EPILOGUE_OPS}."
        " A bias counts as one, and so do scales that are numbers"
    )


def taken_apart(epilogue: Sequence[Op]) -> tuple[tuple[Any, ...], tuple[BareOp, ...]]:
    """What joins a call's arrays, and what joins its settings."""
    if not isinstance(epilogue, (tuple, list)):
        raise TypeError(f"`epilogue` must be a list or a tuple, but it is {epilogue!r}")
    tensors: tuple[Any, ...] = ()
    ops: tuple[BareOp, ...] = ()
    for op in epilogue:
        if not isinstance(op, Op):
            raise TypeError(f"`epilogue` must list what andesite.epilogue makes, but has {op!r}")
        tensors += (op.tensor,)
        ops += ((op.kind, op.factor, op.low, op.high),)
    if len(ops) > _abi.EPILOGUE_OPS:
        raise _too_many_operations(len(ops))
    return tensors, ops


def put_together(operands: Mapping[str, Layout], bare: Sequence[BareOp]) -> list[Op]:
    """The caller's operations, each with the layout of its tensor."""
    ops = []
    for name, (kind, *numbers) in zip(EPILOGUE_NAMES, bare, strict=False):
        if kind not in KINDS:
            raise ValueError(f"`{name}` is of the kind {kind!r}, which andesite.epilogue lacks")
        if (name in operands) != (kind in KINDS_WITH_TENSOR):
            raise TypeError(f"`{name}` takes {'no' if name in operands else 'a'} tensor")
        tensor: Any = operands.get(name)
        reals = (c_real(number, f"each factor and bound of `{name}`") for number in numbers)
        ops.append(Op(kind, tensor, *reals))
    return ops


def steps(operands: Mapping[str, Layout], ops: Sequence[Op], **first: Op) -> dict[str, Op]:
    """All that follows the sums, by the name of the argument that asks for it."""
    named = dict(first)
    if "bias" in operands:
        named["bias"] = Op("add", factor=1.0)
    named.update(zip(EPILOGUE_NAMES, ops, strict=False))
    if len(named) > _abi.EPILOGUE_OPS:
        raise _too_many_operations(len(named))
    return named


def origins(named: Mapping[str, Op]) -> dict[str, str]:
    """The library counts a bias and a numeric scale among the epilogue's operations. Its caller
    does not."""
    return {theirs: f"`{ours}`" for theirs, ours in zip(EPILOGUE_NAMES, named, strict=False)}


def checked_out(out: Layout, shape: Shape, dtype: DataType) -> Layout:
    if out.shape != shape:
        raise ValueError(f"`out` has the shape {list(out.shape)}, but the result {list(shape)}")
    if out.dtype != dtype:
        raise TypeError(f"`out` is of {out.dtype.name}, but `out_dtype` is {dtype.name}")
    if out.elements and any(n > 1 and s == 0 for n, s in zip(shape, out.strides, strict=True)):
        raise ValueError("`out` is broadcast, so several of its elements share an address")
    return out
