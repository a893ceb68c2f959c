"""The generators that rocRAND is compared with give answers that others have published."""

import hashlib
import os
from itertools import islice

from generators import WORD, Mrg32k3a, Xorwow, mtgp32, mtgp32_parameters, philox, sobol


def test_philox_gives_the_vectors_of_random123():
    """From its file kat_vectors."""
    assert philox([0] * 4, [0] * 2) == (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8)
    assert philox([WORD] * 4, [WORD] * 2) == (0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD)
    pi = [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344, 0xA4093822, 0x299F31D0]
    assert philox(pi[:4], pi[4:]) == (0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1)


def test_xorwow_gives_the_words_of_marsaglias_state():
    """As the tests of the D language's std.random have them."""
    engine = Xorwow()
    words = [246875399, 3690007200, 1264581005, 3906711041, 1866187943, 2481925219]
    assert [next(engine) for _ in words] == words


def test_mrg32k3a_gives_the_first_numbers_of_rngstreams():
    """L'Ecuyer's package starts with 12345 in all six words."""
    engine = Mrg32k3a([12345] * 3, [12345] * 3)
    numbers = [next(engine) / (engine.MODULI[0] + 1) for _ in range(3)]
    assert [round(each, 12) for each in numbers] == [0.127011122047, 0.318527565397, 0.309186015583]


def recurrence_of(bits):
    """The shortest one, by Berlekamp and Massey. Bit k is the coefficient of the lag k."""
    current, kept, length, gap, window = 1, 1, 0, 1, 0
    for index, bit in enumerate(bits):
        window = window << 1 | bit
        if (current & window).bit_count() % 2:
            current, before = current ^ kept << gap, current
            if 2 * length <= index:
                kept, length, gap = before, index + 1 - length, 0
        gap += 1
    return current


def test_mtgp32_has_the_characteristic_polynomial_of_its_parameters():
    """The authors' program that finds a set of parameters ends it with that polynomial's SHA-1."""
    parameters = mtgp32_parameters(os.environ["ANDESITE_TEST_ROCRAND"])[0]
    polynomial = recurrence_of(word & 1 for word in islice(mtgp32(parameters, 1), 2 * 11213))
    assert polynomial.bit_length() == 11213 + 1
    assert hashlib.sha1(f"{polynomial:b}".encode()).digest() == bytes(parameters[52:72])


def test_sobol_gives_the_points_that_scipy_documents():
    """The example of scipy.stats.qmc.Sobol, in eighths."""
    points = zip(sobol(0, 32, 0), sobol(1, 32, 0))
    eighths = [(x / 2**29, y / 2**29) for x, y in islice(points, 8)]
    assert eighths == [(0, 0), (4, 4), (6, 2), (2, 6), (3, 3), (7, 7), (5, 1), (1, 5)]
