"""The sizes of the raced problems, and seeded sets of sizes like those that models have."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable
from typing import NamedTuple, TypeVar

Shape = TypeVar("Shape")


class Product(NamedTuple):
    m: int  # of a group, on average
    n: int
    k: int
    groups: int = 0  # 0 if rows are not grouped
    ragged: bool = False

    def __str__(self) -> str:
        sizes = f"{self.m}x{self.n}x{self.k}"
        return f"{self.groups} x ({sizes}){' ragged' * self.ragged}" if self.groups else sizes

    @property
    def rows(self) -> int:
        return self.m * max(self.groups, 1)

    def group_ends(self) -> list[int]:
        """Ragged groups have exponentially distributed sizes, and every fifth one is empty."""
        draw = random.Random(self.groups)
        weights = [
            (draw.expovariate(1) if group % 5 != 1 else 0) if self.ragged else 1
            for group in range(max(self.groups, 1))
        ]
        totals = list(itertools.accumulate(weights))
        return [round(self.rows * total / totals[-1]) for total in totals]


class Layer(NamedTuple):
    """A convolution. Images and filters are square, and the padding is half of the filter."""

    batch: int
    in_channels: int
    size: int
    out_channels: int
    filter: int
    stride: int
    groups: int
    direction: str = "forward"

    def __str__(self) -> str:
        return f"{','.join(map(str, self[:-1]))} {self.direction.replace('_', ' ')}"


class Requests(NamedTuple):
    """Attention for requests of one length. With as many queries as keys the mask is causal."""

    batch: int
    queries: int
    keys: int
    heads: int = 32
    kv_heads: int = 8
    dim: int = 128
    page_size: int = 16

    def __str__(self) -> str:
        usual = self._field_defaults
        unusual = [
            f"{name} {value}" for name in usual if (value := getattr(self, name)) != usual[name]
        ]
        keys = "" if self.causal else f" on {self.keys}"
        return ", ".join([f"{self.batch}x{self.queries}{keys}", *unusual])

    @property
    def causal(self) -> bool:
        return self.queries == self.keys


class Items(NamedTuple):
    size: int
    dtype: str

    def __str__(self) -> str:
        power = self.size.bit_length() - 1
        return f"{f'2^{power}' if self.size == 1 << power else self.size} {self.dtype}"


def in_all_directions(*layers: Layer) -> list[Layer]:
    directions = ("forward", "backward_data", "backward_weight")
    return [layer._replace(direction=direction) for layer in layers for direction in directions]


def seeded(draw_one: Callable[[random.Random], Shape | None], count: int, seed: int) -> list[Shape]:
    draw = random.Random(seed)
    return list(itertools.islice(filter(None, map(draw_one, itertools.repeat(draw))), count))


def _width(draw: random.Random) -> int:
    return 128 * round(2 ** draw.uniform(3, 7))


def draw_product(draw: random.Random) -> Product | None:
    shape = Product(8 * round(2 ** draw.uniform(1, 11)), _width(draw), _width(draw))
    return shape if shape.m * shape.n * shape.k <= 2**39 else None


def draw_groups(draw: random.Random) -> Product | None:
    groups, m = draw.choice([4, 8, 16, 32, 64, 128]), 16 * round(2 ** draw.uniform(0, 7))
    shape = Product(m, _width(draw), _width(draw), groups, ragged=True)
    return shape if shape.n * shape.k * max(groups, shape.rows // 512) <= 2**30 else None


def draw_layer(draw: random.Random) -> Layer | None:
    channels = [draw.choice([64, 96, 128, 192, 256, 384, 512, 640, 1024]) for _ in range(2)]
    batch, size = draw.choice([4, 16, 32, 64]), draw.choice([7, 14, 20, 28, 32, 56, 64])
    window, stride = draw.choice([(1, 1), (3, 1), (3, 1), (3, 2)])
    fits = 2**20 <= batch * size**2 * max(channels) <= 2**26
    return Layer(batch, channels[0], size, channels[1], window, stride, 1) if fits else None


def draw_requests(draw: random.Random) -> Requests | None:
    length = round(2 ** draw.uniform(9, 14))
    heads, kv_heads = draw.choice([(32, 8), (64, 8), (28, 4), (16, 16), (40, 8)])
    batch = draw.randint(1, 32)
    return Requests(batch, length, length, heads, kv_heads) if batch * length <= 2**15 else None


def draw_items(draw: random.Random) -> Items:
    return Items(round(2 ** draw.uniform(16, 28)), draw.choice(["int32", "float32"]))
