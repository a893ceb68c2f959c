"""The shapes and types that `paged_prefill` and `append_kv` take and give.

As in `_shapes`, sizes may be symbols. `given` has a call's arrays by name, and may lack the absent.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from andesite._abi import KvLayout
from andesite._shapes import Result, expect_broadcast, type_of, whole, wrong_shape
from andesite._types import TYPES, DTypeLike, data_type

# A vectorized cache keeps this many bytes together.
VECTOR_BYTES = 16
UNBOUNDED = -1


class Cache(NamedTuple):
    """The members are those of andesite_kv_cache."""

    layout: KvLayout
    pages: int
    page_size: int
    heads: int
    k_dim: int
    v_dim: int


def _expect_arrays(given: Mapping[str, Any], *names: str) -> None:
    for name in names:
        if given.get(name) is None:
            raise TypeError(f"`{name}` must be an array, and not None")


def _expect_type(given: Mapping[str, Any], name: str, *types: str) -> None:
    if (dtype := type_of(given[name], name)).name not in types:
        raise TypeError(f"`{name}` must be of {' or '.join(types)}, but it is of {dtype.name}")


def _expect_shape(given: Mapping[str, Any], name: str, form: Sequence[Any], why: str) -> None:
    """A word in `form` stands for any size."""
    shape = given[name].shape
    pairs = zip(shape, form, strict=False)
    if len(shape) != len(form) or not all(isinstance(one, str) or n == one for n, one in pairs):
        raise wrong_shape(given[name], name, f"be [{', '.join(map(str, form))}]: {why}")


def _expect_descale(given: Mapping[str, Any], name: str, shape: tuple[int, int]) -> None:
    if given.get(name) is not None:
        _expect_type(given, name, "float32")
        expect_broadcast(given[name], name, shape)


def cache_of(given: Mapping[str, Any]) -> Cache:
    _expect_arrays(given, "k_cache", "v_cache")
    k, v = given["k_cache"], given["v_cache"]
    dtype = type_of(k, "k_cache")
    _expect_type(given, "v_cache", dtype.name)
    x = VECTOR_BYTES // dtype.size
    if len(k.shape) == 4:
        pages, page_size, heads, k_dim = k.shape
        form = (pages, page_size, heads, "v_dim")
        _expect_shape(given, "v_cache", form, "the pages, tokens and heads of `k_cache`")
        cache = Cache(KvLayout.LINEAR, pages, page_size, heads, k_dim, v.shape[3])
    else:
        why = "a vectorized cache. A linear one is [pages, page_size, kv_heads, dim]"
        _expect_shape(given, "k_cache", ("pages", "kv_heads", f"dim / {x}", "page_size", x), why)
        pages, heads, vectors, page_size, _ = k.shape
        if page_size % x != 0:
            raise ValueError(
                f"`k_cache` has pages of {page_size} tokens, but a vectorized cache of"
                f" {dtype.name} needs a multiple of {x}"
            )
        why = "the vectorized layout of V, with the pages, heads and tokens of `k_cache`"
        _expect_shape(given, "v_cache", (pages, heads, page_size // x, "v_dim", x), why)
        cache = Cache(KvLayout.VECTORIZED, pages, page_size, heads, vectors * x, v.shape[3])
    for name in ("k_descale", "v_descale"):
        _expect_descale(given, name, (pages, heads))
    return cache


def _check_tables(given: Mapping[str, Any], cache: Cache) -> None:
    for name in ("q_offsets", "block_table", "kv_lens", "kv_indptr", "last_page_lens"):
        if given.get(name) is not None:
            _expect_type(given, name, "int32")
    offsets = given["q_offsets"]
    if len(offsets.shape) != 1 or offsets.shape[0] == 0:
        raise wrong_shape(offsets, "q_offsets", "be [batch + 1]")
    batch = offsets.shape[0] - 1
    each = "one for each request of `q_offsets`"
    has_lengths, has_indptr, has_last = (
        given.get(name) is not None for name in ("kv_lens", "kv_indptr", "last_page_lens")
    )
    if has_lengths == has_indptr or (has_lengths and has_last):
        raise TypeError("give either `kv_lens`, or `kv_indptr` and `last_page_lens`")
    if has_lengths:
        _expect_shape(given, "block_table", (batch, "entries"), f"rows of pages, {each}")
        _expect_shape(given, "kv_lens", (batch,), each)
        return
    _expect_shape(given, "block_table", ("entries",), "with `kv_indptr`, it is flat")
    _expect_shape(given, "kv_indptr", (batch + 1,), "as `q_offsets` is")
    if has_last:
        _expect_shape(given, "last_page_lens", (batch,), each)
    elif cache.page_size != 1:
        raise TypeError(f"`last_page_lens` is needed, as a page holds {cache.page_size} tokens")


def paged_prefill(given: Mapping[str, Any], out_dtype: DTypeLike) -> tuple[Result, Result]:
    """The result, and the log-sum-exp."""
    _expect_arrays(given, "q", "q_offsets", "block_table")
    cache = cache_of(given)
    _expect_shape(given, "q", ("tokens", "heads", cache.k_dim), "with the head size of `k_cache`")
    tokens, heads, _ = given["q"].shape
    if cache.heads == 0 or heads % cache.heads != 0:
        raise ValueError(
            f"`q` has {heads} heads, which is no multiple of the {cache.heads} of `k_cache`"
        )
    _check_tables(given, cache)
    _expect_descale(given, "q_descale", (tokens, heads))
    if given.get("sinks") is not None:
        _expect_shape(given, "sinks", (heads,), "one for each head of `q`")
    if (bias := given.get("bias")) is not None:
        if len(bias.shape) == 0:
            raise wrong_shape(bias, "bias", "have a last axis of keys")
        expect_broadcast(bias, "bias", (heads, tokens, bias.shape[-1]))

    dtype = type_of(given["q"], "q")
    if out_dtype is not None:
        dtype = data_type(out_dtype, "`out_dtype`")
    elif dtype.is_fp8:
        dtype = TYPES["bfloat16"]
    return Result((tokens, heads, cache.v_dim), dtype), Result((heads, tokens), TYPES["float32"])


def append_kv(given: Mapping[str, Any]) -> None:
    _expect_arrays(given, "k", "v", "slots")
    cache = cache_of(given)
    _expect_type(given, "slots", "int32", "int64")
    _expect_shape(given, "slots", ("tokens",), "the place of each new token")
    tokens = given["slots"].shape[0]
    for name, dim in (("k", cache.k_dim), ("v", cache.v_dim)):
        why = f"the tokens of `slots`, and the heads of `{name}_cache`"
        _expect_shape(given, name, (tokens, cache.heads, dim), why)


def is_causal(causal: Any) -> bool:
    if isinstance(causal, str):  # Any word would be true, "top_left" too.
        raise TypeError(
            f"`causal` is {causal!r}, but must be a bool. `diagonal` says where it lies"
        )
    return bool(causal)


def bounds_of(window: Any) -> tuple[int, int]:
    """The keys that a query sees to the left and to the right of the diagonal."""
    if window is None:
        return UNBOUNDED, UNBOUNDED
    if not isinstance(window, (tuple, list)) or len(window) != 2:
        raise TypeError(f"`window` must be a pair (left, right), but it is {window!r}")
    left, right = (UNBOUNDED if one is None else whole(one, "window", UNBOUNDED) for one in window)
    return left, right
