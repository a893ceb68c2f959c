"""One problem as both sides solve it, and the checks that come before it is timed."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

import andesite
from andesite.benchmark._stopwatch import Contender, Stopwatch

Record = dict[str, Any]


class WrongResultError(Exception):
    pass


@dataclasses.dataclass
class Contest:
    ours: Callable[..., object]  # writes `out`
    peer: Callable[[], torch.Tensor]
    out: torch.Tensor
    expected: torch.Tensor
    allowed: torch.Tensor | float  # each element's error
    flops: int
    bytes: int  # each input read once, and each output written once

    def check(self, who: str, result: torch.Tensor) -> None:
        right = result.to(self.expected.dtype) == self.expected
        if self.expected.is_floating_point():
            right |= (result - self.expected).abs() <= self.allowed
        if not right.all():
            first = int((~right).flatten().to(torch.uint8).argmax())
            got, expected = (float(one.flatten()[first]) for one in (result, self.expected))
            raise WrongResultError(
                f"{who} has {int((~right).sum())} wrong elements;"
                f" element {first} is {got:.6g} and not {expected:.6g}"
            )

    def check_ours(self, who: str, contender: Contender) -> None:
        poison(self.out)
        contender()
        self.check(who, self.out)

    def explanation(self) -> Record | None:
        """The library's ranking of its kernels. A call through the headers has none."""
        call = self.ours
        if not isinstance(call, partial):
            return None
        return andesite.explain(call.func, *call.args, **call.keywords)


def poison(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.fill_(float("nan") if tensor.is_floating_point() else -1)


def bytes_of(*tensors: torch.Tensor) -> int:
    return sum(tensor.nbytes for tensor in tensors)


def rounding(expected: torch.Tensor, share: float, axis: int | None = None) -> torch.Tensor:
    """That share of an element's magnitude plus the root mean square along an axis, or of all."""
    return share * (expected.abs() + expected.square().mean(axis, keepdim=True).sqrt())


def measure(contest: Contest, peer: str, stopwatch: Stopwatch, every_kernel: bool) -> Record:
    contest.check(peer, contest.peer())
    contest.check_ours("Andesite", contest.ours)
    seconds, peer_seconds = stopwatch.race([contest.ours, contest.peer])
    record: Record = {
        "seconds": seconds,
        "peer_seconds": peer_seconds,
        "ratio": peer_seconds / seconds,
        "flops": contest.flops,
        "bytes": contest.bytes,
    }
    if explanation := contest.explanation():
        record["kernel"] = explanation["choice"]["kernel"]
        if every_kernel:
            record["ranking"] = [_tried(contest, one, stopwatch) for one in explanation["ranking"]]
    return record


def _tried(contest: Contest, route: Record, stopwatch: Stopwatch) -> Record:
    forced = partial(contest.ours, kernel=route["kernel"])
    contest.check_ours(route["kernel"], forced)
    return {**route, "seconds": stopwatch.once(forced)}
