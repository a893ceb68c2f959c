"""Measures rows of the table on the card."""

from __future__ import annotations

import importlib
import platform
import sys
import time
from collections.abc import Sequence
from typing import Any

import torch

import andesite
from andesite.benchmark import _contest, _cublas, _primitives, _report
from andesite.benchmark._contest import Contest, Record, WrongResultError
from andesite.benchmark._stopwatch import stopwatch
from andesite.benchmark._table import Row

HOPPER = (9, 0)


def make_contest(row: Row, shape: Any) -> Contest:
    module, _, function = row.maker.partition(".")
    maker = getattr(importlib.import_module(f"{__package__}.{module}"), function)
    contest: Contest = maker(shape, **row.options)
    return contest


def _case(row: Row, shape: Any, every_kernel: bool) -> Record:
    torch.manual_seed(1)
    try:
        with torch.device("cuda"):
            contest = make_contest(row, shape)
        record = _contest.measure(contest, row.peer, stopwatch(), every_kernel)
    except (WrongResultError, RuntimeError, ValueError) as error:
        record = {"failure": str(error)}
    case = {"shape": str(shape), **record}
    print(_report.progress_line(row.name, case), file=sys.stderr, flush=True)
    return case


def _ceilings() -> Record:
    """What no kernel beats: the lap of one that does nothing, and the memory's speed."""
    source, target = torch.randn(2, 1 << 28, device="cuda")
    launch, copy = stopwatch().race([lambda: torch.cuda._sleep(0), lambda: target.copy_(source)])
    return {"launch_seconds": launch, "copy_bytes_per_second": 2 * source.nbytes / copy}


def _versions(with_cub: bool) -> dict[str, str]:
    cudnn = torch.backends.cudnn.version()
    return {
        "Andesite": andesite.__version__,
        "CUDA": torch.version.cuda,
        "cuBLAS": _cublas.version(),
        "cuDNN": f"{cudnn // 10_000}.{cudnn // 100 % 100}.{cudnn % 100}",
        **({"CUB": _primitives.cub_version()} if with_cub else {}),
        "PyTorch": str(torch.__version__),
        "Python": platform.python_version(),
    }


def prepare(rows: Sequence[Row]) -> None:
    """Raises an OSError or a RuntimeError that names what the rows need and the machine lacks."""
    if not (torch.version.cuda and torch.cuda.is_available()):
        raise RuntimeError("PyTorch sees no NVIDIA GPU, and the peers need one")
    if torch.cuda.get_device_capability() != HOPPER:
        raise RuntimeError(f"the rows are for a Hopper card, not {torch.cuda.get_device_name()}")
    andesite.kernels()
    if any(row.peer == "CUB" for row in rows):
        _primitives.compiled()


def run(rows: Sequence[Row], seed: int, every_kernel: bool = False) -> Record:
    start = time.monotonic()
    ceilings = _ceilings()
    cases = {}
    for row in sorted(rows, key=lambda row: row.peer == "CUB"):  # nvcc is still at work on those
        cases[row.name] = [_case(row, shape, every_kernel) for shape in row.shapes]
    with_cub = any("ratio" in one for row in rows if row.peer == "CUB" for one in cases[row.name])
    return {
        "version": 1,
        "origin": "hardware",
        "card": torch.cuda.get_device_name(),
        "versions": _versions(with_cub),
        "seed": seed,
        "seconds": time.monotonic() - start,
        "ceilings": ceilings,
        "rows": [_report.summarized(row, cases[row.name]) for row in rows],
    }
