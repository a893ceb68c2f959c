"""Calls on torch tensors: by pointer, on the current stream, with memory from torch's allocator.

`run` is the path whose host time counts. A repeated call reads each tensor's metadata, finds its
plan with one lookup, and crosses into the library once.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from andesite import _blocking, _runtime
from andesite._layout import ALIGNMENT, Layout
from andesite._plan import Operation, Plan, Recipe
from andesite._types import data_type
from andesite._views import View, host_bits

REMEMBERED_CALLS = 4096

_USUAL_TYPES = frozenset({torch.Tensor, torch.nn.Parameter})


def _public_empty(shape: Any, strides: Any, dtype: Any) -> Any:
    return torch.empty_strided(shape, strides, dtype=dtype, device="cuda")


def _public_stream(device: int) -> int:
    return int(torch.cuda.current_stream(device).cuda_stream)


# The code that Inductor generates calls these too. Their public forms take microseconds longer.
_empty = getattr(torch._C._dynamo.guards, "_empty_strided_cuda", _public_empty)
_stream = getattr(torch._C, "_cuda_getCurrentRawStream", _public_stream)
_current_device = getattr(torch._C, "_cuda_getDevice", torch.cuda.current_device)
_dispatch_modes = torch._C._len_torch_dispatch_stack
_is_jit_tracing = torch._C._is_tracing


class _Call:
    """What calls that differ only in their pointers have in common."""

    def __init__(self, recipe: Recipe, device: int, writes: list[int]) -> None:
        self.recipe = recipe
        self.device = device
        self.writes = writes  # the places of the arrays that it changes
        self.results = [
            (layout.shape, layout.strides, getattr(torch, layout.dtype.name))
            for layout in recipe.results.values()
        ]
        self.boundaries = recipe.boundaries
        self.plan: Plan | None = None

    def make_plan(self) -> Plan:
        if torch.cuda.is_current_stream_capturing():
            if self.recipe.checked:
                raise ValueError("`check` waits for the stream, so a graph cannot capture it")
            # It may lack a tuned kernel that needs compiling, so later calls do not inherit it.
            return Plan(self.recipe, may_compile=False)
        plan = Plan(self.recipe)
        if not self.recipe.checked:  # or else each call has to pass the test above
            self.plan = plan
        return plan


@functools.lru_cache(maxsize=REMEMBERED_CALLS)
def _call_for(
    operation: Operation, settings: Any, *tensors: tuple[Any, ...] | None
) -> _Call | None:
    """None if an operand must be made contiguous first."""
    layouts, devices = {}, {}
    for name, tensor in zip(operation.names, tensors, strict=False):
        if tensor is not None:
            shape, strides, dtype, devices[name], misalignment = tensor
            own_type = data_type(dtype, f"the type of `{name}`")
            layouts[name] = Layout(tuple(shape), strides, own_type, aligned=misalignment == 0)
    device = _blocking.common_device(devices)
    expect_runtime(operation.names[0])
    if any(map(operation.must_pack, layouts, layouts.values())):
        return None
    writes = [operation.names.index(name) for name in operation.writes if name in layouts]
    return _Call(operation.describe(layouts, settings), device or 0, writes)


def run(operation: Operation, arrays: Sequence[Any], settings: Any) -> list[Any] | None:
    """Returns the new arrays, or None for a call that the operators must see."""
    # A tracer that missed the launch would record the result as uninitialized memory.
    if (_dispatch_modes() and not _modes_are_suspended()) or _is_jit_tracing():
        return None
    if forward_ad._current_level >= 0:  # The operators refuse to drop a tangent.
        return None
    key: list[Any] = []
    pointers = []
    for array in arrays:
        if array is None:
            key.append(None)
            continue
        if (
            (type(array) not in _USUAL_TYPES and not _is_plain_tensor(array))
            or not array.is_cuda
            or (array.requires_grad and torch.is_grad_enabled())
            or array.is_neg()
        ):
            return _run_others(operation, arrays, settings)
        try:
            pointer = array.data_ptr()
            key.append(
                (array.shape, array.stride(), array.dtype, array.get_device(), pointer % ALIGNMENT)
            )
        except RuntimeError:  # It has no memory of its own, or no strides.
            return _run_others(operation, arrays, settings)
        pointers.append(pointer)

    try:
        call = _call_for(operation, settings, *key)
    except TypeError:
        if _can_hash(settings):
            raise
        # This says which setting is wrong, and what it should be.
        call = _call_for.__wrapped__(operation, settings, *key)
    if call is None:
        packed = [
            array.contiguous() if array is not None and name in operation.needs_packed else array
            for name, array in zip(operation.names, arrays, strict=False)
        ]
        return run(operation, packed, settings)
    for place in call.writes:
        torch.autograd.graph.increment_version(arrays[place])
    if call.device == _current_device():
        return _launch(call, pointers)
    with torch.cuda.device(call.device):
        return _launch(call, pointers)


def _launch(call: _Call, pointers: list[int]) -> list[Any]:
    # The allocator hands temporary memory on only to later work of this stream, so it may be
    # dropped as soon as the kernels are enqueued.
    plan = call.plan or call.make_plan()
    results = []
    for form in call.results:
        result = _empty(*form)
        results.append(result)
        pointers.append(result.data_ptr())
    if (places := call.boundaries) is not None:
        boundaries = _empty((len(places),), (1,), torch.int64)
        pointers.append(boundaries.data_ptr())
        torch.arange(
            places.start, places.stop, places.step, out=boundaries, device=boundaries.device
        )
    if plan.workspace_bytes:
        workspace = _empty((plan.workspace_bytes,), (1,), torch.uint8)
        plan.launch(pointers, workspace.data_ptr(), _stream(call.device))
    else:
        plan.launch(pointers, 0, _stream(call.device))
    return results


def _can_hash(settings: Any) -> bool:
    try:
        hash(settings)
    except TypeError:
        return False
    return True


def _modes_are_suspended() -> bool:
    return bool(torch._C._dispatch_tls_is_dispatch_key_excluded(torch._C.DispatchKey.Python))


def expect_runtime(name: str) -> None:
    """That the library drives the GPU through the same runtime as PyTorch."""
    is_rocm = torch.version.hip is not None
    _runtime.expect_runtime(name, hip=is_rocm)
    if is_rocm:
        _runtime.expect_programs_hip()


def _is_plain_tensor(array: Any) -> bool:
    """Whether it is a tensor that leaves dispatching to PyTorch, as a fake one does not."""
    return (
        isinstance(array, torch.Tensor)
        and type(array).__torch_dispatch__ is torch.Tensor.__torch_dispatch__
    )


def _needs_operators(tensor: Any) -> bool:
    return bool(
        not _is_plain_tensor(tensor)
        or tensor.is_meta
        or (tensor.requires_grad and torch.is_grad_enabled())
        or tensor.is_neg()
        or torch._C._functorch.is_functorch_wrapped_tensor(tensor)
        or torch._is_functional_tensor(tensor)
    )


def layout_of(tensor: Any, name: str) -> Layout:
    if tensor.is_nested or tensor.layout != torch.strided:
        raise TypeError(f"`{name}` is sparse or nested, but must be a dense tensor")
    dtype = data_type(tensor.dtype, f"the type of `{name}`")
    aligned = tensor.storage_offset() * dtype.size % ALIGNMENT == 0
    return Layout(tuple(tensor.shape), tensor.stride(), dtype, aligned)


def _operand(tensor: Any, name: str) -> _blocking.Operand:
    layout = layout_of(tensor, name)
    if tensor.is_cuda:
        expect_runtime(name)
        if torch.cuda.is_current_stream_capturing():
            raise ValueError("a graph can capture a call only if all its arrays are GPU tensors")
        return View(tensor.data_ptr(), layout, tensor.get_device())
    if not tensor.is_cpu or not _runtime.is_simulated():
        raise ValueError(
            f"`{name}` is on the device '{tensor.device}', but must be on a GPU."
            " Only andesite-sim takes CPU tensors"
        )
    if layout.elements and not tensor.data_ptr():
        raise ValueError(f"`{name}` has elements, but its memory has been freed")
    return _blocking.HostArray(host_bits(tensor.data_ptr(), layout, tensor), layout.dtype)


def _run_others(operation: Operation, arrays: Sequence[Any], settings: Any) -> list[Any] | None:
    named = zip(operation.names, arrays, strict=False)
    tensors = {name: array for name, array in named if isinstance(array, torch.Tensor)}
    if any(map(_needs_operators, tensors.values())):
        return None
    operands = {name: _operand(tensor, name) for name, tensor in tensors.items()}
    device = next((one.device for one in operands.values() if isinstance(one, View)), None)

    def make_tensor(layout: Layout) -> tuple[Any, _blocking.Operand]:
        dtype = getattr(torch, layout.dtype.name)
        tensor = arrays[0].new_empty_strided(layout.shape, layout.strides, dtype=dtype)
        return tensor, _operand(tensor, "the result")

    for name in tensors.keys() & operation.writes:
        torch.autograd.graph.increment_version(tensors[name])
    return _blocking.run(
        operation,
        [operands.get(name, array) for name, array in zip(operation.names, arrays, strict=False)],
        settings,
        stream=_runtime.DEFAULT_STREAM if device is None else _stream(device),
        make_result=make_tensor if operation.names[0] in tensors else None,
    )
