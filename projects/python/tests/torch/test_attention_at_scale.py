"""Attention of real size against PyTorch's own in float64, and in PyTorch's graphs, on a card."""

import itertools

import pytest
import torch
from torch.nn import functional
from torch_support import assert_matches, ends

import andesite
import andesite.torch

LENGTHS = [(1500, 1500), (1, 9000), (0, 77), (513, 2049), (1, 1), (127, 129)]


class Requests:
    """Each has a row of the table as wide as the longest needs, of pages in no order."""

    def __init__(self, dtype, heads, dims, page):
        self.dtype, self.heads, self.dims, self.page = dtype, heads, dims, page
        width = max(keys for _, keys in LENGTHS) // page + 1
        self.table = torch.randperm(len(LENGTHS) * width, device="cuda").int().view(-1, width)
        shapes = ((self.table.numel(), page, heads[1], dim) for dim in dims)
        self.caches = [torch.full(s, torch.nan, dtype=dtype, device="cuda") for s in shapes]

    def _random(self, *shape):
        return torch.randn(shape, dtype=self.dtype, device="cuda")

    def fill(self, lengths):
        """Returns q, the offsets, the lengths and the exact result."""
        queries, results = [], []
        for pages, (count, keys) in zip(self.table, lengths, strict=True):
            q = self._random(count, self.heads[0], self.dims[0])
            k, v = (self._random(keys, self.heads[1], dim) for dim in self.dims)
            places = torch.arange(keys, device="cuda")
            slots = pages[places // self.page] * self.page + places % self.page
            andesite.append_kv(k, v, *self.caches, slots)
            mask = torch.ones(count, keys, dtype=torch.bool, device="cuda").tril(keys - count)
            wide = (one.double().transpose(0, 1) for one in (q, k, v))
            exact = functional.scaled_dot_product_attention(*wide, mask, enable_gqa=True)
            queries.append(q)
            results.append(exact.transpose(0, 1))
        offsets = ends(0, *itertools.accumulate(map(len, queries)))
        return torch.cat(queries), offsets, ends(*(keys for _, keys in lengths)), results


def expect_each(result, exact):
    """A request's error is held to its own largest value, which is small if it has many keys."""
    for own, expected in zip(result.split(list(map(len, exact))), exact, strict=True):
        assert_matches(own, expected)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
@pytest.mark.parametrize(
    ("heads", "dims", "page"),
    [
        ((32, 8), (128, 128), 16),
        ((8, 8), (64, 64), 1),
        ((6, 2), (256, 256), 1024),
        ((7, 1), (192, 128), 48),
    ],
    ids=str,
)
def test_a_mixed_batch(dtype, heads, dims, page):
    requests = Requests(dtype, heads, dims, page)
    q, offsets, lengths, exact = requests.fill(LENGTHS)
    tables = offsets, requests.table, lengths
    expect_each(andesite.paged_prefill(q, *requests.caches, *tables, causal=True), exact)


@pytest.mark.parametrize("owner", [andesite, torch.ops.andesite], ids=["function", "operator"])
def test_a_graph_follows_the_lengths(owner):
    requests = Requests(torch.float16, (8, 2), (128, 128), 16)
    inputs = q, offsets, lengths = requests.fill(LENGTHS)[:3]
    tables = offsets, requests.table, lengths
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = owner.paged_prefill(q, *requests.caches, *tables, causal=True)
    *others, exact = requests.fill(LENGTHS[::-1])
    for tensor, values in zip(inputs, others, strict=True):
        tensor.copy_(values)
    graph.replay()
    expect_each(result, exact)
