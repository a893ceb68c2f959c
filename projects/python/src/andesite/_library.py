"""Opens libandesite on first use, and turns its statuses into exceptions."""

from __future__ import annotations

import ctypes
import functools
import numbers
import operator
import os
from pathlib import Path
from typing import Any

from andesite import _abi
from andesite._errors import Error, UnsupportedError

_PACKAGED = Path(__file__).absolute().parent / "_native" / "lib" / "libandesite.so.1"
_EXCEPTIONS: dict[int, type[Exception]] = {
    _abi.Status.INVALID_ARGUMENT: ValueError,
    _abi.Status.UNSUPPORTED: UnsupportedError,
    _abi.Status.OUT_OF_MEMORY: MemoryError,
}


def path() -> Path:
    named = os.environ.get("ANDESITE_LIBRARY")
    return Path(named).absolute() if named else _PACKAGED


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(path()))
    except OSError as error:
        advice = (
            "Install the andesite wheel, or set ANDESITE_LIBRARY to the path of libandesite.so"
            if path() == _PACKAGED
            else "ANDESITE_LIBRARY names that file"
        )
        raise Error(f"cannot load the library: {error}. {advice}") from error


def unchecked(name: str) -> Any:
    """`andesite_NAME`, for a caller who gives each argument as its C type."""
    try:
        return _library()[f"andesite_{name}"]
    except AttributeError:
        raise Error(f"{path()} has no andesite_{name}: it is older than this package") from None


@functools.cache
def function(name: str) -> Any:
    """`andesite_NAME`, with its signature."""
    found = unchecked(name)
    found.restype, *parameters = _abi.FUNCTIONS[name]
    found.argtypes = parameters
    return found


def failure(status: int) -> Exception:
    """The exception for what this thread's latest call returned."""
    return _EXCEPTIONS.get(status, Error)(function("last_error")().decode(errors="replace"))


def call(name: str, *arguments: object) -> None:
    if status := function(name)(*arguments):
        raise failure(status)


def c_string(text: object, name: str) -> bytes | None:
    """An argument that may be None, as a `const char*`."""
    if text is None:
        return None
    if not isinstance(text, str):
        raise TypeError(f"`{name}` must be a string, but it is {text!r}")
    if "\0" in text:
        raise ValueError(f"`{name}` has a null character: {text!r}")
    return text.encode()


def c_count(value: Any, name: str, least: int = 1, most: int = 2**31 - 1) -> int:
    """A whole number that fits its C type. ctypes would cut it silently."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"`{name}` must be a whole number, but it is {value!r}")
    if not least <= value <= most:
        raise ValueError(f"`{name}` is {value}, but must be from {least} to {most}")
    return operator.index(value)


def c_real(value: Any, name: str) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, but it is {value!r}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large for a float") from None


def version() -> str:
    from importlib import metadata  # It takes longer to import than all of this package.

    try:
        return metadata.version("andesite")
    except metadata.PackageNotFoundError:
        return str(function("version")().decode())
