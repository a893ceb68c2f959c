"""enable_inductor(). Where only Andesite may serve, a result proves that its kernel ran."""

import contextvars
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch._inductor import config, select_algorithm
from torch._inductor.choices import InductorChoices
from torch._inductor.utils import run_and_get_code
from torch._inductor.virtualized import V
from torch_support import DEVICE, assert_matches, exact_gemm, positive, python, random

import andesite
import andesite.torch
from andesite.torch import _inductor

ONLY_OURS = {"max_autotune_gemm": True, "max_autotune_gemm_backends": "ANDESITE"}
WITH_ATEN = {**ONLY_OURS, "max_autotune_gemm_backends": "ATEN"}
FP8 = torch.float8_e4m3fn
# PyTorch's CUDA builds refuse the other encoding before Inductor sees it.
FP8_TYPES = [FP8] if DEVICE == "cuda" and not torch.version.hip else [FP8, torch.float8_e4m3fnuz]


@pytest.fixture(autouse=True)
def _restored_inductor():
    settings = {"inductor_choices_class": None, "fx_graph_cache": False, "shape_padding": False}
    with config.patch(settings), V.set_choices_handler(InductorChoices()):
        yield


@pytest.fixture
def _no_race(monkeypatch):
    """Timing takes long, and one candidate is not timed."""
    monkeypatch.setattr(_inductor, "RUNNERS_UP", 0)
    assert andesite.torch.enable_inductor()


@pytest.fixture
def offered():
    """The candidates of each autotuning."""
    seen = []
    select_algorithm.add_preprocessing_fn(lambda choices: seen.append(choices) or choices)
    yield seen
    select_algorithm.clear_preprocessing_fns()


def compiled(function, *inputs, options=ONLY_OURS):
    """The result, and the library calls of the generated code."""
    result, sources = run_and_get_code(torch.compile(function, options=options), *inputs)
    return result, re.findall(r"^ +extern_kernels\.(\w+)\((.*)\)", "\n".join(sources), re.MULTILINE)


def names(calls):
    return [name for name, _ in calls]


@pytest.mark.usefixtures("_no_race")
@pytest.mark.parametrize(
    "dtype", [torch.float64, torch.float32, torch.float16, torch.bfloat16, torch.int32], ids=str
)
def test_products(dtype):
    def products(a, b, c):
        return (
            a[0] @ b[0],
            torch.addmm(c[0, 0], a[1], b[1]),
            torch.addmm(c[1], a[0], b[1], alpha=2, beta=-3),
            a @ b,
            torch.baddbmm(c, a, b, beta=2),
        )

    a, b, c = (random(2, *shape, dtype=dtype) for shape in ((40, 48), (24, 48), (40, 24)))
    results, calls = compiled(products, a, b.mT, c)
    assert sorted(names(calls)) == [
        f"andesite_{x}" for x in ("addmm", "addmm", "baddbmm", "bmm", "mm")
    ]
    for result, exact in zip(results, products(a.double(), b.mT.double(), c.double()), strict=True):
        assert result.dtype == dtype
        assert_matches(result, exact)


@pytest.mark.usefixtures("_no_race")
def test_int8():
    a, b = random(32, 48, dtype=torch.int8), random(24, 48, dtype=torch.int8).T
    result, calls = compiled(torch._int_mm, a, b)
    assert names(calls) == ["andesite_int_mm"]
    assert_matches(result, exact_gemm(a, b))


@pytest.mark.usefixtures("_no_race")
@pytest.mark.parametrize("dtype", FP8_TYPES, ids=str)
def test_fp8_with_scales_and_bias(dtype):
    def products(a, b, bias, one, rows, columns):
        return (
            torch._scaled_mm(a, b, one, one, out_dtype=torch.float32, use_fast_accum=True),
            torch._scaled_mm(a, b, rows, columns, bias, out_dtype=torch.bfloat16),
        )

    a, b = random(32, 64, dtype=dtype), random(48, 64, dtype=dtype).T
    bias, one, rows, columns = (
        random(48, dtype=torch.bfloat16),
        positive(),
        positive(32, 1),
        positive(1, 48),
    )
    results, calls = compiled(products, a, b, bias, one, rows, columns)
    assert names(calls) == ["andesite_scaled_mm"] * 2
    assert sorted("fast_accumulation=True" in arguments for _, arguments in calls) == [False, True]
    assert_matches(results[0], exact_gemm(a, b, scale_a=one, scale_b=one))
    assert_matches(results[1], exact_gemm(a, b, scale_a=rows, scale_b=columns, bias=bias))


@pytest.mark.usefixtures("_no_race")
def test_fp8_with_block_scales():
    a, b = random(32, 512, dtype=FP8), random(256, 512, dtype=FP8).T
    scales = {"scale_a": positive(4, 32).T, "scale_b": positive(2, 4).T}
    result, calls = compiled(lambda: torch._scaled_mm(a, b, **scales, out_dtype=torch.bfloat16))
    assert names(calls) == ["andesite_scaled_mm"]
    assert_matches(result, exact_gemm(a, b, **scales))


@pytest.mark.usefixtures("_no_race")
def test_a_beta_of_zero_hides_nans():
    a, b, c = random(40, 48), random(48, 24), random(40, 24).fill_(torch.nan)
    result, calls = compiled(lambda: torch.addmm(c, a, b, beta=0))
    assert [name.startswith("andesite_") for name in names(calls)] == [True]
    assert_matches(result, exact_gemm(a, b))


@pytest.mark.usefixtures("_no_race")
@pytest.mark.parametrize("precision", ["highest", "high"])
def test_tf32_follows_pytorchs_setting(precision):
    torch.set_float32_matmul_precision(precision)
    try:
        _, [(_, arguments)] = compiled(torch.mm, random(40, 48), random(48, 24))
    finally:
        torch.set_float32_matmul_precision("highest")
    assert ("allow_tf32=True" in arguments) == (precision == "high")


@pytest.mark.usefixtures("_no_race")
def test_the_backward_pass_has_them_too():
    a, b, weights = random(40, 48, grad=True), random(48, 24, grad=True), random(40, 24)
    product = torch.compile(torch.mm, options=ONLY_OURS)
    with torch.profiler.profile() as profile:
        product(a, b).backward(weights)
    assert [event.name for event in profile.events()].count("andesite::mm") == 3
    assert_matches(a.grad, exact_gemm(weights, b.T))
    assert_matches(b.grad, exact_gemm(a.T, weights))


def test_a_thread_that_has_compiled_before_has_them_too(monkeypatch):
    """Such is autograd's thread for a GPU, after a baseline. It gets the caller's context."""
    monkeypatch.setattr(_inductor, "RUNNERS_UP", 0)
    a, b = random(40, 48), random(48, 24)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(lambda: V.choices).result()
        andesite.torch.enable_inductor()
        _, calls = thread.submit(contextvars.copy_context().run, compiled, torch.mm, a, b).result()
    assert names(calls) == ["andesite_mm"]


def test_later_dynamic_shapes_never_fail(offered):
    andesite.torch.enable_inductor()
    linear = torch.compile(torch.addmm, options=ONLY_OURS, dynamic=True)
    for index, (m, n, k) in enumerate([(64, 128, 256), (2, 3, 5), (129, 17, 33), (3, 257, 2)]):
        bias, a, b = (random(*shape, dtype=torch.bfloat16) for shape in ((n,), (m, k), (n, k)))
        with torch.compiler.set_stance("fail_on_recompile" if index else "default"):
            assert_matches(linear(bias, a, b.T), exact_gemm(a, b.T, bias=bias))
    assert [[choice.kwargs.get("kernel") for choice in choices] for choices in offered] == [[None]]


@pytest.mark.parametrize("bias_shape", [(64,), (64, 64)], ids=str)
def test_several_kernels_race_atens(offered, bias_shape):
    andesite.torch.enable_inductor()
    andesite.torch.enable_inductor()
    bias, a, b = (random(*s, dtype=torch.bfloat16) for s in (bias_shape, (64, 64), (64, 64)))
    result, _ = compiled(torch.addmm, bias, a, b.T, options=WITH_ATEN)
    exact = exact_gemm(a, b.T, bias=bias)
    assert_matches(result, exact)

    [choices] = offered
    ours = [choice for choice in choices if choice.name == "andesite_addmm"]
    assert "addmm" in [choice.name for choice in choices]
    assert len(ours) == len({choice.kwargs.get("kernel") for choice in ours}) > 1
    for choice in ours:
        out = torch.full_like(result, torch.nan)
        choice.to_callable()(bias, a, b.T, out=out)
        assert_matches(out, exact)


@pytest.mark.usefixtures("_no_race")
def test_a_winner_that_refuses_gives_way():
    a, b, out = random(5, 7), random(7, 3), random(5, 3)
    other = andesite.explain(a.half(), b.half())["choice"]["kernel"]
    with pytest.raises(andesite.UnsupportedError):
        andesite.gemm(a, b, kernel=other)
    select_algorithm.extern_kernels.andesite_mm(a, b, out=out, kernel=other)
    assert_matches(out, exact_gemm(a, b))


@pytest.mark.usefixtures("_no_race")
def test_what_the_library_refuses_is_left_to_aten():
    a, b = random(40, 48, dtype=torch.int64), random(48, 24, dtype=torch.int64)
    if DEVICE == "cuda":  # where ATen has no product of int64 either
        a, b = random(40, 48), random(48, 24)
        function, exact = lambda: torch.addmm(b[0], a, b, alpha=0), b[0].expand(40, 24)
    else:
        function, exact = lambda: a @ b, exact_gemm(a, b)
    result, calls = compiled(function, options=WITH_ATEN)
    assert not any(name.startswith("andesite") for name in names(calls))
    assert_matches(result, exact)


@pytest.mark.usefixtures("_no_race")
def test_nothing_is_offered_without_autotuning(offered):
    compiled(torch.mm, random(40, 48), random(48, 24), options={})
    assert [[choice.name for choice in choices] for choices in offered] == [["mm"]]


class Listening(InductorChoices):
    heard = None

    def uuid(self):
        return "listening"

    def get_template_configs(self, kernel_inputs, templates, op_name, **named):
        Listening.heard = op_name
        return super().get_template_configs(kernel_inputs, templates, op_name, **named)


def test_the_programs_own_handler_stays(monkeypatch):
    monkeypatch.setattr(_inductor, "RUNNERS_UP", 0)
    config.inductor_choices_class = Listening
    V.set_choices_handler(Listening())
    andesite.torch.enable_inductor()
    _, calls = compiled(torch.mm, random(40, 48), random(48, 24))
    assert (names(calls), Listening.heard) == (["andesite_mm"], "mm")


@pytest.mark.parametrize("version", ["2.5.1", "2.130.0", "3.0.0a0+git1234"])
def test_an_unknown_release_gets_a_warning_and_plain_operators(monkeypatch, version):
    with monkeypatch.context() as patch:
        patch.setattr(torch, "__version__", version)
        with pytest.warns(UserWarning, match=f"no kernels.*this is {re.escape(version)}"):
            assert not andesite.torch.enable_inductor()
    assert config.inductor_choices_class is None
    a, b = random(5, 7), random(7, 3)
    assert_matches(torch.ops.andesite.gemm(a, b), exact_gemm(a, b))


@pytest.mark.usefixtures("_no_race")
def test_a_build_that_differs_from_its_release_still_compiles(monkeypatch):
    monkeypatch.setattr(_inductor, "_example", lambda node: V.graph.sizevars.renamed_method)
    a, b = random(40, 48), random(48, 24)
    with pytest.warns(UserWarning, match="no kernels.*has changed.*renamed_method"):
        result, calls = compiled(torch.mm, a, b, options=WITH_ATEN)
    assert names(calls) == ["mm"]
    assert_matches(result, exact_gemm(a, b))


@pytest.mark.standard
def test_cached_code_serves_only_processes_that_enable_it():
    program = f"""
import sys, torch, andesite.torch
if sys.argv[1] == "on":
    andesite.torch.enable_inductor()
x = torch.ones(40, 40, device="{DEVICE}")
assert torch.compile(torch.mm, options={WITH_ATEN})(x, x).eq(40).all()
print(torch._dynamo.utils.counters["inductor"]["fxgraph_cache_hit"])
"""
    assert [python("-c", program, mode).strip() for mode in ("on", "off", "on")] == ["0", "0", "1"]
