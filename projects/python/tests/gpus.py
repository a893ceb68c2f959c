"""A GPU as PyTorch shows it: tensors, streams and graphs, on a card or on the simulator.

No build of PyTorch runs on the simulator. But the simulator's memory is the host's, so a CPU tensor
can lie in it. With that and a few stand-ins, the package's path for GPU tensors runs there too.
"""

import contextlib
import ctypes
import math
from ctypes import byref, c_size_t, c_void_p
from unittest import mock

import torch

from andesite import _runtime, _tensors

SIMULATED = _runtime.device_info(0).simulated
DEVICES = _runtime.device_count()
POOL_BLOCK = 1 << 24


def only_if(condition):
    """Leaves a test out where it has no meaning. A skip would count as a failure."""

    def decorate(test):
        test.__test__ = condition
        return test

    return decorate


class Card:
    def upload(self, data, device=None):
        return data.cuda(device)

    def present(self, tensor):
        return tensor

    def read(self, tensor, *, wait=True):
        if wait:
            torch.cuda.synchronize()
        return tensor.cpu()

    @contextlib.contextmanager
    def side_stream(self):
        """Makes a new stream current, and gives its handle. Only that stream is waited for."""
        torch.cuda.synchronize()
        stream = torch.cuda.Stream()
        with torch.cuda.stream(stream):
            yield stream.cuda_stream
        stream.synchronize()

    def fill_late(self, tensor, byte):
        """Enqueues a fill that work on any other stream overtakes."""
        tensor.clone().view(torch.uint8).fill_(byte)  # Loading this kernel would end the wait.
        torch.cuda._sleep(200_000_000)
        tensor.view(torch.uint8).fill_(byte)

    def is_busy(self):
        return not torch.cuda.current_stream().query()

    def capture(self, work):
        """What `work` returns, and a function that replays it."""
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = work()
        return result, graph.replay


class _OnSimulator(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl
    is_cuda = True

    def get_device(self):
        return self.gpu.device_of[self.untyped_storage().data_ptr()]

    def new_empty_strided(self, shape, strides, dtype):
        return self.gpu.empty_strided(shape, strides, dtype)

    def contiguous(self):
        self.gpu.read(self)
        strides = torch.empty(self.shape, device="meta").stride()
        return self.new_empty_strided(self.shape, strides, self.dtype).copy_(self)


class Simulator:
    """It runs work only when that is waited for, and ends a capture that allocates."""

    def __init__(self, stack):
        self._hip = ctypes.CDLL("libamdhip64.so")
        self._stack = stack
        self._stream = c_void_p()
        self._pool = None  # what is left to allocate from during a capture
        self.device_of = {}
        for owner, name, value in (
            (_tensors, "_empty", self.empty_strided),
            (_tensors, "_stream", lambda device: self._stream.value or 0),
            (_tensors, "_current_device", _runtime.current_device),
            (torch.cuda, "device", _runtime.on_device),
            (torch.cuda, "is_current_stream_capturing", lambda: self._pool is not None),
            (torch.version, "hip", "7.2"),
        ):
            stack.enter_context(mock.patch.object(owner, name, value))

    def _call(self, name, *arguments):
        assert getattr(self._hip, f"hip{name}")(*arguments) == 0, name

    def empty(self, size, device=None):
        size = max(size, 8)
        if self._pool is not None:
            pointer, device = next(self._pool), _runtime.current_device()
            assert size <= POOL_BLOCK
        else:
            with _runtime.on_device(device):
                buffer = _runtime.Buffer(size)
            self._stack.callback(buffer.free)
            pointer, device = buffer.pointer, buffer.device
        self.device_of[pointer] = device
        return torch.frombuffer((ctypes.c_uint8 * size).from_address(pointer), dtype=torch.uint8)

    def empty_strided(self, shape, strides, dtype):
        memory = self.empty(math.prod(shape) * dtype.itemsize)
        return self.present(memory.view(dtype).as_strided(shape, strides))

    def upload(self, data, device=None):
        return self.empty(len(data), device)[: len(data)].copy_(data)

    def present(self, tensor):
        presented = torch.Tensor._make_subclass(_OnSimulator, tensor)
        presented.gpu = self
        return presented

    def read(self, tensor, *, wait=True):
        for device in range(DEVICES if wait else 0):
            with _runtime.on_device(device):
                self._call("DeviceSynchronize")
        return tensor.clone()

    @contextlib.contextmanager
    def side_stream(self):
        non_blocking = 1
        self._call("StreamCreateWithFlags", byref(self._stream), non_blocking)
        try:
            yield self._stream.value
            self._call("StreamSynchronize", self._stream)
        finally:
            self._stream = c_void_p()

    def fill_late(self, tensor, byte):
        pointer = c_void_p(tensor.data_ptr())
        self._call("MemsetAsync", pointer, byte, c_size_t(tensor.nbytes), self._stream)

    def is_busy(self):
        return self._hip.hipStreamQuery(self._stream) != 0

    def capture(self, work):
        graph, executable = c_void_p(), c_void_p()
        pool = [self.empty(POOL_BLOCK).data_ptr() for _ in range(16)]
        with self.side_stream():
            self._call("StreamBeginCapture", self._stream, 0)
            self._pool = iter(pool)
            try:
                result = work()
            finally:
                self._pool = None
                self._call("StreamEndCapture", self._stream, byref(graph))
        self._call("GraphInstantiate", byref(executable), graph, None, None, c_size_t(0))
        return result, lambda: self._call("GraphLaunch", executable, None)


@contextlib.contextmanager
def opened():
    with contextlib.ExitStack() as stack:
        yield Simulator(stack) if SIMULATED else Card()
