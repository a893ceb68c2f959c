"""ROCm's device math library keeps its documented bounds on the simulator. See math.hip."""

from math import inf
from typing import NamedTuple

import pytest
from simulating import HIPCC_TARGETS, simulate

FUNCTIONS = 64
TYPES = ["f16", "f32", "f64"]

# What follows are faults of Debian 12's ocml.bc. Compiled for the host, with plain C for the GPU's
# intrinsics, that bitcode gives the same wrong results. Here is each one's largest error in ulps.
BEYOND_THE_BOUND = {
    "cyl_bessel_i1 f64 -": inf,  # a NaN below -8
    "norm3d f16 +": inf,  # its squares overflow
    "norm3d f16 -": inf,
    "sin f16 +": inf,  # it selects NaN where the operand is finite
    "sin f16 -": inf,
    "tgamma f32 -": 2**24,  # it loses digits, and gives zero too soon
    "y1 f32 +": 3,
}
# Those of `round` are clang 15's, which adds +0 to the truncated value.
WRONG_SIGN_OF_ZERO = {
    *(f"{name} {each}" for name in ("cospi", "expm1", "j1", "round", "sinpi") for each in TYPES),
    *("log1p f64", "sinh f16", "tanh f16", "tgamma f32"),
}


class Row(NamedTuple):
    compared: int
    wrong_zeros: int
    bound: float
    error: float
    where: str


@pytest.fixture(scope="module", params=HIPCC_TARGETS)
def rows(request):
    done = simulate(request.param)
    assert (done.returncode, done.stderr) == (0, "")
    lines = [line.split(" ", 7) for line in done.stdout.splitlines()]
    return {" ".join(words[:3]): Row(*map(float, words[3:7]), words[7]) for words in lines}


def test_every_function_meets_many_operands_of_each_sign(rows):
    assert len(rows) == FUNCTIONS * len(TYPES) * 2
    few = {name for name, row in rows.items() if row.compared < 500}
    assert few == {f"lgamma {each} -" for each in TYPES}  # where it has no bound


def test_errors_are_within_their_bounds(rows):
    beyond = {name: row for name, row in rows.items() if not row.error <= row.bound}
    assert beyond.keys() == BEYOND_THE_BOUND.keys(), beyond
    assert [name for name, row in beyond.items() if row.error > BEYOND_THE_BOUND[name]] == []


def test_zeros_have_their_signs(rows):
    assert {name[:-2] for name, row in rows.items() if row.wrong_zeros} == WRONG_SIGN_OF_ZERO
