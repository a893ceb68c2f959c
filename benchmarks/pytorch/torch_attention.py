"""Races Andesite's paged attention against cuDNN on unpaged data, in the same run on a Hopper card.

A table goes to standard error, and the full record to standard output as JSON. The exit status
is 1 if any result was wrong.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from functools import partial
from typing import Any, NamedTuple

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

import andesite
from torch_stopwatch import Stopwatch

Record = dict[str, Any]

# Of an element's error, over its magnitude plus the root mean square of its head. Both sides round
# the weights and the output.
TOLERANCE = 2**-5


class Shape(NamedTuple):
    """Requests are of one length. With as many queries as keys the mask is causal."""

    batch: int
    queries: int
    keys: int
    heads: int = 32
    kv_heads: int = 8
    dim: int = 128
    page_size: int = 16
    dtype: str = "bfloat16"

    def __str__(self) -> str:
        return ",".join(map(str, self))

    @property
    def causal(self) -> bool:
        return self.queries == self.keys

    @property
    def flops(self) -> int:
        pairs = self.batch * self.heads * self.queries * self.keys
        return (2 if self.causal else 4) * pairs * self.dim


SETS = {
    "headline": [Shape(16, 1024, 1024), Shape(4, 4096, 4096), Shape(1, 16384, 16384)],
    "head-sizes": [
        Shape(batch, length, length, dim=dim)
        for dim in (64, 96, 256)
        for batch, length in ((16, 1024), (2, 8192))
    ],
    "page-sizes": [Shape(4, 4096, 4096, page_size=size) for size in (1, 7, 8, 48, 256)],
    "others": [
        Shape(4, 4096, 4096, dtype="float16"),
        Shape(64, 256, 256),
        Shape(1, 2000, 2000),
        Shape(5, 3000, 3000, heads=28, kv_heads=4),
        Shape(6, 1500, 1500, heads=16, kv_heads=16),
        Shape(2, 512, 16384),
    ],
    "decode": [
        Shape(64, 1, 4096),
        Shape(1, 1, 131072),
        Shape(256, 1, 512),
        Shape(64, 1, 4096, dim=64),
        Shape(64, 1, 4096, page_size=1),
    ],
}


class Case:
    """The same requests twice: as cuDNN takes them, and in shuffled pages."""

    def __init__(self, shape: Shape) -> None:
        def draw(length: int, heads: int) -> torch.Tensor:
            dtype = getattr(torch, shape.dtype)
            return torch.randn(shape.batch, length, heads, shape.dim, device="cuda", dtype=dtype)

        self.shape = shape
        self.q = draw(shape.queries, shape.heads)
        self.k = draw(shape.keys, shape.kv_heads)
        self.v = draw(shape.keys, shape.kv_heads)

        pages = shape.batch * -(-shape.keys // shape.page_size)
        table = torch.randperm(pages, device="cuda").view(shape.batch, -1)
        self.ours = partial(
            andesite.paged_prefill,
            self.q.flatten(0, 1),
            self.paged(self.k, table),
            self.paged(self.v, table),
            torch.arange(shape.batch + 1, device="cuda", dtype=torch.int32) * shape.queries,
            table.int(),
            torch.full((shape.batch,), shape.keys, device="cuda", dtype=torch.int32),
            causal=shape.causal,
        )

    def paged(self, unpaged: torch.Tensor, table: torch.Tensor) -> torch.Tensor:
        size = self.shape.page_size
        cache = unpaged.new_full((table.numel(), size, *unpaged.shape[2:]), float("nan"))
        keys = torch.arange(self.shape.keys, device="cuda")
        cache[table[:, keys // size], keys % size] = unpaged
        return cache

    def peer(self) -> torch.Tensor:
        q, k, v = (tensor.transpose(1, 2) for tensor in (self.q, self.k, self.v))
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
            out = torch.nn.functional.scaled_dot_product_attention(
                q, k, v, is_causal=self.shape.causal, enable_gqa=True
            )
        return out.transpose(1, 2)


def agrees(got: torch.Tensor, expected: torch.Tensor) -> bool:
    bound = TOLERANCE * (expected.abs() + expected.square().mean(-1, keepdim=True).sqrt())
    return bool(((got.float() - expected).abs() <= bound).all())


def measure(shape: Shape, stopwatch: Stopwatch, every_kernel: bool) -> Record:
    case = Case(shape)
    explanation = andesite.explain(case.ours.func, *case.ours.args, **case.ours.keywords)
    routes = explanation["ranking"] if every_kernel else [explanation["choice"]]
    contenders = [case.ours, *(partial(case.ours, kernel=one["kernel"]) for one in routes[1:])]
    expected = case.peer().flatten(0, 1).float()
    for route, contender in zip(routes, contenders, strict=True):
        if not agrees(contender(), expected):
            return {"failure": f"{route['kernel']} disagrees with cuDNN"}

    seconds, peer_seconds = stopwatch.race([case.ours, case.peer])
    record = {**routes[0], "seconds": seconds, "cudnn_seconds": peer_seconds}
    others = zip(routes[1:], contenders[1:], strict=True)
    record["others"] = [{**route, "seconds": stopwatch.once(other)} for route, other in others]
    return {**record, "tflops": shape.flops / seconds / 1e12, "ratio": peer_seconds / seconds}


def line_of(record: Record) -> str:
    if "failure" in record:
        return f"FAILED {record['failure']}"
    kernel = re.sub(r".*\.loop-|\.waves-.*", "", record["kernel"])
    times = f"{record['seconds'] * 1e6:8.1f} {record['cudnn_seconds'] * 1e6:8.1f}"
    return f"{times} {record['ratio']:5.2f} {record['tflops']:7.0f} {kernel}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=SETS, action="append", help="by default, all of them")
    parser.add_argument("--every-kernel", action="store_true", help="time those not chosen too")
    arguments = parser.parse_args()

    stopwatch = Stopwatch()
    report: Record = {
        "version": 1,
        "origin": "hardware",
        "card": torch.cuda.get_device_name(),
        "pytorch": torch.__version__,
        "cudnn": torch.backends.cudnn.version(),
        "andesite": andesite.__version__,
        "rows": [],
    }
    print(f"{','.join(Shape._fields)} ours, us    cuDNN ratio TFLOP/s kernel", file=sys.stderr)
    for name in arguments.set or SETS:
        for shape in SETS[name]:
            record = measure(shape, stopwatch, arguments.every_kernel)
            report["rows"].append({"set": name, **shape._asdict(), **record})
            print(f"{shape!s:<53} {line_of(record)}", file=sys.stderr)
    print(json.dumps(report, indent=2))
    return int(any("failure" in row for row in report["rows"]))


if __name__ == "__main__":
    sys.exit(main())
