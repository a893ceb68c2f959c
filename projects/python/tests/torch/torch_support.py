"""Inputs, and the operations written out in float64 with PyTorch's own."""

import subprocess
import sys

import torch
from torch.nn import functional

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# Of an element's error, over the largest magnitude in the exact result.
TOLERANCES = {
    torch.float64: 2**-44,
    torch.float32: 2**-18,
    torch.float16: 2**-9,
    torch.bfloat16: 2**-6,
    torch.int32: 0,
    torch.int64: 0,
}
STEPS = {
    "scale": lambda x, op: x * op.factor,
    "add": lambda x, op: x + op.factor * op.tensor,
    "multiply": lambda x, op: x * op.tensor,
    "clamp": lambda x, op: x.clamp(op.low, op.high),
    "relu": lambda x, op: x.relu(),
    "gelu": lambda x, op: functional.gelu(x),
    "gelu_tanh": lambda x, op: functional.gelu(x, approximate="tanh"),
    "silu": lambda x, op: functional.silu(x),
}


def random(*shape, dtype=torch.float32, grad=False):
    """8-bit floats hold small whole numbers, which every matrix unit sums exactly."""
    values = torch.randn(shape, dtype=torch.float64)
    if dtype.itemsize == 1 or not dtype.is_floating_point:
        values = (values * 2).round()
    return values.to(dtype).to(DEVICE).requires_grad_(grad)


def positive(*shape, grad=False):
    return (torch.rand(shape) + 0.5).to(DEVICE).requires_grad_(grad)


def ends(*values):
    return torch.tensor(values, dtype=torch.int32, device=DEVICE)


def assert_matches(result, exact, dtype=None):
    assert result.shape == exact.shape
    if exact.numel():
        tolerance = TOLERANCES[dtype or result.dtype] * float(exact.detach().abs().max())
        torch.testing.assert_close(result.double(), exact.double(), rtol=0, atol=tolerance)


def compare(ours, theirs, *arguments, **keywords):
    """The results, and the gradients of every argument that needs one."""
    tensors = [*arguments, *keywords.values(), *(op.tensor for op in keywords.get("epilogue", ()))]
    leaves = [one for one in tensors if isinstance(one, torch.Tensor) and one.requires_grad]
    result, exact = ours(*arguments, **keywords), theirs(*arguments, **keywords)
    assert_matches(result, exact)
    weights = random(*result.shape, dtype=result.dtype)
    found = torch.autograd.grad(result, leaves, weights)
    expected = torch.autograd.grad(exact, leaves, weights.to(exact.dtype))
    for gradient, exact_gradient in zip(found, expected, strict=True):
        assert_matches(gradient, exact_gradient)


def _scaled(matrix, scale):
    if scale is None:
        return matrix.double()
    if isinstance(scale, torch.Tensor) and scale.numel() > 1:
        rows, columns = (
            torch.arange(size, device=DEVICE) // (size if own == 1 else 1 if own == size else 128)
            for size, own in zip(matrix.shape[-2:], scale.shape[-2:], strict=True)
        )
        scale = scale[..., rows[:, None], columns]
    return matrix.double() * scale


def exact_gemm(a, b, *, bias=None, scale_a=None, scale_b=None, epilogue=(), out_dtype=None):
    x = _scaled(a, scale_a) @ _scaled(b, scale_b)
    if bias is not None:
        x = x + bias
    for op in epilogue:
        x = STEPS[op.kind](x, op)
    return x


def exact_grouped_gemm(a, b, offsets, *, bias=None, scale_a=None, scale_b=None, epilogue=()):
    rows, groups, n = a.shape[0], b.shape[0], b.shape[2]
    y, start = torch.zeros(rows, n, dtype=torch.float64, device=DEVICE), 0
    for group, offset in enumerate(offsets.tolist()):
        end = min(max(offset, start), rows)
        own, start = slice(start, end), end
        given = {"scale_a": scale_a, "scale_b": scale_b}
        if isinstance(scale_a, torch.Tensor) and scale_a.numel() > 1:
            given["scale_a"] = scale_a.reshape(rows, -1)[own]
        if isinstance(scale_b, torch.Tensor) and scale_b.numel() > 1:
            given["scale_b"] = torch.atleast_2d(scale_b[group])
        if bias is not None:
            given["bias"] = bias.expand(groups, n)[group]
        given["epilogue"] = [
            op._replace(tensor=op.tensor.expand(groups, rows, n)[group, own])
            if op.tensor is not None
            else op
            for op in epilogue
        ]
        y[own] = exact_gemm(a[own], b[group], **given)
    return y


def python(*arguments):
    """Runs another interpreter, on the same GPUs, and returns what it printed."""
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
