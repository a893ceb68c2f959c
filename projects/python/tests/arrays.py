"""Each kind of array that the package takes. Tests think in CPU tensors, and a kind converts."""

import ctypes

import numpy as np
import pytest
import torch

import andesite
from gpus import SIMULATED

DL_CPU, DL_CUDA, DL_ROCM = 1, 2, 10
DL_GPU = DL_ROCM if SIMULATED or torch.version.hip else DL_CUDA
_BITS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


def name_of(dtype):
    return str(dtype).removeprefix("torch.")


def bits_of(tensor):
    return tensor.view(_BITS[tensor.itemsize])


def to_numpy(tensor):
    if tensor.dtype.is_floating_point and not hasattr(np, name_of(tensor.dtype)):
        import ml_dtypes  # noqa: F401 (It gives NumPy these names.)
    return bits_of(tensor).numpy().view(name_of(tensor.dtype))


def from_numpy(array):
    bits = array.view(f"i{array.itemsize}").copy()
    return torch.from_numpy(bits).view(getattr(torch, array.dtype.name))


def capsule_word(capsule, offset, versioned_offset):
    """The 32 bits at a byte offset of DLManagedTensor, or of DLManagedTensorVersioned."""
    prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    pointer_of = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))
    if "versioned" in repr(capsule):
        address = pointer_of(capsule, b"dltensor_versioned") + versioned_offset
    else:
        address = pointer_of(capsule, b"dltensor") + offset
    return ctypes.c_int32.from_address(address)


def device_words(capsule):
    return capsule_word(capsule, 8, 40), capsule_word(capsule, 12, 44)


class Producer:
    """Another library's array, which has only DLPack. PyTorch makes the capsules."""

    def __init__(self, tensor):
        self.tensor = tensor
        self.streams = []

    def __dlpack_device__(self):
        return DL_GPU, self.tensor.get_device()

    def __dlpack__(self, *, stream=None, **keywords):
        self.streams.append(stream)
        if not SIMULATED:
            return self.tensor.__dlpack__(stream=stream, **keywords)
        capsule = self.tensor.view_as(self.tensor).__dlpack__(**keywords)
        kind, device = device_words(capsule)
        kind.value, device.value = self.__dlpack_device__()
        return capsule


class Interface:
    """Another library's array, which has only the CUDA array interface."""

    def __init__(self, tensor, **changes):
        self.tensor = tensor
        strides = tuple(stride * tensor.itemsize for stride in tensor.stride())
        is_bf16 = tensor.dtype == torch.bfloat16
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": tuple(tensor.shape),
            "typestr": "<V2" if is_bf16 else np.dtype(name_of(tensor.dtype)).str,
            "data": (tensor.data_ptr(), False),
            "strides": None if tensor.is_contiguous() else strides,
            **changes,
        }


def take_by_dlpack(array, **keywords):
    """A tensor that shares the array's memory."""
    capsule = array.__dlpack__(**keywords)
    kind, device = device_words(capsule)
    assert (kind.value, device.value) == array.__dlpack_device__()
    assert kind.value == DL_GPU
    if SIMULATED:
        kind.value, device.value = DL_CPU, 0
    return torch.from_dlpack(capsule)


def take_by_interface(array):
    interface = array.__cuda_array_interface__
    if not SIMULATED:
        return torch.as_tensor(array, device="cuda")
    assert interface["stream"] is None
    return torch.from_numpy(np.array(type("Host", (), {"__array_interface__": interface})()))


class Kind:
    on_gpu = True

    def __init__(self, gpu):
        self.gpu = gpu
        self._made = {}

    def put(self, tensor, device=None):
        """A copy with the same strides, amid a copy of what surrounds the tensor."""
        if not isinstance(tensor, torch.Tensor):
            return tensor
        data = torch.empty(0, dtype=torch.uint8).set_(tensor.untyped_storage())
        memory = self.gpu.upload(data, device) if self.on_gpu else data.clone()
        memory = memory.view(tensor.dtype)
        view = memory.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())
        array = self.wrap(self.gpu.present(view) if self.on_gpu else view)
        self._made[id(array)] = array, view, memory
        return array

    def get(self, array):
        if self.on_gpu and id(array) in self._made:
            return self.gpu.read(self._made[id(array)][1])
        return self.read(array)

    def memory_of(self, array):
        """All that `put` copied."""
        memory = self._made[id(array)][2]
        return self.gpu.read(memory) if self.on_gpu else memory

    def call(self, function, *arguments, **keywords):
        """Calls it on arrays of this kind, in the place of tensors."""
        if "epilogue" in keywords:
            ops = keywords["epilogue"]
            keywords["epilogue"] = [op._replace(tensor=self.put(op.tensor)) for op in ops]
        keywords = {name: self.put(value) for name, value in keywords.items()}
        result = function(*map(self.put, arguments), **keywords)
        return tuple(map(self.get, result)) if isinstance(result, tuple) else self.get(result)


class NumPy(Kind):
    on_gpu = False
    wrap = staticmethod(to_numpy)

    def read(self, array):
        assert type(array) is np.ndarray
        return from_numpy(array)


class CpuTensors(Kind):
    on_gpu = False

    def wrap(self, tensor):
        return tensor

    def read(self, array):
        assert type(array) is torch.Tensor
        return array


class GpuTensors(Kind):
    def wrap(self, tensor):
        return tensor

    def read(self, array):
        assert array.is_cuda
        return self.gpu.read(array)


class DLPack(Kind):
    wrap = Producer

    def read(self, array):
        assert type(array) is andesite.DeviceArray
        return self.gpu.read(take_by_dlpack(array, max_version=(1, 1)), wait=False)


class CudaInterface(DLPack):
    """It has no fp8."""

    wrap = Interface


def for_kinds(*kinds):
    return pytest.mark.parametrize("kind", kinds, indirect=True, ids=lambda kind: kind.__name__)


_WITH_FP8 = [NumPy, GpuTensors, DLPack, *([CpuTensors] if SIMULATED else [])]
kinds_with_fp8 = for_kinds(*_WITH_FP8)
every_kind = for_kinds(*_WITH_FP8, CudaInterface)
