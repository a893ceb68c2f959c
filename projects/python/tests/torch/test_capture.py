"""Streams, graphs and the caching allocator, which PyTorch has only with a real GPU."""

import pytest
import torch
from torch_support import assert_matches, ends, exact_gemm, exact_grouped_gemm, python, random

import andesite
import andesite.torch
from andesite import epilogue

OPS = torch.ops.andesite


def test_the_first_call_of_a_process_can_be_captured():
    program = """
import torch, andesite.torch
a, keys = torch.ones(16, 8192, device="cuda"), torch.zeros(3, 5000, device="cuda")
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    product = torch.ops.andesite.gemm(a, a.T, split_k=4)
    ordered = torch.ops.andesite.sort(keys)
a.fill_(2), keys.normal_()
graph.replay()
print(product.unique().tolist(), torch.equal(ordered, keys.sort().values))
"""
    assert python("-c", program).strip() == "[32768.0] True"


def test_workspace_comes_from_pytorchs_allocator():
    a, b = random(16, 8192), random(8192, 16)
    needed = andesite.explain(a, b, split_k=8)["workspace_bytes"]
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    result = OPS.gemm(a, b, split_k=8)
    assert torch.cuda.max_memory_allocated() - before >= needed + result.nbytes > result.nbytes
    assert torch.cuda.memory_allocated() - before == result.nbytes


def test_operators_run_on_the_current_stream():
    a, b, stream = random(64, 64), random(64, 64), torch.cuda.Stream()
    exact = exact_gemm(a + 1, b)
    OPS.gemm(a, b)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(100_000_000)
        result = OPS.gemm(a.add_(1), b)
    stream.synchronize()
    assert_matches(result, exact)


def test_a_captured_backward_pass_follows_the_offsets():
    leaves = a, b, bias = [random(*s, grad=True) for s in ((70, 32), (3, 32, 16), (3, 16))]
    offsets, weights = ends(10, 20, 70), random(70, 16)

    def gradients(function):
        result = function(a, b, offsets, bias=bias, epilogue=[epilogue.silu()])
        return torch.autograd.grad(result, leaves, weights.to(result.dtype))

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found = gradients(andesite.grouped_gemm)
    offsets.copy_(ends(0, 61, 66))
    graph.replay()
    for gradient, exact in zip(found, gradients(exact_grouped_gemm), strict=True):
        assert_matches(gradient, exact)


@pytest.mark.parametrize("through", ["operators", "autotuning"])
def test_inductors_graphs(through):
    def layer(x, weight):
        product = andesite.gemm if through == "operators" else torch.mm
        return product(product(x, weight).relu(), weight.T)

    andesite.torch.enable_inductor()
    options = {"max_autotune_gemm": True, "max_autotune_gemm_backends": "ANDESITE"}
    compiled = torch.compile(layer, options={**options, "triton.cudagraphs": True}, fullgraph=True)
    weight = random(4096, 32)
    for _ in range(4):
        x = random(16, 4096)
        assert_matches(compiled(x, weight), exact_gemm(exact_gemm(x, weight).relu(), weight.T))
    with torch.profiler.profile() as profile:
        compiled(x, weight)
    assert any("GraphLaunch" in event.name for event in profile.events())
