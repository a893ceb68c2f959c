"""Makes the 8-bit operands of a product, and their scales."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from andesite import _abi, _shapes
from andesite._layout import Layout, merged_axes, split_batch
from andesite._plan import Operation, Recipe
from andesite._run import operators, run
from andesite._types import Array, DTypeLike


def _describe(operands: Mapping[str, Layout], settings: tuple[Any, Any]) -> Recipe:
    x = operands["x"]
    output, scale = (Layout.packed(*result) for result in _shapes.quantize(x, *settings))
    results = {"output": output, "scale": scale}
    layouts = {"x": x, **results}
    batch, loops = split_batch(merged_axes(layouts, x.shape[:-2], before=2), layouts)

    def strides(name: str) -> tuple[int, int, int]:
        return layouts[name].stride(-2), layouts[name].stride(-1), batch.strides[name]

    problem = _abi.QuantizeProblem(
        rows=x.shape[-2],
        columns=x.shape[-1],
        batch=batch.size,
        input=_abi.Matrix(x.dtype.code, 0, *strides("x")),
        output=_abi.Matrix(output.dtype.code, 0, *strides("output")),
        scale=_abi.Scale(*scale.shape[-2:], *strides("scale")),
    )
    members = {"input": "x", "output": "output", "scale": "scale"}
    return Recipe("quantize", problem, operands, results, members, loops=loops)


_QUANTIZE = Operation(_describe, names=("x",))


def quantize(x: Array, dtype: DTypeLike, *, block: Sequence[int] | None = None) -> tuple[Any, Any]:
    """Returns (q, scale), where q * scale is x but for rounding.

    Args:
        x: [..., rows, columns], of float16, bfloat16 or float32.
        dtype: That of q: an fp8 type or int8.
        block: What one float32 factor covers: a row if None, or (1, 128), or (128, 128).
    """
    results = run(_QUANTIZE, (x,), (dtype, tuple(block) if isinstance(block, list) else block))
    q, scale = operators().quantize(x, dtype, block=block) if results is None else results
    return q, scale
