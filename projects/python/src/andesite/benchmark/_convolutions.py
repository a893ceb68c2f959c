"""The raced convolutions, in bf16 and channels-last."""

from __future__ import annotations

from functools import partial
from typing import Any

import torch

import andesite
from andesite.benchmark._contest import Contest, bytes_of, rounding
from andesite.benchmark._shapes import Layer

# cuDNN may round partial sums of a weight's gradient to bf16.
TOLERANCE = 2**-6


def _channels_last(first: int, channels: int, size: int) -> torch.Tensor:
    return torch.randn(first, size, size, channels, dtype=torch.bfloat16).permute(0, 3, 1, 2)


def _in_pytorch(layer: Layer, x: torch.Tensor, w: torch.Tensor, dy: torch.Tensor) -> torch.Tensor:
    window = [layer.stride] * 2, [layer.filter // 2] * 2, [1, 1]
    if layer.direction == "forward":
        return torch.nn.functional.conv2d(x, w, None, *window, layer.groups)
    wanted = [layer.direction == "backward_data", layer.direction == "backward_weight", False]
    gradients = torch.ops.aten.convolution_backward(
        dy, x, w, None, *window, False, [0, 0], layer.groups, wanted
    )
    return gradients[wanted.index(True)]


def contest(layer: Layer) -> Contest:
    padding = layer.filter // 2
    output = (layer.size + 2 * padding - layer.filter) // layer.stride + 1
    x = _channels_last(layer.batch, layer.in_channels, layer.size)
    w = _channels_last(layer.out_channels, layer.in_channels // layer.groups, layer.filter)
    dy = _channels_last(layer.batch, layer.out_channels, output)
    calls: dict[str, tuple[Any, ...]] = {
        "forward": (dy, andesite.conv, x, w),
        "backward_data": (x, andesite.conv_backward_data, dy, w, x.shape),
        "backward_weight": (w, andesite.conv_backward_weight, x, dy, w.shape),
    }
    like, function, *arguments = calls[layer.direction]
    out = torch.empty_like(like)
    geometry = {"stride": layer.stride, "padding": padding, "groups": layer.groups}

    torch.backends.cudnn.benchmark = False
    expected = _in_pytorch(layer, x.float(), w.float(), dy.float())
    torch.backends.cudnn.benchmark = True  # The peer tunes itself.
    return Contest(
        partial(function, *arguments, out=out, **geometry),
        partial(_in_pytorch, layer, x, w, dy),
        out,
        expected,
        rounding(expected, TOLERANCE),
        flops=2 * dy.numel() * w[0].numel(),
        bytes=bytes_of(x, w, dy),
    )
