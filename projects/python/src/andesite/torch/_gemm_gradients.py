"""The gradients of `gemm` and `grouped_gemm`.

All that is here can be traced, captured and differentiated again: no element reaches the host.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

import andesite
from andesite._shapes import SCALE_BLOCK, fits
from andesite.torch import _epilogue_gradients
from andesite.torch._definition import stand_in, wide_type
from andesite.torch._fused import Given
from andesite.torch._products import Batched, Grouped, summed_to


class _Scaled:
    """A matrix and its scale. `value` is their product."""

    def __init__(self, matrix: Tensor, scale: Tensor) -> None:
        self._matrix, self._scale = matrix, scale
        self._blocked = [
            axis for axis in (-2, -1) if not fits(scale.shape[axis], matrix.shape[axis])
        ]
        for axis in self._blocked:
            scale = scale.repeat_interleave(SCALE_BLOCK, axis).narrow(axis, 0, matrix.shape[axis])
        self._factors = scale
        self.value = matrix * scale

    def matrix_gradient(self, gradient: Tensor) -> Tensor:
        return gradient * self._factors

    def scale_gradient(self, gradient: Tensor) -> Tensor:
        terms = gradient * self._matrix
        for axis in self._blocked:
            blocks = self._scale.shape[axis]
            missing = blocks * SCALE_BLOCK - terms.shape[axis]
            terms = functional.pad(terms, (0, 0) * (-1 - axis) + (0, missing))
            terms = terms.unflatten(axis, (blocks, SCALE_BLOCK)).sum(axis)
        return summed_to(terms, self._scale.shape)


def _of_operands(
    gradient: Tensor, given: Mapping[str, Any], needs: Mapping[str, Any], product: Batched | Grouped
) -> dict[str, Tensor]:
    """From the gradient of the scaled product. Autograd sums those of a broadcast A or B."""
    scales = {side: given[f"scale_{side}"] for side in "ab"}
    factor = math.prod([scale for scale in scales.values() if isinstance(scale, float)])
    dtype = given["a"].dtype
    if dtype.itemsize == 1 or any(isinstance(scale, Tensor) for scale in scales.values()):
        dtype = torch.float32
    gradient = gradient.to(dtype)
    values = {side: given[side].to(dtype) for side in "ab"}
    scaled = {
        side: _Scaled(*product.scaled(side, values[side], scale))
        for side, scale in scales.items()
        if isinstance(scale, Tensor)
    }
    values |= {side: operand.value for side, operand in scaled.items()}

    found = {}
    for side in "ab":
        if not (needs[side] or needs.get(f"scale_{side}")):
            continue
        if side == "a":
            of_value = product.a_gradient(gradient, values["b"], factor)
        else:
            of_value = product.b_gradient(gradient, values["a"], values["b"], factor)
        if needs[side]:
            found[side] = scaled[side].matrix_gradient(of_value) if side in scaled else of_value
        if needs.get(f"scale_{side}"):
            of_scale = scaled[side].scale_gradient(of_value)
            found[f"scale_{side}"] = of_scale.reshape(scales[side].shape)
    return found


def _recomputed(given: Mapping[str, Any]) -> Tensor:
    """The epilogue's input, which the fused kernel never stored."""
    function: Any = andesite.grouped_gemm if "offsets" in given else andesite.gemm
    # A kernel that was named may lack the wider result.
    changes = {"epilogue": (), "out_dtype": wide_type(given["a"]), "kernel": None}
    return function(**{**given, **changes})


def worth_saving(given: Given) -> Given:
    """With stand-ins for what `gradients` does not read, such as the input of a frozen layer."""
    kept = _epilogue_gradients.worth_saving(given)
    others = (given[name] for name in ("b", "scale_a", "scale_b"))
    is_read = any(map(_epilogue_gradients.needs_gradient, others))
    if not (is_read or _epilogue_gradients.recomputes(given["epilogue"])):
        kept["a"] = stand_in(given["a"])
    return kept


def gradients(
    gradient: Tensor, given: Mapping[str, Any], needs: Mapping[str, Any]
) -> dict[str, Any]:
    """`given` has the public function's arguments. `needs` and the result go by the operator's."""
    product = Grouped(given) if "offsets" in given else Batched(given)
    wide = wide_type(given["a"])
    gradient, of_tensors = _epilogue_gradients.back_through(
        gradient, given["epilogue"], needs, lambda: _recomputed(given), product, wide
    )
    found: dict[str, Any] = {"tensors": of_tensors}
    if needs.get("bias"):
        bias = given["bias"]
        found["bias"] = product.collect(gradient, product.bias(bias)).reshape(bias.shape)
    return found | _of_operands(gradient, given, needs, product)
