"""The shapes, types and layouts that convolutions take and give.

As in `_shapes`, sizes may be symbols. A convolution relates three tensors, x, w and y, and each
direction computes one of them from the other two.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from andesite import _shapes
from andesite._abi import CONV_AXES, ConvDirection
from andesite._shapes import whole
from andesite._types import TYPES, DataType, DTypeLike, Shape, data_type
from andesite.epilogue import Op

_AXIS_NAMES = ("depth", "height", "width")


class Direction(NamedTuple):
    function: str
    code: ConvDirection
    # Which of x, w and y the function's two arrays and its result are.
    roles: tuple[str, str, str]
    # Its names for the two arrays and, going backward, for the shape of the result.
    arguments: tuple[str, ...]


FORWARD = Direction("conv", ConvDirection.FORWARD, ("x", "w", "y"), ("x", "w"))
BACKWARD_DATA = Direction(
    "conv_backward_data", ConvDirection.BACKWARD_DATA, ("y", "w", "x"), ("dy", "w", "x_shape")
)
BACKWARD_WEIGHT = Direction(
    "conv_backward_weight", ConvDirection.BACKWARD_WEIGHT, ("x", "y", "w"), ("x", "dy", "w_shape")
)
DIRECTIONS = (FORWARD, BACKWARD_DATA, BACKWARD_WEIGHT)


class Window(NamedTuple):
    """How the filter moves along one axis. The members are those of andesite_conv_axis."""

    filter: int
    stride: int
    dilation: int
    padding_before: int
    padding_after: int


class Convolution(NamedTuple):
    shapes: dict[str, Shape]  # of x, w and y
    windows: list[Window]
    groups: int
    dtype: DataType  # of the result

    @property
    def channel_axis(self) -> int:
        """Counted from the end, since x and y may lack the batch."""
        return -1 - len(self.windows)


def shape_argument(shape: Any, name: str) -> Shape:
    if not isinstance(shape, (tuple, list)):
        raise TypeError(f"`{name}` must be a tuple or a list of sizes, but it is {shape!r}")
    return tuple(whole(size, name, 0) for size in shape)


def _per_axis(value: Any, name: str, dimensions: int) -> list[Any]:
    items = list(value) if isinstance(value, (tuple, list)) else [value]
    if len(items) not in (1, dimensions):
        advice = ". A (before, after) pair goes inside the list" if name == "padding" else ""
        raise ValueError(
            f"`{name}` is {value!r}, but must have one item, or one for each axis of this"
            f" {dimensions}D convolution{advice}"
        )
    return items * (dimensions // len(items))


def _padding_pair(item: Any) -> tuple[int, int]:
    pair = item if isinstance(item, (tuple, list)) else (item, item)
    if len(pair) != 2:
        raise ValueError(f"`padding` has {item!r}, but must have numbers or (before, after) pairs")
    return whole(pair[0], "padding", 0), whole(pair[1], "padding", 0)


def windows_of(w_shape: Shape, name: str, stride: Any, padding: Any, dilation: Any) -> list[Window]:
    """`name` is the argument that `w_shape` came from."""
    filters = tuple(w_shape)[2:]
    dimensions = len(filters)
    if not 1 <= dimensions <= CONV_AXES:
        raise ValueError(
            f"`{name}` gives the weights the shape {list(w_shape)}, but they must be"
            " [K, C / groups] and then 1 to 3 sizes of the filter"
        )
    strides = [whole(one, "stride", 1) for one in _per_axis(stride, "stride", dimensions)]
    dilations = [whole(one, "dilation", 1) for one in _per_axis(dilation, "dilation", dimensions)]
    if not isinstance(padding, str):
        pairs = [_padding_pair(item) for item in _per_axis(padding, "padding", dimensions)]
    elif padding == "valid":
        pairs = [(0, 0)] * dimensions
    elif padding != "same":
        raise ValueError(f"`padding` is {padding!r}, but must be 'same', 'valid' or numbers")
    elif any(one != 1 for one in strides):
        raise ValueError(f"`padding` is 'same', so `stride` must be 1, but it is {stride!r}")
    else:
        totals = [step * (size - 1) for step, size in zip(dilations, filters, strict=True)]
        pairs = [(total // 2, total - total // 2) for total in totals]
    return [
        Window(filters[axis], strides[axis], dilations[axis], *pairs[axis])
        for axis in range(dimensions)
    ]


def _output_size(size: int, window: Window, axis_name: str) -> int:
    for what, count in (("input", size), ("filter", window.filter)):
        if _shapes.is_plainly(count, 0):
            raise ValueError(f"the {what} along the {axis_name} is 0, but must be at least 1")
    padded = window.padding_before + size + window.padding_after
    last = padded - window.dilation * (window.filter - 1) - 1
    if last < 0:
        raise ValueError(
            f"along the {axis_name}, a filter of {window.filter} with a dilation of"
            f" {window.dilation} is wider than the padded input of {padded}"
        )
    return last // window.stride + 1


def _y_shape(
    x: Shape, w: Shape, windows: Sequence[Window], groups: int, names: dict[str, str]
) -> Shape:
    dimensions = len(windows)
    both = f"`{names['x']}` {list(x)} and `{names['w']}` {list(w)}"
    if len(x) not in (len(w), len(w) - 1):
        raise ValueError(
            f"{both} do not fit: a {dimensions}D convolution takes an input of {len(w)} axes, or"
            f" of {len(w) - 1} without the batch"
        )
    if (channels := x[-1 - dimensions]) != w[1] * groups:
        raise ValueError(
            f"{both} do not fit: the input has {channels} channels, but with `groups` of {groups}"
            f" the weights take {w[1] * groups}"
        )
    if w[0] % groups != 0:
        raise ValueError(
            f"`{names['w']}` {list(w)} has {w[0]} output channels, which {groups} groups do not"
            " divide"
        )
    sizes = map(_output_size, x[-dimensions:], windows, _AXIS_NAMES[-dimensions:])
    return (*x[: -1 - dimensions], w[0], *sizes)


def _result_type(direction: Direction, first: Any, second: Any, out_dtype: DTypeLike) -> DataType:
    names = direction.arguments
    dtype, other = map(_shapes.type_of, (first, second), names)
    if dtype != other:
        raise TypeError(
            f"`{names[0]}` is of {dtype.name} and `{names[1]}` of {other.name}, but they must be"
            " of one type"
        )
    if out_dtype is not None:
        return data_type(out_dtype, "`out_dtype`")
    return dtype if dtype.is_float else TYPES["int32"]


def convolution(
    direction: Direction,
    first: Any,
    second: Any,
    shape: Any = None,
    *,
    stride: Any,
    padding: Any,
    dilation: Any,
    groups: Any,
    bias: Any,
    epilogue: Sequence[Op],
    out_dtype: DTypeLike,
) -> Convolution:
    names = dict(zip(direction.roles, direction.arguments, strict=False))
    computed = direction.roles[2]
    shapes = {direction.roles[0]: tuple(first.shape), direction.roles[1]: tuple(second.shape)}
    if computed in names:
        shapes[computed] = shape_argument(shape, names[computed])
    groups = whole(groups, "groups", 1)
    windows = windows_of(shapes["w"], names["w"], stride, padding, dilation)
    y = _y_shape(shapes["x"], shapes["w"], windows, groups, names)
    given = shapes.setdefault("y", y)
    if given is not y and (len(given) != len(y) or given != y):
        raise ValueError(
            f"`dy` has the shape {list(given)}, but the convolution of {list(shapes['x'])} with"
            f" {list(shapes['w'])} gives {list(y)}"
        )

    dtype = _result_type(direction, first, second, out_dtype)
    found = Convolution(shapes, windows, groups, dtype)
    channels = shapes[computed][found.channel_axis]
    if bias is not None and (len(bias.shape) != 1 or bias.shape[0] != channels):
        raise _shapes.wrong_shape(bias, "bias", f"be [{channels}]: one for each channel")
    for name, tensor in _shapes.tensors_of(epilogue):
        _shapes.expect_broadcast(tensor, name, shapes[computed])
    return found


def expect_one_layout(out: Any, channels_last: Any) -> None:
    if channels_last not in (None, False, True):  # torch.contiguous_format would be true.
        raise TypeError(f"`channels_last` is {channels_last!r}, but must be a bool or None")
    if out is not None and channels_last is not None:
        raise ValueError("`channels_last` lays out a new result: give it or `out`, not both")


def is_channels_last(shape: Shape, strides: Shape, channel_axis: int) -> bool:
    """Whether each position's channels lie before the next position. As in PyTorch, the strides of
    axes of size 1 count, so that a network keeps its layout where it has only one channel."""
    if all(_shapes.is_plainly(size, 1) for size in shape[channel_axis:]):
        return False
    channel, *others = map(abs, strides[channel_axis:])
    steps = [step for step in others if not _shapes.is_plainly(step, 0)]
    span = channel * shape[channel_axis]
    return bool(steps and span > 0 and all(step >= span for step in steps))


def dense_strides(shape: Shape, channel_axis: int, channels_last: bool) -> Shape:
    order = list(range(-len(shape), 0))
    if channels_last:
        order.append(order.pop(channel_axis))
    sizes = [1 if _shapes.is_plainly(shape[axis], 0) else shape[axis] for axis in order]
    strides = {axis: math.prod(sizes[place + 1 :]) for place, axis in enumerate(order)}
    return tuple(strides[axis] for axis in sorted(order))
