"""What is raced against what, and how fast it should be."""

from __future__ import annotations

import dataclasses
import fnmatch
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from andesite.benchmark import _shapes
from andesite.benchmark._shapes import Items, Layer, Product, Requests, in_all_directions, seeded


class Bar(NamedTuple):
    """Bounds on the speed over the peer's: for the geometric mean of a row, and for each case."""

    mean: float = 0
    each: float = 0

    def is_met(self, mean: float, least: float) -> bool:
        return mean >= self.mean and least >= self.each


@dataclasses.dataclass(frozen=True)
class Row:
    name: str
    title: str
    peer: str
    maker: str  # MODULE.FUNCTION, which makes the Contest of a shape and the options
    shapes: Sequence[Any]
    options: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    floor: Bar | None = None
    goal: Bar | None = None


_CUBE = [Product(4096, 4096, 4096)]
_DENSE = [
    *(Product(size, size, size) for size in (1024, 2048, 4096, 8192, 4000)),
    Product(4096, 14336, 4096),
    Product(4096, 4096, 14336),
    Product(16, 8192, 8192),
    Product(128, 14336, 4096),
    Product(8192, 72, 4096),
]
_FP8 = [*_CUBE, Product(8192, 8192, 8192), Product(128, 14336, 4096)]
_GROUPS = [
    Product(*sizes, ragged=ragged)
    for sizes in [(1024, 14336, 4096, 8), (128, 4096, 7168, 32), (32, 1536, 4096, 128)]
    for ragged in (False, True)
]
_LAYERS = in_all_directions(
    Layer(128, 64, 56, 64, 3, 1, 1),
    Layer(128, 256, 14, 256, 3, 1, 1),
    Layer(128, 512, 28, 128, 1, 1, 1),
    Layer(128, 256, 28, 256, 3, 2, 1),
    Layer(128, 512, 14, 512, 3, 1, 32),
    Layer(8, 320, 64, 320, 3, 1, 1),
)
_PREFILLS = [Requests(16, 1024, 1024), Requests(4, 4096, 4096), Requests(1, 16384, 16384)]
_SIZES = (1 << 16, 1 << 22, 1 << 28)
_ITEMS = [Items(size, dtype) for dtype in ("int32", "float32") for size in _SIZES]


def _barred(row: Row, floor: Bar, goal: Bar) -> Row:
    return dataclasses.replace(row, floor=floor, goal=goal)


def _like(row: Row, name: str, title: str, shapes: Sequence[Any] = (), **options: Any) -> Row:
    """The row without its bars, on other shapes or with other options."""
    return Row(name, title, row.peer, row.maker, shapes or row.shapes, {**row.options, **options})


def _primitive(algorithm: str, title: str, shapes: Sequence[Items] = _ITEMS) -> Row:
    return Row(algorithm, title, "CUB", "_primitives.contest", shapes, {"algorithm": algorithm})


_GEMM = Row("gemm", "GEMM, bf16", "cuBLAS", "_products.against_cublas", _DENSE)
_PORTABLE = _like(_GEMM, "gemm-portable", "GEMM, the portable loop", _CUBE, portable=True)
_ODD = _like(_GEMM, "gemm-odd", "GEMM, odd sizes", [Product(4095, 4097, 4099)])
_SCALED = Row("fp8", "GEMM, scaled fp8", "PyTorch", "_products.line_scaled", _FP8)
_SCALED_FAST = _like(_SCALED, "fp8-fast", "GEMM, scaled fp8, fast sums", fast=True)
_GROUPED = Row("grouped", "Grouped, bf16", "PyTorch", "_products.grouped", _GROUPS)
_GROUPED_FP8 = Row("grouped-fp8", "Grouped, fp8", "PyTorch", "_products.scaled_grouped", _GROUPS)
_GROUPED_FAST = _like(_GROUPED_FP8, "grouped-fp8-fast", "Grouped, fp8, fast sums", fast=True)
_CONV = Row("conv", "Convolution", "cuDNN", "_convolutions.contest", _LAYERS)
_ATTENTION = Row("attention", "Paged causal prefill", "cuDNN", "_attention.contest", _PREFILLS)
_REDUCE = _primitive("reduce", "Reduce")
_SCAN = _primitive("scan", "Scan")
_SELECT = _primitive("select", "Select")
_SORT = _primitive("sort", "Key sort")

STANDARD = [
    _barred(_GEMM, Bar(mean=0.95, each=0.8), Bar(mean=1.05, each=0.95)),
    _barred(_PORTABLE, Bar(each=0.4), Bar(each=0.6)),
    _barred(_ODD, Bar(each=2), Bar(each=4)),
    *(_barred(row, Bar(each=0.9), Bar(each=1.05)) for row in (_SCALED, _SCALED_FAST)),
    *(_barred(row, Bar(each=1), Bar(each=1.3)) for row in (_GROUPED, _GROUPED_FP8, _GROUPED_FAST)),
    _barred(_CONV, Bar(mean=0.7), Bar(mean=1)),
    _barred(_ATTENTION, Bar(each=0.75), Bar(each=1)),
    _barred(_REDUCE, Bar(each=0.9), Bar(each=1)),
    *(_barred(row, Bar(each=0.9), Bar(each=1.25)) for row in (_SCAN, _SELECT)),
    _barred(_SORT, Bar(each=0.9), Bar(each=1)),
]


def _in_pytorch(name: str, title: str, maker: str, **options: Any) -> Row:
    return Row(name, title, "PyTorch", f"_products.{maker}", _CUBE, options)


_DEPTHWISE = in_all_directions(
    Layer(64, 384, 14, 384, 3, 1, 384),
    Layer(64, 96, 112, 96, 3, 2, 96),
    Layer(32, 192, 28, 192, 7, 1, 192),
)
_SMALL_GROUPS = in_all_directions(
    Layer(64, 128, 56, 128, 3, 1, 32), Layer(64, 256, 28, 256, 3, 1, 32)
)
_STEM = in_all_directions(Layer(64, 3, 224, 64, 7, 2, 1))
_HEAD_SIZES = [Requests(16, 1024, 1024, dim=dim) for dim in (64, 96, 256)]
_PAGE_SIZES = [Requests(4, 4096, 4096, page_size=size) for size in (1, 7, 8, 48, 256)]
_SHORT = [Requests(64, 256, 256), Requests(2, 512, 16384)]
_DECODE = [Requests(64, 1, 4096), Requests(1, 1, 131072), Requests(256, 1, 512)]

FURTHER = [
    _like(
        _GEMM,
        "gemm-odd-small",
        "GEMM, small odd sizes",
        [Product(1023, 1025, 1027), Product(17, 8191, 8193)],
    ),
    _in_pytorch("gemm-bias", "GEMM with a bias", "biased", gelu=False),
    _in_pytorch("gemm-gelu", "GEMM with a bias and GELU", "biased", gelu=True),
    _in_pytorch("gemm-int8", "GEMM, int8", "int8"),
    _in_pytorch("gemm-f32", "GEMM, f32", "plain", dtype="float32"),
    _in_pytorch("gemm-f64", "GEMM, f64", "plain", dtype="float64"),
    Row("fp8-blocks", "GEMM, fp8 scaled by block", "PyTorch", "_products.block_scaled", _FP8),
    _like(_CONV, "conv-depthwise", "Convolution, depthwise", _DEPTHWISE),
    _like(_CONV, "conv-small-groups", "Convolution, groups of 4 and 8", _SMALL_GROUPS),
    _like(_CONV, "conv-stem", "Convolution, 3 channels", _STEM),
    _like(_ATTENTION, "attention-heads", "Prefill, other head sizes", _HEAD_SIZES),
    _like(_ATTENTION, "attention-pages", "Prefill, other page sizes", _PAGE_SIZES),
    _like(_ATTENTION, "attention-short", "Prefill, few queries", _SHORT),
    _like(_ATTENTION, "attention-decode", "Decode", _DECODE),
    _primitive("select-flagged", "Select by flags", _ITEMS[:3]),
    _primitive("sort-pairs", "Sort of pairs", _ITEMS[:3]),
]


def seeded_rows(seed: int) -> list[Row]:
    """They show whether a row's speed holds on shapes that nothing was tuned for."""
    products = seeded(_shapes.draw_product, 24, seed)
    groups = seeded(_shapes.draw_groups, 6, seed)
    items = seeded(_shapes.draw_items, 4, seed)
    rows: list[tuple[Row, Sequence[Any]]] = [
        (_GEMM, products),
        (_SCALED, products[:12]),
        (_GROUPED, groups),
        (_GROUPED_FP8, groups),
        (_CONV, in_all_directions(*seeded(_shapes.draw_layer, 12, seed))),
        (_ATTENTION, seeded(_shapes.draw_requests, 6, seed)),
        *((row, items) for row in (_REDUCE, _SCAN, _SELECT, _SORT)),
    ]
    return [
        _like(row, f"{row.name}-seeded", f"{row.title}, seeded", shapes) for row, shapes in rows
    ]


def chosen_rows(patterns: Sequence[str], seed: int) -> list[Row]:
    """The rows whose names match a pattern. Without any, the standard and the seeded ones."""
    usual = [*STANDARD, *seeded_rows(seed)]
    if not patterns:
        return usual
    rows = [*usual, *FURTHER]
    names = [row.name for row in rows]
    matched = set()
    for pattern in patterns:
        found = fnmatch.filter(names, pattern)
        if not found:
            raise ValueError(f"'{pattern}' matches no row. There are: {', '.join(names)}")
        matched.update(found)
    return [row for row in rows if row.name in matched]
