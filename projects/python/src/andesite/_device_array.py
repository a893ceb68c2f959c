"""The result of a call on device arrays that are not torch tensors."""

from __future__ import annotations

from typing import Any, NoReturn

from andesite import _cuda_interface, _dlpack, _runtime
from andesite._layout import Layout
from andesite._views import Bits, View, download


class DeviceArray:
    """An array without gaps on a GPU, whose contents are complete.

    It only holds a result. Pass it to another function here, to a library's `from_dlpack`, or to
    whatever reads the CUDA array interface: none of them copies it. Its memory is freed when it
    and all who took it through DLPack are gone.
    """

    _buffer: _runtime.Buffer
    _view: View

    def __init__(self) -> None:
        raise TypeError("only the functions of andesite make a DeviceArray")

    @classmethod
    def _empty(cls, layout: Layout) -> DeviceArray:
        array = cls.__new__(cls)
        array._buffer = _runtime.Buffer(layout.elements * layout.dtype.size)
        array._view = View(array._buffer.pointer, layout, array._buffer.device)
        return array

    @property
    def shape(self) -> tuple[int, ...]:
        return self._view.layout.shape

    @property
    def dtype(self) -> str:
        """The name of the elements' type, such as "bfloat16"."""
        return self._view.layout.dtype.name

    def numpy(self) -> Bits:
        """A copy on the host."""
        dtype = self._view.layout.dtype.to_numpy()
        with _runtime.on_device(self._buffer.device):
            return download(self._view, _runtime.DEFAULT_STREAM).view(dtype)

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        # NumPy would otherwise wrap it in an array of objects.
        raise TypeError("a DeviceArray is on a GPU: its method `numpy` copies it to the host")

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.device_type(), self._buffer.device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """No work is pending on the array, so no `stream` has to wait."""
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("a DeviceArray is shared on its own device, and never copied")
        return _dlpack.capsule_of(self._view, self._buffer, max_version)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return _cuda_interface.describe(self._view)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a DeviceArray cannot be copied or pickled, but what `numpy` gives can")

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device={self._buffer.device})"
