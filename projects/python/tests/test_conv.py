"""The three convolutions, against NumPy's float64 arithmetic and PyTorch's own functions."""

import random
from unittest import mock

import numpy as np
import pytest
import torch
from torch.nn import functional

import andesite
from andesite import _plan, _tensors, epilogue
from arrays import (
    DLPack,
    GpuTensors,
    NumPy,
    every_kind,
    for_kinds,
    take_by_dlpack,
    take_by_interface,
)
from convolutions import Problem, channels_last, small_problem
from gpus import SIMULATED
from values import expect_equal, integers, scattered

USUAL = Problem.of((2, 8, 5, 4), (16, 8, 3, 2), stride=2, padding=(1, 1))
EDGES = {
    "three channels": Problem.of((1, 3, 7, 7), (5, 3, 3, 3), stride=2),
    "one channel": Problem.of((2, 1, 4, 5), (1, 1, 2, 2)),
    "pointwise with a stride": Problem.of((1, 8, 5, 5), (8, 8, 1, 1), stride=2, padding=(1, 0)),
    "untouched inputs": Problem.of((1, 2, 12), (3, 2, 2), stride=4),
    "wide padding": Problem.of((1, 2, 3), (2, 2, 2), padding=(4, 5)),
    "dilated groups": Problem.of((1, 6, 6, 6), (4, 3, 2, 2), dilation=3, groups=2),
    "depthwise": Problem.of((2, 8, 5, 5), (8, 1, 3, 3), padding=(1, 1), groups=8),
    "one output": Problem.of((1, 2, 2, 3, 2), (3, 2, 2, 3, 2)),
    "no batch": Problem.of((0, 4, 3, 3), (2, 4, 2, 2)),
    "no input channels": Problem.of((2, 0, 3), (2, 0, 2)),
    "no output channels": Problem.of((2, 2, 3), (0, 2, 2)),
}


def check(kind, problem, dtype=torch.half, lay_out=lambda tensor: tensor, **keywords):
    for function, arguments, exact in problem.calls(dtype, lay_out):
        actual = kind.call(function, *arguments, **problem.keywords, **keywords)
        expect_equal(actual, exact.to(dtype))


@every_kind
@pytest.mark.parametrize("dtype", [torch.half, torch.bfloat16, torch.float], ids=str)
def test_types(kind, dtype):
    check(kind, USUAL, dtype, channels_last)


@for_kinds(NumPy, GpuTensors)
def test_int8_goes_only_forward(kind):
    (_, arguments, exact), *backward = USUAL.calls(torch.int8)
    expect_equal(kind.call(andesite.conv, *arguments, **USUAL.keywords), exact.int())
    scales = 2.0 ** integers(16, 1, 1)
    dequantized = {"epilogue": [epilogue.multiply(scales)], "out_dtype": "float16"}
    actual = kind.call(andesite.conv, *arguments, **USUAL.keywords, **dequantized)
    expect_equal(actual, (exact * scales).half())
    for function, arguments, _ in backward:
        with pytest.raises(andesite.UnsupportedError, match="forward also i8"):
            kind.call(function, *arguments, **USUAL.keywords)


@for_kinds(NumPy, GpuTensors)
@pytest.mark.parametrize("name", EDGES)
def test_edges(kind, name):
    check(kind, EDGES[name], lay_out=channels_last)


@for_kinds(NumPy, GpuTensors, DLPack)
@pytest.mark.parametrize(
    "seeds", [range(6), pytest.param(range(6, 60), marks=pytest.mark.standard)], ids=str
)
def test_any_geometry_strides_and_alignment(kind, seeds):
    for seed in seeds:
        choose = random.Random(f"{type(kind).__name__} {seed}")
        problem = small_problem(choose)
        lay_out = choose.choice([channels_last, lambda x, by=choose: scattered(x, by)])
        for function, arguments, exact in problem.calls(lay_out=lay_out):
            room = scattered(torch.ones(exact.shape), choose)
            out = kind.put(room)
            assert function(*map(kind.put, arguments), **problem.keywords, out=out) is out
            room.copy_(exact)
            assert torch.equal(kind.memory_of(out), room._base), (function.__name__, problem)


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize(
    ("x_shape", "w_shape", "keywords"),
    [
        ((2, 4, 9), (6, 2, 3), {"stride": 2, "padding": 1, "groups": 2}),
        ((1, 2, 6, 7), (3, 2, 2, 3), {"stride": [2, 1], "padding": (0, 2), "dilation": (1, 2)}),
        ((1, 2, 6, 7), (3, 2, 2, 3), {"stride": (2,), "padding": [np.int64(1)]}),
        ((1, 2, 6, 7), (3, 2, 4, 2), {"padding": "same", "dilation": (1, 3)}),
        ((1, 2, 3, 4, 5), (2, 2, 2, 1, 3), {"padding": "valid", "stride": (1, 3, 2)}),
        ((2, 6, 7), (3, 2, 2, 3), {"padding": 1}),
    ],
    ids=str,
)
def test_arguments_mean_what_they_do_in_pytorch(gpu, x_shape, w_shape, keywords):
    x, w = (integers(*shape).requires_grad_() for shape in (x_shape, w_shape))
    bias = integers(w_shape[0])
    y = getattr(functional, f"conv{w.dim() - 2}d")(x, w, bias, **keywords)
    dy = integers(*y.shape)
    dx, dw = torch.autograd.grad(y, (x, w), dy)
    x, w, call = x.detach(), w.detach(), GpuTensors(gpu).call
    expect_equal(call(andesite.conv, x, w, bias=bias, **keywords), y)
    expect_equal(call(andesite.conv_backward_data, dy, w, x.shape, **keywords), dx)
    expect_equal(call(andesite.conv_backward_weight, x, dy, list(w_shape), **keywords), dw)


def test_backward_data_is_the_transposed_convolution(gpu):
    x, w, bias = integers(2, 4, 3, 3), integers(4, 3, 3, 3), integers(6)
    keywords = {"stride": 2, "padding": 1, "groups": 2}
    y = functional.conv_transpose2d(x, w, bias, output_padding=1, **keywords)
    actual = GpuTensors(gpu).call(andesite.conv_backward_data, x, w, y.shape, bias=bias, **keywords)
    expect_equal(actual, y)


def test_strides_that_are_negative_or_zero():
    x, w = integers(2, 3, 6).numpy()[::-1, :, ::-1], np.broadcast_to(np.float32(2), (4, 3, 2))
    expected = functional.conv1d(torch.tensor(x.copy()), torch.tensor(w))
    assert np.array_equal(andesite.conv(x, w), expected.numpy())


@for_kinds(NumPy, GpuTensors)
def test_epilogues_follow_the_bias_in_every_direction(kind):
    for function, arguments, exact in USUAL.calls(lay_out=channels_last):
        residual, gate = integers(*exact.shape), integers(exact.shape[-1], dtype=torch.half)
        ops = [epilogue.scale(0.5), epilogue.add(residual, -2), epilogue.clamp(-9, 7)]
        keywords = {"epilogue": [*ops, epilogue.multiply(gate), epilogue.gelu()]}
        summed = exact
        if function is not andesite.conv_backward_weight:
            keywords["bias"] = integers(2 * exact.shape[1])[::2]
            summed = exact + keywords["bias"][:, None, None]
        actual = kind.call(function, *arguments, **USUAL.keywords, **keywords, out_dtype="float32")
        expected = functional.gelu((summed / 2 - 2 * residual).clamp(-9, 7) * gate)
        np.testing.assert_allclose(actual.numpy(), expected.numpy(), rtol=1.3e-6, atol=1e-5)


@every_kind
@pytest.mark.parametrize("split_k", [1, 3])
def test_a_weight_gradient_accumulates_in_place(kind, split_k):
    problem = Problem.of((2, 8, 130), (8, 8, 3))
    _, arguments, exact = problem.calls(lay_out=channels_last)[2]
    before = integers(*exact.shape)
    out = kind.put(before)
    keywords = {"out": out, "epilogue": [epilogue.add(out)], "split_k": split_k}
    andesite.conv_backward_weight(*map(kind.put, arguments), **keywords)
    expect_equal(kind.get(out), (before + exact).float())


@pytest.mark.parametrize("channels", [1, 4])
@pytest.mark.parametrize("filter_size", [1, 2])
@pytest.mark.parametrize("last", ["", "x", "w", "xw"])
def test_a_new_result_has_the_layout_that_pytorch_gives(gpu, last, channels, filter_size):
    x, w = (
        channels_last(integers(*shape)) if name in last else integers(*shape)
        for name, shape in (("x", (2, channels, 3, 4)), ("w", (3, channels, filter_size, 2)))
    )
    put = GpuTensors(gpu).put
    # Only the simulator takes CPU tensors.
    for inputs in [(put(x), put(w))] + [(x, w)] * SIMULATED:
        assert andesite.conv(*inputs).stride() == functional.conv2d(x, w).stride()


@pytest.mark.parametrize("sizes", [(5,), (5, 3), (2, 5, 3)], ids=str)
def test_layouts_of_every_direction(gpu, sizes):
    problem, put = Problem.of((2, 4, *sizes), (3, 4, *[2] * len(sizes))), GpuTensors(gpu).put
    for lay_out, other in (channels_last, torch.Tensor.contiguous), (torch.clone, channels_last):
        for function, arguments, exact in problem.calls(lay_out=lay_out):
            inputs, expected = list(map(put, arguments)), exact.half().contiguous()
            assert function(*inputs).stride() == lay_out(expected).stride()
            forced = function(*inputs, channels_last=other is channels_last)
            assert forced.stride() == other(expected).stride()
            expect_equal(gpu.read(forced), expected)


def test_other_arrays_keep_the_layout_too(gpu):
    _, (x, w), exact = USUAL.calls(lay_out=channels_last)[0]
    expected = channels_last(exact.half())
    assert andesite.conv(x.numpy(), w.numpy(), **USUAL.keywords).strides == expected.numpy().strides
    y = andesite.conv(*map(DLPack(gpu).put, (x, w)), **USUAL.keywords)
    for taken in take_by_dlpack(y), take_by_interface(y), torch.from_numpy(y.numpy()):
        assert taken.stride() == expected.stride()
        expect_equal(gpu.read(taken), expected)


def test_a_repeated_call_keeps_its_plan_and_another_gets_its_own(gpu):
    x, w, put = integers(1, 2, 5, 5), integers(2, 2, 2, 2), GpuTensors(gpu).put
    _tensors._call_for.cache_clear()
    with mock.patch.object(_tensors, "Plan", wraps=_plan.Plan) as plans:
        for before, after in [(0, 1), (1, 0)] * 2:
            y = andesite.conv(put(x), put(w), stride=[1, 2], padding=[0, [before, after]])
            padded = functional.pad(x, (before, after))
            expect_equal(gpu.read(y), functional.conv2d(padded, w, stride=(1, 2)))
    assert plans.call_count == 2


def test_a_graph_replays_every_direction(gpu):
    calls, put = USUAL.calls(lay_out=channels_last), GpuTensors(gpu).put
    inputs = [list(map(put, arguments)) for _, arguments, _ in calls]
    results, replay = gpu.capture(
        lambda: [call[0](*own, **USUAL.keywords) for call, own in zip(calls, inputs, strict=True)]
    )
    for own in inputs:
        own[0].neg_()
    replay()
    for result, (_, _, exact) in zip(results, calls, strict=True):
        expect_equal(gpu.read(result), -exact.half())


@for_kinds(NumPy, GpuTensors)
def test_what_is_explained_can_be_named(kind):
    names = [kernel["name"] for kernel in andesite.kernels()]
    for function, arguments, exact in USUAL.calls(lay_out=channels_last):
        report = andesite.explain(function, *map(kind.put, arguments), **USUAL.keywords)
        on_meta = [x.to("meta") if isinstance(x, torch.Tensor) else x for x in arguments]
        assert report == andesite.explain(function, *on_meta, **USUAL.keywords)
        last, refused = report["ranking"][-1]["kernel"], report["refused"][-1]["kernel"]
        assert last in names
        expect_equal(kind.call(function, *arguments, **USUAL.keywords, kernel=last), exact.half())
        with pytest.raises(andesite.UnsupportedError, match=refused):
            kind.call(function, *arguments, **USUAL.keywords, kernel=refused)


def test_the_workspace_is_capped():
    x = np.ones((2, 8, 300), np.float16)
    arguments = andesite.conv_backward_weight, x, x, (8, 8, 1)
    assert andesite.explain(*arguments, split_k=4)["workspace_bytes"] > 0
    assert andesite.explain(*arguments, max_workspace=0)["workspace_bytes"] == 0
    assert (arguments[0](*arguments[1:], max_workspace=0) == 600).all()


def ones(*shape, dtype=np.float16):
    return np.ones(shape, dtype)


X, W, DY = ones(2, 4, 5, 6), ones(6, 4, 3, 3), ones(2, 6, 3, 4)


@pytest.mark.parametrize(
    ("error", "message", "changes"),
    [
        (TypeError, "`w` must be an array", {"w": None}),
        (TypeError, "`x` is of float16 and `w` of float32", {"w": W.astype("f4")}),
        (andesite.UnsupportedError, "f64", {"x": X.astype("f8"), "w": W.astype("f8")}),
        (ValueError, "1 to 3 sizes of the filter", {"w": ones(6, 4)}),
        (ValueError, "1 to 3 sizes of the filter", {"w": ones(6, 4, 1, 1, 1, 1)}),
        (ValueError, "an input of 4 axes, or of 3", {"x": ones(5, 6)}),
        (ValueError, "has 4 channels, but with `groups` of 2 the weights take 8", {"groups": 2}),
        (ValueError, "6 output channels, which 4 groups", {"w": ones(6, 1, 3, 3), "groups": 4}),
        (ValueError, "`groups` has 0", {"groups": 0}),
        (ValueError, "along the height, a filter of 3 with a dilation of 3", {"dilation": (3, 1)}),
        (ValueError, "the input along the width is 0", {"x": ones(2, 4, 5, 0), "padding": 2}),
        (ValueError, "the filter along the height is 0", {"w": ones(6, 4, 0, 3)}),
        (ValueError, "`stride` has 0", {"stride": (1, 0)}),
        (ValueError, "`stride` has 18446744073709551617", {"stride": 2**64 + 1}),
        (ValueError, "one for each axis of this 2D", {"stride": (1, 1, 1)}),
        (TypeError, "`stride` must be made of whole numbers, but has 1.5", {"stride": 1.5}),
        (TypeError, "`dilation` must be made of whole numbers", {"dilation": None}),
        (ValueError, "`padding` has -1", {"padding": [(0, -1), 0]}),
        (ValueError, r"\(before, after\) pairs", {"padding": [(0, 1, 2), 0]}),
        (ValueError, "pair goes inside the list", {"padding": (0, 1, 0, 1)}),
        (ValueError, "'same', 'valid' or numbers", {"padding": "full"}),
        (ValueError, "so `stride` must be 1", {"padding": "same", "stride": 2}),
        (andesite.UnsupportedError, "kernels count to", {"padding": 2**40}),
        (ValueError, r"`bias` has the shape \[4\], but must be \[6\]", {"bias": ones(4)}),
        (ValueError, r"`epilogue\[0\]` has the shape", {"epilogue": [epilogue.add(ones(6))]}),
        (ValueError, "has 9 operations", {"bias": ones(6), "epilogue": [epilogue.relu()] * 8}),
        (ValueError, "`out` has the shape", {"out": X}),
        (ValueError, "give it or `out`, not both", {"out": DY, "channels_last": False}),
        (TypeError, "must be a bool or None", {"channels_last": torch.contiguous_format}),
        (ValueError, "`split_k` is 0", {"split_k": 0}),
    ],
)
def test_bad_arguments(error, message, changes):
    with pytest.raises(error, match=message):
        andesite.conv(**{"x": X, "w": W, **changes})


def test_bad_shapes_going_backward():
    with pytest.raises(ValueError, match=r"`dy` has the shape .* gives \[2, 6, 4, 4\]"):
        andesite.conv_backward_data(DY, W, (2, 4, 6, 6))
    with pytest.raises(ValueError, match=r"`x` \[2, 4, 5, 6\] and `w_shape` \[6, 3, 3, 3\]"):
        andesite.conv_backward_weight(X, DY, (6, 3, 3, 3))
    with pytest.raises(ValueError, match="`x_shape` has -1"):
        andesite.conv_backward_data(DY, W, (-1, 4, 5, 6))
    with pytest.raises(andesite.UnsupportedError, match="x is i8 and dy is i8"):
        andesite.conv_backward_weight(X.astype("i1"), DY.astype("i1"), W.shape)
    with pytest.raises(TypeError, match="`w_shape` must be a tuple or a list"):
        andesite.conv_backward_weight(X, DY, None)


def test_out_may_overlap_no_input(gpu):
    x, w = map(GpuTensors(gpu).put, (integers(1, 2, 4), integers(2, 2, 1)))
    with pytest.raises(ValueError, match="overlap"):
        andesite.conv(x, w, out=x)
