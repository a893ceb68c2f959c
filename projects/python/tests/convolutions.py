"""Convolutions in NumPy's float64, one tap of the filter at a time, and seeded problems."""

from typing import NamedTuple

import numpy as np
import torch

import andesite
from values import integers


class Problem(NamedTuple):
    x_shape: tuple
    w_shape: tuple
    stride: tuple
    padding: tuple  # a (before, after) for each axis
    dilation: tuple
    groups: int

    @classmethod
    def of(cls, x_shape, w_shape, stride=1, padding=(0, 0), dilation=1, groups=1):
        """With the same stride, padding and dilation along every axis."""
        each = (((one,) * (len(w_shape) - 2)) for one in (stride, padding, dilation))
        return cls(x_shape, w_shape, *each, groups)

    @property
    def keywords(self):
        return dict(zip(self._fields[2:], self[2:], strict=True))

    @property
    def y_shape(self):
        axes = zip(self.x_shape[2:], self.w_shape[2:], *self[2:5], strict=True)
        sizes = (len(range(0, n + sum(p) - d * (f - 1), s)) for n, f, s, p, d in axes)
        return self.x_shape[0], self.w_shape[0], *sizes

    def _grouped(self, array):
        batch, channels, *sizes = array.shape
        return array.reshape(batch, self.groups, channels // self.groups, *sizes)

    def exact(self, x, w, dy):
        """y, and the gradients of x and of w."""
        x, w, dy = (tensor.double().numpy() for tensor in (x, w, dy))
        padded = self._grouped(np.pad(x, [(0, 0), (0, 0), *self.padding]))
        w, dy = w.reshape(self.groups, len(w) // self.groups, *w.shape[1:]), self._grouped(dy)
        y, dx, dw = np.zeros(dy.shape), np.zeros(padded.shape), np.zeros(w.shape)
        at = "dhw"[: len(self.stride)]
        for tap in np.ndindex(*self.w_shape[2:]):
            steps = zip(tap, self.dilation, self.stride, self.y_shape[2:], strict=True)
            under = (..., *(slice(t * d, t * d + s * (n - 1) + 1, s) for t, d, s, n in steps))
            y += np.einsum(f"ngc{at},gkc->ngk{at}", padded[under], w[(..., *tap)])
            dx[under] += np.einsum(f"ngk{at},gkc->ngc{at}", dy, w[(..., *tap)])
            dw[(..., *tap)] = np.einsum(f"ngk{at},ngc{at}->gkc", dy, padded[under])
        inside = (slice(p, p + n) for (p, _), n in zip(self.padding, x.shape[2:], strict=True))
        found = (
            y.reshape(self.y_shape),
            dx[(..., *inside)].reshape(x.shape),
            dw.reshape(self.w_shape),
        )
        return tuple(map(torch.from_numpy, found))

    def calls(self, dtype=torch.half, lay_out=lambda tensor: tensor):
        """For each direction: its function, its arguments, and its exact result."""
        shapes = self.x_shape, self.w_shape, self.y_shape
        x, w, dy = (lay_out(integers(*shape, dtype=dtype)) for shape in shapes)
        functions = andesite.conv, andesite.conv_backward_data, andesite.conv_backward_weight
        arguments = (x, w), (dy, w, self.x_shape), (x, dy, self.w_shape)
        return list(zip(functions, arguments, self.exact(x, w, dy), strict=True))


def channels_last(tensor):
    memory = tensor.movedim(1, -1).clone(memory_format=torch.contiguous_format)
    return memory.movedim(-1, 1)


def small_problem(choose):
    dimensions = choose.randint(1, 3)

    def each(*choices):
        return tuple(choose.choice(choices) for _ in range(dimensions))

    groups, c, k = choose.choice([1, 1, 2, 3]), *(choose.choice([1, 3, 8]) for _ in "ck")
    filters, dilation = each(1, 2, 3), each(1, 1, 2)
    padding = tuple(zip(each(0, 0, 1, 3), each(0, 0, 1, 2), strict=True))
    sizes = [
        max(1, d * (f - 1) + 1 - sum(p)) + choose.randint(0, 6 // dimensions)
        for f, d, p in zip(filters, dilation, padding, strict=True)
    ]
    shapes = (choose.randint(1, 2), groups * c, *sizes), (groups * k, c, *filters)
    return Problem(*shapes, each(1, 1, 2, 4), padding, dilation, groups)
