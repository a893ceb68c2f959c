"""Times the host's share of repeated small calls on torch tensors, beside PyTorch's own.

It prints microseconds a call. The exit status is 1 if a plain `andesite.gemm` is over its limit.
"""

from __future__ import annotations

import statistics
import sys
import time
from collections.abc import Callable, Sequence

import torch

import andesite

LIMIT_MICROSECONDS = 15
SIZE = 64
ROUNDS = 41
# The queue takes this many launches without making the host wait for the card.
CALLS_PER_ROUND = 200

Call = Callable[[], object]


def microseconds(call: Call) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(CALLS_PER_ROUND):
        call()
    return (time.perf_counter() - start) / CALLS_PER_ROUND * 1e6


def race(calls: Sequence[Call]) -> list[float]:
    """The median of each. They take turns, so that a slow spell of the machine touches all."""
    _, *rounds = ([microseconds(call) for call in calls] for _ in range(1 + ROUNDS))
    return [statistics.median(own) for own in zip(*rounds, strict=True)]


def rows() -> dict[str, tuple[Call, Call]]:
    a, b, out = torch.randn(3, SIZE, SIZE, dtype=torch.bfloat16, device="cuda")
    bias, x = b[0], a.float().flatten()
    fp8 = torch.float8_e4m3fnuz if torch.version.hip else torch.float8_e4m3fn
    a8, b8, scale = a.to(fp8), b.to(fp8).T, torch.ones((), device="cuda")
    return {
        "gemm, mm": (lambda: andesite.gemm(a, b), lambda: torch.mm(a, b)),
        "with out": (lambda: andesite.gemm(a, b, out=out), lambda: torch.mm(a, b, out=out)),
        "with a bias, addmm": (
            lambda: andesite.gemm(a, b, bias=bias),
            lambda: torch.addmm(bias, a, b),
        ),
        "fp8, _scaled_mm": (
            lambda: andesite.gemm(a8, b8, scale_a=scale, scale_b=scale),
            lambda: torch._scaled_mm(a8, b8, scale, scale, out_dtype=torch.bfloat16),
        ),
        "reduce, sum": (lambda: andesite.reduce(x), lambda: torch.sum(x)),
    }


def main() -> int:
    if not torch.cuda.is_available():
        sys.exit("call_overhead: PyTorch sees no GPU")
    print(f"{'Host us a call':<20} Andesite  PyTorch")
    times = []
    for name, (ours, theirs) in rows().items():
        torch.testing.assert_close(torch.clone(ours()), theirs())
        times.append(race([ours, theirs]))
        print(f"{name:<20} {times[-1][0]:8.1f} {times[-1][1]:8.1f}")
    card, python = torch.cuda.get_device_name(), sys.version.split()[0]
    print(f"{card} (hardware), PyTorch {torch.__version__}, Python {python}.")
    return int(times[0][0] > LIMIT_MICROSECONDS)


if __name__ == "__main__":
    sys.exit(main())
