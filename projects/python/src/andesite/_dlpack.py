"""Borrows and lends device memory through DLPack's capsules, with or without a version."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Iterator
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64
from typing import Any

from andesite import _runtime
from andesite._layout import ALIGNMENT, Layout
from andesite._types import TYPES
from andesite._views import View, host_bits

_VERSION = (1, 1)  # the first with fp8
_CPU, _CUDA, _ROCM, _CUDA_MANAGED = 1, 2, 10, 13
_READ_ONLY, _IS_COPIED = 0x1, 0x2
_CUDA_DEFAULT_STREAM = 1  # On ROCm it is 0, which CUDA refuses as ambiguous.
_TYPES = {(dtype.dlpack_code, 8 * dtype.size, 1): dtype for dtype in TYPES.values()}

# A capsule keeps the address of its name, so these must live as long as the process.
_NAME, _USED_NAME = b"dltensor", b"used_dltensor"
_VERSIONED_NAME, _USED_VERSIONED_NAME = b"dltensor_versioned", b"used_dltensor_versioned"

_Deleter = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _Managed(ctypes.Structure):
    _fields_ = (("tensor", _Tensor), ("context", ctypes.c_void_p), ("deleter", _Deleter))


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("context", ctypes.c_void_p),
        ("deleter", _Deleter),
        ("flags", c_uint64),
        ("tensor", _Tensor),
    )


def _capsule_function(name: str, result: Any) -> Any:
    # Our own prototype: the signatures in `ctypes.pythonapi` are shared by the whole process.
    return ctypes.PYFUNCTYPE(result, ctypes.py_object, c_char_p)((name, ctypes.pythonapi))


_is_named = _capsule_function("PyCapsule_IsValid", ctypes.c_int)
_pointer_of = _capsule_function("PyCapsule_GetPointer", ctypes.c_void_p)
_rename = _capsule_function("PyCapsule_SetName", ctypes.c_int)


def _contents(capsule: object) -> _Managed | _Versioned | None:
    if _is_named(capsule, _VERSIONED_NAME):
        return _Versioned.from_address(_pointer_of(capsule, _VERSIONED_NAME))
    if _is_named(capsule, _NAME):
        return _Managed.from_address(_pointer_of(capsule, _NAME))
    return None


def device_type() -> int:
    return _ROCM if _runtime.uses_hip() else _CUDA


def device_of(array: Any, name: str) -> int:
    kind, device = array.__dlpack_device__()
    if kind not in (_CUDA, _ROCM, _CUDA_MANAGED):
        advice = ". For memory of the host, pass a NumPy array" if kind == _CPU else ""
        raise ValueError(
            f"`{name}` is on a device of DLPack's type {int(kind)}, not on CUDA or ROCm{advice}"
        )
    _runtime.expect_runtime(name, hip=kind == _ROCM)
    return int(device)


def _export(array: Any, stream: int) -> object:
    if stream == _runtime.DEFAULT_STREAM and not _runtime.uses_hip():
        stream = _CUDA_DEFAULT_STREAM
    try:
        return array.__dlpack__(stream=stream, max_version=_VERSION)
    except TypeError:  # It is older than `max_version`.
        return array.__dlpack__(stream=stream)


def _view_of(managed: _Managed | _Versioned, name: str) -> View:
    flags = 0
    if isinstance(managed, _Versioned):
        if managed.major != _VERSION[0]:
            raise ValueError(f"`{name}` uses DLPack {managed.major}, and not {_VERSION[0]}")
        flags = managed.flags
    tensor = managed.tensor
    dtype = _TYPES.get((tensor.code, tensor.bits, tensor.lanes))
    if dtype is None:
        raise TypeError(
            f"the type of `{name}` is DLPack's code {tensor.code} with {tensor.bits} bits and"
            f" {tensor.lanes} lanes, which is none of {', '.join(TYPES)}"
        )
    pointer = (tensor.data or 0) + tensor.byte_offset
    layout = Layout.packed(tuple(tensor.shape[: tensor.ndim]), dtype, pointer % ALIGNMENT == 0)
    if tensor.strides:
        layout = layout._replace(strides=tuple(tensor.strides[: tensor.ndim]))
    return View(pointer, layout, tensor.device_id, not flags & (_READ_ONLY | _IS_COPIED))


@contextlib.contextmanager
def borrowed(array: Any, name: str, stream: int) -> Iterator[View]:
    """The array's memory, ready for work on `stream`."""
    try:
        capsule = _export(array, stream)
    except (BufferError, RuntimeError) as error:
        raise ValueError(f"`{name}` refused to pass through DLPack: {error}") from error
    managed = _contents(capsule)
    if managed is None:
        raise TypeError(f"`{name}.__dlpack__` gave {capsule!r}, which is no unused DLPack capsule")
    _rename(capsule, _USED_VERSIONED_NAME if isinstance(managed, _Versioned) else _USED_NAME)
    try:
        yield _view_of(managed, name)
    finally:
        if managed.deleter:
            managed.deleter(ctypes.addressof(managed))


def capsule_of(view: View, owner: object, max_version: tuple[int, int] | None) -> object:
    """A capsule that keeps `owner` alive until its consumer lets go.

    A deleter may be called from any thread, during an exception, or after the interpreter has
    ended, none of which a ctypes callback survives. So NumPy makes the capsule, for an array at
    this address that it never reads, and the device and the type are then put right.
    """
    stand_in = host_bits(view.pointer, view.layout, owner)
    try:
        capsule = stand_in.__dlpack__(max_version=max_version)
    except TypeError:  # NumPy before 2.1 has no versions, and a consumer must allow for that.
        capsule = stand_in.__dlpack__()
    managed = _contents(capsule)
    assert managed is not None
    if isinstance(managed, _Versioned):
        managed.minor = max(managed.minor, _VERSION[1])
    managed.tensor.data = view.pointer
    managed.tensor.device_type, managed.tensor.device_id = device_type(), view.device
    managed.tensor.code = view.layout.dtype.dlpack_code
    return capsule
