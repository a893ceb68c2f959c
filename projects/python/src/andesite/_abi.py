"""<andesite/andesite.h> in ctypes. A test holds each number and offset here to that header."""

from __future__ import annotations

import ctypes
import enum
from collections.abc import Sequence
from ctypes import (
    c_char_p,
    c_double,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any, ClassVar

EPILOGUE_OPS = 8
CONV_AXES = 3


class Status(enum.IntEnum):
    INVALID_ARGUMENT = 1
    UNSUPPORTED = 2
    OUT_OF_MEMORY = 8


class PlanFlag(enum.IntFlag):
    LIMIT_WORKSPACE = 0x1
    NO_COMPILE = 0x2


class GemmFlag(enum.IntFlag):
    GROUPED_ROWS = 0x1
    BATCH_INVARIANT = 0x2
    FAST_ACCUMULATION = 0x4
    ALLOW_TF32 = 0x8
    UNALIGNED_A = 0x10
    UNALIGNED_B = 0x20


class EpilogueKind(enum.IntEnum):
    SCALE = 1
    ADD = 2
    MULTIPLY = 3
    CLAMP = 4
    RELU = 5
    GELU = 6
    GELU_TANH = 7
    SILU = 8


class ConvDirection(enum.IntEnum):
    FORWARD = 0
    BACKWARD_DATA = 1
    BACKWARD_WEIGHT = 2


class DescriptionForm(enum.IntEnum):
    DETAILED = 1
    JSON = 3


class Algorithm(enum.IntEnum):
    REDUCE = 1
    INCLUSIVE_SCAN = 3
    EXCLUSIVE_SCAN = 4
    SORT = 5
    SEGMENTED_INCLUSIVE_SCAN = 7
    SEGMENTED_EXCLUSIVE_SCAN = 8
    SEGMENTED_SORT = 9


class Operator(enum.IntEnum):
    SUM = 1
    PRODUCT = 2
    MIN = 3
    MAX = 4


class Sized(ctypes.Structure):
    """A struct that starts with its own size."""

    _fields_: ClassVar[Sequence[Any]] = (("size", c_size_t),)

    def __init__(self, **members: object) -> None:
        super().__init__(ctypes.sizeof(self), **members)


def _each(kind: Any, *names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names]


_STRIDES = _each(c_int64, "row_stride", "column_stride", "batch_stride")
_BARE_OP = (("kind", c_int32), ("reserved", c_uint32), *_each(c_double, "factor", "low", "high"))


class DeviceInfo(Sized):
    _fields_ = (
        *_each(c_char_p, "name", "target", "runtime", "runtime_path"),
        ("memory_bytes", c_uint64),
        *_each(c_int32, "compute_units", "simulated"),
    )


class PlanOptions(Sized):
    _fields_ = (
        ("kernel", c_char_p),
        *_each(c_int32, "split_k", "stream_k"),
        *_each(c_uint64, "flags", "max_workspace_bytes"),
    )


class Matrix(ctypes.Structure):
    _fields_ = (("type", c_int32), ("reserved", c_uint32), *_STRIDES)


class Scale(ctypes.Structure):
    _fields_ = (*_each(c_int64, "rows", "columns"), *_STRIDES)


class EpilogueOp(ctypes.Structure):
    _fields_ = (*_BARE_OP, ("tensor", Matrix))


class GemmProblem(Sized):
    _fields_ = (
        *_each(c_int64, "m", "n", "k", "batch"),
        *_each(Matrix, "a", "b", "c"),
        *_each(Scale, "a_scale", "b_scale"),
        ("epilogue", EpilogueOp * EPILOGUE_OPS),
        ("flags", c_uint64),
    )


class QuantizeProblem(Sized):
    _fields_ = (
        *_each(c_int64, "rows", "columns", "batch"),
        *_each(Matrix, "input", "output"),
        ("scale", Scale),
    )


class ConvAxis(ctypes.Structure):
    _fields_ = _each(
        c_int64, "input", "filter", "stride", "dilation", "padding_before", "padding_after"
    )


class ConvTensor(ctypes.Structure):
    _fields_ = (("type", c_int32), ("reserved", c_uint32), ("strides", c_int64 * (2 + CONV_AXES)))


class ConvEpilogueOp(ctypes.Structure):
    _fields_ = (*_BARE_OP, ("tensor", ConvTensor))


class ConvProblem(Sized):
    _fields_ = (
        *_each(c_int32, "direction", "dimensions"),
        *_each(c_int64, "batch", "in_channels", "out_channels", "groups"),
        ("axes", ConvAxis * CONV_AXES),
        *_each(ConvTensor, "x", "w", "y"),
        ("epilogue", ConvEpilogueOp * EPILOGUE_OPS),
    )


class PrimitiveProblem(Sized):
    _fields_ = (
        *_each(c_int32, "algorithm", "op"),
        ("count", c_int64),
        *_each(c_int32, "key_type", "value_type", "result_type", "offset_type"),
        *_each(c_int64, "segments", "other_count", "k"),
        *_each(c_int32, "descending", "begin_bit", "end_bit"),
        ("reserved", c_uint32),
    )


TENSORS = tuple(f"tensors[{index}]" for index in range(EPILOGUE_OPS))

# A struct of operands is its size and then these pointers. `struct.pack` fills one several times
# as fast as a ctypes.Structure does.
OPERANDS = {
    "gemm": ("a", "b", "c", "a_scale", "b_scale", *TENSORS, "offsets"),
    "quantize": ("input", "output", "scale"),
    "conv": ("x", "w", "y", "result", *TENSORS),
    "primitive": (
        *("keys", "values", "flags", "offsets", "other_keys", "other_values"),
        *("keys_out", "values_out", "indices_out", "totals_out", "count_out"),
    ),
}

_PLAN_CREATE = (c_int, c_void_p, c_void_p, c_void_p)
_LAUNCH = (c_int, c_void_p, c_char_p, c_void_p, c_size_t, c_void_p)
_EXPLAIN = (c_int, c_void_p, c_void_p, c_char_p, c_int32, c_void_p)
_COPY = (c_int, c_void_p, c_void_p, c_size_t, c_void_p)

# Without `andesite_`: the result's type, and then those of the parameters.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "last_error": (c_char_p,),
    "version": (c_char_p,),
    "device_count": (c_int, c_void_p),
    "device_get_info": (c_int, c_int, c_void_p),
    "device_get_current": (c_int, c_void_p),
    "device_set_current": (c_int, c_int),
    "stream_synchronize": (c_int, c_void_p),
    "memory_allocate": (c_int, c_size_t, c_void_p),
    "memory_free": (c_int, c_void_p),
    "copy_to_device": _COPY,
    "copy_to_host": _COPY,
    "plan_workspace_size": (c_int, c_void_p, c_void_p),
    "plan_destroy": (None, c_void_p),
    **{f"{family}_plan_create": _PLAN_CREATE for family in OPERANDS},
    **{f"{family}_launch": _LAUNCH for family in OPERANDS},
    "describe": (c_int, c_char_p, c_char_p, c_int, c_void_p),
    "registry_json": (c_int, c_char_p, c_void_p),
    "gemm_explain": _EXPLAIN,
    "conv_explain": _EXPLAIN,
    "string_free": (None, c_void_p),
}
