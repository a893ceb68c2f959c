"""The raced attention, in bf16: ours over shuffled pages, and cuDNN's on the same data unpaged."""

from __future__ import annotations

from functools import partial

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

import andesite
from andesite.benchmark._contest import Contest, bytes_of, rounding
from andesite.benchmark._shapes import Requests

# Both sides round the weights and the output.
TOLERANCE = 2**-5


def _paged(unpaged: torch.Tensor, table: torch.Tensor, page_size: int) -> torch.Tensor:
    cache = unpaged.new_full((table.numel(), page_size, *unpaged.shape[2:]), float("nan"))
    keys = torch.arange(unpaged.shape[1])
    cache[table[:, keys // page_size], keys % page_size] = unpaged
    return cache


def _in_pytorch(backend: SDPBackend, causal: bool, *tensors: torch.Tensor) -> torch.Tensor:
    with sdpa_kernel(backend):
        out = torch.nn.functional.scaled_dot_product_attention(
            *(tensor.transpose(1, 2) for tensor in tensors), is_causal=causal, enable_gqa=True
        )
    return out.transpose(1, 2)


def contest(requests: Requests) -> Contest:
    batch, queries, keys, heads, kv_heads, dim, page_size = requests
    q = torch.randn(batch, queries, heads, dim, dtype=torch.bfloat16)
    k, v = torch.randn(2, batch, keys, kv_heads, dim, dtype=torch.bfloat16)
    out = torch.empty_like(q)
    table = torch.randperm(batch * -(-keys // page_size)).view(batch, -1)
    ours = partial(
        andesite.paged_prefill,
        q.flatten(0, 1),
        _paged(k, table, page_size),
        _paged(v, table, page_size),
        torch.arange(batch + 1, dtype=torch.int32) * queries,
        table.int(),
        torch.full((batch,), keys, dtype=torch.int32),
        causal=requests.causal,
        out=out.flatten(0, 1),
    )
    # The scores of a long request would not fit in memory, so a third implementation is the judge.
    expected = _in_pytorch(SDPBackend.FLASH_ATTENTION, requests.causal, q, k, v).float()
    return Contest(
        ours,
        partial(_in_pytorch, SDPBackend.CUDNN_ATTENTION, requests.causal, q, k, v),
        out,
        expected,
        rounding(expected, TOLERANCE, axis=-1),
        flops=(2 if requests.causal else 4) * batch * heads * queries * keys * dim,
        bytes=bytes_of(q, k, v, out),
    )
