"""Ragged requests, their place in a paged cache, and their attention in NumPy's float64."""

import itertools
import math

import numpy as np
import torch

from values import normal


def int32(values):
    return torch.tensor(values, dtype=torch.int32)


def vectorized(k, v):
    """From the linear layout."""
    x = 16 // k.itemsize
    k, v = k.unflatten(3, (-1, x)).permute(0, 2, 3, 1, 4), v.unflatten(1, (-1, x))
    return k.contiguous(), v.permute(0, 3, 1, 4, 2).contiguous()


class Batch:
    """`lengths` has the queries and the keys of each request. The pages are in no order, all that
    holds no key is NaN, and the table's spare entries are -1."""

    def __init__(self, lengths, *, heads=(4, 2), dims=(16, 16), page=4, dtype=torch.half, fp8=None):
        self.lengths, self.page, self.heads = lengths, page, heads
        self.starts = [0, *itertools.accumulate(queries for queries, _ in lengths)]
        self.q = normal(self.starts[-1], heads[0], dims[0], dtype=dtype)
        counts = [math.ceil(keys / page) for _, keys in lengths]
        order = iter(normal(sum(counts) + 1).argsort().tolist())
        self.pages = [list(itertools.islice(order, count)) for count in counts]
        self.slots = [
            [pages[key // page] * page + key % page for key in range(keys)]
            for pages, (_, keys) in zip(self.pages, lengths, strict=True)
        ]
        used = list(itertools.chain(*self.slots))
        caches = [torch.full((sum(counts) + 1, page, heads[1], dim), math.nan) for dim in dims]
        for cache in caches:
            cache.flatten(0, 1)[used] = normal(len(used), *cache.shape[2:])
        self.k, self.v = (cache.to(fp8 or dtype) for cache in caches)

    def arguments(self, *, indptr=False, vectors=False):
        """Those of `paged_prefill`, by name."""
        k, v = vectorized(self.k, self.v) if vectors else (self.k, self.v)
        given = {"q": self.q, "k_cache": k, "v_cache": v, "q_offsets": int32(self.starts)}
        lengths = [keys for _, keys in self.lengths]
        if indptr:
            return given | {
                "block_table": int32(list(itertools.chain(*self.pages))),
                "kv_indptr": int32([0, *itertools.accumulate(map(len, self.pages))]),
                "last_page_lens": int32([keys and (keys - 1) % self.page + 1 for keys in lengths]),
            }
        width = max(map(len, self.pages), default=0)
        table = int32([pages + [-1] * (width - len(pages)) for pages in self.pages])
        return given | {"block_table": table.view(len(lengths), width), "kv_lens": int32(lengths)}

    def exact(self, *, scale=None, soft_cap=None, bias=None, sinks=None, **others):
        """The result and the log-sum-exp, for the keywords of `paged_prefill`."""
        (tokens, heads, dim), group = self.q.shape, self.heads[0] // self.heads[1]
        q = self.q.double().numpy() * _descale(others, "q", (tokens, heads))[..., None]
        k, v = (
            (cache.double().numpy() * _descale(others, name, cache.shape[::2])[:, None, :, None])
            .reshape(-1, *cache.shape[2:])
            .repeat(group, 1)
            for name, cache in (("k", self.k), ("v", self.v))
        )
        out, lse = np.zeros((tokens, heads, v.shape[2])), np.zeros((heads, tokens))
        for start, (queries, keys), slots in zip(
            self.starts, self.lengths, self.slots, strict=False
        ):
            own = slice(start, start + queries)
            logits = np.einsum("qhd,khd->hqk", q[own], k[slots])
            logits *= dim**-0.5 if scale is None else scale
            if soft_cap:
                logits = soft_cap * np.tanh(logits / soft_cap)
            if bias is not None:
                logits += bias.double().expand(heads, tokens, -1)[:, own, :keys].numpy()
            logits[:, ~_visible(queries, keys, **others)] = -np.inf
            lse[:, own] = np.logaddexp.reduce(logits, -1)
            if sinks is not None:
                lse[:, own] = np.logaddexp(lse[:, own], sinks.double().numpy()[:, None])
            weights = np.exp(logits - np.nan_to_num(lse[:, own, None], neginf=0))
            out[own] = np.einsum("hqk,khd->qhd", weights, v[slots])
        return torch.from_numpy(out), torch.from_numpy(lse)


def _descale(keywords, name, shape):
    return np.broadcast_to(np.asarray(keywords.pop(f"{name}_descale", 1.0)), shape)


def _visible(queries, keys, causal=False, window=None, diagonal="bottom_right", sink_keys=0):
    left, right = (math.inf if one in (None, -1) else one for one in window or (None, None))
    key = np.arange(keys)
    ahead = key - np.arange(queries)[:, None] - (0 if diagonal == "top_left" else keys - queries)
    return (ahead <= (0 if causal else right)) & ((-ahead <= left) | (key < sink_keys))


def expect_close(actual, exact, dtype=torch.half):
    """For values of about 1. Softmax's weights are rounded to `dtype`, and so is the result."""
    out, lse = (one.cpu().double() for one in actual)
    eps = torch.finfo(dtype).eps
    torch.testing.assert_close(out, exact[0], rtol=eps, atol=2 * eps)
    torch.testing.assert_close(lse, exact[1], rtol=1e-5, atol=1e-5)
