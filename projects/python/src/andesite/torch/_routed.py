"""The public functions in terms of the operators. Dynamo traces all that is here."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any

import torch

from andesite import _attention_shapes, _conv_shapes
from andesite._attention_recipe import APPEND_KV, PAGED_PREFILL, Settings
from andesite._shapes import LARGEST_INT, NUMBERS, whole
from andesite._types import DTypeLike, data_type
from andesite.epilogue import Op
from andesite.torch._fused import encode

_FLAGS = ("batch_invariant", "fast_accumulation", "allow_tf32", "stream_k", "check")
_DIRECTIONS = {direction.function: direction for direction in _conv_shapes.DIRECTIONS}


def _expect(value: Any, name: str, kind: Any, what: str) -> None:
    """The dispatcher's own complaint would be a RuntimeError."""
    if value is not None and (not isinstance(value, kind) or isinstance(value, bool)):
        raise TypeError(f"`{name}` must be {what}, but it is of the type {type(value).__name__}")


def _expect_tensors(arrays: dict[str, Any]) -> None:
    for name, array in arrays.items():
        _expect(array, name, torch.Tensor, "a tensor in a call that autograd or a compiler sees")


def _dtype(given: DTypeLike, name: str) -> Any:
    if given is None or isinstance(given, torch.dtype):
        return given
    return getattr(torch, data_type(given, f"`{name}`").name)


def _for_schema(given: dict[str, Any], out: Any, out_dtype: DTypeLike) -> dict[str, Any]:
    """Puts the settings that several functions have in the operators' terms."""
    settings = dict(given)
    settings["kernel_name"] = settings.pop("kernel")
    _expect(settings["kernel_name"], "kernel", str, "a string")
    for count in ("max_workspace", "split_k"):
        if settings.get(count) is not None:
            _expect(settings[count], count, (int, numbers.Integral), "a whole number")
            settings[count] = min(int(settings[count]), LARGEST_INT)
    for flag in _FLAGS:
        if flag in settings:
            settings[flag] = bool(settings[flag])
    if out is not None and out_dtype is None:
        out_dtype = out.dtype
    settings["out_dtype"] = _dtype(out_dtype, "out_dtype")
    return settings


def _fused(
    name: str,
    positional: Sequence[Any],
    optional: dict[str, Any],
    *,
    out: Any,
    out_dtype: DTypeLike,
    epilogue: Sequence[Op],
    **settings: Any,
) -> Any:
    """Calls the operator of that name, or its twin that has an epilogue."""
    _expect_tensors({**optional, "out": out})
    for index, op in enumerate(epilogue):
        _expect_tensors({f"epilogue[{index}]": op.tensor})
        for number in (op.factor, op.low, op.high):
            _expect(number, f"epilogue[{index}]", NUMBERS, "made of numbers")
    settings = _for_schema(settings, out, out_dtype)

    if epilogue:
        tensors, settings["kinds"], settings["numbers"] = encode(epilogue)
        if torch.is_grad_enabled():  # The backward pass may need what `out` holds now.
            tensors = [tensor.clone() if tensor is out else tensor for tensor in tensors]
        operator = getattr(torch.ops.andesite, f"{name}_epilogue")
        result = operator.default(*positional, tensors, **optional, **settings)
    else:
        result = getattr(torch.ops.andesite, name).default(*positional, **optional, **settings)
    return result if out is None else _fitting(out, result).copy_(result)


def _fitting(out: Any, result: Any) -> Any:
    if out.shape != result.shape:
        raise ValueError(
            f"`out` has the shape {list(out.shape)}, but the result {list(result.shape)}"
        )
    if out.dtype != result.dtype:
        raise TypeError(f"`out` is of {out.dtype}, but `out_dtype` is {result.dtype}")
    return out


def _product(name: str, matrices: dict[str, Any], *, bias: Any, **settings: Any) -> Any:
    _expect_tensors(matrices)
    optional = {"bias": bias}
    for side in ("a", "b"):
        scale = settings.pop(f"scale_{side}")
        if isinstance(scale, NUMBERS):
            settings[f"factor_{side}"] = float(scale)
        else:
            optional[f"scale_{side}"] = scale
    return _fused(name, list(matrices.values()), optional, **settings)


def gemm(a: Any, b: Any, **keywords: Any) -> Any:
    return _product("gemm", {"a": a, "b": b}, **keywords)


def grouped_gemm(a: Any, b: Any, offsets: Any, **keywords: Any) -> Any:
    return _product("grouped_gemm", {"a": a, "b": b, "offsets": offsets}, **keywords)


def convolve(
    function: str, arrays: Sequence[Any], settings: Sequence[Any], epilogue: Sequence[Op]
) -> Any:
    direction = _DIRECTIONS[function]
    names = direction.arguments
    first, second, out, bias = arrays
    shape, stride, padding, dilation, groups, *options = settings
    out_dtype, channels_last, kernel, max_workspace, split_k, stream_k = options
    _expect_tensors({names[0]: first, names[1]: second})
    _conv_shapes.expect_one_layout(out, channels_last)
    positional = [first, second]
    if len(names) > 2:
        positional.append(_conv_shapes.shape_argument(shape, names[2]))
    place = direction.roles.index("w")
    w_shape = second.shape if place == 1 else positional[2]
    windows = _conv_shapes.windows_of(w_shape, names[place], stride, padding, dilation)
    return _fused(
        function,
        positional,
        {} if bias is None else {"bias": bias},
        out=out,
        out_dtype=out_dtype,
        epilogue=epilogue,
        stride=[window.stride for window in windows],
        padding=[window.padding_before for window in windows],
        padding_after=[window.padding_after for window in windows],
        dilation=[window.dilation for window in windows],
        groups=whole(groups, "groups", 1),
        channels_last=None if channels_last is None else bool(channels_last),
        kernel=kernel,
        max_workspace=max_workspace,
        split_k=split_k,
        stream_k=stream_k,
    )


def paged_prefill(arrays: Sequence[Any], given: Sequence[Any]) -> Any:
    tensors = dict(zip(PAGED_PREFILL.names, arrays, strict=True))
    settings = dict(zip(Settings._fields, given, strict=True))
    _expect_tensors(tensors)
    out, out_dtype = tensors.pop("out"), settings.pop("out_dtype")
    _attention_shapes.paged_prefill(tensors, None)
    _expect(settings["diagonal"], "diagonal", str, "a string")
    settings["causal"] = _attention_shapes.is_causal(settings["causal"])
    settings["window"] = _attention_shapes.bounds_of(settings["window"])
    settings["sink_keys"] = whole(settings["sink_keys"], "sink_keys", 0)
    for name in ("scale", "soft_cap"):
        _expect(settings[name], name, NUMBERS, "a number")
        settings[name] = None if settings[name] is None else float(settings[name])

    return_lse, ops = settings.pop("return_lse"), torch.ops.andesite
    operator = ops.paged_prefill_lse if return_lse else ops.paged_prefill
    results = operator.default(*tensors.values(), **_for_schema(settings, out, out_dtype))
    if out is None:
        return results
    result = results[0] if return_lse else results
    offsets, tokens = tensors["q_offsets"], torch.arange(result.shape[0], device=result.device)
    is_written = (tokens >= offsets[0]) & (tokens < offsets[-1])
    out.copy_(result.where(is_written[:, None, None], _fitting(out, result)))
    return (out, results[1]) if return_lse else out


def append_kv(arrays: Sequence[Any]) -> None:
    tensors = dict(zip(APPEND_KV.names, arrays, strict=True))
    _expect_tensors(tensors)
    _attention_shapes.append_kv(tensors)
    for name in APPEND_KV.writes:
        if torch.is_grad_enabled() and tensors[name].requires_grad:
            raise ValueError(
                f"`{name}` needs a gradient, which `append_kv` would make wrong: call it under"
                " torch.no_grad(), or detach the cache"
            )
    torch.ops.andesite.append_kv.default(*arrays)


def quantize(x: Any, dtype: DTypeLike, *, block: Sequence[int] | None) -> Any:
    if dtype is None:
        raise TypeError("`dtype` must be an fp8 type or int8, and not None")
    _expect(block, "block", (tuple, list), "a pair of numbers")
    return torch.ops.andesite.quantize.default(x, _dtype(dtype, "dtype"), block=block)


def reduce(x: Any, op: str, *, dtype: DTypeLike) -> Any:
    return torch.ops.andesite.reduce.default(x, str(op), dtype=_dtype(dtype, "dtype"))


def scan(x: Any, op: str, *, exclusive: bool, dtype: DTypeLike) -> Any:
    return torch.ops.andesite.scan.default(
        x, str(op), exclusive=bool(exclusive), dtype=_dtype(dtype, "dtype")
    )


def sort(keys: Any, values: Any, *, descending: bool) -> Any:
    _expect_tensors({"keys": keys, "values": values})
    if values is None:
        return torch.ops.andesite.sort.default(keys, descending=bool(descending))
    return torch.ops.andesite.sort_pairs.default(keys, values, descending=bool(descending))
