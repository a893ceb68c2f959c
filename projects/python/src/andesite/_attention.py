"""Attention over a paged cache of keys and values."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

from andesite._attention_recipe import APPEND_KV, PAGED_PREFILL
from andesite._run import operators, run
from andesite._shapes import is_number
from andesite._types import Array, DTypeLike


def _on_device(descale: Any, like: Any) -> Any:
    """Kernels read a descale from memory, so a number becomes an array."""
    if not is_number(descale):
        return descale
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(like, torch.Tensor):
        return like.new_full((), float(descale), dtype=torch.float32)
    import numpy as np

    return np.float32(descale)


def prepared(
    arrays: tuple[Any, ...], settings: tuple[Any, ...]
) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """The arguments of `paged_prefill` as a plan can be kept under them."""
    if isinstance(settings[0], list):
        settings = (tuple(settings[0]), *settings[1:])
    return (*arrays[:-3], *[_on_device(one, arrays[0]) for one in arrays[-3:]]), settings


def paged_prefill(
    q: Array,
    k_cache: Array,
    v_cache: Array,
    q_offsets: Array,
    block_table: Array,
    kv_lens: Array | None = None,
    *,
    causal: bool = False,
    scale: float | None = None,
    return_lse: bool = False,
    kv_indptr: Array | None = None,
    last_page_lens: Array | None = None,
    window: Sequence[int | None] | None = None,
    diagonal: str = "bottom_right",
    sink_keys: int = 0,
    sinks: Array | None = None,
    soft_cap: float | None = None,
    bias: Array | None = None,
    q_descale: Array | float | None = None,
    k_descale: Array | float | None = None,
    v_descale: Array | float | None = None,
    out_dtype: DTypeLike = None,
    out: Array | None = None,
    check: bool = False,
    kernel: str | None = None,
    max_workspace: int | None = None,
    split_k: int | None = None,
) -> Any:
    """Returns softmax(cap(scale * q k) + bias) v for each request, as [tokens, heads, v_dim].

    The host reads no offset, length or page index. Tokens of no request are not written.

    Args:
        q: [tokens, heads, dim], the queries of one request after another.
        k_cache: [pages, page_size, kv_heads, dim], or the vectorized layout, which has five axes.
        v_cache: The same, with a head size of its own.
        q_offsets: int32 [batch + 1], the token at which each request starts, and then the end.
        block_table: int32 [batch, entries], each request's pages. With `kv_indptr` it is flat.
        kv_lens: int32 [batch], how many keys each request has, its new ones included.
        causal: A query sees no key past the diagonal.
        scale: By default 1 / sqrt(dim).
        return_lse: Returns (out, lse), with float32 [heads, tokens]: the log of softmax's divisor.
        kv_indptr: In the place of `kv_lens`: int32 [batch + 1], which slices `block_table`.
        last_page_lens: With `kv_indptr`: int32 [batch], the keys in each request's last page.
        window: (left, right), how many keys a query sees on each side of the diagonal. None or -1
            is no bound.
        diagonal: "bottom_right" pairs the last query with the last key, and "top_left" the first
            with the first.
        sink_keys: So many leading keys stay visible to the left of the window.
        sinks: [heads], a logit that joins each softmax and has no value.
        soft_cap: cap(x) = soft_cap * tanh(x / soft_cap).
        bias: Broadcasts to [heads, tokens, keys], with one key or no fewer than any request has.
        q_descale: The factors of an fp8 `q`: a number, or float32 that broadcasts to
            [tokens, heads].
        k_descale: Those of an fp8 `k_cache`, which broadcast to [pages, kv_heads].
        v_descale: The same for `v_cache`.
        out_dtype: By default that of `out`, or else of `q`. But fp8 gives bfloat16.
        out: Receives the result, and is returned.
        check: First waits for the stream, and raises a ValueError that names any offset, length or
            used page index that is out of range.
        split_k: Cuts the keys into so many parts. 1 forbids that, and None goes by the lengths.

    The other arguments are those of `gemm`.
    """
    tables = (q_offsets, block_table, kv_lens, kv_indptr, last_page_lens)
    mask = (window, causal, diagonal, sink_keys)
    arrays, settings = prepared(
        (q, k_cache, v_cache, *tables, bias, sinks, out, q_descale, k_descale, v_descale),
        (*mask, scale, soft_cap, return_lse, out_dtype, check, kernel, max_workspace, split_k),
    )
    results = run(PAGED_PREFILL, arrays, settings)
    if results is None:
        return operators().paged_prefill(arrays, settings)
    result = results[0] if out is None else out
    return (result, results[-1]) if return_lse else result


def append_kv(
    k: Array,
    v: Array,
    k_cache: Array,
    v_cache: Array,
    slots: Array,
    *,
    k_descale: Array | float | None = None,
    v_descale: Array | float | None = None,
) -> None:
    """Writes new keys and values into the caches of `paged_prefill`, in place.

    Args:
        k: [tokens, kv_heads, dim].
        v: [tokens, kv_heads, v_dim].
        slots: int32 or int64 [tokens], each page * page_size + place in the page. A token whose
            slot is negative or past the pool is passed over.
        k_descale: For an fp8 cache, as in `paged_prefill`. Values are divided by it, and saturate.
        v_descale: The same for `v_cache`.
    """
    arrays = (k, v, k_cache, v_cache, slots, _on_device(k_descale, k), _on_device(v_descale, k))
    if run(APPEND_KV, arrays, ()) is None:
        operators().append_kv(arrays)
