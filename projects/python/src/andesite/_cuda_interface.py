"""Reads and writes `__cuda_array_interface__`, which ROCm's libraries use too."""

from __future__ import annotations

from typing import Any

from andesite import _runtime
from andesite._layout import ALIGNMENT, Layout
from andesite._types import TYPES
from andesite._views import View

_LEGACY_DEFAULT_STREAM = 1
# By kind and size. Bytes have no order, and producers spell that in two ways.
_TYPES = {dtype.typestr[1:]: dtype for dtype in TYPES.values() if dtype.typestr}


def borrow(array: Any, name: str) -> View:
    """The array's memory, once the work that its producer names is done."""
    interface = array.__cuda_array_interface__
    try:
        typestr, shape = interface["typestr"], tuple(map(int, interface["shape"]))
        pointer, read_only = interface["data"]
        dtype = _TYPES.get(typestr[1:])
    except (KeyError, TypeError, ValueError) as error:
        raise TypeError(f"the CUDA array interface of `{name}` is malformed: {error!r}") from error
    if dtype is None or typestr[0] == ">":
        known = ", ".join(dtype.typestr for dtype in _TYPES.values() if dtype.typestr)
        raise TypeError(f"the type of `{name}` is '{typestr}', which is none of {known}")
    if interface.get("mask") is not None:
        raise TypeError(f"`{name}` is a masked array, whose mask would be ignored")

    pointer = int(pointer or 0)
    layout = Layout.packed(shape, dtype, pointer % ALIGNMENT == 0)
    if (strides := interface.get("strides")) is not None:
        if len(strides) != len(shape) or any(stride % dtype.size for stride in strides):
            raise ValueError(
                f"`{name}` has the strides {list(strides)}, but needs one for each of"
                f" {list(shape)}, in multiples of {dtype.size} bytes"
            )
        layout = layout._replace(strides=tuple(int(stride) // dtype.size for stride in strides))
    if (stream := interface.get("stream")) is not None:
        _runtime.synchronize(
            _runtime.DEFAULT_STREAM if stream == _LEGACY_DEFAULT_STREAM else stream
        )
    return View(pointer, layout, None, not read_only)


def describe(view: View) -> dict[str, Any]:
    """For an array that no work is pending on."""
    layout = view.layout
    if layout.dtype.typestr is None:
        # With this exception `hasattr` is false, so that a consumer goes on to DLPack.
        raise AttributeError(f"the CUDA array interface has no {layout.dtype.name}: use DLPack")
    strides = tuple(stride * layout.dtype.size for stride in layout.strides)
    return {
        "version": 3,
        "shape": layout.shape,
        "typestr": layout.dtype.typestr,
        "data": (view.pointer if layout.elements else 0, False),
        "strides": None if layout.is_packed else strides,
        "stream": None,
    }
