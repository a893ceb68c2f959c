"""The command line."""

from __future__ import annotations

import argparse
import importlib.util
import json
import random
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from andesite.benchmark import _report, _table

_PROGRAM = "python -m andesite.benchmark"
_DESCRIPTION = """Races Andesite against cuBLAS, cuDNN, CUB and PyTorch on a Hopper card. Each
result is checked before it is timed. It prints a table, and writes hopper.json and hopper.svg. The
exit status is 1 if a result was wrong or a call failed, and 2 if nothing could be measured."""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(_PROGRAM, description=_DESCRIPTION)
    add = parser.add_argument
    add("--out", type=Path, default=Path(), metavar="DIR", help="default: the current folder")
    add("--rows", nargs="+", default=[], metavar="PATTERN", help="such as 'conv*', or '*' for all")
    add("--seed", type=int, help="of the seeded rows' shapes; default: a new one")
    add("--every-kernel", action="store_true", help="also check and time the kernels not chosen")
    return parser


def _require(*modules: str) -> None:
    if missing := [name for name in modules if not importlib.util.find_spec(name)]:
        raise RuntimeError(f"it needs more packages: pip install {' '.join(missing)}")


def _require_writable(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()


def _write(file: Path, text: str) -> None:
    """An earlier run's file stays whole until this one's is."""
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        draft = Path(folder, file.name)
        draft.write_text(text, encoding="utf-8")
        draft.replace(file)


def _measure(patterns: Sequence[str], seed: int | None, every_kernel: bool) -> dict[str, Any]:
    seed = random.randrange(1_000_000) if seed is None else seed
    rows = _table.chosen_rows(patterns, seed)
    _require("torch")
    from andesite.benchmark import _race

    _race.prepare(rows)
    return _race.run(rows, seed, every_kernel)


def publish(report: dict[str, Any], folder: Path) -> None:
    from andesite.benchmark import _chart

    print(_report.markdown(report))
    _write(folder / "hopper.json", json.dumps(report, indent=2) + "\n")
    _write(folder / "hopper.svg", _chart.svg(report))


def main(arguments: Sequence[str]) -> int:
    given = _parser().parse_args(arguments)
    try:
        _require("matplotlib")
        _require_writable(given.out)
        report = _measure(given.rows, given.seed, given.every_kernel)
        publish(report, given.out)
    except (OSError, RuntimeError, ValueError) as error:
        print(f"{_PROGRAM}: {error}", file=sys.stderr)
        return 2
    return int(_report.has_failures(report))


def print_json(*patterns: str) -> int:
    """Measures these rows, and puts the report on standard output."""
    report = _measure(patterns, None, every_kernel=False)
    print(json.dumps(report, indent=2))
    return int(_report.has_failures(report))
