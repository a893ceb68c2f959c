"""Asks the library what it has and what it would choose, without running anything."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import inspect
import json
import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from andesite import (
    _attention,
    _attention_recipe,
    _blocking,
    _conv,
    _conv_recipe,
    _conv_shapes,
    _gemm,
    _library,
    _plan,
    _runtime,
)
from andesite._abi import DescriptionForm
from andesite._gemm_recipe import GEMM, Settings
from andesite._views import View

# An operation, with its arrays and its settings.
_Call: TypeAlias = tuple[_plan.Operation, tuple[Any, ...], tuple[Any, ...]]


def _gemm_call(given: Mapping[str, Any]) -> _Call:
    names = [name for name in Settings._fields if name not in Settings._field_defaults]
    return GEMM, *_gemm.separated(
        tuple(map(given.get, GEMM.names[: GEMM.names.index("bias") + 1])),
        tuple(map(given.get, names)),
        given["epilogue"],
    )


def _conv_call(direction: _conv_shapes.Direction, given: Mapping[str, Any]) -> _Call:
    first, second, shape = (*map(given.get, direction.arguments), None)[:3]
    arrays = (first, second, given["out"], given.get("bias"))
    settings = (shape, *map(given.get, _conv_recipe.Settings._fields[1:-1]))
    return _conv.separated(direction.function, arrays, settings, given["epilogue"])


def _attention_call(given: Mapping[str, Any]) -> _Call:
    operation = _attention_recipe.PAGED_PREFILL
    arrays = tuple(map(given.get, operation.names))
    settings = tuple(map(given.get, _attention_recipe.Settings._fields))
    return operation, *_attention.prepared(arrays, settings)


# Each takes all the arguments of its function, by name.
_CALLS: dict[Callable[..., Any], Callable[[Mapping[str, Any]], _Call]] = {
    _gemm.gemm: _gemm_call,
    _gemm.grouped_gemm: _gemm_call,
    _attention.paged_prefill: _attention_call,
    **{
        getattr(_conv, direction.function): functools.partial(_conv_call, direction)
        for direction in _conv_shapes.DIRECTIONS
    },
}


def _call(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> _Call:
    function: Callable[..., Any] = _gemm.gemm
    more = {}
    if arguments and callable(arguments[0]):
        function, arguments = arguments[0], arguments[1:]
    else:
        more["offsets"] = keywords.pop("offsets", None)
    if function not in _CALLS:
        known = ", ".join(one.__name__ for one in _CALLS)
        raise TypeError(f"{function!r} is none of the functions that can be explained: {known}")
    bound = inspect.signature(function).bind(*arguments, **keywords)
    bound.apply_defaults()
    return _CALLS[function]({**bound.arguments, **more})


def _recipe(call: _Call, stack: contextlib.ExitStack) -> _plan.Recipe:
    """Makes the arrays' device current until `stack` closes. No element of a tensor is read."""
    operation, arrays, settings = call
    if arrays[0] is None:
        raise TypeError(f"`{operation.names[0]}` must be an array, and not None")
    views = list(map(functools.partial(_without_data, operation), arrays, operation.names))
    operands = _blocking.operands_of(operation, views, _runtime.DEFAULT_STREAM, stack)
    return operation.describe({name: one.layout for name, one in operands.items()}, settings)


def _without_data(operation: _plan.Operation, array: Any, name: str) -> Any:
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(array, torch.Tensor):
        return array
    from andesite._tensors import layout_of

    layout = layout_of(array, name)
    if operation.must_pack(name, layout):
        layout = layout.packed(layout.shape, layout.dtype)
    return View(0, layout, array.get_device() if array.is_cuda else None)


def _text(function: str, *arguments: object, origins: Any = None) -> str:
    text = ctypes.c_void_p()
    if status := _library.function(function)(*arguments, ctypes.byref(text)):
        raise _plan.failure(status, origins)
    try:
        return ctypes.string_at(text).decode()
    finally:
        _library.function("string_free")(text)


def _report(function: str, *arguments: object, origins: Any = None) -> dict[str, Any]:
    return dict(json.loads(_text(function, *arguments, origins=origins)))


def explain(
    *arguments: Any, target: str | None = None, compute_units: int | None = None, **keywords: Any
) -> dict[str, Any]:
    """What a call would choose and why, as `andesite explain --json` gives it.

        explain(conv, x, w, stride=2)
        explain(a, b)

    The arguments are a function and then its own. Without a function they are those of `gemm` or,
    with `offsets`, of `grouped_gemm`. Only shapes, strides and types count, so meta tensors will
    do.

    Args:
        target: Such as "gfx942", and then no GPU is needed. By default, the arrays' device.
        compute_units: By default the device's, or those of a well-known GPU of the target.
    """
    named = _library.c_string(target, "target")
    units = 0 if compute_units is None else _library.c_count(compute_units, "compute_units")
    with contextlib.ExitStack() as stack:
        recipe = _recipe(_call(arguments, keywords), stack)
        problem, options = ctypes.byref(recipe.problem), ctypes.byref(recipe.options)
        function = f"{recipe.family}_explain"
        return _report(function, problem, options, named, units, origins=recipe.origins)


def kernels(target: str | None = None) -> list[dict[str, Any]]:
    """The kernels that are installed for a target, or else for the current device."""
    return list(_report("registry_json", _library.c_string(target, "target"))["kernels"])


def describe(name: str, target: str | None = None) -> dict[str, Any]:
    """A kernel's description: its `name`, `operation`, `brief`, `detailed`, `fields` and `spec`.

    It needs no GPU. With a `target`, a kernel that cannot run there raises UnsupportedError.
    """
    kernel = _library.c_string(name, "name"), _library.c_string(target, "target")
    if kernel[0] is None:
        raise TypeError("`name` must be a string, but it is None")
    detailed = _text("describe", *kernel, DescriptionForm.DETAILED)
    return _report("describe", *kernel, DescriptionForm.JSON) | {"detailed": detailed}
