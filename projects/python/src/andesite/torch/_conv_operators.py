"""The operators for convolutions."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import torch

import andesite
from andesite import _conv_shapes, _shapes
from andesite._conv_shapes import Direction
from andesite.torch import _conv_gradients
from andesite.torch._definition import fake_result
from andesite.torch._fused import PLAN_SETTINGS, SPLIT_SETTINGS, Fused, Given

_SETTINGS = (
    "int[1] stride=1, int[1] padding=0, int[1]? padding_after=None, int[1] dilation=1,"
    " int groups=1, ScalarType? out_dtype=None, bool? channels_last=None,"
    f" {PLAN_SETTINGS}, {SPLIT_SETTINGS}"
)
# The dispatcher drops the arguments that have them.
_DEFAULTS = {"stride": 1, "padding": [0], "dilation": 1, "groups": 1}


def _translate(given: Given) -> None:
    for name, default in _DEFAULTS.items():
        given.setdefault(name, default)
    if (after := given.pop("padding_after", None)) is None:
        return
    if len(after) != len(given["padding"]):
        raise ValueError(
            f"`padding_after` is {after}, but must have as many items as `padding`,"
            f" {given['padding']}"
        )
    given["padding"] = list(zip(given["padding"], after, strict=True))


def _fake(direction: Direction, given: Given, inputs: Sequence[Any]) -> torch.Tensor:
    found = _conv_shapes.convolution(
        direction,
        *(given[name] for name in direction.arguments),
        **{name: given.get(name) for name in (*_DEFAULTS, "bias", "out_dtype")},
        epilogue=given["epilogue"],
    )
    shape, axis = found.shapes[direction.roles[2]], found.channel_axis
    if (last := given.get("channels_last")) is None:
        last = any(_conv_shapes.is_channels_last(x.shape, x.stride(), axis) for x in inputs[:2])
    result = fake_result(_shapes.Result(shape, found.dtype), inputs)
    return result.new_empty_strided(shape, _conv_shapes.dense_strides(shape, axis, last))


for _direction in _conv_shapes.DIRECTIONS:
    Fused(
        function=getattr(andesite, _direction.function),
        required=dict(zip(_direction.arguments, ("Tensor", "Tensor", "SymInt[]"), strict=False)),
        optional=() if _direction is _conv_shapes.BACKWARD_WEIGHT else ("bias",),
        settings=_SETTINGS,
        translate=_translate,
        fake=functools.partial(_fake, _direction),
        worth_saving=functools.partial(_conv_gradients.worth_saving, _direction),
        gradients=functools.partial(_conv_gradients.gradients, _direction),
    ).define()
