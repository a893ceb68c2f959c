"""torch.ops.andesite as the dispatcher, Dynamo and export see it."""

import numpy as np
import pytest
import torch
from torch.autograd import forward_ad
from torch_support import (
    DEVICE,
    assert_matches,
    ends,
    exact_gemm,
    exact_grouped_gemm,
    positive,
    python,
    random,
)

import andesite
import andesite.torch
from andesite import epilogue

OPS = torch.ops.andesite
GATE = {"kinds": ["silu", "multiply"], "numbers": [0.0] * 6}


def leaf(*shape):
    return random(*shape, grad=True)


def int8(*shape):
    return random(*shape, dtype=torch.int8)


def half(*shape):
    return random(*shape, dtype=torch.float16)


def requests():
    caches = half(3, 4, 1, 8), half(3, 4, 1, 16)
    return half(5, 2, 8), *caches, ends(0, 1, 5), ends([2, 0], [1, -1]), ends(7, 4)


SAMPLES = {
    "gemm": lambda: ((leaf(2, 5, 8), leaf(4, 8).T, leaf(4)), {}),
    "gemm_epilogue": lambda: ((leaf(5, 8), leaf(8, 4), [leaf(5, 4)]), {**GATE, "factor_a": 2.0}),
    "grouped_gemm": lambda: ((leaf(7, 8), leaf(3, 8, 4), ends(2, 2, 6)), {"bias": leaf(3, 4)}),
    "grouped_gemm_epilogue": lambda: (
        (leaf(7, 8), random(2, 8, 4), ends(2, 6), [leaf(7, 4)]),
        GATE,
    ),
    "conv": lambda: ((leaf(2, 5, 4, 3).permute(0, 3, 1, 2), leaf(4, 3, 2, 2), leaf(4)), {}),
    "conv_epilogue": lambda: ((leaf(2, 3, 5), random(4, 3, 2), [leaf(4, 1)]), GATE),
    "conv_backward_data": lambda: ((leaf(2, 4, 2), leaf(4, 3, 2), [2, 3, 5]), {"stride": [2]}),
    "conv_backward_data_epilogue": lambda: (
        (random(2, 4, 4), random(4, 3, 2), [2, 3, 5], [leaf(5)], leaf(3)),
        GATE,
    ),
    "conv_backward_weight": lambda: (
        (leaf(2, 4, 5), leaf(2, 6, 4), [6, 2, 2]),
        {"groups": 2, "channels_last": True},
    ),
    "conv_backward_weight_epilogue": lambda: (
        (random(2, 3, 5), leaf(2, 4, 4), [4, 3, 2], [leaf(4, 3, 2)]),
        GATE,
    ),
    "paged_prefill": lambda: (requests(), {"causal": True}),
    "paged_prefill_lse": lambda: (requests(), {"window": [2, 0], "out_dtype": torch.float32}),
    "append_kv": lambda: ((half(2, 1, 8), half(2, 1, 16), *requests()[1:3], ends(5, 0)), {}),
    "quantize": lambda: ((leaf(3, 130), torch.int8), {"block": [1, 128]}),
    "reduce": lambda: ((leaf(3, 5), "max"), {}),
    "scan": lambda: ((leaf(5, 3).T,), {"exclusive": True}),
    "sort": lambda: ((leaf(9),), {"descending": True}),
    "sort_pairs": lambda: ((leaf(2, 9), leaf(2, 9)), {}),
}
MORE_SAMPLES = [
    ("gemm", lambda: ((int8(5, 16), int8(16, 4)), {})),
    ("gemm", lambda: ((int8(5, 16), int8(16, 4), None, positive(5, 1, grad=True)), {})),
    ("gemm", lambda: ((leaf(0, 8), leaf(8, 4)), {"out_dtype": torch.float16})),
    (
        "grouped_gemm",
        lambda: (
            (leaf(7, 8), leaf(2, 8, 4), ends(2, 6), None, None, positive(2, 4, grad=True)),
            {},
        ),
    ),
    ("reduce", lambda: ((int8(3, 5),), {})),
    ("reduce", lambda: ((leaf(3, 5), "prod"), {})),
    ("scan", lambda: ((leaf(3, 5), "prod"), {})),
    ("scan", lambda: ((leaf(3, 5), "min"), {})),
]


def test_every_operator_has_a_sample():
    names = {
        name.split("::")[1]
        for name in torch._C._dispatch_get_all_op_names()
        if name.startswith("andesite::")
    }
    assert names == set(SAMPLES)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(
            name,
            marks=[pytest.mark.standard] if name.startswith(("conv_", "paged_prefill_")) else [],
        )
        for name in SAMPLES
    ],
)
def test_opcheck(name):
    torch.library.opcheck(getattr(OPS, name), *SAMPLES[name]())


@pytest.mark.standard
@pytest.mark.parametrize(("name", "sample"), MORE_SAMPLES)
def test_opcheck_of_other_forms(name, sample):
    torch.library.opcheck(getattr(OPS, name), *sample())


def test_operators_take_the_functions_keywords():
    a, b = (random(*shape, dtype=torch.float8_e4m3fn) for shape in ((5, 32), (32, 4)))
    keywords = {"bias": random(4), "scale_a": positive(5, 1), "scale_b": positive(1, 4)}
    result = OPS.gemm(a, b, out_dtype=torch.float32, **keywords)
    assert_matches(result, exact_gemm(a, b, **keywords), torch.float32)


def test_negated_views_are_resolved():
    a, b, gate = random(5, 8), random(8, 4), random(5, 4)
    result = andesite.gemm(torch._neg_view(a), b, epilogue=[epilogue.add(torch._neg_view(gate))])
    assert_matches(result, exact_gemm(-a, b) - gate)


def test_meta_tensors_give_shapes_and_types():
    a, b = (torch.empty(shape, dtype=torch.int8, device="meta") for shape in ((2, 5, 8), (8, 4)))
    result = andesite.gemm(a, b, scale_a=2)
    assert (result.shape, result.dtype, result.is_meta) == ((2, 5, 4), torch.float32, True)


@pytest.mark.parametrize(
    ("error", "message", "keywords"),
    [
        (ValueError, "`bias` has the shape", lambda: {"bias": random(3)}),
        (ValueError, "on one device", lambda: {"bias": torch.empty(4, device="meta")}),
        (TypeError, "`bias` must be a tensor", lambda: {"bias": np.zeros(4, np.float32)}),
        (ValueError, "`out` has the shape", lambda: {"out": random(2, 5, 4)}),
        (TypeError, "`out` is of", lambda: {"out": random(5, 4), "out_dtype": "float16"}),
        (TypeError, "`out_dtype` is half", lambda: {"out_dtype": "half"}),
        (TypeError, "`kernel` must be a string", lambda: {"kernel": 3}),
        (TypeError, "`split_k` must be a whole number", lambda: {"split_k": 1.5}),
        (ValueError, "`split_k` is 0", lambda: {"split_k": 0}),
        (TypeError, r"`epilogue\[0\]`", lambda: {"epilogue": [epilogue.scale("2")]}),
    ],
)
def test_bad_arguments_with_autograd(error, message, keywords):
    with pytest.raises(error, match=message):
        andesite.gemm(leaf(5, 8), leaf(8, 4), **keywords())


def test_bad_arguments_of_operators():
    a, b = random(5, 8), random(8, 4)
    with pytest.raises(ValueError, match="`tensors` has 0 items, but `kinds` needs 1"):
        OPS.gemm_epilogue(a, b, [], **GATE)
    with pytest.raises(ValueError, match="`numbers` has 1 items, but `kinds` needs 3"):
        OPS.gemm_epilogue(a, b, [], kinds=["relu"], numbers=[0.0])
    with pytest.raises(ValueError, match="`factor_a` takes the place of `scale_a`"):
        OPS.gemm(a, b, scale_a=positive(), factor_a=2.0)


def test_forward_mode_is_refused():
    a, b = random(5, 8), random(8, 4)
    with pytest.raises(NotImplementedError, match="andesite::gemm has no forward-mode"):
        torch.func.jvp(lambda a: andesite.gemm(a, b), (a,), (a,))
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="andesite::scan"):
        andesite.scan(forward_ad.make_dual(a, a))


def test_a_named_kernel_is_the_one_asked_for():
    other = andesite.explain(*[random(8, 8, dtype=torch.float16)] * 2)["choice"]["kernel"]
    with pytest.raises(andesite.UnsupportedError, match=other):
        andesite.gemm(leaf(5, 8), leaf(8, 4), kernel=other)


def layer(x, weight, experts, offsets, gemm=andesite.gemm, grouped_gemm=andesite.grouped_gemm):
    hidden = gemm(x, weight.T, scale_a=0.5, epilogue=[epilogue.gelu(), epilogue.add(x)])
    return grouped_gemm(hidden, experts, offsets)


@pytest.mark.parametrize(
    "backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.standard)]
)
def test_one_compiled_graph_serves_every_size(backend):
    compiled = torch.compile(layer, backend=backend, fullgraph=True, dynamic=True)
    weight, experts = leaf(8, 8), leaf(3, 8, 4)
    for rows in (7, 2, 65):
        x, offsets = leaf(rows, 8), ends(1, 1, rows - 1)
        with torch.compiler.set_stance("default" if rows == 7 else "fail_on_recompile"):
            result = compiled(x, weight, experts, offsets)
        exact = layer(x, weight, experts, offsets, exact_gemm, exact_grouped_gemm)
        assert_matches(result, exact)
        ours, theirs = (torch.autograd.grad(y.sum(), (x, weight, experts)) for y in (result, exact))
        for found, expected in zip(ours, theirs, strict=True):
            assert_matches(found, expected)


def test_the_number_of_rows_may_depend_on_data():
    weight, experts, bias, one = leaf(8, 8), leaf(2, 8, 4), leaf(1, 8), positive(1, 1, grad=True)
    x, offsets = leaf(6, 8), ends(1, 3)

    def chosen_rows(mask):
        rows = x[mask]
        hidden = andesite.gemm(rows, weight, bias=bias, scale_a=one)
        hidden = andesite.gemm(hidden, weight, scale_a=rows[:, :1])
        result = andesite.grouped_gemm(hidden, experts, offsets, scale_a=rows[:, 0])
        return result + andesite.reduce(rows, "max")

    compiled = torch.compile(chosen_rows, backend="aot_eager", fullgraph=True)
    for flags in ([1, 0, 1, 1, 0, 1], [0, 0, 1, 0, 0, 0]):
        mask = torch.tensor(flags, dtype=torch.bool, device=DEVICE)
        with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
            results = compiled(mask), chosen_rows(mask)
        leaves = x, weight, experts, bias, one
        torch.testing.assert_close(*[(y, *torch.autograd.grad(y.sum(), leaves)) for y in results])


def test_inductor_lowers_every_operator():
    """One graph without arithmetic of its own, so that no C++ is compiled."""
    with torch.no_grad():
        calls = [(getattr(OPS, name), *sample()) for name, sample in SAMPLES.items()]
        arguments, keywords = calls[0][1:]
        keywords["kernel_name"] = andesite.explain(*arguments[:2])["ranking"][-1]["kernel"]

        def call_all():
            return [operator(*arguments, **keywords) for operator, arguments, keywords in calls]

        results = torch.compile(call_all, fullgraph=True)()
        torch.testing.assert_close(results, call_all(), rtol=0, atol=0)


def test_every_function_compiles():
    def everything(x, out, factor):
        values, scale = andesite.quantize(x, "int8", block=(1, 128))
        keys, carried = andesite.sort(x, values, descending=True)
        andesite.gemm(x, x.T, out=out, scale_b=factor, epilogue=[epilogue.clamp(high=factor)])
        andesite.gemm(x, x.T, out=out, epilogue=[epilogue.add(out)])
        total = andesite.reduce(values, dtype=torch.int32)
        return scale, keys, carried, total, andesite.sort(x), andesite.scan(x, "max"), out.clone()

    compiled = torch.compile(everything, backend="aot_eager", fullgraph=True)
    x = random(4, 16)
    for factor in (2.0, 3.0):
        results = [function(x, random(4, 4), factor) for function in (compiled, everything)]
        torch.testing.assert_close(*results, rtol=0, atol=0)


def test_an_exported_program_keeps_the_operators(tmp_path):
    class Model(torch.nn.Linear):
        def forward(self, x):
            return andesite.gemm(x, self.weight.T, bias=self.bias, epilogue=[epilogue.clamp(0)])

    model = Model(8, 4, device=DEVICE)
    program = torch.export.export(
        model, (random(5, 8),), dynamic_shapes=[{0: torch.export.Dim("m")}]
    )
    assert OPS.gemm_epilogue.default in [node.target for node in program.graph.nodes]
    torch.export.save(program, tmp_path / "model.pt2")
    x = random(9, 8)
    result = torch.export.load(tmp_path / "model.pt2").module()(x)
    assert_matches(result, exact_gemm(x, model.weight.T, bias=model.bias).relu())


@pytest.mark.standard
def test_compiling_needs_no_import_of_the_operators():
    program = f"""
import andesite, torch
x = torch.ones(2, 3, device="{DEVICE}")
square = torch.compile(lambda x: andesite.gemm(x, x.T), backend="aot_eager", fullgraph=True)
print(square(x).tolist())
"""
    assert python("-c", program).strip() == "[[3.0, 3.0], [3.0, 3.0]]"
