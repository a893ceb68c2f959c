"""Reductions, scans and sorts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from andesite import _abi, _shapes
from andesite._abi import Algorithm
from andesite._layout import Layout
from andesite._plan import BOUNDARIES, Operation, Recipe
from andesite._run import operators, run
from andesite._types import TYPES, Array, DTypeLike, bits_of


def _combining(x: Layout, op: str, result: _shapes.Result) -> _abi.PrimitiveProblem:
    return _abi.PrimitiveProblem(
        op=_shapes.OPERATORS[op],
        count=x.elements,
        value_type=x.dtype.code,
        result_type=0 if result.dtype == x.dtype else result.dtype.code,
    )


def _along_rows(
    algorithm: Algorithm,
    problem: _abi.PrimitiveProblem,
    operands: Mapping[str, Layout],
    results: Mapping[str, Layout],
    members: Mapping[str, str],
) -> Recipe:
    """With several rows, each is a segment."""
    count, length = problem.count, (1, *next(iter(operands.values())).shape)[-1]
    if count in (0, length):
        problem.algorithm = algorithm
        return Recipe("primitive", problem, operands, results, members)
    problem.algorithm = Algorithm[f"SEGMENTED_{algorithm.name}"]
    problem.segments = count // length
    problem.offset_type = TYPES["int64"].code
    members = {**members, "offsets": BOUNDARIES}
    boundaries = range(0, count + 1, length)
    return Recipe("primitive", problem, operands, results, members, boundaries=boundaries)


def _describe_reduce(operands: Mapping[str, Layout], settings: tuple[str, Any]) -> Recipe:
    op, dtype = settings
    result = _shapes.reduce(operands["x"], op, dtype)
    problem = _combining(operands["x"], op, result)
    problem.algorithm = Algorithm.REDUCE
    members = {"values": "x", "values_out": "result"}
    return Recipe("primitive", problem, operands, {"result": Layout.packed(*result)}, members)


def _describe_scan(operands: Mapping[str, Layout], settings: tuple[str, bool, Any]) -> Recipe:
    op, exclusive, dtype = settings
    result = _shapes.scan(operands["x"], op, dtype)
    if exclusive and op == "min" and result.dtype.name == "bool":
        # It would start from the greatest byte, which is no bool.
        raise TypeError("an exclusive scan by min does not take bool: use 'prod'")
    return _along_rows(
        Algorithm.EXCLUSIVE_SCAN if exclusive else Algorithm.INCLUSIVE_SCAN,
        _combining(operands["x"], op, result),
        operands,
        {"result": Layout.packed(*result)},
        {"values": "x", "values_out": "result"},
    )


def _describe_sort(operands: Mapping[str, Layout], settings: tuple[bool]) -> Recipe:
    keys, values = operands["keys"], operands.get("values")
    problem = _abi.PrimitiveProblem(
        count=keys.elements,
        key_type=keys.dtype.code,
        value_type=bits_of(values.dtype).code if values else 0,  # They are only moved.
        descending=bool(settings[0]),
    )
    results = {
        f"{name}_out": Layout.packed(*result)
        for name, result in zip(operands, _shapes.sort(keys, values), strict=True)
    }
    members = {name: name for name in (*operands, *results)}
    return _along_rows(Algorithm.SORT, problem, operands, results, members)


_REDUCE = Operation(_describe_reduce, names=("x",), needs_packed=("x",))
_SCAN = Operation(_describe_scan, names=("x",), needs_packed=("x",))
_SORT = Operation(_describe_sort, names=("keys", "values"), needs_packed=("keys", "values"))


def reduce(x: Array, op: str = "sum", *, dtype: DTypeLike = None) -> Any:
    """Combines all the elements of `x` into an array without axes.

    Args:
        op: "sum", "prod", "min" or "max". A minimum or maximum is a NaN if any element is.
        dtype: That of a sum or product: of the same kind as `x`, and no narrower. By default
            floats keep their type, and integers widen to int64.
    """
    results = run(_REDUCE, (x,), (op, dtype))
    return operators().reduce(x, op, dtype=dtype) if results is None else results[0]


def scan(x: Array, op: str = "sum", *, exclusive: bool = False, dtype: DTypeLike = None) -> Any:
    """Combines each element with those before it along the last axis.

    Args:
        exclusive: Leaves each element out of its own result, so that a row starts with the
            identity of `op`.

    The other arguments are those of `reduce`.
    """
    results = run(_SCAN, (x,), (op, exclusive, dtype))
    if results is None:
        return operators().scan(x, op, exclusive=exclusive, dtype=dtype)
    return results[0]


def sort(keys: Array, values: Array | None = None, *, descending: bool = False) -> Any:
    """Sorts along the last axis, and returns the keys, or (keys, values).

    Equal keys keep their order in both directions. The two zeros are equal, and NaNs are the
    largest.

    Args:
        values: Of the shape of `keys`, and any type. Each moves with its key.
    """
    results = run(_SORT, (keys, values), (descending,))
    if results is None:
        return operators().sort(keys, values, descending=descending)
    return results[0] if values is None else tuple(results)
