"""The gradients of the three convolutions, which are the three convolutions.

The sum of y times conv(x, w) is linear in each of x, w and y, and each direction is its derivative
by one of them. So the gradient of an input is the direction that computes that input, with the
result's gradient in the place of the result.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

import andesite
from andesite._conv_shapes import DIRECTIONS, Direction, is_channels_last
from andesite.torch import _epilogue_gradients
from andesite.torch._definition import stand_in
from andesite.torch._fused import Given
from andesite.torch._products import Batched

_COMPUTING = {direction.roles[2]: direction for direction in DIRECTIONS}
# The kernel and the split are not among them, since they suit only one direction.
_KEPT = ("stride", "padding", "dilation", "groups", "max_workspace")


def _channel_axis(given: Given) -> int:
    return 1 - (given["w"].dim() if "w" in given else len(given["w_shape"]))


def worth_saving(direction: Direction, given: Given) -> Given:
    """An input is read only for the gradient of the other, or to recompute the sums."""
    first, second = names = direction.arguments[:2]
    axis = _channel_axis(given)
    kept = _epilogue_gradients.worth_saving(given)
    kept["layouts"] = [is_channels_last(given[n].shape, given[n].stride(), axis) for n in names]
    if not _epilogue_gradients.recomputes(given["epilogue"]):
        for name, other in ((first, second), (second, first)):
            if not given[other].requires_grad:
                kept[name] = stand_in(given[name])
    return kept


def gradients(
    direction: Direction, gradient: Tensor, given: Given, needs: Mapping[str, Any]
) -> dict[str, Any]:
    names, axis = direction.arguments[:2], _channel_axis(given)
    settings = {name: given[name] for name in _KEPT}
    is_fast_layout = any(given["layouts"])

    def recomputed() -> Tensor:
        own = {name: given[name] for name in (*direction.arguments, "bias") if name in given}
        function = getattr(andesite, direction.function)
        return function(**own, **settings, out_dtype=torch.float32, channels_last=is_fast_layout)

    broadcast = Batched(given)
    gradient, of_tensors = _epilogue_gradients.back_through(
        gradient, given["epilogue"], needs, recomputed, broadcast, torch.float32
    )
    found: dict[str, Any] = {"tensors": of_tensors}
    if needs.get("bias"):
        found["bias"] = broadcast.collect(gradient.movedim(axis, -1), given["bias"])
    if not any(needs[name] for name in names):
        return found

    gradient = gradient.to(given[names[0]].dtype)
    if is_fast_layout:  # One copy costs less than two slow kernels.
        gradient = gradient.movedim(axis, -1).contiguous().movedim(-1, axis)
    tensors = dict(zip(direction.roles, (given[names[0]], given[names[1]], gradient), strict=True))
    for name, role, layout in zip(names, direction.roles, given["layouts"], strict=False):
        if needs[name]:
            other = _COMPUTING[role]
            arguments = (tensors[other.roles[0]], tensors[other.roles[1]], tensors[role].shape)
            found[name] = getattr(andesite, other.function)(
                *arguments[: len(other.arguments)], **settings, channels_last=layout
            )
    return found
