"""The part of <andesite/andesite.h> that a GEMM needs, through ctypes."""

from __future__ import annotations

import ctypes
import enum
import json
import weakref
from ctypes import byref, c_char_p, c_double, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path

EPILOGUE_OPS = 8
ERROR_UNSUPPORTED = 2


class DataType(enum.IntEnum):
    BF16 = 2
    F32 = 3
    F64 = 4
    I8 = 5
    I32 = 6
    F8_E4M3 = 7


class EpilogueKind(enum.IntEnum):
    ADD = 2
    GELU_TANH = 7


class Flag(enum.IntFlag):
    GROUPED_ROWS = 0x1
    FAST_ACCUMULATION = 0x4


_STRIDES = [("row_stride", c_int64), ("column_stride", c_int64), ("batch_stride", c_int64)]


class Matrix(ctypes.Structure):
    _fields_ = (("type", c_int32), ("reserved", c_int32), *_STRIDES)


class Scale(ctypes.Structure):
    _fields_ = (("rows", c_int64), ("columns", c_int64), *_STRIDES)


class EpilogueOp(ctypes.Structure):
    _fields_ = (
        ("kind", c_int32),
        ("reserved", c_int32),
        ("factor", c_double),
        ("low", c_double),
        ("high", c_double),
        ("tensor", Matrix),
    )


class Problem(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("m", c_int64),
        ("n", c_int64),
        ("k", c_int64),
        ("batch", c_int64),
        ("a", Matrix),
        ("b", Matrix),
        ("c", Matrix),
        ("a_scale", Scale),
        ("b_scale", Scale),
        ("epilogue", EpilogueOp * EPILOGUE_OPS),
        ("flags", c_uint64),
    )


class Operands(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("a", c_void_p),
        ("b", c_void_p),
        ("c", c_void_p),
        ("a_scale", c_void_p),
        ("b_scale", c_void_p),
        ("tensors", c_void_p * EPILOGUE_OPS),
        ("offsets", c_void_p),
    )


class PlanOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("kernel", c_char_p),
        ("split_k", c_int32),
        ("stream_k", c_int32),
    )


class AndesiteError(RuntimeError):
    pass


class UnsupportedError(AndesiteError):
    pass


class Library:
    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self.calls = ctypes.CDLL(str(self._path))
        self.calls.andesite_last_error.restype = c_char_p
        self.calls.andesite_version.restype = c_char_p
        self.calls.andesite_plan_destroy.restype = None

    def version(self) -> str:
        return str(self.calls.andesite_version().decode())

    def kernel_names(self, target: str) -> list[str]:
        manifest = self._path.parent / "andesite" / target / "manifest.json"
        return [kernel["name"] for kernel in json.loads(manifest.read_text())["kernels"]]

    def require(self, status: int) -> None:
        if status != 0:
            kind = UnsupportedError if status == ERROR_UNSUPPORTED else AndesiteError
            raise kind(self.calls.andesite_last_error().decode())


class Plan:
    def __init__(
        self, library: Library, problem: Problem, kernel: str | None, split_k: int
    ) -> None:
        self._library = library
        self._handle = c_void_p()
        calls, require = library.calls, library.require
        options = PlanOptions(
            ctypes.sizeof(PlanOptions), kernel.encode() if kernel else None, split_k, 0
        )
        require(
            calls.andesite_gemm_plan_create(byref(problem), byref(options), byref(self._handle))
        )
        weakref.finalize(self, calls.andesite_plan_destroy, self._handle)

        size, name = c_size_t(), c_char_p()
        require(calls.andesite_plan_workspace_size(self._handle, byref(size)))
        require(calls.andesite_plan_kernel_name(self._handle, byref(name)))
        self.workspace_bytes = size.value
        self.kernel = (name.value or b"").decode()

    def launch(self, operands: Operands, workspace: int) -> None:
        """Enqueues the product on the default stream."""
        status = self._library.calls.andesite_gemm_launch(
            self._handle, byref(operands), c_void_p(workspace), c_size_t(self.workspace_bytes), None
        )
        self._library.require(status)
