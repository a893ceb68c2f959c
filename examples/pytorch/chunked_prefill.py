"""Prefills a batch of prompts in chunks, over a paged cache in which they share a prefix.

The prefix is written once, and every prompt's table starts with its pages. Each later step takes
the next chunk of every prompt, so the batch is ragged, and a prompt that has ended has no queries.
The result is compared with PyTorch's attention over each whole prompt in one shot.

python chunked_prefill.py
andesite-sim --target gfx942 -- python chunked_prefill.py
"""

import itertools
import random
import sys
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

import andesite

ON_GPU = torch.cuda.is_available()
DEVICE = "cuda" if ON_GPU else "cpu"
HEADS, KV_HEADS, DIM, PAGE, CHUNK = (32, 8, 128, 16, 500) if ON_GPU else (4, 2, 64, 8, 12)
# Only whole pages can be shared.
PREFIX = (64 if ON_GPU else 2) * PAGE
SUFFIXES = (1, 700, 2049, 1333) if ON_GPU else (1, 30, 13)
# Of the largest value. The weights of softmax and the result are each rounded to float16.
TOLERANCE = 2**-9


class Tokens(NamedTuple):
    """What a layer's projections give for a run of tokens."""

    q: Tensor
    k: Tensor
    v: Tensor


def random_tokens(count: int) -> Tokens:
    shapes = ((count, heads, DIM) for heads in (HEADS, KV_HEADS, KV_HEADS))
    return Tokens(*(torch.randn(shape, dtype=torch.float16, device=DEVICE) for shape in shapes))


def joined(runs: Sequence[Tokens]) -> Tokens:
    return Tokens(*map(torch.cat, zip(*runs, strict=True)))


def int32(values: Sequence[object]) -> Tensor:
    return torch.tensor(values, dtype=torch.int32, device=DEVICE)


class Request:
    def __init__(self, pages: Sequence[int] = ()) -> None:
        self.pages = list(pages)
        self.length = len(pages) * PAGE


class Cache:
    def __init__(self, pages: int) -> None:
        # What was never written is NaN here, to show that it does not reach a result.
        shape = (2, pages, PAGE, KV_HEADS, DIM)
        self.k, self.v = torch.full(shape, torch.nan, dtype=torch.float16, device=DEVICE)
        self.free = random.sample(range(pages), pages)

    def next_slot(self, request: Request) -> int:
        place = request.length % PAGE
        if place == 0:
            request.pages.append(self.free.pop())
        request.length += 1
        return request.pages[-1] * PAGE + place

    def step(self, requests: Sequence[Request], chunks: Sequence[Tokens]) -> Sequence[Tensor]:
        """Adds a chunk to each request, and gives the attention of each chunk's tokens."""
        counts, new = [len(chunk.q) for chunk in chunks], joined(chunks)
        owners = (one for one, count in zip(requests, counts, strict=True) for _ in range(count))
        andesite.append_kv(new.k, new.v, self.k, self.v, int32(list(map(self.next_slot, owners))))

        width = max(len(one.pages) for one in requests)
        table = int32([one.pages + [-1] * (width - len(one.pages)) for one in requests])
        offsets = int32([0, *itertools.accumulate(counts)])
        lengths = int32([one.length for one in requests])
        out = andesite.paged_prefill(new.q, self.k, self.v, offsets, table, lengths, causal=True)
        return list(out.split(counts))


def one_shot(prompt: Tokens) -> Tensor:
    q, k, v = (part.float().transpose(0, 1) for part in prompt)
    out = functional.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
    return out.transpose(0, 1)


def main() -> int:
    random.seed(0)
    torch.manual_seed(0)
    prefix, suffixes = random_tokens(PREFIX), list(map(random_tokens, SUFFIXES))
    cache = Cache(sum(count // PAGE + 1 for count in (PREFIX, *SUFFIXES)))

    shared = Request()
    of_prefix = cache.step([shared], [prefix])
    requests = [Request(shared.pages) for _ in suffixes]
    steps = []
    for start in range(0, max(SUFFIXES), CHUNK):
        chunks = [Tokens(*(part[start : start + CHUNK] for part in one)) for one in suffixes]
        steps.append(cache.step(requests, chunks))
        print(f"step {len(steps)}: chunks of {[len(chunk.q) for chunk in chunks]} tokens")

    chunked = torch.cat([piece for own in zip(*steps, strict=True) for piece in (*of_prefix, *own)])
    whole = torch.cat([one_shot(joined([prefix, suffix])) for suffix in suffixes])
    error = float((chunked - whole).abs().max() / whole.abs().max())
    print(f"{len(requests)} prompts share {len(shared.pages)} pages")
    print(f"the results differ from one-shot attention by {error:.1e} of the largest")
    return 0 if error < TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
