"""Races Andesite's GEMM family against PyTorch, in the same run on the same Hopper card.

A table goes to standard error, and the full record to standard output as JSON. The exit status
is 1 if any row failed.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import multiprocessing
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import torch

import c_api
import torch_products as products
from torch_products import Product, Shape
from torch_stopwatch import Stopwatch

Record = dict[str, Any]
Case = tuple[str, Shape]

TARGET = "sm_90a"
PATIENCE_SECONDS = 30


@dataclasses.dataclass(frozen=True)
class Row:
    make: Callable[[Shape], Product]
    shapes: Sequence[Shape]
    floor: float | None = None


CUBE = [Shape(4096, 4096, 4096)]
FP8_SHAPES = [*CUBE, Shape(8192, 8192, 8192), Shape(128, 14336, 4096)]
GROUPED_SHAPES = [
    Shape(*sizes, ragged=ragged)
    for sizes in [(1024, 14336, 4096, 8), (128, 4096, 7168, 32), (32, 1536, 4096, 128)]
    for ragged in (False, True)
]
ROWS = {
    "fp8": Row(partial(products.line_scaled, fast=False), FP8_SHAPES, 0.9),
    "fp8-fast": Row(partial(products.line_scaled, fast=True), FP8_SHAPES, 0.9),
    "grouped-bf16": Row(products.grouped, GROUPED_SHAPES, 1.0),
    "grouped-fp8": Row(partial(products.scaled_grouped, fast=False), GROUPED_SHAPES, 1.0),
    "grouped-fp8-fast": Row(partial(products.scaled_grouped, fast=True), GROUPED_SHAPES, 1.0),
    "fp8-blocks": Row(products.block_scaled, FP8_SHAPES),
    "int8": Row(products.int8, CUBE),
    "f32": Row(partial(products.plain, dtype=torch.float32), CUBE),
    "f64": Row(partial(products.plain, dtype=torch.float64), CUBE),
    "bf16": Row(partial(products.plain, dtype=torch.bfloat16), CUBE),
    "bf16-bias": Row(partial(products.biased, gelu=False), CUBE),
    "bf16-bias-gelu": Row(partial(products.biased, gelu=True), CUBE),
}


def parse_shape(text: str) -> Shape:
    if not re.fullmatch(r"[1-9]\d*(x[1-9]\d*){2}(x[1-9]\d*r?)?", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not MxNxK, GxMxNxK or GxMxNxKr")
    *groups, m, n, k = map(int, text.rstrip("r").split("x"))
    return Shape(m, n, k, sum(groups), text.endswith("r"))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("library", type=Path, help="the path of libandesite.so")
    add("--rows", nargs="+", choices=list(ROWS), default=list(ROWS), help="all by default")
    add("--shapes", nargs="+", type=parse_shape, default=[], help="more: MxNxK, or GxMxNxK[r]")
    add("--only-shapes", action="store_true", help="leave out the rows' standard shapes")
    add("--every-kernel", action="store_true", help="also time each kernel that takes a row")
    add("--matching", default="la-k_major.lb-k_major.*loop-hopper", help="a regex for those")
    add("--split-k", type=int, default=0, help="for those kernels; 0 lets the plan choose")
    arguments = parser.parse_args()
    if not arguments.library.is_file():
        parser.error(f"{arguments.library} is not a file")
    if not cases_of(arguments):
        parser.error("none of the shapes fits any of the rows")
    return arguments


def cases_of(arguments: argparse.Namespace) -> list[Case]:
    cases: list[Case] = []
    for name in arguments.rows:
        standard = ROWS[name].shapes
        more = [one for one in arguments.shapes if bool(one.groups) == bool(standard[0].groups)]
        cases += [(name, one) for one in (more if arguments.only_shapes else [*standard, *more])]
    return cases


class Racer:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._stopwatch = Stopwatch()
        self._library = c_api.Library(arguments.library)
        self._split_k = arguments.split_k
        names = self._library.kernel_names(TARGET) if arguments.every_kernel else []
        self._named = [name for name in names if re.search(arguments.matching, name)]

    def describe(self) -> Record:
        return {
            "card": torch.cuda.get_device_name(0),
            "pytorch": str(torch.__version__),
            "andesite": self._library.version(),
        }

    def measure(self, name: str, shape: Shape) -> Iterator[Record]:
        """A record for the default selection, and one for each named kernel that takes the case."""
        torch.manual_seed(1)
        product = ROWS[name].make(shape)
        peer_error = product.check("PyTorch", product.peer())
        for kernel in [None, *self._named]:
            record: Record = {"selection": "named" if kernel else "default", "kernel": kernel}
            try:
                split_k = self._split_k if kernel else 0
                plan = c_api.Plan(self._library, product.problem(), kernel, split_k)
                record["kernel"] = plan.kernel
                record |= self._race(product, plan) | {"pytorch_error": peer_error}
            except RuntimeError as error:
                if kernel and isinstance(error, c_api.UnsupportedError):
                    continue
                record["failure"] = str(error)
            yield record
            torch.cuda.synchronize()  # After a fault this raises, and the other kernels go untried.

    def _race(self, product: Product, plan: c_api.Plan) -> Record:
        workspace = torch.full((plan.workspace_bytes,), 0xFF, dtype=torch.uint8, device="cuda")
        ours = partial(plan.launch, product.operands(), workspace.data_ptr())
        product.c.view(torch.uint8).fill_(0xFF)
        ours()
        error = product.check("Andesite", product.c)
        seconds, peer_seconds = self._stopwatch.race([ours, product.peer])
        return {
            "seconds": seconds,
            "pytorch_seconds": peer_seconds,
            "tflops": product.shape.flops / seconds * 1e-12,
            "ratio": peer_seconds / seconds,
            "error": error,
            "workspace_bytes": plan.workspace_bytes,
        }


def work(arguments: argparse.Namespace, cases: Sequence[Case], pipe: Connection) -> None:
    """Sends a description, and then each case's records and a None. It stops at a fault."""
    racer = Racer(arguments)
    pipe.send(racer.describe())
    for case in cases:
        try:
            for record in racer.measure(*case):
                pipe.send(record)
        except Exception as error:
            pipe.send({"failure": f"{type(error).__name__}: {error}"})
            return
        pipe.send(None)


def receive(pipe: Connection) -> Any:
    if not pipe.poll(PATIENCE_SECONDS):
        raise TimeoutError(f"no result within {PATIENCE_SECONDS} s")
    return pipe.recv()


def add_row(report: Record, case: Case, record: Record) -> None:
    name, shape = case
    floor = ROWS[name].floor
    report["rows"].append({"row": name, **dataclasses.asdict(shape), "floor": floor, **record})
    kernel = re.sub(r".*?\.lb-\w+\.", "", record.get("kernel") or "")
    if "failure" in record:
        line = f"FAILED {kernel} {record['failure'].splitlines()[0][:300]}"
    else:
        mark = "<" if floor and record["ratio"] < floor else " "
        line = (
            f"{record['seconds'] * 1e6:8.1f} {record['pytorch_seconds'] * 1e6:8.1f}"
            f" {record['tflops']:7.0f} {record['ratio']:5.3f}{mark} {record['selection']} {kernel}"
        )
    print(f"{name:<16} {shape!s:>19} {line}", file=sys.stderr, flush=True)


def run_worker(arguments: argparse.Namespace, cases: list[Case], report: Record) -> None:
    """Takes cases off the list until one fails. A fault spoils a process's use of the card for
    good, and a hang never ends, so only workers touch it."""
    context = multiprocessing.get_context("fork")
    pipe, other_end = context.Pipe(duplex=False)
    worker = context.Process(target=work, args=(arguments, list(cases), other_end))
    worker.start()
    other_end.close()
    case = None
    try:
        report.update(receive(pipe))
        while cases:
            case = cases.pop(0)
            while record := receive(pipe):
                add_row(report, case, record)
                if "selection" not in record:
                    return
    except (EOFError, TimeoutError) as error:
        failure = str(error) or "the process ended"
        if case is None:
            sys.exit(f"torch_gemm: could not start: {failure}")
        add_row(report, case, {"failure": failure})
    finally:
        worker.kill()
        worker.join()


def main() -> int:
    arguments = parse_arguments()
    report: Record = {"version": 1, "origin": "hardware", "rows": []}
    heading = f"{'row':<16} {'[Gx]MxNxK':>19} ours, us  PyTorch TFLOP/s ratio  kernel"
    print(heading, file=sys.stderr, flush=True)
    cases = cases_of(arguments)
    while cases:
        run_worker(arguments, cases, report)
    print(
        "{card} (hardware), PyTorch {pytorch}, Andesite {andesite}.".format(**report),
        "r: ragged and empty groups. <: under the floor.",
        file=sys.stderr,
    )
    print(json.dumps(report, indent=2))
    return int(any("failure" in row for row in report["rows"]))


if __name__ == "__main__":
    sys.exit(main())
