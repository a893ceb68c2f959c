"""Asks the library what it has and what it would choose, without running anything."""

from __future__ import annotations

import contextlib
import ctypes
import inspect
import json
import sys
from typing import Any

from andesite import _blocking, _gemm, _library, _plan, _runtime
from andesite._gemm_recipe import GEMM, Settings
from andesite._types import Array
from andesite._views import View


def _recipe(a: Any, b: Any, keywords: dict[str, Any], stack: contextlib.ExitStack) -> _plan.Recipe:
    """Makes the arrays' device current until `stack` closes. No element of a tensor is read."""
    offsets = keywords.pop("offsets", None)
    bound = inspect.signature(_gemm.gemm).bind(a, b, **keywords)
    bound.apply_defaults()
    given = bound.arguments
    arrays, settings = _gemm.separated(
        (a, b, offsets, *(given[name] for name in ("out", "scale_a", "scale_b", "bias"))),
        tuple(given[name] for name in Settings._fields if name not in Settings._field_defaults),
        given["epilogue"],
    )
    views = list(map(_without_data, arrays, GEMM.names))
    operands = _blocking.operands_of(GEMM, views, _runtime.DEFAULT_STREAM, stack)
    return GEMM.describe({name: one.layout for name, one in operands.items()}, settings)


def _without_data(array: Any, name: str) -> Any:
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(array, torch.Tensor):
        return array
    from andesite._tensors import layout_of

    layout = layout_of(array, name)
    if name in GEMM.needs_packed:
        layout = layout.packed(layout.shape, layout.dtype)
    return View(0, layout, array.get_device() if array.is_cuda else None)


def _report(function: str, *arguments: object, origins: Any = ()) -> dict[str, Any]:
    text = ctypes.c_void_p()
    if status := _library.function(function)(*arguments, ctypes.byref(text)):
        raise _plan.failure(status, origins)
    try:
        return dict(json.loads(ctypes.string_at(text)))
    finally:
        _library.function("string_free")(text)


def explain(
    a: Array,
    b: Array,
    *,
    target: str | None = None,
    compute_units: int | None = None,
    **keywords: Any,
) -> dict[str, Any]:
    """What `gemm(a, b, **keywords)` would choose and why, as `andesite explain --json` gives it.

    Only shapes, strides and types count, so meta tensors will do. With `offsets`, it explains
    `grouped_gemm`.

    Args:
        target: Such as "gfx942", and then no GPU is needed. By default, the arrays' device.
        compute_units: By default the device's, or those of a well-known GPU of the target.
    """
    named = _library.c_string(target, "target")
    units = 0 if compute_units is None else _library.c_count(compute_units, "compute_units")
    with contextlib.ExitStack() as stack:
        recipe = _recipe(a, b, keywords, stack)
        problem, options = ctypes.byref(recipe.problem), ctypes.byref(recipe.options)
        return _report("gemm_explain", problem, options, named, units, origins=recipe.origins)


def kernels(target: str | None = None) -> list[dict[str, Any]]:
    """The kernels that are installed for a target, or else for the current device."""
    return list(_report("registry_json", _library.c_string(target, "target"))["kernels"])
