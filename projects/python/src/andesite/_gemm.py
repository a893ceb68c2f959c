"""Matrix products."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from andesite._fusion import taken_apart
from andesite._gemm_recipe import GEMM
from andesite._run import operators, run
from andesite._shapes import is_number
from andesite._types import Array, DTypeLike
from andesite.epilogue import Op


def separated(
    arrays: tuple[Any, ...], settings: tuple[Any, ...], epilogue: Sequence[Op]
) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """Moves scales that are numbers to the settings, and deals out the parts of the epilogue.
    `arrays` are those that GEMM names up to the bias, and `settings` those without a default."""
    a, b, offsets, out, scale_a, scale_b, bias = arrays
    if a is None or b is None:
        raise TypeError("`a` and `b` must be arrays, and not None")
    factor_a = factor_b = None
    if is_number(scale_a):
        factor_a, scale_a = scale_a, None
    if is_number(scale_b):
        factor_b, scale_b = scale_b, None
    tensors, ops = taken_apart(epilogue)
    arrays = (a, b, offsets, out, scale_a, scale_b, bias, *tensors)
    return arrays, (*settings, factor_a, factor_b, ops)


def gemm(
    a: Array,
    b: Array,
    *,
    bias: Array | None = None,
    scale_a: Array | float | None = None,
    scale_b: Array | float | None = None,
    out_dtype: DTypeLike = None,
    out: Array | None = None,
    epilogue: Sequence[Op] = (),
    batch_invariant: bool = False,
    fast_accumulation: bool = False,
    allow_tf32: bool = False,
    kernel: str | None = None,
    max_workspace: int | None = None,
    split_k: int | None = None,
    stream_k: bool = False,
) -> Any:
    """Returns epilogue((a * scale_a) @ (b * scale_b) + bias), rounded once.

    Args:
        a: [..., M, K], with any strides.
        b: [..., K, N]. The two batches broadcast.
        bias: Broadcasts to the result.
        scale_a: A number, or float32 of one element, [M, 1], or [M, ceil(K / 128)] for fp8.
        scale_b: The same, with [1, N] and [ceil(K / 128), ceil(N / 128)]. Both may have a batch.
        out_dtype: By default that of `out`, or else of `a`. But fp8 gives bfloat16, and integers
            give int32, or float32 with a scale.
        out: Receives the result, and is returned.
        epilogue: Operations from `andesite.epilogue`, which run in order.
        batch_invariant: The bits of a row do not depend on M, the batch or the other rows.
        fast_accumulation: fp8 products may be summed in less than float32.
        allow_tf32: float32 inputs may be cut to 10 bits of fraction.
        kernel: The name of the one kernel to use, from `kernels` or `explain`.
        max_workspace: The most bytes of temporary device memory that the call may take.
        split_k: Cuts K into so many parts. 1 forbids that, and None lets the library choose.
        stream_k: Deals the last round of tiles evenly to the compute units.
    """
    arrays: tuple[Any, ...] = (a, b, None, out, scale_a, scale_b, bias)
    settings: tuple[Any, ...] = (
        out_dtype,
        batch_invariant,
        fast_accumulation,
        allow_tf32,
        kernel,
        max_workspace,
        split_k,
        stream_k,
    )
    # The usual call has nothing to separate.
    if b is None or scale_a is not None or scale_b is not None or epilogue != ():
        arrays, settings = separated(arrays, settings, epilogue)
    results = run(GEMM, arrays, settings)
    if results is not None:
        return results[0] if out is None else out
    return operators().gemm(
        a,
        b,
        bias=bias,
        scale_a=scale_a,
        scale_b=scale_b,
        out_dtype=out_dtype,
        out=out,
        epilogue=epilogue,
        batch_invariant=batch_invariant,
        fast_accumulation=fast_accumulation,
        allow_tf32=allow_tf32,
        kernel=kernel,
        max_workspace=max_workspace,
        split_k=split_k,
        stream_k=stream_k,
    )


def grouped_gemm(
    a: Array,
    b: Array,
    offsets: Array,
    *,
    bias: Array | None = None,
    scale_a: Array | float | None = None,
    scale_b: Array | float | None = None,
    out_dtype: DTypeLike = None,
    out: Array | None = None,
    epilogue: Sequence[Op] = (),
    batch_invariant: bool = False,
    fast_accumulation: bool = False,
    allow_tf32: bool = False,
    kernel: str | None = None,
    max_workspace: int | None = None,
) -> Any:
    """Multiplies each group of the rows of `a` by its own matrix of `b`, into [rows, N].

    Args:
        a: [rows, K].
        b: [G, K, N].
        offsets: int32 [G], the row at which each group ends. The host never reads it. Groups may
            be empty, and rows after the last one become zero.
        bias: [N], or [G, N] for one in each group.
        scale_a: As in `gemm`, or [rows].
        scale_b: A number or one element, [G], [G, N], or [G, ceil(K / 128), ceil(N / 128)].
        epilogue: Its tensors broadcast to [rows, N] or, with three axes, to [G, rows, N].

    The other arguments are those of `gemm`.
    """
    if offsets is None:
        raise TypeError("`offsets` must be an array, and not None")
    flags = (batch_invariant, fast_accumulation, allow_tf32)
    arrays, settings = separated(
        (a, b, offsets, out, scale_a, scale_b, bias),
        (out_dtype, *flags, kernel, max_workspace, None, False),
        epilogue,
    )
    results = run(GEMM, arrays, settings)
    if results is not None:
        return results[0] if out is None else out
    return operators().grouped_gemm(
        a,
        b,
        offsets,
        bias=bias,
        scale_a=scale_a,
        scale_b=scale_b,
        out_dtype=out_dtype,
        out=out,
        epilogue=epilogue,
        batch_invariant=batch_invariant,
        fast_accumulation=fast_accumulation,
        allow_tf32=allow_tf32,
        kernel=kernel,
        max_workspace=max_workspace,
    )
