"""Convolutions of real size against PyTorch's own, on a card.

The inputs are small whole numbers, so that every sum is exact in float32 and in any order, and the
results must be equal.
"""

import random

import pytest
import torch
from torch.nn import functional

import andesite

TYPES = [torch.bfloat16, torch.float16, torch.float32, torch.int8]
# The shapes of x and w, and then the keywords.
LAYERS = {
    "stem": ((32, 3, 224, 224), (64, 3, 7, 7), {"stride": 2, "padding": 3}),
    "3x3": ((64, 64, 56, 56), (64, 64, 3, 3), {"padding": 1}),
    "strided": ((32, 256, 28, 28), (256, 256, 3, 3), {"stride": 2, "padding": 1}),
    "pointwise": ((32, 512, 28, 28), (128, 512, 1, 1), {}),
    "shortcut": ((32, 256, 55, 55), (512, 256, 1, 1), {"stride": 2}),
    "grouped": ((32, 512, 14, 14), (512, 16, 3, 3), {"padding": 1, "groups": 32}),
    "depthwise": ((16, 96, 56, 56), (96, 1, 7, 7), {"padding": 3, "groups": 96}),
    "dilated": ((4, 320, 64, 64), (320, 320, 3, 3), {"padding": 6, "dilation": 6}),
    "patches": ((16, 3, 224, 224), (768, 3, 16, 16), {"stride": 16}),
    "audio": ((8, 80, 3000), (384, 80, 3), {"stride": 2, "padding": 1}),
    "video": ((2, 64, 8, 28, 28), (128, 64, 3, 3, 3), {"stride": (1, 2, 2), "padding": 1}),
}


def integers(shape):
    return torch.randint(-2, 3, shape, device="cuda", dtype=torch.float32)


def laid_out(tensor, dtype, last):
    return tensor.to(dtype).movedim(1, -1).contiguous().movedim(-1, 1) if last else tensor.to(dtype)


def check(x_shape, w_shape, keywords):
    x, w = (integers(shape).double().requires_grad_() for shape in (x_shape, w_shape))
    y = getattr(functional, f"conv{len(w_shape) - 2}d")(x, w, **keywords)
    dy = integers(y.shape).double()
    # Rounding removes the error of a Fourier or Winograd transform.
    exact = [one.detach().round() for one in (y, *torch.autograd.grad(y, (x, w), dy))]
    for dtype in TYPES:
        for last in (True, False):
            a, b, c = (laid_out(one.detach(), dtype, last) for one in (x, w, dy))
            results = [andesite.conv(a, b, **keywords)]
            if dtype.is_floating_point:
                results.append(andesite.conv_backward_data(c, b, x_shape, **keywords))
                results.append(andesite.conv_backward_weight(a, c, w_shape, **keywords))
            for name, result, expected in zip("yxw", results, exact, strict=False):
                wrong = (result != expected.to(result.dtype)).sum().item()
                assert wrong == 0, (name, dtype, last, x_shape, w_shape, keywords)


@pytest.mark.parametrize("name", LAYERS)
def test_layers(name):
    check(*LAYERS[name])


@pytest.mark.parametrize("seed", range(30))
def test_seeded_shapes(seed):
    choose = random.Random(seed)
    dimensions, groups = choose.choice([1, 2, 2, 2, 3]), choose.choice([1, 1, 1, 2, 8, 24])
    widths = [1, 3, 8, 16, 24] if groups > 2 else [3, 40, 64, 77, 128, 192]
    c, k = choose.choice(widths), choose.choice(widths)
    filters, stride, padding, dilation = (
        [choose.choice(choices) for _ in range(dimensions)]
        for choices in ([1, 2, 3, 3, 5], [1, 1, 2, 3], [0, 1, 2, 5], [1, 1, 2])
    )
    sizes = [choose.randint(9, [2000, 60, 20][dimensions - 1]) for _ in range(dimensions)]
    keywords = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    check((choose.randint(1, 12), groups * c, *sizes), (groups * k, c, *filters), keywords)


@pytest.mark.parametrize("dtype", TYPES[:2], ids=str)
def test_a_long_sum_of_reals_is_rounded_once(dtype):
    x, dy = (laid_out(torch.randn(64, 64, 56, 56, device="cuda"), dtype, True) for _ in range(2))
    shape = 64, 64, 3, 3
    exact = torch.nn.grad.conv2d_weight(x.double(), shape, dy.double(), padding=1)
    result = andesite.conv_backward_weight(x, dy, shape, padding=1)
    rounding, summing = torch.finfo(dtype).eps / 2, 2**-14 * exact.abs().max().item()
    torch.testing.assert_close(result.double(), exact, rtol=rounding, atol=summing)
    assert torch.equal(result, andesite.conv_backward_weight(x, dy, shape, padding=1))


def test_more_elements_than_32_bits_count():
    x = torch.zeros(2**10 + 1, 256, 256, 64, dtype=torch.bfloat16, device="cuda").movedim(-1, 1)
    x[-1] = integers(x.shape[1:])
    w = laid_out(integers((64, 64, 3, 3)), x.dtype, True)
    y = andesite.conv(x, w, padding=1)
    dw = andesite.conv_backward_weight(x, x, w.shape, padding=1)
    dx = andesite.conv_backward_data(x, w, x.shape, padding=1)

    last, w = x[-1:].double(), w.double()
    for result, exact in (
        (y[-1:], functional.conv2d(last, w, padding=1)),
        (dx[-1:], functional.conv_transpose2d(last, w, padding=1)),
        (dw, torch.nn.grad.conv2d_weight(last, w.shape, last, padding=1)),
    ):
        assert torch.equal(result, exact.round().to(x.dtype))
    assert not y[:-1].any()
    assert not dx[:-1].any()
