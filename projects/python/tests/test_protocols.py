"""DLPack and the CUDA array interface, with PyTorch on the other side."""

import copy
import gc
import weakref

import numpy as np
import pytest
import torch

import andesite
from arrays import (
    DL_CPU,
    DL_CUDA,
    DL_GPU,
    DL_ROCM,
    CudaInterface,
    DLPack,
    GpuTensors,
    Interface,
    Producer,
    capsule_word,
    for_kinds,
    take_by_dlpack,
    take_by_interface,
)
from gpus import DEVICES, SIMULATED, only_if
from values import expect_equal, integers


@pytest.fixture
def put(gpu):
    return GpuTensors(gpu).put


@pytest.fixture
def result(put):
    return andesite.sort(Producer(put(torch.tensor([[3.0, 1, 2], [6, 5, 4]]))))


SORTED = torch.tensor([[1.0, 2, 3], [4, 5, 6]])


@pytest.mark.parametrize("keywords", [{}, {"max_version": (1, 0)}, {"stream": -1, "copy": False}])
def test_a_result_offers_dlpack(gpu, result, keywords):
    tensor = take_by_dlpack(result, **keywords)
    assert tensor.data_ptr() == result.__cuda_array_interface__["data"][0]
    expect_equal(gpu.read(tensor), SORTED)


def test_a_result_offers_the_cuda_array_interface(gpu, result):
    expect_equal(gpu.read(take_by_interface(result)), SORTED)


@only_if(not SIMULATED)
def test_pytorch_takes_a_result_as_it_is(result):
    expect_equal(torch.from_dlpack(result).cpu(), SORTED)


def test_a_result_describes_itself_and_serves_as_an_input(result):
    assert repr(result) == "DeviceArray(shape=(2, 3), dtype=float32, device=0)"
    np.testing.assert_array_equal(result.numpy(), SORTED.numpy(), strict=True)
    assert andesite.reduce(result).numpy() == 21


def test_an_fp8_result_has_no_cuda_array_interface(result):
    q, _ = andesite.quantize(result, "float8_e4m3fn")
    assert not hasattr(q, "__cuda_array_interface__")


@pytest.mark.parametrize(
    ("error", "misuse"),
    [
        (TypeError, np.asarray),
        (TypeError, copy.copy),
        (TypeError, lambda result: type(result)()),
        (BufferError, lambda result: result.__dlpack__(copy=True)),
        (BufferError, lambda result: result.__dlpack__(dl_device=(DL_CPU, 0))),
    ],
)
def test_a_result_is_never_copied_silently(result, error, misuse):
    with pytest.raises(error, match="DeviceArray"):
        misuse(result)


@pytest.mark.parametrize("take", [take_by_dlpack, lambda array: array.__dlpack__()])
def test_a_results_memory_lasts_as_long_as_its_last_user(put, take):
    result = andesite.sort(Producer(put(SORTED)))
    memory, user = weakref.ref(result._buffer), take(result)
    del result
    gc.collect()
    assert memory() is not None
    del user
    assert memory() is None


@pytest.mark.parametrize("op", ["sum", "mean"])
def test_a_capsule_is_given_back_once_even_after_a_refusal(put, op):
    result = andesite.sort(Producer(put(SORTED)))
    memory = weakref.ref(result._buffer)

    class Lender:
        __dlpack_device__ = result.__dlpack_device__
        __dlpack__ = result.__dlpack__

    try:
        assert andesite.reduce(Lender(), op).numpy() == 21
    except ValueError:
        assert op == "mean"
    assert memory() is not None
    del result, Lender
    gc.collect()
    assert memory() is None


def test_a_producer_from_before_versions(put):
    class Old(Producer):
        def __dlpack__(self, stream=None):
            return super().__dlpack__(stream=stream)

    assert andesite.reduce(Old(put(SORTED))).numpy() == 21


def test_a_producer_is_told_the_stream(gpu, put):
    a, b = put(SORTED), Producer(put(SORTED.T))
    andesite.reduce(b)
    with gpu.side_stream() as stream:
        product = andesite.gemm(a, b)
    assert b.streams == [0 if DL_GPU == DL_ROCM else 1, stream]
    expect_equal(gpu.read(product), SORTED @ SORTED.T)


def test_the_stream_of_a_cuda_array_interface_is_waited_for(gpu, put):
    x = put(torch.zeros(64, dtype=torch.int8))
    andesite.reduce(Interface(x))  # Loading its kernel would hide a missing wait.
    with gpu.side_stream() as stream:
        gpu.fill_late(x, 2)
        assert andesite.reduce(Interface(x, stream=stream)).numpy() == 128


def test_negative_strides(put):
    a, b = integers(3, 8), integers(8, 2)
    held = put(a)
    flipped = Interface(held, data=(held.data_ptr() + 23 * 4, True), strides=(-32, -4))
    product = andesite.gemm(flipped, Interface(put(b)))
    np.testing.assert_array_equal(product.numpy(), a.flip(0, 1) @ b)
    np.testing.assert_array_equal(andesite.scan(flipped).numpy(), a.flip(0, 1).cumsum(1))


def test_the_result_is_of_the_first_arguments_kind(gpu, put):
    a, b, bias = integers(3, 8), integers(8, 2), integers(2)
    on_host = andesite.gemm(a.numpy(), Producer(put(b)), bias=put(bias))
    on_device = andesite.gemm(Interface(put(a)), put(b), bias=bias.numpy())
    tensor = andesite.gemm(put(a), b.numpy(), bias=Interface(put(bias)))
    assert tensor.is_cuda
    for actual in (torch.from_numpy(on_host), take_by_dlpack(on_device), tensor):
        expect_equal(gpu.read(actual), a @ b + bias)


def altered(offset, value):
    """A producer whose versioned capsules have this word at that byte."""

    class Altered(Producer):
        def __dlpack__(self, **keywords):
            capsule = super().__dlpack__(**keywords)
            capsule_word(capsule, None, offset).value = value
            return capsule

    return Altered


def having(**methods):
    return type("Odd", (Producer,), methods)


def refusing(self, **keywords):
    raise BufferError("it is busy")


OTHER_VENDOR = DL_CUDA if DL_GPU == DL_ROCM else DL_ROCM


@pytest.mark.parametrize(
    ("error", "reason", "wrap"),
    [
        (ValueError, "uses DLPack 2", altered(0, 2)),
        (ValueError, "`out` is read-only", altered(24, 1)),
        (ValueError, "`out` is read-only", altered(24, 2)),
        (TypeError, "4 lanes", altered(52, 2 | 32 << 8 | 4 << 16)),
        (ValueError, "pass a NumPy array", having(__dlpack_device__=lambda self: (DL_CPU, 0))),
        (ValueError, "library drives", having(__dlpack_device__=lambda self: (OTHER_VENDOR, 0))),
        (ValueError, "no device 99", having(__dlpack_device__=lambda self: (DL_GPU, 99))),
        (ValueError, "`out` refused .* it is busy", having(__dlpack__=refusing)),
        (TypeError, "no unused DLPack capsule", having(__dlpack__=lambda self, **keywords: None)),
        (ValueError, "`out` is read-only", lambda x: Interface(x, data=(x.data_ptr(), True))),
        (ValueError, "in multiples of 4 bytes", lambda x: Interface(x, strides=(8, 2))),
        (ValueError, "one for each", lambda x: Interface(x, strides=(4,))),
        (TypeError, "is '>f4'", lambda x: Interface(x, typestr=">f4")),
        (TypeError, "is '<c8'", lambda x: Interface(x, typestr="<c8")),
        (TypeError, "malformed", lambda x: Interface(x, typestr=None)),
        (TypeError, "malformed", lambda x: Interface(x, data=None)),
        (TypeError, "masked", lambda x: Interface(x, mask=x)),
    ],
)
def test_an_array_that_cannot_serve_is_left_alone(gpu, put, error, reason, wrap):
    out = put(torch.zeros(2, 2))
    with pytest.raises(error, match=reason):
        andesite.gemm(SORTED.numpy(), SORTED.T.numpy(), out=wrap(out))
    expect_equal(gpu.read(out), torch.zeros(2, 2))


@for_kinds(DLPack, CudaInterface)
def test_a_result_too_large_for_the_device(kind):
    tall = kind.put(torch.ones(1, 1).expand(2**20, 1))
    wide = kind.put(torch.ones(1, 1).expand(1, 2**20))
    with pytest.raises(MemoryError, match="allocating"):
        andesite.gemm(tall, wide)


@only_if(DEVICES > 1)
@for_kinds(GpuTensors, DLPack)
def test_a_call_runs_on_its_arrays_device(kind):
    a, b = integers(3, 8), integers(8, 2)
    for device in (0, 1, 0):
        product = andesite.gemm(kind.put(a, device), kind.put(b, device))
        is_tensor = isinstance(product, torch.Tensor)
        assert (product.get_device() if is_tensor else product.__dlpack_device__()[1]) == device
        assert andesite._runtime.current_device() == 0
        expect_equal(kind.get(product), a @ b)
    with pytest.raises(ValueError, match="`a` on 0, `b` on 1"):
        andesite.gemm(kind.put(a, 0), kind.put(b, 1))
