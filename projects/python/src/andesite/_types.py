"""The element types, and what each interface calls them."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

if TYPE_CHECKING:
    import numpy as np


class _SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> tuple[Any, ...]: ...


class _SupportsCudaInterface(Protocol):
    @property
    def __cuda_array_interface__(self) -> dict[str, Any]: ...


Array: TypeAlias = _SupportsDLPack | _SupportsCudaInterface
# A torch dtype, a NumPy dtype or scalar type, or a name. Naming the first would import PyTorch.
DTypeLike: TypeAlias = object
Shape: TypeAlias = tuple[int, ...]


class DataType(NamedTuple):
    name: str  # PyTorch, NumPy and ml_dtypes agree on it
    size: int
    code: int  # andesite_data_type
    dlpack_code: int
    typestr: str | None  # in the CUDA array interface

    @property
    def is_fp8(self) -> bool:
        return self.name.startswith("float8")

    @property
    def is_float(self) -> bool:
        return "float" in self.name

    def to_numpy(self) -> np.dtype[Any]:
        import numpy as np

        if self.typestr not in (None, "<V2"):
            return np.dtype(self.name)
        try:
            import ml_dtypes
        except ImportError as error:
            raise TypeError(f"a NumPy array of {self.name} needs the package ml_dtypes") from error
        scalar: type[np.generic] = getattr(ml_dtypes, self.name)
        return np.dtype(scalar)


TYPES = {
    dtype.name: dtype
    for dtype in (
        DataType("float16", 2, 1, 2, "<f2"),
        DataType("bfloat16", 2, 2, 4, "<V2"),
        DataType("float32", 4, 3, 2, "<f4"),
        DataType("float64", 8, 4, 2, "<f8"),
        DataType("float8_e4m3fn", 1, 7, 10, None),
        DataType("float8_e5m2", 1, 8, 12, None),
        DataType("float8_e4m3fnuz", 1, 9, 11, None),
        DataType("float8_e5m2fnuz", 1, 10, 13, None),
        DataType("int8", 1, 5, 0, "|i1"),
        DataType("int16", 2, 11, 0, "<i2"),
        DataType("int32", 4, 6, 0, "<i4"),
        DataType("int64", 8, 12, 0, "<i8"),
        DataType("uint8", 1, 13, 1, "|u1"),
        DataType("uint16", 2, 14, 1, "<u2"),
        DataType("uint32", 4, 15, 1, "<u4"),
        DataType("uint64", 8, 16, 1, "<u8"),
        DataType("bool", 1, 13, 6, "|b1"),  # the library sees the bytes 0 and 1
    )
}


def data_type(given: DTypeLike, what: str) -> DataType:
    """`what` names the type in a refusal, as in "the type of `a`"."""
    if isinstance(given, DataType):
        return given
    if isinstance(given, type):
        name = {float: "float64", int: "int64", bool: "bool"}.get(given, "")
        if "numpy" in sys.modules and issubclass(given, sys.modules["numpy"].generic):
            name = sys.modules["numpy"].dtype(given).name
    else:
        name = str(given).removeprefix("torch.")
    if name not in TYPES:
        raise TypeError(f"{what} is {given}, which is none of {', '.join(TYPES)}")
    return TYPES[name]


def is_numpy(array: object) -> bool:
    """NumPy is no dependency, and nothing is its array until the program has imported it."""
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(array, (numpy.ndarray, numpy.generic))


def bits_of(dtype: DataType) -> DataType:
    """The unsigned integer that is as wide."""
    return TYPES[f"uint{8 * dtype.size}"]
