"""Turns the arguments of `gemm` and `grouped_gemm` into an andesite_gemm_problem."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from andesite import _abi, _fusion, _shapes
from andesite._abi import GemmFlag
from andesite._layout import ALIGNMENT, Axis, Layout, merged_axes, split_batch
from andesite._library import c_real
from andesite._plan import Operation, Recipe, plan_options
from andesite._types import DTypeLike
from andesite.epilogue import Op


class Settings(NamedTuple):
    """The arguments that are not arrays."""

    out_dtype: DTypeLike
    batch_invariant: bool
    fast_accumulation: bool
    allow_tf32: bool
    kernel: str | None
    max_workspace: int | None
    split_k: int | None
    stream_k: bool
    # The scales that were given as numbers.
    factor_a: float | None = None
    factor_b: float | None = None
    epilogue: Sequence[_fusion.BareOp] = ()


def _scaling(settings: Settings) -> dict[str, Op]:
    """The scales that are numbers, as one step of the epilogue."""
    factors = {"scale_a": settings.factor_a, "scale_b": settings.factor_b}
    given = {name: c_real(one, f"`{name}`") for name, one in factors.items() if one is not None}
    return {" * ".join(given): Op("scale", factor=math.prod(given.values()))} if given else {}


def _result(operands: Mapping[str, Layout], settings: Settings, ops: list[Op]) -> Layout:
    out = operands.get("out")
    out_dtype = out.dtype if out and settings.out_dtype is None else settings.out_dtype
    infer: Any = _shapes.grouped_gemm if "offsets" in operands else _shapes.gemm
    shape, dtype = infer(
        *(operands[name] for name in ("a", "b", "offsets") if name in operands),
        bias=operands.get("bias"),
        scale_a=operands.get("scale_a", settings.factor_a),
        scale_b=operands.get("scale_b", settings.factor_b),
        out_dtype=out_dtype,
        epilogue=ops,
    )
    return Layout.packed(shape, dtype) if out is None else _fusion.checked_out(out, shape, dtype)


def _by_group(layouts: dict[str, Layout]) -> None:
    """Gives the short forms of `grouped_gemm` the axes [G, rows, columns]."""
    if "scale_a" in layouts and len(layouts["scale_a"].shape) == 1:
        layouts["scale_a"] = layouts["scale_a"].unsqueezed(1)
    if "bias" in layouts and len(layouts["bias"].shape) == 2:
        layouts["bias"] = layouts["bias"].unsqueezed(1)
    while "scale_b" in layouts and len(layouts["scale_b"].shape) < 3:
        layouts["scale_b"] = layouts["scale_b"].unsqueezed(1)


def _axes(layouts: dict[str, Layout], grouped: bool) -> tuple[Axis, Axis, list[Axis]]:
    """The rows, the batch, and the loops. Matrices that share B become one tall matrix if their
    rows are evenly spaced, which fills the tiles when each has few."""
    *batch, m, _ = layouts["out"].shape
    of_b = [name for name in ("b", "scale_b") if name in layouts]
    # The second axis from the end is K in these, and not M.
    along_m = layouts | {
        name: layouts[name]._replace(shape=(*layouts[name].shape[:-2], 1, 1))
        for name in of_b
        if len(layouts[name].shape) >= 2
    }
    if grouped:
        return Axis.of(along_m, -2, m), Axis.of(layouts, -3, layouts["b"].shape[0]), []
    axes = merged_axes(along_m, (*batch, m), before=1)
    shares_b = axes and not any(axes[-1].strides[name] for name in of_b)
    rows = axes.pop() if shares_b else Axis.without_strides(layouts, 1)
    return rows, *split_batch(axes, layouts)


def _flags(layouts: Mapping[str, Layout], settings: Settings, loops: list[Axis]) -> int:
    def is_unaligned(name: str) -> bool:
        steps = (axis.strides[name] * layouts[name].dtype.size for axis in loops)
        return not layouts[name].aligned or any(step % ALIGNMENT for step in steps)

    wanted = {
        GemmFlag.GROUPED_ROWS: "offsets" in layouts,
        GemmFlag.BATCH_INVARIANT: settings.batch_invariant,
        GemmFlag.FAST_ACCUMULATION: settings.fast_accumulation,
        GemmFlag.ALLOW_TF32: settings.allow_tf32,
        GemmFlag.UNALIGNED_A: is_unaligned("a"),
        GemmFlag.UNALIGNED_B: is_unaligned("b"),
    }
    return sum(flag for flag, is_set in wanted.items() if is_set)


def _describe(operands: Mapping[str, Layout], given: tuple[Any, ...]) -> Recipe:
    settings = Settings(*given)
    ops = _fusion.put_together(operands, settings.epilogue)
    out = _result(operands, settings, ops)
    steps = _fusion.steps(operands, ops, **_scaling(settings))
    layouts = {**operands, "out": out}
    if "offsets" in layouts:
        _by_group(layouts)
    rows, batch, loops = _axes(layouts, "offsets" in layouts)

    def strides(name: str) -> tuple[int, int, int]:
        row = layouts[name].stride(-2) if name in ("b", "scale_b") else rows.strides[name]
        return row, layouts[name].stride(-1), batch.strides[name]

    def matrix(name: str) -> _abi.Matrix:
        return _abi.Matrix(layouts[name].dtype.code, 0, *strides(name))

    k, n = layouts["b"].shape[-2:]
    problem = _abi.GemmProblem(
        m=rows.size, n=n, k=k, batch=batch.size, flags=_flags(layouts, settings, loops)
    )
    problem.a, problem.b, problem.c = map(matrix, ("a", "b", "out"))
    members = {"a": "a", "b": "b", "c": "out"}
    if "offsets" in layouts:
        members["offsets"] = "offsets"
    for member, name in (("a_scale", "scale_a"), ("b_scale", "scale_b")):
        if name not in layouts or layouts[name].elements == 0:
            continue
        height, width = (1, 1, *layouts[name].shape)[-2:]
        if name == "scale_a":
            height = rows.size if width > 1 or rows.strides[name] else 1
        setattr(problem, member, _abi.Scale(height, width, *strides(name)))
        members[member] = name
    for index, (name, op) in enumerate(steps.items()):
        kind = _fusion.KINDS[op.kind]
        problem.epilogue[index] = _abi.EpilogueOp(kind, 0, op.factor, op.low, op.high)
        if op.kind in _fusion.KINDS_WITH_TENSOR:
            problem.epilogue[index].tensor = matrix(name)
            members[_abi.TENSORS[index]] = name

    results = {} if "out" in operands else {"out": out}
    origins = _fusion.origins(steps)
    options = plan_options(
        settings.kernel, settings.max_workspace, settings.split_k, settings.stream_k
    )
    return Recipe("gemm", problem, operands, results, members, options, loops, origins=origins)


GEMM = Operation(
    _describe,
    names=("a", "b", "offsets", "out", "scale_a", "scale_b", "bias", *_fusion.EPILOGUE_NAMES),
    needs_packed=("offsets",),
)
