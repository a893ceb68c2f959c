"""Convolutions under autograd and the compiler, against PyTorch's own in float64."""

import pytest
import torch
from torch.nn import functional
from torch_support import DEVICE, STEPS, assert_matches, compare, random

import andesite
import andesite.torch
from andesite import epilogue

OPS = torch.ops.andesite


def leaf(*shape, dtype=torch.float32, last=False):
    values = random(*shape, dtype=dtype)
    return (values.movedim(1, -1).contiguous().movedim(-1, 1) if last else values).requires_grad_()


def finished(sums, bias, epilogue, dimensions):
    if bias is not None:
        sums = sums + bias.reshape(-1, *[1] * dimensions)
    for op in epilogue:
        sums = STEPS[op.kind](sums, op)
    return sums


def exact_conv(x, w, *, bias=None, epilogue=(), padding=0, out_dtype=None, **keywords):
    if isinstance(padding, list):
        x, padding = functional.pad(x, [size for pair in padding[::-1] for size in pair]), 0
    function = getattr(functional, f"conv{w.dim() - 2}d")
    sums = function(x.double(), w.double(), padding=padding, **keywords)
    return finished(sums, bias, epilogue, w.dim() - 2)


def exact_backward_data(dy, w, x_shape, *, bias=None, epilogue=(), **keywords):
    sums = torch.nn.grad.conv2d_input(x_shape, w.double(), dy.double(), **keywords)
    return finished(sums, bias, epilogue, 2)


def exact_backward_weight(x, dy, w_shape, *, epilogue=(), **keywords):
    sums = torch.nn.grad.conv2d_weight(x.double(), w_shape, dy.double(), **keywords)
    return finished(sums, None, epilogue, 2)


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
def test_a_layer(dtype, last):
    x, w = (leaf(*shape, dtype=dtype, last=last) for shape in ((2, 8, 5, 6), (16, 8, 3, 3)))
    compare(andesite.conv, exact_conv, x, w, bias=leaf(16, dtype=dtype), stride=2, padding=1)


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize(
    ("x", "w", "keywords"),
    [
        ((2, 6, 9), (4, 3, 2), {"groups": 2, "padding": "same", "dilation": 3}),
        ((1, 4, 5, 6), (4, 1, 3, 2), {"groups": 4, "padding": [(0, 2), (3, 1)], "stride": (1, 3)}),
        ((1, 2, 3, 4, 3), (3, 2, 2, 3, 1), {"stride": 2}),
        ((3, 4, 5), (2, 3, 2, 2), {}),
        ((0, 3, 4), (2, 3, 2), {}),
    ],
    ids=str,
)
def test_geometries(x, w, keywords):
    compare(andesite.conv, exact_conv, leaf(*x), leaf(*w), bias=leaf(w[0]), **keywords)


def test_every_direction_with_an_epilogue():
    x, w, dy = leaf(2, 4, 5, 4, last=True), leaf(6, 2, 2, 3), leaf(2, 6, 3, 2)
    for ours, theirs, arguments, shape, more in (
        (andesite.conv, exact_conv, (x, w), dy.shape, {"bias": leaf(6)}),
        (
            andesite.conv_backward_data,
            exact_backward_data,
            (dy, w, x.shape),
            x.shape,
            {"bias": leaf(4)},
        ),
        (andesite.conv_backward_weight, exact_backward_weight, (x, dy, w.shape), w.shape, {}),
    ):
        gated = [epilogue.silu(), epilogue.multiply(leaf(shape[1], 1, 1))]
        for ops in ([], [*gated, epilogue.add(leaf(*shape), 2)]):
            compare(ours, theirs, *arguments, epilogue=ops, stride=2, padding=1, groups=2, **more)


def test_int8_inputs_leave_gradients_for_the_epilogue():
    x, w = (random(*shape, dtype=torch.int8) for shape in ((1, 4, 6), (3, 4, 2)))
    keywords = {"bias": leaf(3), "epilogue": [epilogue.multiply(leaf(3, 1))]}
    compare(andesite.conv, exact_conv, x, w, **keywords, out_dtype=torch.float32)


def test_second_derivatives():
    leaves = x, w, bias = leaf(2, 4, 5, 5), leaf(4, 2, 2, 3), leaf(4)

    def of_a_penalty(function):
        y = function(x, w, bias=bias, stride=2, padding=1, groups=2, epilogue=[epilogue.gelu()])
        first = torch.autograd.grad(y.square().sum(), leaves, create_graph=True)
        return torch.autograd.grad(sum(one.square().sum() for one in first), leaves)

    for found, exact in zip(of_a_penalty(andesite.conv), of_a_penalty(exact_conv), strict=True):
        assert_matches(found, exact)


@pytest.mark.parametrize("last", ["", "x", "w", "xw"])
def test_a_gradient_has_the_layout_of_its_tensor(last):
    leaves = leaf(2, 4, 3, 5, last="x" in last), leaf(3, 4, 2, 2, last="w" in last)
    found = torch.autograd.grad(andesite.conv(*leaves).sum(), leaves)
    assert [one.stride() for one in found] == [one.stride() for one in leaves]


def test_the_input_of_a_frozen_layer_is_not_kept():
    source, w = leaf(1, 2, 6), random(3, 2, 2)
    x = source.clone()
    y = andesite.conv(x, w)
    x.zero_()
    assert_matches(
        *(torch.autograd.grad(one.sum(), source)[0] for one in (y, exact_conv(source, w)))
    )


def test_meta_tensors_give_shapes_types_and_layouts():
    x, w = (torch.empty(s, dtype=torch.int8, device="meta") for s in ((2, 9, 7, 4), (6, 4, 3, 3)))
    y = andesite.conv(x.permute(0, 3, 1, 2), w, stride=2)
    assert (y.shape, y.stride(), y.dtype) == ((2, 6, 4, 3), (72, 1, 18, 6), torch.int32)


def test_the_operators_padding():
    x, w = random(1, 2, 4, 5), random(3, 2, 2, 2)
    assert_matches(OPS.conv(x, w, padding=1), exact_conv(x, w, padding=1))
    uneven = OPS.conv(x, w, padding=[1, 0], padding_after=[0, 2])
    assert_matches(uneven, exact_conv(x, w, padding=[(1, 0), (0, 2)]))
    assert_matches(OPS.conv(x, w, padding_after=1), exact_conv(x, w, padding=[(0, 1), (0, 1)]))
    with pytest.raises(ValueError, match="as many items as `padding`"):
        OPS.conv(x, w, padding=[1, 1], padding_after=[0, 1, 2])


@pytest.mark.parametrize(
    ("error", "message", "keywords"),
    [
        (ValueError, "`bias` has the shape", lambda: {"bias": random(2)}),
        (TypeError, "`stride` must be made of whole numbers", lambda: {"stride": 1.5}),
        (TypeError, "`groups` must be made of whole numbers", lambda: {"groups": None}),
        (ValueError, "along the width", lambda: {"dilation": 9}),
        (ValueError, "not both", lambda: {"out": random(1, 3, 5), "channels_last": True}),
        (andesite.UnsupportedError, "workspace", lambda: {"split_k": 2, "max_workspace": 0}),
    ],
)
def test_bad_arguments_with_autograd(error, message, keywords):
    with pytest.raises(error, match=message):
        andesite.conv(leaf(1, 128, 6), leaf(3, 128, 2), **keywords())


def block(x, w, depthwise, conv=andesite.conv):
    hidden = conv(x, w, stride=2, padding=[(1, 0), (1, 1)], epilogue=[epilogue.silu()])
    return conv(hidden, depthwise, padding="same", groups=hidden.shape[1])


@pytest.mark.parametrize(
    "backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.standard)]
)
def test_one_compiled_graph_serves_every_size(backend):
    compiled = torch.compile(block, backend=backend, fullgraph=True, dynamic=True)
    weights = [torch.nn.Parameter(random(*shape)) for shape in ((4, 3, 3, 3), (4, 1, 3, 3))]
    for shape in (2, 3, 9, 7), (5, 3, 6, 8):
        x = leaf(*shape, last=True)
        with torch.compiler.set_stance("default" if shape[0] == 2 else "fail_on_recompile"):
            result = compiled(x, *weights)
        exact = block(x, *weights, exact_conv)
        assert result.is_contiguous(memory_format=torch.channels_last)
        assert_matches(result, exact)
        ours, theirs = (torch.autograd.grad(y.sum(), (x, *weights)) for y in (result, exact))
        for found, expected in zip(ours, theirs, strict=True):
            assert_matches(found, expected)


@pytest.mark.parametrize("backend", ["eager", pytest.param("inductor", marks=pytest.mark.standard)])
@pytest.mark.parametrize(
    ("x", "w"), [((2, 1, 5, 4), (3, 2, 2, 1)), ((2, 6, 5, 4), (3, 1, 1, 6))], ids=str
)
def test_compiled_calls_keep_a_layout_that_only_axes_of_size_1_tell(backend, x, w):
    def layer(x, w):
        return andesite.conv(x, w.permute(0, 3, 1, 2))

    x, w = random(*x), random(*w)
    result = torch.compile(layer, backend=backend, fullgraph=True)(x, w)
    assert result.is_contiguous(memory_format=torch.channels_last)
    assert_matches(result, exact_conv(x, w.permute(0, 3, 1, 2)))


def test_the_operators_layout_follows_its_inputs_unless_it_is_told():
    x, w = leaf(2, 4, 3, 5, last=True), leaf(3, 4, 2, 2, last=True)
    for inputs in (x, w), (x.to("meta"), w.to("meta")):
        assert OPS.conv(*inputs).stride() == (24, 1, 12, 3)
        assert OPS.conv(*inputs, channels_last=False).stride() == (24, 8, 4, 1)


def test_an_input_with_too_few_axes_under_autograd():
    with pytest.raises(ValueError, match="an input of 4 axes, or of 3"):
        andesite.conv(leaf(5, 6), leaf(3, 1, 2, 2))


@pytest.mark.standard
def test_the_backward_directions_compile_with_symbolic_shapes():
    def both(x, w):
        dy = andesite.conv(x, w, stride=2)
        dw = andesite.conv_backward_weight(x, dy, w.shape, stride=2)
        return andesite.conv_backward_data(dy, dw, x.shape, stride=2)

    compiled = torch.compile(both, backend="aot_eager", fullgraph=True, dynamic=True)
    w = random(4, 3, 2)
    for length in 9, 14:
        x = random(5, 3, length)
        with torch.compiler.set_stance("default" if length == 9 else "fail_on_recompile"):
            assert torch.equal(compiled(x, w), both(x, w))


@pytest.mark.standard
def test_an_exported_program_keeps_the_operator():
    class Model(torch.nn.Conv2d):
        def forward(self, x):
            return andesite.conv(x, self.weight, bias=self.bias, padding=self.padding)

    model = Model(3, 4, 3, padding=1, device=DEVICE)
    batch = [{0: torch.export.Dim("n")}]
    program = torch.export.export(model, (random(2, 3, 4, 4),), dynamic_shapes=batch)
    assert OPS.conv.default in [node.target for node in program.graph.nodes]
    x = random(5, 3, 4, 4)
    assert_matches(program.module()(x), exact_conv(x, model.weight, bias=model.bias, padding=1))
