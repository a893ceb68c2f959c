"""Random number generators as their papers define them, in Python's exact integers.

Only the ways from a seed to a first state are rocRAND's own, since no paper has them.
"""

import re
from functools import cache, reduce
from itertools import count
from operator import getitem, xor
from pathlib import Path

WORD = 2**32 - 1


def philox(counter, key):
    """Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011)."""
    a, b, c, d = counter
    for number in range(10):
        left, right = 0xCD9E8D57 * c, 0xD2511F53 * a
        a = (left >> 32 ^ b ^ key[0] + number * 0x9E3779B9) & WORD
        c = (right >> 32 ^ d ^ key[1] + number * 0xBB67AE85) & WORD
        b, d = left & WORD, right & WORD
    return a, b, c, d


def philox_words(seed, offset):
    """From an offset that is a multiple of four."""
    for block in count(offset // 4):
        yield from philox((block & WORD, block >> 32, 0, 0), (seed & WORD, seed >> 32))


class Xorwow:
    """Marsaglia's xorwow (2003). Its five words are one number, with the oldest at the bottom."""

    STATE = (123456789, 362436069, 521288629, 88675123, 5783321)
    COUNTER = 6615241
    PLAIN_SEED = 0xA03697CB_2C7F967F  # with which rocRAND leaves both as they are

    def __init__(self, state=STATE, counter=COUNTER):
        if isinstance(state, tuple):
            state = sum(word << 32 * place for place, word in enumerate(state))
        self.state, self.counter = state, counter

    @staticmethod
    def step(state):
        oldest, newest = (state & WORD) ^ (state & WORD) >> 2, state >> 128
        return state >> 32 | ((newest ^ newest << 4 ^ oldest ^ oldest << 1) & WORD) << 128

    def __next__(self):
        self.state, self.counter = self.step(self.state), self.counter + 362437
        return ((self.state >> 128) + self.counter) & WORD

    @classmethod
    def streams(cls):
        """Each starts 2^67 steps after the one before. A step is linear in the state's bits."""
        images = [cls.step(1 << bit) for bit in range(160)]
        for _ in range(67):
            images = list(map(_linear_map(images), images))
        jump, state = _linear_map(images), cls().state
        while True:
            yield state, cls.COUNTER
            state = jump(state)


def _linear_map(images):
    """The function over GF(2) that takes each bit to its image."""
    tables = []
    for first in range(0, len(images), 8):
        table = [0]
        for image in images[first : first + 8]:
            table += [entry ^ image for entry in table]
        tables.append(table)
    return lambda bits: reduce(xor, map(getitem, tables, bits.to_bytes(len(tables), "little")))


class Mrg32k3a:
    """L'Ecuyer's MRG32k3a (1999). Its results are from 1 to the first modulus."""

    MODULI = (2**32 - 209, 2**32 - 22853)
    FACTORS = ((-810728, 1403580, 0), (-1370589, 0, 527612))

    def __init__(self, *components):
        self.components = components

    def __next__(self):
        self.components = [
            (*state[1:], _dot(factors, state) % modulus)
            for state, factors, modulus in zip(self.components, self.FACTORS, self.MODULI)
        ]
        first, second = (state[2] for state in self.components)
        return (first - second) % self.MODULI[0] or self.MODULI[0]

    @classmethod
    def streams(cls, seed):
        """The substreams of L'Ecuyer, Simard, Chen and Kelton (2002), 2^76 steps apart."""
        x, y = seed ^ 0x55555555, 0xAAAAAAAA  # for a seed below 2^32
        components = []
        for parts, factors, modulus in zip([(x, y, x), (y, x, y)], cls.FACTORS, cls.MODULI):
            rows = [(0, 1, 0), (0, 0, 1), factors]
            for _ in range(76):
                rows = [[_dot(row, column) % modulus for column in zip(*rows)] for row in rows]
            components.append(_orbit(rows, [part * seed % modulus for part in parts], modulus))
        return zip(*components)


def _dot(a, b):
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _orbit(rows, state, modulus):
    while True:
        yield state
        state = [_dot(row, state) % modulus for row in rows]


@cache
def mtgp32_parameters(include_folder):
    """rocRAND's sets for the period 2^11213 - 1, each as the 73 numbers of its header."""
    text = Path(include_folder, "rocrand/rocrand_mtgp32_11213.h").read_text(encoding="utf-8")
    table = re.sub(r"/\*.*?\*/|//[^\n]*", "", text.partition("11213[]")[2], flags=re.DOTALL)
    return [
        [int(number, 0) for number in re.findall(r"\b(?:0x\w+|\d+)\b", entry)[:73]]
        for entry in re.split(r"\b11213,", table)[1:]
    ]


def mtgp32(parameters, seed):
    """Saito and Matsumoto's MTGP32 (2013), one word after another, as a CPU would run it."""
    middle, left, right = parameters[:3]
    twists, tempers, mask = parameters[3:19], parameters[19:35], parameters[51]
    hidden = (twists[4] ^ twists[8] << 16) & WORD
    folded = hidden + (hidden >> 16) & WORD
    fill = (folded + (folded >> 8) & 0xFF) * 0x01010101
    x = [seed]
    for i in range(1, 351):
        x.append(((hidden if i == 1 else fill) ^ 1812433253 * (x[-1] ^ x[-1] >> 30) + i) & WORD)
    for i in count():
        mixed = x[i] & mask ^ x[i + 1]
        mixed = (mixed ^ mixed << left) & WORD ^ x[i + middle] >> right
        x.append(mixed ^ twists[mixed & 15])
        yield x[-1] ^ tempers[reduce(xor, x[i + middle - 1].to_bytes(4, "little")) & 15]


# Dimensions 2 to 10 of Joe and Kuo's file new-joe-kuo-6.21201: the inner coefficients of a
# primitive polynomial, and the first direction numbers.
JOE_KUO = [
    (0, [1]),
    (1, [1, 3]),
    (1, [1, 3, 1]),
    (2, [1, 1, 1]),
    (1, [1, 1, 3, 3]),
    (4, [1, 3, 5, 13]),
    (2, [1, 1, 5, 5, 17]),
    (4, [1, 1, 5, 5, 5]),
    (7, [1, 1, 7, 11, 19]),
]


def sobol(dimension, bits, offset):
    """One coordinate, counted from 0, of Sobol's points in the order of the Gray code."""
    numbers = [1] * bits
    if dimension:
        inner, first = JOE_KUO[dimension - 1]
        degree, numbers = len(first), list(first)
        polynomial = inner << 1 | 1
        while len(numbers) < bits:
            lags = (lag for lag in range(1, degree + 1) if polynomial >> degree - lag & 1)
            numbers.append(reduce(xor, (numbers[-lag] << lag for lag in lags), numbers[-degree]))
    for index in count(offset):
        gray = index ^ index >> 1
        places = (place for place in range(gray.bit_length()) if gray >> place & 1)
        yield reduce(xor, (numbers[place] << bits - 1 - place for place in places), 0)
