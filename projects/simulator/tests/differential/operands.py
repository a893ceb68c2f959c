"""The types of the random programs, and values of them that lean towards the edges."""

import functools
import random
import re
from typing import NamedTuple

CELL_BYTES = 16
POOL_CELLS = 512


class Type(NamedTuple):
    kind: str  # i, u, f or bf
    bits: int
    count: int = 1

    def __str__(self):
        element = f"{self.kind}{self.bits}"
        return element if self.count == 1 else f"vec<{element}, {self.count}>"

    @classmethod
    def named(cls, name):
        kind, bits, count = re.fullmatch(r"(\D+)(\d+)x?(\d*)", name).groups()
        return cls(kind, int(bits), int(count or 1))

    @property
    def is_float(self):
        return self.kind.endswith("f")

    @property
    def element(self):
        return self._replace(count=1)

    @property
    def unsigned(self):
        return self._replace(kind="u")

    @property
    def mantissa_bits(self):
        return 7 if self.kind == "bf" else {16: 10, 32: 23, 64: 52}[self.bits]

    @property
    def pool(self):
        """The index of its first input."""
        return POOL_CELLS * POOLS.index(self.element if self.is_float else self.element.unsigned)


INTEGERS = [Type(kind, bits) for kind in "iu" for bits in (8, 16, 32, 64)]
FLOATS = [Type("f", 16), Type("bf", 16), Type("f", 32), Type("f", 64)]
POOLS = [type_ for type_ in INTEGERS if type_.kind == "u"] + FLOATS


def random_integer(rng, bits):
    value = rng.choice(
        [
            (1 << rng.randrange(bits)) + rng.randint(-1, 1),
            -(1 << rng.randrange(bits)),
            rng.randint(-17, 65),
            rng.getrandbits(bits) >> rng.randrange(bits),
            -rng.getrandbits(bits) >> rng.randrange(bits),
            rng.getrandbits(bits) << rng.randrange(bits),
            rng.getrandbits(bits),
        ]
    )
    return value % (1 << bits)


def random_float(rng, type_, flushes, is_constant=False):
    """Its bits. A NaN is quiet, and no constant is one."""
    unit = 1 << type_.mantissa_bits
    infinity = (1 << (type_.bits - 1)) - unit
    one = infinity // 2 // unit * unit
    edges = [0, 1, unit - 1, unit, one, infinity - 1, infinity]
    moderate = one + rng.randrange(-8 * unit, 14 * unit)
    cut = rng.randrange(type_.mantissa_bits)  # Few digits make ties in rounding.
    choices = [rng.randrange(infinity), moderate, moderate, moderate >> cut << cut]
    if is_constant:
        choices += [rng.choice(edges)] + 3 * [one + unit * rng.randint(-1, 2)]
    else:
        choices += [rng.choice([*edges, infinity + unit // 2]), moderate >> cut << cut]
    magnitude = rng.choice(choices)
    if flushes and type_.bits == 32 and magnitude < unit:
        magnitude += unit
    return rng.getrandbits(1) << (type_.bits - 1) | magnitude


def random_bits(rng, type_, flushes, is_constant=False):
    if type_.is_float:
        return random_float(rng, type_, flushes, is_constant)
    return random_integer(rng, type_.bits)


@functools.cache
def inputs(flushes):
    """The pools, one after the other. All programs read the same, each at its own places."""
    rng = random.Random(0)
    return b"".join(
        random_bits(rng, type_, flushes).to_bytes(type_.bits // 8, "little")
        for type_ in POOLS
        for _ in range(POOL_CELLS * CELL_BYTES * 8 // type_.bits)
    )
