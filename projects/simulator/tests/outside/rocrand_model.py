"""What rocRAND's calls give: which word goes where, and what distributions make of it."""

import math
import os
import struct
from itertools import islice
from statistics import NormalDist

from generators import WORD, Mrg32k3a, Xorwow, mtgp32, mtgp32_parameters, philox_words, sobol

MEAN, DEVIATION, LAMBDA = 0.25, 0.5, 20  # as in rocrand.hip
BLOCKS, THREADS = 512, 256  # of each launch
FLOATS = {16: "e", 32: "f", 64: "d"}


def rounded(value, bits):
    return struct.unpack(FLOATS[bits], struct.pack(FLOATS[bits], value))[0]


def pieces(word, bits):
    return [word >> first & 2**bits - 1 for first in range(0, 32, bits)]


def box_muller(u, v, bits):
    radius = math.sqrt(-2 * math.log(rounded(u, bits)))
    return [radius * math.sin(2 * math.pi * v), radius * math.cos(2 * math.pi * v)]


class Pseudo:
    """A call deals its results out to the threads. `turn` gives the next thread's engine."""

    seed, offset, dimensions = 0, 0, 1

    def turn(self):
        raise NotImplementedError

    def end_call(self):
        pass

    def draw(self, one_turn, count):
        values = []
        while len(values) < count:
            values += one_turn(self.turn())
        self.end_call()
        return values

    def integers(self, bits, count):
        return self.draw(lambda engine: pieces(self.word(engine), bits), count)

    def uniform(self, bits, count):
        return self.draw(lambda engine: self.fractions(engine, bits), count)

    def normal(self, bits, count):
        return self.draw(lambda engine: box_muller(*self.pair(engine, bits), bits), count)

    def word(self, engine):
        return next(engine)

    def fractions(self, engine, bits):
        if bits == 64:
            return [((next(engine) | next(engine) >> 11 << 32) + 1) / 2**53]
        return [(rounded(piece, 32) + 1) / 2**bits for piece in pieces(self.word(engine), bits)]

    def pair(self, engine, bits):
        if bits == 64:
            return [((next(engine) ^ next(engine) << 21) + 1) / 2**53 for _ in "uv"]
        first = self.fractions(engine, bits)
        return first if bits == 16 else first + self.fractions(engine, bits)


class Philox(Pseudo):
    """All threads share one sequence. This one carries into the counter's second word."""

    seed, offset = 0x299F31D0_A4093822, 2**34 - 1000

    def __init__(self):
        self.words = philox_words(self.seed, self.offset)

    def turn(self):
        return self.words


class Streams(Pseudo):
    """Each thread has an engine, and a call starts with the one after the last call's last."""

    def __init__(self, engines):
        self.engines, self.turns = list(islice(engines, BLOCKS * THREADS)), -1

    def turn(self):
        self.turns += 1
        return self.engines[self.turns % len(self.engines)]


class XorwowStreams(Streams):
    seed = Xorwow.PLAIN_SEED

    def __init__(self):
        super().__init__(Xorwow(*start) for start in Xorwow.streams())


class MrgStreams(Streams):
    """Its numbers end at the modulus, so they are stretched to fill a word."""

    seed = 12345
    MODULUS = Mrg32k3a.MODULI[0]

    def __init__(self):
        super().__init__(Mrg32k3a(*start) for start in Mrg32k3a.streams(self.seed))

    def word(self, engine):
        return int((next(engine) - 1) * (WORD / (self.MODULUS - 1)))

    def fractions(self, engine, bits):
        return super().fractions(engine, bits) if bits == 16 else [next(engine) / self.MODULUS]

    def pair(self, engine, bits):
        if bits == 16:
            return self.fractions(engine, bits)
        return [rounded(next(engine) / self.MODULUS, 32) for _ in "uv"]


class Mtgp(Pseudo):
    """Each workgroup has an engine, which makes a word for each of its threads at once."""

    seed = 1000

    def __init__(self):
        sets = mtgp32_parameters(os.environ["ANDESITE_TEST_ROCRAND"])
        self.engines = [mtgp32(sets[block], self.seed + block + 1) for block in range(BLOCKS)]
        self.end_call()

    def end_call(self):
        self.turns, self.rounds = -1, []

    def turn(self):
        self.turns += 1
        block, thread = divmod(self.turns, THREADS)
        if thread == 0:
            self.rounds = []
        return self.words_of(self.engines[block % BLOCKS], thread)

    def words_of(self, engine, thread):
        for number in range(4):
            if number == len(self.rounds):
                self.rounds.append(list(islice(engine, THREADS)))
            yield self.rounds[number][thread]


class Sobol:
    """A call gives all of one dimension, and then the next."""

    seed, offset, dimensions = 0, 1_000_000, 10

    def __init__(self, width):
        self.width = width
        self.coordinates = [sobol(each, width, self.offset) for each in range(self.dimensions)]

    def integers(self, bits, count):
        rows = (islice(each, count // self.dimensions) for each in self.coordinates)
        return [word >> self.width - bits for row in rows for word in row]

    def uniform(self, bits, count):
        bits = min(bits, self.width, 53)
        return [(word + 1) / 2**bits for word in self.integers(bits, count)]

    def normal(self, bits, count):
        return list(map(NormalDist().inv_cdf, self.uniform(max(bits, 32), count)))


MODELS = {
    "philox": Philox,
    "xorwow": XorwowStreams,
    "mrg32k3a": MrgStreams,
    "mtgp32": Mtgp,
    "sobol32": lambda: Sobol(32),
    "sobol64": lambda: Sobol(64),
}
