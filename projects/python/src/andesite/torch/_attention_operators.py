"""The operators for attention over a paged cache. They serve inference, and have no gradients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

import andesite
from andesite import _attention_shapes
from andesite._attention_recipe import APPEND_KV, PAGED_PREFILL
from andesite.torch._definition import define, expect_one_device, fake_result
from andesite.torch._fused import PLAN_SETTINGS

_PREFILL_TENSORS = [name for name in PAGED_PREFILL.names if name != "out"]
_PREFILL_SETTINGS = (
    'bool causal=False, float? scale=None, int[]? window=None, str diagonal="bottom_right",'
    " int sink_keys=0, float? soft_cap=None, ScalarType? out_dtype=None, bool check=False,"
    f" {PLAN_SETTINGS}, int? split_k=None"
)


def _tensors(names: Sequence[str], required: int, written: Sequence[str] = ()) -> str:
    """The positional arguments of a schema."""
    marks = {name: f"({letter}!)" for name, letter in zip(written, "ab", strict=False)}
    return ", ".join(
        f"Tensor{marks.get(name, '')} {name}" if place < required else f"Tensor? {name}=None"
        for place, name in enumerate(names)
    )


def _define_prefill(name: str, return_lse: bool) -> None:
    def kernel(*inputs: Any, kernel_name: str | None = None, **settings: Any) -> Any:
        given = dict(zip(_PREFILL_TENSORS, inputs, strict=False))
        return andesite.paged_prefill(
            **given, **settings, kernel=kernel_name, return_lse=return_lse
        )

    def fake(*inputs: Any, out_dtype: Any = None, **settings: Any) -> Any:
        given = dict(zip(_PREFILL_TENSORS, inputs, strict=False))
        out, lse = _attention_shapes.paged_prefill(given, out_dtype)
        result = fake_result(out, inputs)
        return (result, fake_result(lse, inputs)) if return_lse else result

    def backward(ctx: Any, *gradients: Any) -> Any:
        raise NotImplementedError(
            f"andesite::{name} has no derivative: call it under torch.no_grad(), or detach its"
            " inputs"
        )

    results = "(Tensor, Tensor)" if return_lse else "Tensor"
    schema = f"({_tensors(_PREFILL_TENSORS, 5)}, *, {_PREFILL_SETTINGS}) -> {results}"
    define(name, schema, kernel, fake, None, backward)


def _append(*inputs: Any) -> None:
    andesite.append_kv(**dict(zip(APPEND_KV.names, inputs, strict=False)))


def _pin_offset(cache: torch.Tensor) -> None:
    """Inductor takes the offset of a view that an operator writes, such as `pool[1]`, as 0 if it is
    symbolic. V would then overwrite K. So its symbols become constants."""
    offset = cache.storage_offset()
    if isinstance(offset, torch.SymInt):
        for symbol in offset.node.expr.free_symbols:
            offset.node.shape_env.evaluate_expr(symbol)


def _refuse_shared_input(name: str, cache: torch.Tensor) -> None:
    """Inductor copies an input that is written if another one shares its storage. Before PyTorch
    2.13 that copy misses the input's offset, so the cache would get other memory's values."""
    shape_env = getattr(getattr(cache, "fake_mode", None), "shape_env", None)
    if torch.__version__ >= "2.13" or shape_env is None:
        return
    inputs = {id(one.fake): one.fake for one in shape_env.tracked_fakes or ()}.values()
    storage = cache.untyped_storage()
    if sum(torch.is_tensor(one) and one.untyped_storage() is storage for one in inputs) > 1:
        raise ValueError(
            f"`{name}` shares its storage with another input of the compiled function, which"
            " PyTorch before 2.13 cannot write: pass the whole pool, and make the views inside"
        )


def _fake_append(*inputs: Any) -> None:
    given = dict(zip(APPEND_KV.names, inputs, strict=False))
    _attention_shapes.append_kv(given)
    expect_one_device(inputs)
    for name in APPEND_KV.writes:
        _refuse_shared_input(name, given[name])
        _pin_offset(given[name])


_define_prefill("paged_prefill", return_lse=False)
_define_prefill("paged_prefill_lse", return_lse=True)
define(
    "append_kv",
    f"({_tensors(APPEND_KV.names, 5, APPEND_KV.writes)}) -> ()",
    _append,
    _fake_append,
    mutates=APPEND_KV.writes,
)
