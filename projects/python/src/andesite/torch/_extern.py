"""The functions that Inductor's generated code calls, with the arguments in ATen's order."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

import andesite
from andesite import epilogue


def _plain(a: Tensor, b: Tensor, **settings: Any) -> dict[str, Any]:
    return {"a": a, "b": b, **settings}


def _added(
    bias: Tensor, a: Tensor, b: Tensor, *, alpha: float, beta: float, **settings: Any
) -> dict[str, Any]:
    scaling = [] if alpha == 1 else [epilogue.scale(alpha)]
    return _plain(a, b, epilogue=[*scaling, epilogue.add(bias, beta)], **settings)


def _scaled(
    a: Tensor,
    b: Tensor,
    scale_a: Tensor,
    scale_b: Tensor,
    bias: Tensor | None = None,
    **settings: Any,
) -> dict[str, Any]:
    return _plain(a, b, scale_a=scale_a, scale_b=scale_b, bias=bias, **settings)


# For each product, by Inductor's name for it, what turns its arguments into those of `gemm`.
GEMM_ARGUMENTS: dict[str, Callable[..., dict[str, Any]]] = {
    "mm": _plain,
    "bmm": _plain,
    "int_mm": _plain,
    "addmm": _added,
    "baddbmm": _added,
    "scaled_mm": _scaled,
}


def function_for(product: str) -> Callable[..., None]:
    gemm_arguments, label = GEMM_ARGUMENTS[product], f"andesite::{product}"

    def run(*inputs: Tensor, kernel: str | None = None, **settings: Any) -> None:
        if torch.is_grad_enabled():
            with torch.no_grad():
                return run(*inputs, kernel=kernel, **settings)
        arguments = gemm_arguments(*inputs, **settings)
        with torch._C._profiler._RecordFunctionFast(label):
            try:
                andesite.gemm(kernel=kernel, **arguments)
            except ValueError:
                if kernel is None:
                    raise
                # It won on other strides or addresses. The library's own choice takes any.
                andesite.gemm(**arguments)
        return None

    return run
