"""What all the operators of torch.ops.andesite have in common."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from andesite import _shapes


def _refuse_forward_mode(name: str) -> None:
    """PyTorch hides tangents from a custom operator, and would take that of its result as 0."""
    if forward_ad._current_level >= 0:
        raise NotImplementedError(f"andesite::{name} has no forward-mode derivative")


def define(
    name: str,
    schema: str,
    kernel: Callable[..., Any],
    fake: Callable[..., Any],
    setup_context: Callable[..., None] | None = None,
    backward: Callable[..., Any] | None = None,
    *,
    mutates: Sequence[str] = (),
) -> None:
    """`kernel` may call a public function. It serves every device, so that one which the library
    does not drive is refused in the library's words."""

    def below_autograd(*inputs: Any, **settings: Any) -> Any:
        _refuse_forward_mode(name)
        # The public function would send a tensor that needs a gradient back to the operator.
        with torch.no_grad():
            return kernel(*inputs, **settings)

    def traced(*inputs: Any, **settings: Any) -> Any:
        _refuse_forward_mode(name)
        return fake(*inputs, **settings)

    operator = torch.library.custom_op(
        f"andesite::{name}", below_autograd, mutates_args=mutates, schema=schema
    )
    operator.register_fake(traced)
    if backward is not None:
        operator.register_autograd(backward, setup_context=setup_context)


def expect_one_device(inputs: Sequence[Any]) -> None:
    listed = (one for given in inputs for one in (given if isinstance(given, list) else [given]))
    devices = {one.device for one in listed if isinstance(one, torch.Tensor)}
    # Without this, one meta tensor would turn a real call into memory that nothing wrote.
    if len({device.type == "meta" for device in devices}) > 1:
        places = " and ".join(sorted(map(str, devices)))
        raise ValueError(f"the tensors must be on one device, but they are on {places}")


def fake_result(result: _shapes.Result, inputs: Sequence[Any]) -> torch.Tensor:
    expect_one_device(inputs)
    return inputs[0].new_empty(result.shape, dtype=getattr(torch, result.dtype.name))


def stand_in(tensor: torch.Tensor) -> torch.Tensor:
    """To save for a backward pass that reads only the shape and the type. The tensor itself can
    then be freed, or changed in place, as it could with PyTorch's own operators."""
    return tensor.new_empty(()).expand(tensor.shape)


def wide_type(tensor: torch.Tensor) -> torch.dtype:
    """The type in which gradients are worked out."""
    return torch.float64 if tensor.dtype == torch.float64 else torch.float32
