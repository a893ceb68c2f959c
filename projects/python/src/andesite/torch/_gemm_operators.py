"""The operators for matrix products.

A list of tensors can have no default in a schema, and an optional one is hidden from the
dispatcher. So each product has two operators, one with an epilogue and one without.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

import andesite
from andesite import _shapes
from andesite.epilogue import Op
from andesite.torch import _gemm_gradients
from andesite.torch._definition import define, fake_result

_OPTIONAL = ("bias", "scale_a", "scale_b")
# Inductor cannot lower an operator that has an argument called `kernel`.
_SETTINGS = (
    "ScalarType? out_dtype=None, float? factor_a=None, float? factor_b=None,"
    " bool batch_invariant=False, bool fast_accumulation=False, bool allow_tf32=False,"
    " str? kernel_name=None, int? max_workspace=None"
)


def encode(epilogue: Sequence[Op]) -> tuple[list[torch.Tensor], list[str], list[float]]:
    """The arguments `tensors`, `kinds` and `numbers`."""
    return (
        [op.tensor for op in epilogue if op.tensor is not None],
        [op.kind for op in epilogue],
        [float(number) for op in epilogue for number in (op.factor, op.low, op.high)],
    )


def _decode(tensors: Sequence[Any], kinds: Sequence[str], numbers: Sequence[float]) -> list[Op]:
    if len(numbers) != 3 * len(kinds):
        raise ValueError(f"`numbers` has {len(numbers)} items, but `kinds` needs {3 * len(kinds)}")
    takes_tensor = [kind in ("add", "multiply") for kind in kinds]
    if len(tensors) != sum(takes_tensor):
        raise ValueError(
            f"`tensors` has {len(tensors)} items, but `kinds` needs {sum(takes_tensor)}"
        )
    unused = iter(tensors)
    return [
        Op(kind, next(unused) if takes_tensor[index] else None, *numbers[3 * index : 3 * index + 3])
        for index, kind in enumerate(kinds)
    ]


def _keywords(
    names: Sequence[str], inputs: Sequence[Any], settings: dict[str, Any]
) -> dict[str, Any]:
    """An operator's arguments as the public function takes them."""
    given = {**dict(zip(names, inputs, strict=False)), **settings}
    given["epilogue"] = _decode(*(given.pop(name, ()) for name in ("tensors", "kinds", "numbers")))
    given["kernel"] = given.pop("kernel_name", None)
    for side in "ab":
        if (factor := given.pop(f"factor_{side}", None)) is not None:
            if given.get(f"scale_{side}") is not None:
                raise ValueError(
                    f"`factor_{side}` takes the place of `scale_{side}`: give only one"
                )
            given[f"scale_{side}"] = factor
    return given


def _define(
    function: Callable[..., Any], matrices: Sequence[str], settings: str, fused: bool
) -> None:
    names = (*matrices, *(["tensors"] if fused else []), *_OPTIONAL)
    schema = ", ".join(
        [
            *(f"Tensor {name}" for name in matrices),
            *(["Tensor[] tensors"] if fused else []),
            *(f"Tensor? {name}=None" for name in _OPTIONAL),
            "*, str[] kinds, float[] numbers" if fused else "*",
            settings,
        ]
    )
    keywords = functools.partial(_keywords, names)
    single = (*matrices, *_OPTIONAL)

    def kernel(*inputs: Any, **settings: Any) -> Any:
        return function(**keywords(inputs, settings))

    def fake(*inputs: Any, **settings: Any) -> Any:
        given = keywords(inputs, settings)
        deciding = (*single, "out_dtype", "epilogue")
        infer = getattr(_shapes, function.__name__)
        return fake_result(infer(**{name: given.get(name) for name in deciding}), inputs)

    def setup_context(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
        a, bias, tensors = _gemm_gradients.worth_saving(keywords(inputs, keyword_only_inputs))
        saved = dict(zip(names, inputs, strict=True), a=a, bias=bias)
        ctx.save_for_backward(*(saved[name] for name in single), *tensors)
        ctx.settings = keyword_only_inputs

    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[Any, ...]:
        saved = ctx.saved_tensors
        given = keywords(
            (), dict(zip(single, saved, strict=False), tensors=saved[len(single) :], **ctx.settings)
        )
        # The dispatcher drops the last arguments where they have their defaults.
        needs = dict(zip(names, ctx.needs_input_grad, strict=False))
        found = _gemm_gradients.gradients(gradient, given, needs)
        return tuple(found.get(name) for name in needs)

    name = function.__name__ + ("_epilogue" if fused else "")
    define(name, f"({schema}) -> Tensor", kernel, fake, setup_context, backward)


for _fused in (False, True):
    _define(
        andesite.gemm, ("a", "b"), f"{_SETTINGS}, int? split_k=None, bool stream_k=False", _fused
    )
    _define(andesite.grouped_gemm, ("a", "b", "offsets"), _SETTINGS, _fused)
