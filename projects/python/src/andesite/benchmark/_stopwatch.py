"""Times rival launches against one another, each from a cold L2 cache."""

from __future__ import annotations

import functools
import random
import statistics
from collections.abc import Callable, Sequence

import torch

# Enqueues some work on the default stream.
Contender = Callable[[], object]

WARM_UP_ROUNDS = 3
BALLAST_CACHES = 5
MAX_ROUNDS = 31
MIN_ROUNDS = 7
SECONDS_PER_RACE = 0.2
HEAD_START_CYCLES = 60_000_000


class Stopwatch:
    def __init__(self) -> None:
        cache_bytes = torch.cuda.get_device_properties(0).L2_cache_size
        self._ballast = torch.zeros(cache_bytes // 4 * BALLAST_CACHES, device="cuda")
        self._ballast.sum()  # Its first run loads code, which waits for the card.

    def race(self, contenders: Sequence[Contender]) -> list[float]:
        """The median seconds of each contender. Slow ones get fewer rounds."""
        rounds = int(SECONDS_PER_RACE / sum(self._medians(contenders, 0, 1)))
        return self._medians(contenders, WARM_UP_ROUNDS, min(max(rounds, MIN_ROUNDS), MAX_ROUNDS))

    def once(self, contender: Contender) -> float:
        """The seconds of one lap, for contenders too many or too slow to race."""
        return self._medians([contender], 0, 1)[0]

    def _medians(self, contenders: Sequence[Contender], warm_up: int, rounds: int) -> list[float]:
        laps: list[list[tuple[torch.cuda.Event, torch.cuda.Event]]] = [[] for _ in contenders]
        order = list(range(len(contenders)))
        shuffler = random.Random(1)
        # Python enqueues more slowly than the card runs short kernels, so the card waits first.
        torch.cuda._sleep(HEAD_START_CYCLES)
        for round_number in range(-warm_up, rounds):
            shuffler.shuffle(order)
            for index in order:
                start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
                # Reading leaves the cache clean; after a fill, the lap would pay for write-backs.
                self._ballast.sum()
                start.record()
                contenders[index]()
                stop.record()
                # A lap that has begun by now may include time spent waiting for the host.
                if round_number >= 0 and (warm_up == 0 or not start.query()):
                    laps[index].append((start, stop))
        torch.cuda.synchronize()
        if any(len(own) <= rounds // 2 for own in laps):
            raise RuntimeError("the card caught up with the host in most rounds")
        return [
            statistics.median(start.elapsed_time(stop) for start, stop in own) * 1e-3
            for own in laps
        ]


@functools.cache
def stopwatch() -> Stopwatch:
    return Stopwatch()
