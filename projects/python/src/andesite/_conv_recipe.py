"""Turns the arguments of the three convolutions into an andesite_conv_problem."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from andesite import _abi, _conv_shapes, _fusion
from andesite._conv_shapes import Convolution, Direction
from andesite._layout import Layout
from andesite._plan import Operation, Recipe, plan_options
from andesite._types import DTypeLike, Shape


class Settings(NamedTuple):
    """The arguments that are not arrays."""

    shape: Shape | None  # of the result, going backward
    stride: Any
    padding: Any
    dilation: Any
    groups: int
    out_dtype: DTypeLike
    channels_last: bool | None
    kernel: str | None
    max_workspace: int | None
    split_k: int | None
    stream_k: bool
    epilogue: Sequence[_fusion.BareOp] = ()


def _result(
    shape: Shape, found: Convolution, inputs: Sequence[Layout], out: Layout | None, wanted: Any
) -> Layout:
    """`wanted` is the argument `channels_last`."""
    axis = found.channel_axis
    _conv_shapes.expect_one_layout(out, wanted)
    if out is not None:
        return _fusion.checked_out(out, shape, found.dtype)
    if wanted is None:
        wanted = any(_conv_shapes.is_channels_last(x.shape, x.strides, axis) for x in inputs)
    return Layout(shape, _conv_shapes.dense_strides(shape, axis, bool(wanted)), found.dtype)


def _describe(
    direction: Direction, operands: Mapping[str, Layout], given: tuple[Any, ...]
) -> Recipe:
    settings = Settings(*given)
    first, second, computed = direction.roles
    members = {first: direction.arguments[0], second: direction.arguments[1]}
    inputs = [operands[name] for name in members.values()]
    ops = _fusion.put_together(operands, settings.epilogue)
    out = operands.get("out")
    found = _conv_shapes.convolution(
        direction,
        inputs[0],
        inputs[1],
        settings.shape,
        stride=settings.stride,
        padding=settings.padding,
        dilation=settings.dilation,
        groups=settings.groups,
        bias=operands.get("bias"),
        epilogue=ops,
        out_dtype=out.dtype if out and settings.out_dtype is None else settings.out_dtype,
    )
    result = _result(found.shapes[computed], found, inputs, out, settings.channels_last)
    dimensions = len(found.windows)
    layouts = {**operands, "out": result}
    for _ in range(dimensions if "bias" in layouts else 0):
        layouts["bias"] = layouts["bias"].unsqueezed(1)

    def tensor(name: str) -> _abi.ConvTensor:
        strides = map(layouts[name].stride, range(-2 - dimensions, 0))
        return _abi.ConvTensor(layouts[name].dtype.code, 0, tuple(strides))

    batch, in_channels, *sizes = (1, *found.shapes["x"])[-2 - dimensions :]
    problem = _abi.ConvProblem(
        direction=direction.code,
        dimensions=dimensions,
        batch=batch,
        in_channels=in_channels,
        out_channels=found.shapes["w"][0],
        groups=found.groups,
        **{role: tensor(name) for role, name in {**members, computed: "out"}.items()},
    )
    for index, window in enumerate(found.windows):
        problem.axes[index] = _abi.ConvAxis(sizes[index], *window)
    members["result"] = "out"
    steps = _fusion.steps(operands, ops)
    for index, (name, op) in enumerate(steps.items()):
        kind = _fusion.KINDS[op.kind]
        problem.epilogue[index] = _abi.ConvEpilogueOp(kind, 0, op.factor, op.low, op.high)
        if op.kind in _fusion.KINDS_WITH_TENSOR:
            problem.epilogue[index].tensor = tensor(name)
            members[_abi.TENSORS[index]] = name

    results = {} if out else {"out": result}
    origins = _fusion.origins(steps) | {"y": members.get("y", "y")}
    options = plan_options(
        settings.kernel, settings.max_workspace, settings.split_k, settings.stream_k
    )
    return Recipe("conv", problem, operands, results, members, options, origins=origins)


OPERATIONS = {
    direction.function: Operation(
        functools.partial(_describe, direction),
        names=(*direction.arguments[:2], "out", "bias", *_fusion.EPILOGUE_NAMES),
    )
    for direction in _conv_shapes.DIRECTIONS
}
