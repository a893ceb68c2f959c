"""Where an array's elements lie, and how the axes of several arrays can be walked together."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from andesite._types import DataType, Shape

# The fast kernels need addresses that are multiples of this.
ALIGNMENT = 16


class Layout(NamedTuple):
    shape: Shape
    strides: Shape  # in elements
    dtype: DataType
    aligned: bool = True

    @classmethod
    def packed(cls, shape: Shape, dtype: DataType, aligned: bool = True) -> Layout:
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        return cls(tuple(shape), tuple(max(stride, 1) for stride in strides), dtype, aligned)

    @property
    def elements(self) -> int:
        return math.prod(self.shape)

    @property
    def is_packed(self) -> bool:
        packed = Layout.packed(self.shape, self.dtype)
        return self.elements == 0 or all(
            self.stride(axis) == packed.stride(axis) for axis in range(-len(self.shape), 0)
        )

    def stride(self, axis: int) -> int:
        """That of an axis counted from the end: 0 where the array is broadcast along it."""
        return self.strides[axis] if -axis <= len(self.shape) and self.shape[axis] != 1 else 0

    def unsqueezed(self, axis: int) -> Layout:
        return self._replace(
            shape=(*self.shape[:axis], 1, *self.shape[axis:]),
            strides=(*self.strides[:axis], 0, *self.strides[axis:]),
        )


class Axis(NamedTuple):
    """One or more axes that all the operands of a call have, or are broadcast along."""

    size: int
    strides: Mapping[str, int]

    @classmethod
    def of(cls, layouts: Mapping[str, Layout], axis: int, size: int) -> Axis:
        return cls(size, {name: layout.stride(axis) for name, layout in layouts.items()})

    @classmethod
    def without_strides(cls, names: Iterable[str], size: int) -> Axis:
        return cls(size, dict.fromkeys(names, 0))


def merged_axes(layouts: Mapping[str, Layout], sizes: Shape, *, before: int) -> list[Axis]:
    """The fewest axes, outermost first, that reach what those of `sizes` reach. They come `before`
    so many other axes of each layout."""
    if 0 in sizes:
        return [Axis.without_strides(layouts, 0)]
    merged: list[Axis] = []
    for index, size in enumerate(sizes, start=-before - len(sizes)):
        if size == 1:
            continue
        axis = Axis.of(layouts, index, size)
        if merged and all(
            merged[-1].strides[name] == stride * size for name, stride in axis.strides.items()
        ):
            axis = Axis(merged.pop().size * size, axis.strides)
        merged.append(axis)
    return merged


def split_batch(axes: list[Axis], names: Iterable[str]) -> tuple[Axis, list[Axis]]:
    """The library has one batch axis. It gets the longest, and the others take a launch a step."""
    *loops, batch = sorted(axes, key=lambda axis: axis.size) or [Axis.without_strides(names, 1)]
    return batch, loops
