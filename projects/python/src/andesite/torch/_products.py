"""Where the gradients of a batched product and those of a grouped one differ.

Both classes have these methods:

    scaled         gives the scale of A or B the two last axes of its matrix
    bias           gives the bias the shape of a tensor of the epilogue
    spread         gives a tensor of the epilogue a shape that broadcasts to the result
    collect        sums a gradient of the result's shape into that of such a tensor
    a_gradient, b_gradient
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

import andesite
from andesite._shapes import has_one_element, is_plainly
from andesite.torch._definition import wide_type

# A piece of a group is K of a product, which the fast kernels take in multiples of this.
_PIECE_ALIGNMENT = 16


def _settings(given: Mapping[str, Any], factor: float) -> dict[str, Any]:
    """The kernel and the split are not among them, since they suit only the forward shapes."""
    kept = {name: given[name] for name in ("allow_tf32", "batch_invariant", "max_workspace")}
    return {**kept, "scale_a": None if factor == 1 else factor}


def summed_to(terms: Tensor, shape: Sequence[int]) -> Tensor:
    """`sum_to_size`, also for sizes that depend on data."""
    axes = [
        axis
        for axis in range(-terms.dim(), 0)
        if -axis > len(shape) or is_plainly(shape[axis], 1) or shape[axis] != terms.shape[axis]
    ]
    return (terms.sum(axes, keepdim=True) if axes else terms).reshape(shape)


class Batched:
    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given = given

    def scaled(self, side: str, matrix: Tensor, scale: Tensor) -> tuple[Tensor, Tensor]:
        return matrix, scale.reshape(1, 1) if has_one_element(scale) else scale

    def bias(self, bias: Tensor) -> Tensor:
        return bias

    def spread(self, tensor: Tensor) -> Tensor:
        return tensor

    def collect(self, gradient: Tensor, like: Tensor) -> Tensor:
        return summed_to(gradient.to(torch.promote_types(gradient.dtype, like.dtype)), like.shape)

    def a_gradient(self, gradient: Tensor, b: Tensor, factor: float) -> Tensor:
        return andesite.gemm(gradient, b.mT, **_settings(self._given, factor))

    def b_gradient(self, gradient: Tensor, a: Tensor, b: Tensor, factor: float) -> Tensor:
        if b.dim() == 2:
            # The sum over the batch becomes part of the product's own.
            a, gradient = a.flatten(0, -2), gradient.flatten(0, -2)
        settings = _settings(self._given, factor)
        # For `weight.T`, autograd would otherwise copy the gradient into the weight's layout.
        if b.stride(-2) == 1:
            return andesite.gemm(gradient.mT, a, **settings).mT
        return andesite.gemm(a.mT, gradient, **settings)


def _segment_sums(terms: Tensor, ends: Tensor) -> Tensor:
    """Unlike `index_add`, it gives the same bits on every run."""
    bounds = functional.pad(ends, (1, 0))
    return torch.segment_reduce(terms.contiguous(), "sum", offsets=bounds, unsafe=True)


class Grouped:
    """Rows after the last group may hold anything, NaNs too, and reach no gradient."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given = given
        self._rows, self._groups = given["a"].shape[0], given["b"].shape[0]
        # These are the ends that the kernels make of bad offsets.
        self._ends = given["offsets"].long().clamp(0, self._rows).cummax(0).values

    def _indices(self, count: int) -> Tensor:
        return torch.arange(count, device=self._ends.device)

    def _group_of_rows(self) -> Tensor:
        """G stands for no group."""
        return torch.searchsorted(self._ends, self._indices(self._rows), right=True)

    def _only_grouped(self, terms: Tensor) -> Tensor:
        return terms.where((self._group_of_rows() < self._groups)[:, None], 0)

    def scaled(self, side: str, matrix: Tensor, scale: Tensor) -> tuple[Tensor, Tensor]:
        if side == "a":
            matrix = self._only_grouped(matrix)
        if has_one_element(scale):
            return matrix, scale.reshape(1, 1)
        while scale.dim() < matrix.dim():
            scale = scale.unsqueeze(1)
        return matrix, self._only_grouped(scale) if side == "a" else scale

    def bias(self, bias: Tensor) -> Tensor:
        return bias.unsqueeze(1) if bias.dim() == 2 else bias

    def spread(self, tensor: Tensor) -> Tensor:
        if tensor.dim() < 3:
            return tensor
        if tensor.shape[0] == 1:
            return tensor[0]
        with_spare = functional.pad(tensor, (0, 0, 0, 0, 0, 1)).expand(-1, self._rows, -1)
        return with_spare[self._group_of_rows(), self._indices(self._rows)]

    def collect(self, gradient: Tensor, like: Tensor) -> Tensor:
        gradient = self._only_grouped(gradient.to(wide_type(gradient)))
        if like.dim() < 3 or like.shape[0] == 1:
            return summed_to(gradient, like.shape)
        if is_plainly(like.shape[1], 1):
            return summed_to(_segment_sums(gradient, self._ends)[:, None], like.shape)
        is_own = self._indices(self._groups)[:, None] == self._group_of_rows()
        return summed_to(gradient, like.shape[1:]).where(is_own[..., None], 0)

    def a_gradient(self, gradient: Tensor, b: Tensor, factor: float) -> Tensor:
        settings = _settings(self._given, factor)
        return andesite.grouped_gemm(gradient, b.mT, self._given["offsets"], **settings)

    def b_gradient(self, gradient: Tensor, a: Tensor, b: Tensor, factor: float) -> Tensor:
        """Here the groups lie along K, which no kernel takes. So they are cut into pieces of one
        length, padded with zeros, and the pieces' products are summed by group. That length is
        above the groups' mean, so 2 G pieces are enough for any offsets."""
        if self._groups == 0:
            return torch.zeros_like(b)
        length = (self._rows // (self._groups * _PIECE_ALIGNMENT) + 1) * _PIECE_ALIGNMENT
        starts = functional.pad(self._ends, (1, 0))[:-1]
        counts = (self._ends - starts + length - 1) // length
        piece_ends = counts.cumsum(0)
        pieces = self._indices(2 * self._groups)
        group = torch.searchsorted(piece_ends, pieces, right=True).clamp(max=self._groups - 1)
        first_rows = starts[group] + (pieces - (piece_ends - counts)[group]) * length
        rows = first_rows[:, None] + self._indices(length)
        rows = rows.where(rows < self._ends[group, None], self._rows)

        left, right = (functional.pad(matrix, (0, 0, 0, 1))[rows] for matrix in (a, gradient))
        settings = _settings(self._given, factor)
        products = andesite.gemm(left.mT, right, out_dtype=wide_type(a), **settings)
        return _segment_sums(products, piece_ends)
