"""Turns the arguments of `paged_prefill` and `append_kv` into the library's problems."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from andesite import _abi, _attention_shapes
from andesite._fusion import checked_out
from andesite._layout import Layout
from andesite._library import c_count, c_real
from andesite._plan import Operation, Recipe, plan_options
from andesite._shapes import LARGEST_INT
from andesite._types import DTypeLike

_DIAGONALS = {diagonal.name.lower(): diagonal for diagonal in _abi.Diagonal}
# The library's names for arrays, where they are not ours.
_MEMBERS = {
    "k_cache": "k",
    "v_cache": "v",
    "k": "new_k",
    "v": "new_v",
    "block_table": "page_indices",
}
_ORIGINS = {theirs: ours for ours, theirs in _MEMBERS.items()} | {
    "`bias_keys`": "the last axis of `bias`"
}
_MOST_KEYS = 2**31 - 2**16  # that a request can have
_TABLES = ("q_offsets", "block_table", "kv_lens", "kv_indptr", "last_page_lens")


class Settings(NamedTuple):
    """The arguments of `paged_prefill` that are not arrays."""

    window: Any
    causal: bool
    diagonal: str
    sink_keys: int
    scale: float | None
    soft_cap: float | None
    return_lse: bool
    out_dtype: DTypeLike
    check: bool
    kernel: str | None
    max_workspace: int | None
    split_k: int | None


def _tensor(layout: Layout | None, rank: int) -> _abi.AttentionTensor:
    if layout is None:
        return _abi.AttentionTensor()
    return _abi.AttentionTensor(layout.dtype.code, 0, tuple(map(layout.stride, range(-rank, 0))))


def _cache(operands: Mapping[str, Layout]) -> _abi.KvCache:
    rank = len(operands["k_cache"].shape)
    return _abi.KvCache(
        **_attention_shapes.cache_of(operands)._asdict(),
        k=_tensor(operands["k_cache"], rank),
        v=_tensor(operands["v_cache"], rank),
        k_descale=_tensor(operands.get("k_descale"), 2),
        v_descale=_tensor(operands.get("v_descale"), 2),
    )


def _mask(settings: Settings) -> _abi.AttentionMask:
    if not isinstance(settings.diagonal, str) or settings.diagonal not in _DIAGONALS:
        raise ValueError(
            f"`diagonal` is {settings.diagonal!r}, but must be 'bottom_right' or 'top_left'"
        )
    left, right = _attention_shapes.bounds_of(settings.window)
    return _abi.AttentionMask(
        diagonal=_DIAGONALS[settings.diagonal],
        left=left,
        right=0 if _attention_shapes.is_causal(settings.causal) else right,
        sink_keys=c_count(settings.sink_keys, "sink_keys", 0, LARGEST_INT),
    )


def _bias_keys(bias: Layout | None) -> int:
    if bias is None:
        return 0
    return _MOST_KEYS if bias.shape[-1] == 1 else bias.shape[-1]


def _members(*arrays: Mapping[str, Layout]) -> dict[str, str]:
    return {_MEMBERS.get(name, name): name for layouts in arrays for name in layouts}


def _describe_prefill(operands: Mapping[str, Layout], given: tuple[Any, ...]) -> Recipe:
    settings, out = Settings(*given), operands.get("out")
    out_dtype = out.dtype if out and settings.out_dtype is None else settings.out_dtype
    result, lse = _attention_shapes.paged_prefill(operands, out_dtype)
    results = {}
    if out:
        checked_out(out, *result)
    else:
        results["out"] = out = Layout.packed(*result)
    if settings.return_lse:
        results["lse"] = Layout.packed(*lse)

    table = operands["block_table"]
    kind = _abi.PageTableKind.BLOCKS if "kv_lens" in operands else _abi.PageTableKind.INDPTR
    tokens, heads, dim = operands["q"].shape
    scale = max(dim, 1) ** -0.5 if settings.scale is None else c_real(settings.scale, "`scale`")
    problem = _abi.AttentionProblem(
        batch=operands["q_offsets"].shape[0] - 1,
        tokens=tokens,
        heads=heads,
        q=_tensor(operands["q"], 3),
        out=_tensor(out, 3),
        cache=_cache(operands),
        table=_abi.PageTable(kind, 0, table.shape[-1], table.stride(-2)),
        mask=_mask(settings),
        scale=scale,
        soft_cap=0 if settings.soft_cap is None else c_real(settings.soft_cap, "`soft_cap`"),
        q_descale=_tensor(operands.get("q_descale"), 2),
        bias=_tensor(operands.get("bias"), 3),
        bias_keys=_bias_keys(operands.get("bias")),
        sinks=_tensor(operands.get("sinks"), 1),
        lse=_tensor(results.get("lse"), 2),
    )
    options = plan_options(settings.kernel, settings.max_workspace, settings.split_k)
    members = _members(operands, results)
    return Recipe(
        "attention",
        problem,
        operands,
        results,
        members,
        options,
        origins=_ORIGINS,
        checked=bool(settings.check),
    )


def _describe_append(operands: Mapping[str, Layout], settings: tuple[()]) -> Recipe:
    _attention_shapes.append_kv(operands)
    problem = _abi.AppendKvProblem(
        tokens=operands["slots"].shape[0],
        new_k=_tensor(operands["k"], 3),
        new_v=_tensor(operands["v"], 3),
        slots=_tensor(operands["slots"], 1),
        cache=_cache(operands),
    )
    return Recipe("append_kv", problem, operands, {}, _members(operands), origins=_ORIGINS)


# In both, the descales are the last arrays.
PAGED_PREFILL = Operation(
    _describe_prefill,
    names=(
        *("q", "k_cache", "v_cache", *_TABLES, "bias", "sinks", "out"),
        *("q_descale", "k_descale", "v_descale"),
    ),
    needs_packed=_TABLES,
    strided_rows=("block_table",),
    writes_all=False,
)
APPEND_KV = Operation(
    _describe_append,
    names=("k", "v", "k_cache", "v_cache", "slots", "k_descale", "v_descale"),
    writes=("k_cache", "v_cache"),
    writes_all=False,
)
