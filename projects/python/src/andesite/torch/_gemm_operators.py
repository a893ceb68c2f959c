"""The operators for matrix products."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch

import andesite
from andesite import _shapes
from andesite.torch._definition import fake_result
from andesite.torch._fused import PLAN_SETTINGS, SPLIT_SETTINGS, Fused, Given
from andesite.torch._gemm_gradients import gradients, worth_saving

_OPTIONAL = ("bias", "scale_a", "scale_b")
_SETTINGS = (
    "ScalarType? out_dtype=None, float? factor_a=None, float? factor_b=None,"
    " bool batch_invariant=False, bool fast_accumulation=False, bool allow_tf32=False,"
    f" {PLAN_SETTINGS}"
)


def _translate(given: Given) -> None:
    for side in "ab":
        if (factor := given.pop(f"factor_{side}", None)) is not None:
            if given.get(f"scale_{side}") is not None:
                raise ValueError(
                    f"`factor_{side}` takes the place of `scale_{side}`: give only one"
                )
            given[f"scale_{side}"] = factor


def _define(function: Callable[..., Any], matrices: Sequence[str], settings: str) -> None:
    def fake(given: Given, inputs: Sequence[Any]) -> torch.Tensor:
        deciding = (*matrices, *_OPTIONAL, "out_dtype", "epilogue")
        infer = getattr(_shapes, function.__name__)
        return fake_result(infer(**{name: given.get(name) for name in deciding}), inputs)

    required = dict.fromkeys(matrices, "Tensor")
    Fused(
        function, required, _OPTIONAL, settings, _translate, fake, worth_saving, gradients
    ).define()


_define(andesite.gemm, ("a", "b"), f"{_SETTINGS}, {SPLIT_SETTINGS}")
_define(andesite.grouped_gemm, ("a", "b", "offsets"), _SETTINGS)
