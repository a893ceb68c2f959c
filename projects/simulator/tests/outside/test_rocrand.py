"""Debian's prebuilt librocrand gives the published sequences, on each of its targets."""

import io
import math
import os
import re
import struct
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from rocrand_model import BLOCKS, DEVIATION, FLOATS, LAMBDA, MEAN, MODELS, THREADS
from simulating import simulate

TARGETS = [
    "gfx900:xnack-",
    "gfx906:xnack-",
    "gfx908:xnack-",
    "gfx90a:xnack-",
    "gfx90a:xnack+",
    "gfx1030",
]
# The quick tier has one for each kind of processor.
QUICK = ["gfx906:xnack-", "gfx908:xnack-", "gfx90a:xnack-", "gfx1030"]
BY_TIER = [pytest.param(t, marks=() if t in QUICK else pytest.mark.standard) for t in TARGETS]
WORDS = [("u", 32)]
INTEGERS = {8: "B", 16: "H", 32: "I"}
EPSILON = {16: 2**-10, 32: 2**-23, 64: 2**-52}
# It suits whole workgroups, four results for a thread, and ten dimensions.
COUNT = 5120


def every_call(generator):
    floats = [(kind, bits) for kind in ("uniform", "normal", "log_normal") for bits in FLOATS]
    if generator == "sobol64":  # rocRAND 5.3 makes the others of a point's low word, which is zero
        floats = [("uniform", 16), ("uniform", 64), ("normal", 64)]
    return [*WORDS, ("u", 16), ("u", 8), *floats, ("poisson", 32)]


def counts_of(generator, calls):
    """The first call goes round all the threads that have an engine of their own."""
    has_many = generator in ("xorwow", "mrg32k3a", "mtgp32")
    return [COUNT + has_many * BLOCKS * THREADS] + [COUNT] * (len(calls) - 1)


@cache
def expected(generator, calls):
    model, results = MODELS[generator](), []
    for (kind, bits), count in zip(calls, counts_of(generator, calls)):
        if kind == "poisson":
            values = []  # it comes last, and is judged by its statistics
        elif kind.endswith("normal"):
            values = [MEAN + DEVIATION * value for value in model.normal(bits, count)]
        else:
            values = (model.integers if kind == "u" else model.uniform)(bits, count)
        results.append(list(map(math.exp, values)) if kind == "log_normal" else values)
    return (model.seed, model.offset, model.dimensions), results


def tolerance(generator, kind, bits):
    """Relative to the value, or to 1 for a small normal one."""
    if kind in ("u", "uniform"):
        return 0 if kind == "u" else EPSILON[bits]
    # For Sobol's points rocRAND takes a formula for the inverse of erf that is good to 0.2%.
    return 16 * EPSILON[bits] + (0.005 if generator.startswith("sobol") else 0)


def check_poisson(values):
    """By Pearson's test, over the 25 most likely values. Chance passes 60 once in 10,000 times."""
    seen, total = Counter(values), 0
    for k in range(LAMBDA - 12, LAMBDA + 13):
        mean = len(values) * math.exp(-LAMBDA) * LAMBDA**k / math.factorial(k)
        total += (seen[k] - mean) ** 2 / mean
    assert total < 60


def check(target, generator, calls):
    start, results = expected(generator, tuple(calls))
    counts = counts_of(generator, calls)
    names = [kind if kind == "poisson" else f"{kind}{bits}" for kind, bits in calls]
    words = [word for call in zip(names, counts) for word in call]
    done = simulate(target, generator, *start, *words, text=False)
    assert (done.returncode, done.stderr.decode()) == (0, "")

    output = io.BytesIO(done.stdout)
    for (kind, bits), count, wanted in zip(calls, counts, results):
        code = (INTEGERS if kind in ("u", "poisson") else FLOATS)[bits]
        values = struct.unpack(f"{count}{code}", output.read(count * bits // 8))
        if kind == "poisson":
            check_poisson(values)
            continue
        assert len(wanted) == count
        bound, least = tolerance(generator, kind, bits), float(kind == "normal")
        pairs = list(enumerate(zip(values, wanted)))
        if kind.endswith("normal") and bits == 16 and generator != "sobol32":
            # Every other one comes from a sine, which test_math.py shows to be broken in f16.
            assert all(map(math.isnan, values[::2]))
            del pairs[::2]
        wrong = [(i, a, b) for i, (a, b) in pairs if not abs(a - b) <= bound * max(abs(b), least)]
        assert wrong[:3] == [], f"{len(wrong)} of {kind}{bits} are wrong"
    assert output.read() == b""


def test_these_are_all_the_targets_of_the_library():
    library = Path(os.environ["ANDESITE_TEST_LIBRARY"]).read_bytes()
    found = {
        each.decode()
        for each in re.findall(rb"hipv4-amdgcn-amd-amdhsa--(gfx\w+(?::\w+[+-])*)", library)
    }
    assert found == {*TARGETS, "gfx803"}  # which is older than any of Andesite's


@pytest.mark.parametrize("target", BY_TIER)
@pytest.mark.parametrize("generator", ["philox", "mtgp32", "sobol32", "sobol64"])
def test_every_distribution(generator, target):
    check(target, generator, every_call(generator))


# Each launch of the next two handles all 131,072 engines, and starting XORWOW's takes seconds.
@pytest.mark.parametrize("target", BY_TIER)
def test_words_of_mrg32k3a(target):
    check(target, "mrg32k3a", WORDS)


def test_words_of_xorwow():
    check("gfx90a:xnack-", "xorwow", WORDS)


@pytest.mark.standard
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("generator", ["mrg32k3a", "xorwow"])
def test_every_distribution_of_the_slow_generators(generator, target):
    check(target, generator, every_call(generator))
