"""Calls on NumPy arrays and other libraries' device arrays. They return once the work is done.

The owner of a borrowed array may reuse its memory on a stream of its own as soon as it is given
back, and neither protocol has a way to make it wait.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from andesite import _cuda_interface, _dlpack, _runtime
from andesite._device_array import DeviceArray
from andesite._layout import Layout
from andesite._library import call
from andesite._plan import BOUNDARIES, Operation, Plan
from andesite._types import DataType, bits_of, data_type, is_numpy
from andesite._views import Bits, View, download


class HostArray(NamedTuple):
    bits: Bits
    dtype: DataType

    @classmethod
    def of(cls, array: Any, name: str) -> HostArray:
        import numpy as np

        if hasattr(array, "mask"):
            raise TypeError(f"`{name}` is a masked array, whose mask would be ignored")
        dtype = data_type(array.dtype, f"the type of `{name}`")
        return cls(np.asarray(array).view(bits_of(dtype).name), dtype)


Operand: TypeAlias = View | HostArray


class _Staged:
    """The copy of a host array that goes to the device, or comes from it. It has no gaps, and keeps
    the order of the axes, which decides what kernels take it."""

    def __init__(self, array: HostArray, *, packed: bool = False) -> None:
        import numpy as np

        self.bits = bits = array.bits
        if packed:
            self.copy = np.asarray(bits, order="C")
        else:
            without_repeats = (*(slice(None if stride else 1) for stride in bits.strides), ...)
            self.copy = bits[without_repeats]
            if not (self.copy.flags.c_contiguous or self.copy.flags.f_contiguous):
                self.copy = self.copy.copy(order="K")
        # np.broadcast_to would drop the strides of axes of size 1, which can tell channels-last.
        axes = zip(self.copy.strides, self.copy.shape, bits.shape, strict=True)
        strides = [stride if kept == size else 0 for stride, kept, size in axes]
        self.layout = Layout(bits.shape, tuple(s // bits.itemsize for s in strides), array.dtype)

    def upload(self, pointer: int, stream: int) -> None:
        call("copy_to_device", pointer, self.copy.ctypes.data, self.copy.nbytes, stream)

    def download(self, pointer: int, stream: int) -> None:
        call("copy_to_host", self.copy.ctypes.data, pointer, self.copy.nbytes, stream)
        if self.copy.flags.owndata:
            self.bits[...] = self.copy


def common_device(devices: Mapping[str, int | None]) -> int | None:
    known = {name: device for name, device in devices.items() if device is not None}
    if len(set(known.values())) > 1:
        places = ", ".join(f"`{name}` on {device}" for name, device in known.items())
        raise ValueError(f"the arrays must be on one device, but they are {places}")
    return next(iter(known.values()), None)


def _device_of(array: Any, name: str) -> int | None:
    if isinstance(array, View):
        return array.device
    if isinstance(array, HostArray) or is_numpy(array):
        return None
    if hasattr(array, "__dlpack__") and hasattr(array, "__dlpack_device__"):
        return _dlpack.device_of(array, name)
    if hasattr(array, "__cuda_array_interface__"):
        return None
    raise TypeError(
        f"`{name}` is of the type {type(array).__name__}, but must be a torch tensor, a NumPy"
        " array, or a device array with DLPack or the CUDA array interface"
    )


def _operand(array: Any, name: str, stream: int, stack: contextlib.ExitStack) -> Operand:
    if isinstance(array, (View, HostArray)):
        return array
    if is_numpy(array):
        return HostArray.of(array, name)
    if isinstance(array, DeviceArray):
        return array._view
    if hasattr(array, "__dlpack__") and hasattr(array, "__dlpack_device__"):
        return stack.enter_context(_dlpack.borrowed(array, name, stream))
    return _cuda_interface.borrow(array, name)


def _prepared(operation: Operation, operand: Operand, name: str, stream: int) -> View | _Staged:
    writable = operand.writable if isinstance(operand, View) else operand.bits.flags.writeable
    if name in operation.writes and not writable:
        raise ValueError(f"`{name}` is read-only")
    if isinstance(operand, HostArray):
        return _Staged(operand, packed=name in operation.needs_packed)
    if operation.must_pack(name, operand.layout):
        # The library has no kernel that gathers.
        return _Staged(HostArray(download(operand, stream), operand.layout.dtype), packed=True)
    return operand


def _expect_apart(written: Mapping[str, Any]) -> None:
    """The library sees only the copies of host arrays, which never overlap."""
    arrays = {
        name: one.bits if isinstance(one, HostArray) else one for name, one in written.items()
    }
    hosts = [name for name, array in arrays.items() if is_numpy(array)]
    for first, second in itertools.combinations(hosts, 2):
        import numpy as np

        if np.shares_memory(arrays[first], arrays[second]):
            raise ValueError(f"`{first}` overlaps `{second}`, and both are written")


def operands_of(
    operation: Operation, arrays: Sequence[Any], stream: int, stack: contextlib.ExitStack
) -> dict[str, View | _Staged]:
    """Borrows the arrays, and makes their device current, until `stack` closes."""
    named = zip(operation.names, arrays, strict=False)
    given = {name: array for name, array in named if array is not None}
    _expect_apart({name: array for name, array in given.items() if name in operation.writes})
    devices = {name: _device_of(array, name) for name, array in given.items()}
    stack.enter_context(_runtime.on_device(common_device(devices)))
    return {
        name: _prepared(operation, _operand(array, name, stream, stack), name, stream)
        for name, array in given.items()
    }


def _listed(numbers: range) -> HostArray:
    import numpy as np

    return HostArray.of(np.arange(numbers.start, numbers.stop, numbers.step, np.int64), BOUNDARIES)


def _make_numpy(layout: Layout) -> tuple[Any, Operand]:
    import numpy as np

    strides = [stride * layout.dtype.size for stride in layout.strides] if layout.elements else None
    array: Any = np.ndarray(layout.shape, layout.dtype.to_numpy(), strides=strides)
    return array, HostArray.of(array, "the result")


def _make_device_array(layout: Layout) -> tuple[Any, Operand]:
    array = DeviceArray._empty(layout)
    return array, array._view


def run(
    operation: Operation,
    arrays: Sequence[Any],
    settings: Any,
    *,
    stream: int = _runtime.DEFAULT_STREAM,
    make_result: Callable[[Layout], tuple[Any, Operand]] | None = None,
) -> list[Any]:
    """Returns the new arrays, which are of the first operand's kind."""
    if make_result is None:
        make_result = _make_numpy if is_numpy(arrays[0]) else _make_device_array
    with contextlib.ExitStack() as stack:

        def temporary(size: int) -> int:
            buffer = _runtime.Buffer(size)
            stack.callback(buffer.free)
            return buffer.pointer

        operands = operands_of(operation, arrays, stream, stack)
        recipe = operation.describe({name: one.layout for name, one in operands.items()}, settings)
        plan = Plan(recipe)
        results = []
        for name, layout in recipe.results.items():
            result, operand = make_result(layout)
            results.append(result)
            operands[name] = operand if isinstance(operand, View) else _Staged(operand)
        if recipe.boundaries is not None:
            operands[BOUNDARIES] = _Staged(_listed(recipe.boundaries))

        pointers, outputs = [], []
        for name, one in operands.items():
            pointers.append(one.pointer if isinstance(one, View) else temporary(one.copy.nbytes))
            if isinstance(one, View):
                continue
            is_written = name in operation.writes or name in recipe.results
            if is_written:
                outputs.append((one, pointers[-1]))
            if name not in recipe.results and not (is_written and operation.writes_all):
                one.upload(pointers[-1], stream)
        workspace = temporary(plan.workspace_bytes) if plan.workspace_bytes else 0
        try:
            plan.launch(pointers, workspace, stream)
        finally:
            _runtime.synchronize(stream)
        for staged, pointer in outputs:
            staged.download(pointer, stream)
    return results
