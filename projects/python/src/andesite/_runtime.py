"""Devices and their memory, through the library."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import weakref
from collections.abc import Iterator
from ctypes import byref, c_char_p, c_int, c_void_p
from typing import NamedTuple

from andesite import _abi
from andesite._errors import Error
from andesite._library import call, function

DEFAULT_STREAM = 0


class DeviceInfo(NamedTuple):
    name: str
    target: str
    runtime: str
    runtime_path: str
    compute_units: int
    simulated: bool


def device_count() -> int:
    count = c_int()
    call("device_count", byref(count))
    return count.value


@functools.cache
def device_info(device: int) -> DeviceInfo:
    info = _abi.DeviceInfo()
    call("device_get_info", device, byref(info))
    name, target, runtime = (text.decode() for text in (info.name, info.target, info.runtime))
    path = os.fsdecode(info.runtime_path)
    return DeviceInfo(name, target, runtime, path, info.compute_units, bool(info.simulated))


def is_simulated() -> bool:
    """False without a GPU. A library that does not load is still an error."""
    function("device_get_info")
    try:
        return device_info(0).simulated
    except Error:
        return False


def uses_hip() -> bool:
    return device_info(0).runtime.startswith("HIP")


def _programs_hip() -> str | None:
    """The copy of HIP that the program's own calls reach, if it has loaded one for all to see."""
    process = ctypes.CDLL(None)
    function = getattr(process, "hipModuleLoadData", None)
    found = (c_char_p * 4)()  # a Dl_info, which starts with the file's name
    if function is None or not process.dladdr(function, found):
        return None
    path = os.fsdecode(found[0] or b"")
    # A tracing tool may have wrapped the function.
    return path if os.path.basename(path).startswith("libamdhip64") else None


def expect_programs_hip() -> None:
    """Streams and pointers mean nothing to a second copy of HIP."""
    ours, theirs = device_info(0).runtime_path, _programs_hip()
    if theirs is not None and os.path.realpath(theirs) != os.path.realpath(ours):
        raise Error(
            f"PyTorch uses {theirs}, but the library had already opened {ours}."
            " Import torch before the first call of andesite"
        )


def expect_runtime(name: str, *, hip: bool) -> None:
    """A pointer means nothing to the other vendor's runtime."""
    if hip != uses_hip():
        raise ValueError(
            f"`{name}` is on a {'ROCm' if hip else 'CUDA'} device, but the library drives"
            f" {device_info(0).name} through {device_info(0).runtime}. ANDESITE_RUNTIME picks"
            " between the two"
        )


def current_device() -> int:
    device = c_int()
    call("device_get_current", byref(device))
    return device.value


@contextlib.contextmanager
def on_device(device: int | None) -> Iterator[None]:
    """Makes a device current for a while. None leaves the choice as it is."""
    if device is None or device == (before := current_device()):
        yield
        return
    call("device_set_current", device)
    try:
        yield
    finally:
        call("device_set_current", before)


def synchronize(stream: int) -> None:
    call("stream_synchronize", stream)


def _free(pointer: int, device: int) -> None:
    with on_device(device):
        call("memory_free", pointer)


class Buffer:
    """Memory on the current device, until `free` is called or the last reference goes."""

    def __init__(self, size: int) -> None:
        memory = c_void_p()
        # Some consumers ask which device a pointer is on even if the array is empty.
        call("memory_allocate", max(size, 1), byref(memory))
        self.pointer = memory.value or 0
        self.device = current_device()
        self._finalizer = weakref.finalize(self, _free, self.pointer, self.device)
        self._finalizer.atexit = False  # Other exit handlers may still read it.

    def free(self) -> None:
        self._finalizer()
