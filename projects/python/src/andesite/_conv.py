"""Convolutions, in three directions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from andesite import _fusion
from andesite._conv_recipe import OPERATIONS
from andesite._plan import Operation
from andesite._run import operators, run
from andesite._types import Array, DTypeLike
from andesite.epilogue import Op

PerAxis: TypeAlias = int | Sequence[int]
Padding: TypeAlias = str | int | Sequence[int | Sequence[int]]


def _frozen(value: Any) -> Any:
    """With tuples for lists, so that a plan can be kept under it."""
    if not isinstance(value, (tuple, list)):
        return value
    return tuple([item if isinstance(item, int) else _frozen(item) for item in value])


def separated(
    function: str, arrays: tuple[Any, ...], settings: tuple[Any, ...], epilogue: Sequence[Op]
) -> tuple[Operation, tuple[Any, ...], tuple[Any, ...]]:
    """Deals out the parts of the epilogue. `arrays` are those that the function's operation names
    up to the bias, and `settings` the members of Settings before the epilogue."""
    operation = OPERATIONS[function]
    if arrays[1] is None:
        raise TypeError(f"`{operation.names[1]}` must be an array, and not None")
    tensors, ops = _fusion.taken_apart(epilogue)
    return operation, arrays + tensors, (*map(_frozen, settings[:4]), *settings[4:], ops)


def _convolve(
    function: str, arrays: tuple[Any, ...], settings: tuple[Any, ...], epilogue: Sequence[Op]
) -> Any:
    results = run(*separated(function, arrays, settings, epilogue))
    if results is None:
        return operators().convolve(function, arrays, settings, epilogue)
    return results[0] if results else arrays[2]


def conv(
    x: Array,
    w: Array,
    *,
    stride: PerAxis = 1,
    padding: Padding = 0,
    dilation: PerAxis = 1,
    groups: int = 1,
    bias: Array | None = None,
    epilogue: Sequence[Op] = (),
    out_dtype: DTypeLike = None,
    out: Array | None = None,
    channels_last: bool | None = None,
    kernel: str | None = None,
    max_workspace: int | None = None,
    split_k: int | None = None,
    stream_k: bool = False,
) -> Any:
    """Returns epilogue(x * w + bias), rounded once, where * is PyTorch's conv1d, conv2d or conv3d.

    Args:
        x: [N, C, ...] or [C, ...], with any strides. Channels-last is the fast layout.
        w: [K, C / groups, ...], of the type of `x`. Its axes say how many dimensions there are.
        stride: A number, or one for each axis.
        padding: "valid", "same", a number, or for each axis a number or a (before, after) pair.
        dilation: A number, or one for each axis.
        groups: It divides both C and K.
        bias: [K].
        epilogue: Operations from `andesite.epilogue`, whose tensors broadcast to the result.
        out_dtype: By default that of `out`, or else of `x`. But int8 gives int32.
        out: Receives the result, and is returned.
        channels_last: Whether a new result is. By default it is if either input is.

    The other arguments are those of `gemm`.
    """
    options = (out_dtype, channels_last, kernel, max_workspace, split_k, stream_k)
    settings = (None, stride, padding, dilation, groups, *options)
    return _convolve("conv", (x, w, out, bias), settings, epilogue)


def conv_backward_data(
    dy: Array,
    w: Array,
    x_shape: Sequence[int],
    *,
    stride: PerAxis = 1,
    padding: Padding = 0,
    dilation: PerAxis = 1,
    groups: int = 1,
    bias: Array | None = None,
    epilogue: Sequence[Op] = (),
    out_dtype: DTypeLike = None,
    out: Array | None = None,
    channels_last: bool | None = None,
    kernel: str | None = None,
    max_workspace: int | None = None,
    split_k: int | None = None,
    stream_k: bool = False,
) -> Any:
    """Returns the gradient of x in `conv(x, w)`, which is also the transposed convolution of `dy`.

    Args:
        dy: The gradient of that call's result.
        x_shape: That of x, which a stride leaves open.
        bias: [C].

    The other arguments are those of `conv`.
    """
    options = (out_dtype, channels_last, kernel, max_workspace, split_k, stream_k)
    settings = (x_shape, stride, padding, dilation, groups, *options)
    return _convolve("conv_backward_data", (dy, w, out, bias), settings, epilogue)


def conv_backward_weight(
    x: Array,
    dy: Array,
    w_shape: Sequence[int],
    *,
    stride: PerAxis = 1,
    padding: Padding = 0,
    dilation: PerAxis = 1,
    groups: int = 1,
    epilogue: Sequence[Op] = (),
    out_dtype: DTypeLike = None,
    out: Array | None = None,
    channels_last: bool | None = None,
    kernel: str | None = None,
    max_workspace: int | None = None,
    split_k: int | None = None,
    stream_k: bool = False,
) -> Any:
    """Returns the gradient of w in `conv(x, w)`. It is summed in float32, in a fixed order.

    Args:
        dy: The gradient of that call's result.
        w_shape: That of w, which a stride leaves open.

    The other arguments are those of `conv`.
    """
    options = (out_dtype, channels_last, kernel, max_workspace, split_k, stream_k)
    settings = (w_shape, stride, padding, dilation, groups, *options)
    return _convolve("conv_backward_weight", (x, dy, out, None), settings, epilogue)
