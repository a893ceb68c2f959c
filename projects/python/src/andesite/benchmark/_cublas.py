"""A bf16 product by the fastest of cuBLASLt's algorithms. PyTorch would take the first."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import weakref
from collections.abc import Callable
from ctypes import byref, c_float, c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

import torch

from andesite.benchmark._stopwatch import stopwatch

WORKSPACE_BYTES = 64 << 20
MAX_PROPOSALS = 16

# The values of cuBLAS's enumerators.
_COMPUTE_32F, _R_32F, _R_16BF = 68, 0, 14
_DESC_TRANSA, _OP_T = 3, 1
_PREF_MAX_WORKSPACE_BYTES, _PREF_REDUCTION_SCHEME_MASK, _SCHEME_COMPUTE_TYPE = 1, 3, 2


class _Proposal(ctypes.Structure):
    _fields_ = (("algorithm", c_uint64 * 8), ("rest", c_uint64 * 4))


@functools.cache
def _library() -> ctypes.CDLL:
    """The copy that PyTorch has loaded."""
    return ctypes.CDLL(f"libcublasLt.so.{torch.version.cuda.partition('.')[0]}")


def _call(name: str, *arguments: Any) -> None:
    if status := getattr(_library(), f"cublasLt{name}")(*arguments):
        raise RuntimeError(f"cublasLt{name} failed with status {status}")


def version() -> str:
    packed = _library().cublasLtGetVersion()
    return f"{packed // 10000}.{packed // 100 % 100}.{packed % 100}"


class _Product:
    """cuBLAS is column-major, so it sees our matrices transposed and computes C' = B' A'."""

    def __init__(self, a: torch.Tensor, b: torch.Tensor) -> None:
        (m, k), n = a.shape, b.shape[1]
        self._owned = contextlib.ExitStack()
        weakref.finalize(self, self._owned.close)
        self._tensors = b, a, a.new_empty(m, n)
        self._workspace = torch.empty(WORKSPACE_BYTES, dtype=torch.uint8)
        self._handle = self._create("")
        self._product = self._create("MatmulDesc", _COMPUTE_32F, _R_32F)
        self._set("MatmulDesc", self._product, _DESC_TRANSA, c_int(_OP_T))
        self._layouts = [
            self._create("MatrixLayout", _R_16BF, c_uint64(rows), c_uint64(columns), c_int64(rows))
            for rows, columns in ((k, n), (k, m), (n, m))
        ]

    def _create(self, kind: str, *arguments: Any) -> c_void_p:
        made = c_void_p()
        _call(f"{kind}Create", byref(made), *arguments)
        self._owned.callback(_call, f"{kind}Destroy", made)
        return made

    @staticmethod
    def _set(kind: str, subject: c_void_p, attribute: int, value: Any) -> None:
        size = c_size_t(ctypes.sizeof(value))
        _call(f"{kind}SetAttribute", subject, attribute, byref(value), size)

    def proposals(self) -> list[_Proposal]:
        wishes = self._create("MatmulPreference")
        prefer = functools.partial(self._set, "MatmulPreference", wishes)
        prefer(_PREF_MAX_WORKSPACE_BYTES, c_uint64(WORKSPACE_BYTES))
        # It may split K, but like us it must keep the partial sums in f32.
        prefer(_PREF_REDUCTION_SCHEME_MASK, c_uint32(_SCHEME_COMPUTE_TYPE))
        found, count = (_Proposal * MAX_PROPOSALS)(), c_int()
        problem = self._handle, self._product, *self._layouts, self._layouts[-1]
        _call("MatmulAlgoGetHeuristic", *problem, wishes, MAX_PROPOSALS, found, byref(count))
        if count.value == 0:
            raise RuntimeError("cuBLASLt proposes no algorithm for this shape")
        return list(found[: count.value])

    def launch(self, proposal: _Proposal) -> torch.Tensor:
        b, a, c = (
            (c_void_p(tensor.data_ptr()), layout)
            for tensor, layout in zip(self._tensors, self._layouts, strict=True)
        )
        operands = byref(c_float(1)), *b, *a, byref(c_float(0)), *c, *c
        workspace = c_void_p(self._workspace.data_ptr()), c_size_t(WORKSPACE_BYTES)
        _call("Matmul", self._handle, self._product, *operands, byref(proposal), *workspace, None)
        return self._tensors[-1]


def fastest_product(a: torch.Tensor, b: torch.Tensor) -> Callable[[], torch.Tensor]:
    product = _Product(a, b)
    contenders = [functools.partial(product.launch, one) for one in product.proposals()]
    for contender in contenders:
        contender()  # The first call loads its code.
    seconds = stopwatch().race(contenders)
    return contenders[seconds.index(min(seconds))]
