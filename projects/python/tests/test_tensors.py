"""What is particular to torch tensors: streams, graphs, threads, and the plans that are kept."""

from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
import torch

import andesite
from andesite import _gemm, _library, _plan, _runtime, _tensors
from arrays import GpuTensors
from gpus import SIMULATED, only_if
from values import expect_equal, integers


@pytest.fixture
def put(gpu):
    _tensors._call_for.cache_clear()
    return GpuTensors(gpu).put


@pytest.fixture
def plans():
    """A spy on the making of plans."""
    with mock.patch.object(_tensors, "Plan", wraps=_plan.Plan) as spy:
        yield spy


def test_a_call_is_ordered_on_the_current_stream_and_does_not_wait(gpu, put):
    a, b = put(torch.zeros(8, 32, dtype=torch.int8)), put(torch.ones(32, 8, dtype=torch.int8))
    out = put(torch.ones(8, 8, dtype=torch.int32))
    gpu.read(andesite.gemm(a, b, out=out))
    with gpu.side_stream():
        gpu.fill_late(a, 2)
        andesite.gemm(a, b, out=out)
        assert gpu.is_busy()
    expect_equal(gpu.read(out, wait=False), torch.full((8, 8), 64, dtype=torch.int32))


@pytest.mark.parametrize("calls_before", [0, 1])
def test_a_graph_replays_every_function(gpu, put, calls_before):
    inputs = [integers(6, 512, dtype=torch.half) for _ in range(2)]
    b, experts = integers(8, 512, dtype=torch.half).T, integers(2, 8, 8)
    ends = torch.tensor([2, 6], dtype=torch.int32)
    x, *others = map(put, (inputs[0], b, experts, ends))

    def work():
        y = andesite.gemm(x, others[0], split_k=2, out_dtype=torch.float32)
        z = andesite.grouped_gemm(y, *others[1:])
        return andesite.scan(andesite.sort(z)), andesite.reduce(y), andesite.quantize(x, "int8")[1]

    for _ in range(calls_before):
        work()
    results, replay = gpu.capture(work)
    for values in reversed(inputs):
        x.copy_(values)
        replay()
        y = values.float() @ b.float()
        z = torch.cat([y[:2] @ experts[0], y[2:] @ experts[1]])
        expected = z.sort().values.cumsum(1), y.sum(), torch.full((6, 1), 3.0) / 127
        for result, wanted in zip(results, expected, strict=True):
            expect_equal(gpu.read(result), wanted)


def test_a_plan_made_under_capture_never_compiles_and_is_not_kept(gpu, put, plans):
    a = put(torch.ones(8, 8))
    gpu.capture(lambda: andesite.gemm(a, a))
    andesite.gemm(a, a)
    assert [call.kwargs for call in plans.call_args_list] == [{"may_compile": False}, {}]


def test_a_graph_refuses_arrays_that_need_a_wait(gpu, put):
    a = put(torch.ones(8, 8))

    def work():
        with pytest.raises(ValueError, match="only if all its arrays are GPU tensors"):
            andesite.gemm(a, torch.ones(8, 8).numpy())
        return andesite.gemm(a, a)

    result, replay = gpu.capture(work)
    replay()
    expect_equal(gpu.read(result), torch.full((8, 8), 8.0))


def test_a_repeated_call_only_launches(gpu, put, plans):
    a, b, bias = integers(8, 8), integers(8, 8), integers(8)
    andesite.gemm(put(b), put(a), bias=put(bias), split_k=2)
    arrays = put(a), put(b), put(bias)
    with mock.patch.object(_plan, "_library", wraps=_library) as library:
        result = andesite.gemm(*arrays[:2], bias=arrays[2], split_k=2)
    assert (plans.call_count, library.mock_calls) == (1, [])
    expect_equal(gpu.read(result), a @ b + bias)


def test_calls_that_differ_never_share_a_plan(gpu, put):
    square, b = integers(16, 16), integers(16, 16)
    shifted = torch.cat([torch.zeros(1), square.flatten()])[1:].view(16, 16)
    for a in (square, square.T, square[:8], shifted, square.half(), square.bfloat16()):
        for factor in (None, 2, 0.5):
            for dtype in (torch.float32, torch.float16):
                result = andesite.gemm(put(a), put(b.to(a.dtype)), scale_a=factor, out_dtype=dtype)
                expect_equal(gpu.read(result), ((factor or 1) * a.float() @ b).to(dtype))


def test_threads_share_plans(gpu, put):
    b = integers(8, 512, dtype=torch.half).T
    inputs = [integers(1 + index % 2, 512, dtype=torch.half) for index in range(16)]
    tensors, shared = list(map(put, inputs)), put(b)
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda a: andesite.gemm(a, shared, split_k=2), tensors))
    for a, result in zip(inputs, results, strict=True):
        expect_equal(gpu.read(result), (a.float() @ b.float()).half())


def test_the_default_device_changes_nothing(gpu, put):
    x = put(torch.ones(2, 3))
    with torch.device("meta"):
        result = andesite.scan(x)
    expect_equal(gpu.read(result), torch.ones(2, 3).cumsum(1))


def test_autograd_notices_that_out_has_changed(put):
    a = put(torch.ones(2, 2))
    for out in (put(torch.ones(2, 2)), *([torch.ones(2, 2)] if SIMULATED else [])):
        before = out._version
        andesite.gemm(a, a, out=out)
        assert out._version > before


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_weights_need_no_operator_without_autograd(gpu, put, mode):
    weight = put(torch.ones(2, 2)).requires_grad_()
    with mode(), mock.patch.object(_gemm, "operators", side_effect=AssertionError):
        out = put(torch.zeros(2, 2))
        andesite.gemm(weight, weight, out=out)
    expect_equal(gpu.read(out), torch.full((2, 2), 2.0))


def ordinary(tensor):
    """Where PyTorch itself can work on it."""
    return tensor if SIMULATED else tensor.cuda()


def test_gradients_flow():
    a, b = ordinary(integers(3, 8)).requires_grad_(), ordinary(integers(8, 2))
    andesite.gemm(a, b).sum().backward()
    expect_equal(a.grad, b.sum(1).expand(3, 8))


def test_a_lazily_negated_tensor_keeps_its_sign():
    x = ordinary(torch.tensor([1 + 2j, 3 + 4j])).conj().imag
    assert x.is_neg()
    assert andesite.reduce(x).item() == -6


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("tracer", ["make_fx", "jit"])
def test_tracers_see_the_call(tracer):
    from torch.fx.experimental.proxy_tensor import make_fx

    def square(x):
        return andesite.gemm(x, x)

    example, x = ordinary(integers(4, 4)), ordinary(integers(4, 4))
    traced = make_fx(square)(example) if tracer == "make_fx" else torch.jit.trace(square, example)
    expect_equal(traced(x), x @ x)


@only_if(SIMULATED)
def test_a_tensor_whose_memory_was_freed():
    x = torch.ones(4)
    x.untyped_storage().resize_(0)
    with pytest.raises(ValueError, match="`x` has elements, but its memory has been freed"):
        andesite.reduce(x)


@only_if(SIMULATED)
def test_a_second_copy_of_hip_gets_no_tensors(put):
    """The library had opened the system's copy, and then PyTorch brought its own."""
    a, real = put(torch.ones(2, 2)), _runtime.device_info(0)
    other = real._replace(runtime_path="/opt/rocm/lib/libamdhip64.so.7")
    with (
        mock.patch.object(_runtime, "device_info", return_value=other),
        pytest.raises(andesite.Error, match=r"/opt/rocm/lib.*Import torch before") as raised,
    ):
        andesite.gemm(a, a)
    assert f"PyTorch uses {real.runtime_path}," in str(raised.value)


@only_if(not SIMULATED)
def test_a_card_refuses_cpu_tensors():
    with pytest.raises(ValueError, match="`b` is on the device 'cpu', but must be on a GPU"):
        andesite.gemm(torch.ones(2, 2).cuda(), torch.ones(2, 2))


@only_if(not SIMULATED)
def test_the_workspace_is_pytorchs_and_is_given_back():
    a = torch.ones(64, 4096, dtype=torch.half, device="cuda")
    out = torch.empty(64, 64, dtype=torch.half, device="cuda")
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    andesite.gemm(a, a.T, out=out, split_k=4)
    assert torch.cuda.max_memory_allocated() >= before + 4 * 64 * 64 * 4
    assert torch.cuda.memory_allocated() == before


@only_if(not SIMULATED)
def test_offsets_past_32_bits():
    a = torch.zeros(2**22 + 1, 1024, dtype=torch.int8, device="cuda")
    a[-1] = 1
    result = andesite.gemm(a, a[-1:].T)
    assert (result[-1].item(), result.sum().item(), andesite.reduce(a).item()) == (1024,) * 3
