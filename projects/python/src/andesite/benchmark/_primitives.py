"""The raced primitives. Both sides are templates, so nvcc compiles them here: primitives.cu."""

from __future__ import annotations

import ctypes
import functools
import math
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

import torch

from andesite import _library
from andesite.benchmark._contest import Contest, bytes_of, poison
from andesite.benchmark._shapes import Items

_NVCC_FLAGS = (
    *("-std=c++20", "-O3", "--expt-relaxed-constexpr", "-gencode=arch=compute_90a,code=sm_90a"),
    *("-shared", "-Xcompiler=-fPIC"),
)


class _Arrays(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *((name, c_void_p) for name in ("items", "more", "items_out", "more_out")),
    )


_Call = ctypes.CFUNCTYPE(c_int, c_void_p, POINTER(c_size_t), POINTER(_Arrays))


def _compile(nvcc: str) -> ctypes.CDLL:
    headers = _library.path().parent.parent / "include"
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "primitives.so")
        source = Path(__file__).with_name("primitives.cu")
        command = [nvcc, *_NVCC_FLAGS, f"-I{headers}", str(source), "-o", str(library)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(f"nvcc could not compile {source}:\n{done.stderr}")
        calls = ctypes.CDLL(str(library))
    calls.andesite_raced_call.restype = _Call
    calls.andesite_raced_call.argtypes = c_char_p, c_bool, c_bool
    return calls


@functools.cache
def compiled() -> Future[ctypes.CDLL]:
    """The first call starts nvcc, so that other rows can be timed meanwhile."""
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not nvcc:
        raise FileNotFoundError("the primitives' rows need nvcc, and it is not on PATH")
    return ThreadPoolExecutor(1).submit(_compile, nvcc)


def cub_version() -> str:
    packed = compiled().result().andesite_raced_cub_version()
    return f"{packed // 100_000}.{packed // 100 % 1000}.{packed % 100}"


def _bound(
    algorithm: str, of_cub: bool, items: torch.Tensor, more: torch.Tensor, out: torch.Tensor
) -> Callable[[], torch.Tensor]:
    """The second output follows the first in `out`, from a multiple of 16 bytes."""
    calls = compiled().result()
    function = calls.andesite_raced_call(algorithm.encode(), items.is_floating_point(), of_cub)
    tensors = items, more, out, out[_padded(len(items)) :]
    needed = c_size_t()

    def run(storage: int | None) -> None:
        arrays = _Arrays(len(items), *(tensor.data_ptr() for tensor in tensors))
        if error := function(storage, byref(needed), byref(arrays)):
            raise RuntimeError(f"{algorithm} failed with CUDA's error {error}")

    run(None)
    storage = torch.empty(needed.value, dtype=torch.uint8)

    def call() -> torch.Tensor:
        run(storage.data_ptr())
        return out

    return call


def _padded(size: int) -> int:
    return -(-size // 4) * 4


def _results(algorithm: str, items: torch.Tensor, more: torch.Tensor) -> list[torch.Tensor]:
    if algorithm in ("reduce", "scan"):
        wide = torch.float64 if items.is_floating_point() else torch.int64
        sums = items.sum(dtype=wide)[None] if algorithm == "reduce" else items.cumsum(0, dtype=wide)
        return [sums.to(items.dtype)]
    if algorithm.startswith("select"):
        chosen = items[items > 0]
        return [chosen, torch.tensor([len(chosen)]).view(torch.int32)]
    keys, order = items.sort(stable=True)
    return [keys, more[order]] if algorithm == "sort-pairs" else [keys]


def contest(shape: Items, algorithm: str) -> Contest:
    """Integers take any value, and floats one from -1 to 1. A selection takes half."""
    words = torch.randint(-(2**31), 2**31, (shape.size,), dtype=torch.int32)
    items = words if shape.dtype == "int32" else words * 2.0**-31
    more = {"select-flagged": items > 0, "sort-pairs": words.flip(0)}.get(algorithm, words[:0])
    results = _results(algorithm, items, more)

    # Sums of floats round, by the root of their number. All else is compared by its bits, and so
    # is what must stay unwritten.
    rounds = items.is_floating_point() and algorithm in ("reduce", "scan")
    dtype = items.dtype if rounds else torch.int32
    size = len(results[0]) if len(results) == 1 else _padded(shape.size) + len(results[1])
    out, peer_out, expected = (poison(torch.empty(size, dtype=dtype)) for _ in range(3))
    for start, result in zip((0, _padded(shape.size)), results, strict=False):
        expected[start : start + len(result)] = result.view(dtype)
    return Contest(
        _bound(algorithm, False, items, more, out),
        _bound(algorithm, True, items, more, peer_out),
        out,
        expected,
        allowed=2e-5 * math.sqrt(shape.size),
        flops=0,
        bytes=bytes_of(items, more, *results),
    )
