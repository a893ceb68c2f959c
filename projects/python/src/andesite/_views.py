"""Arrays that are only an address and a layout, and copies between them and the host."""

from __future__ import annotations

import types
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from andesite._layout import Layout
from andesite._library import call
from andesite._types import bits_of

if TYPE_CHECKING:
    from numpy import ndarray

# Elements of any type, as unsigned integers of their width.
Bits: TypeAlias = "ndarray[Any, Any]"


class View(NamedTuple):
    """Device memory that something else keeps alive."""

    pointer: int
    layout: Layout
    device: int | None  # The CUDA array interface does not say.
    writable: bool = True


def host_bits(pointer: int, layout: Layout, owner: object) -> Bits:
    """A NumPy array at this address, which keeps `owner` alive. Making it reads no element."""
    import numpy as np

    typestr = bits_of(layout.dtype).typestr
    if layout.elements == 0:
        return np.empty(layout.shape, typestr)
    interface = {
        "version": 3,
        "data": (pointer, False),
        "shape": layout.shape,
        "strides": tuple(stride * layout.dtype.size for stride in layout.strides),
        "typestr": typestr,
    }
    return np.asarray(types.SimpleNamespace(__array_interface__=interface, owner=owner))


def download(view: View, stream: int) -> Bits:
    """A copy of all that lies between the view's first and last address, with its strides."""
    import numpy as np

    layout, size = view.layout, view.layout.dtype.size
    if layout.elements == 0:
        return host_bits(0, layout, None)
    reaches = [(n - 1) * stride for n, stride in zip(layout.shape, layout.strides, strict=True)]
    before = -sum(reach for reach in reaches if reach < 0) * size
    span = np.empty((1 + sum(map(abs, reaches))) * size, np.uint8)
    call("copy_to_host", span.ctypes.data, view.pointer - before, span.nbytes, stream)
    return host_bits(span.ctypes.data + before, layout, span)
