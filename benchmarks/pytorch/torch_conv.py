"""Races Andesite's convolutions against cuDNN, in the same run on the same Hopper card.

A table goes to standard error, and the full record to standard output as JSON. The exit status
is 1 if any result was wrong.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import statistics
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import torch

import andesite
from torch_stopwatch import Stopwatch

Record = dict[str, Any]

# Of an element's error, over its magnitude plus the root mean square of all. Both sides round.
TOLERANCE = 2**-6


class Shape(NamedTuple):
    """Images and filters are square, and the padding is half of the filter."""

    batch: int
    in_channels: int
    size: int
    out_channels: int
    filter: int
    stride: int
    groups: int

    def __str__(self) -> str:
        return ",".join(map(str, self))


def seeded_shapes(count: int) -> list[Shape]:
    """Layers without groups, of the kinds that image models have."""
    draw = random.Random(8)
    shapes: list[Shape] = []
    while len(shapes) < count:
        channels = [draw.choice([64, 96, 128, 192, 256, 384, 512, 640, 1024]) for _ in range(2)]
        batch, size = draw.choice([4, 16, 32, 64]), draw.choice([7, 14, 20, 28, 32, 56, 64])
        window, stride = draw.choice([(1, 1), (3, 1), (3, 1), (3, 2)])
        if 2**20 <= batch * size**2 * max(channels) <= 2**26:
            shapes.append(Shape(batch, channels[0], size, channels[1], window, stride, 1))
    return shapes


SETS = {
    "headline": [
        Shape(128, 64, 56, 64, 3, 1, 1),
        Shape(128, 256, 14, 256, 3, 1, 1),
        Shape(128, 512, 28, 128, 1, 1, 1),
        Shape(128, 256, 28, 256, 3, 2, 1),
        Shape(128, 512, 14, 512, 3, 1, 32),
        Shape(8, 320, 64, 320, 3, 1, 1),
    ],
    "seeded": seeded_shapes(16),
    "depthwise": [
        Shape(64, 384, 14, 384, 3, 1, 384),
        Shape(64, 96, 112, 96, 3, 2, 96),
        Shape(32, 192, 28, 192, 7, 1, 192),
    ],
    "small-groups": [Shape(64, 128, 56, 128, 3, 1, 32), Shape(64, 256, 28, 256, 3, 1, 32)],
    "stem": [Shape(64, 3, 224, 64, 7, 2, 1)],
}


class Case(NamedTuple):
    direction: str
    ours: partial[torch.Tensor]
    peer: Callable[[], torch.Tensor]


def channels_last(first: int, channels: int, size: int) -> torch.Tensor:
    stored = torch.randn(first, size, size, channels, device="cuda", dtype=torch.bfloat16)
    return stored.permute(0, 3, 1, 2)


def cases_of(shape: Shape) -> Iterator[Case]:
    padding = shape.filter // 2
    output = (shape.size + 2 * padding - shape.filter) // shape.stride + 1
    x = channels_last(shape.batch, shape.in_channels, shape.size)
    w = channels_last(shape.out_channels, shape.in_channels // shape.groups, shape.filter)
    dy = channels_last(shape.batch, shape.out_channels, output)
    options: Record = {"stride": shape.stride, "padding": padding, "groups": shape.groups}

    def gradient(which: int) -> torch.Tensor:
        window = [shape.stride] * 2, [padding] * 2, [1, 1]
        wanted = [index == which for index in range(3)]
        gradients: list[torch.Tensor] = torch.ops.aten.convolution_backward(
            dy, x, w, None, *window, False, [0, 0], shape.groups, wanted
        )
        return gradients[which]

    forward = partial(andesite.conv, x, w, **options)
    yield Case("forward", forward, partial(torch.nn.functional.conv2d, x, w, **options))
    of_data = partial(andesite.conv_backward_data, dy, w, x.shape, **options)
    yield Case("backward_data", of_data, partial(gradient, 0))
    of_weight = partial(andesite.conv_backward_weight, x, dy, w.shape, **options)
    yield Case("backward_weight", of_weight, partial(gradient, 1))


def agrees(got: torch.Tensor, expected: torch.Tensor) -> bool:
    bound = TOLERANCE * (expected.abs() + expected.square().mean().sqrt())
    return bool(((got.float() - expected).abs() <= bound).all())


def measure(case: Case, stopwatch: Stopwatch, every_kernel: bool) -> Record:
    explanation = andesite.explain(case.ours.func, *case.ours.args, **case.ours.keywords)
    routes = explanation["ranking"] if every_kernel else [explanation["choice"]]
    contenders = [case.ours, *(partial(case.ours, kernel=one["kernel"]) for one in routes[1:])]
    expected = case.peer().float()
    for route, contender in zip(routes, contenders, strict=True):
        if not agrees(contender(), expected):
            return {"failure": f"{route['kernel']} disagrees with cuDNN"}

    seconds, peer_seconds = stopwatch.race([case.ours, case.peer])
    record = {**routes[0], "seconds": seconds, "cudnn_seconds": peer_seconds}
    others = zip(routes[1:], contenders[1:], strict=True)
    record["others"] = [{**route, "seconds": stopwatch.once(other)} for route, other in others]
    return {**record, "ratio": peer_seconds / seconds}


def line_of(record: Record) -> str:
    if "failure" in record:
        return f"FAILED {record['failure']}"
    kernel = re.sub(r".*\.loop-|\.op-\w+|\.ta-.*", "", record["kernel"])
    times = f"{record['seconds'] * 1e6:8.1f} {record['cudnn_seconds'] * 1e6:8.1f}"
    return f"{times} {record['ratio']:5.2f} {kernel}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=SETS, action="append", help="by default, all of them")
    parser.add_argument("--every-kernel", action="store_true", help="time those not chosen too")
    arguments = parser.parse_args()

    torch.backends.cudnn.benchmark = True
    stopwatch = Stopwatch()
    report: Record = {
        "version": 1,
        "origin": "hardware",
        "card": torch.cuda.get_device_name(),
        "pytorch": torch.__version__,
        "cudnn": torch.backends.cudnn.version(),
        "andesite": andesite.__version__,
        "rows": [],
        "geometric_means": {},
    }
    print(f"{'N,C,H,K,filter,stride,groups':<41} ours, us    cuDNN ratio kernel", file=sys.stderr)
    for name in arguments.set or SETS:
        rows = []
        for shape in SETS[name]:
            for case in cases_of(shape):
                record = measure(case, stopwatch, arguments.every_kernel)
                rows.append({"set": name, **shape._asdict(), "direction": case.direction, **record})
                print(f"{shape!s:<25} {case.direction:<15} {line_of(record)}", file=sys.stderr)
        report["rows"] += rows
        if all("ratio" in row for row in rows):
            mean = statistics.geometric_mean(row["ratio"] for row in rows)
            report["geometric_means"][name] = mean
            print(f"{name}: a geometric mean of {mean:.2f} (hardware)", file=sys.stderr)
    print(json.dumps(report, indent=2))
    return int(any("failure" in row for row in report["rows"]))


if __name__ == "__main__":
    sys.exit(main())
