"""`explain` and `kernels`, and the arguments that steer the choice of a kernel."""

import json
import os
import subprocess

import numpy as np
import pytest
import torch

import andesite
from andesite import _gemm_recipe
from andesite._abi import GemmFlag
from arrays import GpuTensors, NumPy, every_kind, for_kinds
from values import expect_equal, integers

TARGET = os.environ["ANDESITE_TEST_TARGET"]


def meta(*shape, dtype=torch.bfloat16):
    return torch.empty(shape, dtype=dtype, device="meta")


def command(*arguments):
    return json.loads(subprocess.check_output(["andesite", *arguments, "--json"]))


def test_explain_agrees_with_the_command():
    report = andesite.explain(meta(4096, 4096), meta(72, 4096).T, target="gfx942")
    sizes = ["--m", "4096", "--n", "72", "--k", "4096"]
    printed = command("explain", "gemm", *sizes, "--dtype", "bf16", "--target", "gfx942")
    assert report["ranking"]
    assert {key: printed[key] for key in report} == report


def test_explain_takes_compute_units_and_groups():
    a, b, ends = meta(64, 64), meta(2, 64, 64), meta(2, dtype=torch.int32)
    assert andesite.explain(a, b, target="gfx942", compute_units=38)["compute_units"] == 38
    assert "grouped rows" in andesite.explain(a, b, offsets=ends, split_k=2)["refusal"]
    with pytest.raises(TypeError, match="'splitk'"):
        andesite.explain(a, b, splitk=2)
    with pytest.raises(ValueError, match="gfx9999"):
        andesite.explain(a, b, target="gfx9999")


def test_explain_takes_the_function_first():
    a, b, ends = meta(64, 64), meta(2, 64, 64), meta(2, dtype=torch.int32)
    assert andesite.explain(andesite.gemm, a, b) == andesite.explain(a=a, b=b)
    grouped = andesite.explain(andesite.grouped_gemm, a, b, ends)
    assert grouped == andesite.explain(a, b, offsets=ends) != andesite.explain(a, b)
    with pytest.raises(TypeError, match="none of the functions that can be explained: gemm, "):
        andesite.explain(andesite.sort, a)


@every_kind
def test_explain_reads_only_the_layout(kind):
    a, b = integers(8, 64, dtype=torch.bfloat16), integers(64, 24, dtype=torch.bfloat16)
    assert andesite.explain(kind.put(a), kind.put(b)) == andesite.explain(meta(8, 64), meta(64, 24))


@for_kinds(NumPy, GpuTensors)
def test_a_named_kernel_runs_or_is_refused_with_its_reason(kind):
    a, b = integers(16, 64, dtype=torch.half), integers(16, 64, dtype=torch.half).T
    report = andesite.explain(a, b)
    names = [kernel["name"] for kernel in andesite.kernels()]
    assert names == [kernel["name"] for kernel in andesite.kernels(TARGET)]
    for route in report["ranking"][0], report["ranking"][-1]:
        assert route["kernel"] in names
        actual = kind.call(andesite.gemm, a, b, kernel=route["kernel"])
        expect_equal(actual, (a.float() @ b.float()).half())
    refused = report["refused"][-1]
    with pytest.raises(andesite.UnsupportedError) as raised:
        kind.call(andesite.gemm, a, b, kernel=refused["kernel"])
    assert refused["reason"] in str(raised.value)
    assert refused["reason"] in andesite.explain(a, b, kernel=refused["kernel"])["refusal"]


@for_kinds(NumPy, GpuTensors)
def test_the_workspace_is_capped(kind):
    a, b = integers(8, 4096, dtype=torch.half), integers(8, 4096, dtype=torch.half).T
    assert andesite.explain(a, b)["workspace_bytes"] > 0
    assert andesite.explain(a, b, max_workspace=0)["workspace_bytes"] == 0
    expect_equal(kind.call(andesite.gemm, a, b, max_workspace=0), (a.float() @ b.float()).half())
    with pytest.raises(andesite.UnsupportedError, match="workspace"):
        kind.call(andesite.gemm, a, b, split_k=4, max_workspace=0)


@pytest.fixture
def recipes(monkeypatch):
    """What each call asks of the library."""
    made = []

    def record(*arguments, **keywords):
        made.append(recipe(*arguments, **keywords))
        return made[-1]

    recipe = _gemm_recipe.Recipe
    monkeypatch.setattr(_gemm_recipe, "Recipe", record)
    return made


@pytest.mark.parametrize("name", ["batch_invariant", "fast_accumulation", "allow_tf32"])
def test_each_flag_reaches_the_library(recipes, name):
    a = np.ones((4, 4), np.float32)
    andesite.gemm(a, a, **{name: True})
    andesite.grouped_gemm(a, a[None], np.int32([4]), **{name: True})
    flag = GemmFlag[name.upper()]
    assert [recipe.problem.flags for recipe in recipes] == [flag, flag | GemmFlag.GROUPED_ROWS]


@pytest.mark.parametrize(
    ("a", "b", "m", "batch", "launches"),
    [
        (meta(5, 7, 2, 8), meta(8, 8), 70, 1, 1),
        (meta(5, 7, 2, 8), meta(5, 7, 8, 8), 2, 35, 1),
        (meta(5, 7, 2, 8), meta(5, 1, 8, 8), 14, 5, 1),
        (meta(7, 2, 5, 8).transpose(1, 2), meta(7, 5, 8, 8), 2, 7, 5),
    ],
)
def test_batches_take_the_fewest_launches(recipes, a, b, m, batch, launches):
    andesite.explain(a, b)
    (recipe,) = recipes
    steps = np.prod([axis.size for axis in recipe.loops])
    assert (recipe.problem.m, recipe.problem.batch, steps) == (m, batch, launches)


def test_every_installed_kernel_is_described():
    for kernel in andesite.kernels():
        description = andesite.describe(kernel["name"], TARGET)
        assert description["detailed"].splitlines()[0] == description["brief"]
        for key in ("name", "operation", "fields"):
            assert description[key] == kernel[key]


def test_describe_refuses_with_the_reason():
    assert andesite.describe("repack.v1.bits-24")["spec"] == {"bits": 24}
    with pytest.raises(andesite.UnsupportedError, match="must have 8, 16, 32 or 64 bits"):
        andesite.describe("repack.v1.bits-24", TARGET)
    with pytest.raises(ValueError, match="no field 'colour'"):
        andesite.describe("table.v1.colour-red")
    with pytest.raises(TypeError, match="`name` must be a string"):
        andesite.describe(None)
