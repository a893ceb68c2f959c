"""Measures the tables that are asked for, prints them, and writes figures.json."""

from __future__ import annotations

import platform
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from andesite_forge import records, steps
from andesite_forge.build import BuildTree
from andesite_forge.figures import amd, distribution
from andesite_forge.figures.table import Table, markdown
from andesite_forge.machine import SOURCE_DIR, jobs

TABLES = {
    "amd": ("On AMD targets", amd.of_kernels),
    "dist": ("The distribution", distribution.of_packaging),
    "test": ("The test run", distribution.of_testing),
}


class Report(NamedTuple):
    commit: str
    processor: str
    cores: int
    toolchain: str
    tables: Sequence[Table]


def _processor() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8"))
    return found[1] if found else platform.machine()


def run(tables: Sequence[str], toolchain: str, build_dir: Path, out: Path) -> None:
    commit = steps.output_of(["git", "rev-parse", "HEAD"], SOURCE_DIR).strip()
    tree, measured = BuildTree(build_dir), list[Table]()
    report = Report(commit, _processor(), jobs(), toolchain, measured)
    file = out / "figures.json"
    records.write(file, report)  # so that a folder that cannot be written shows at once
    for name in dict.fromkeys(tables):
        title, measure = TABLES[name]
        measured.append(Table(title, list(measure(toolchain, tree))))
        records.write(file, report)
    for table in measured:
        steps.say(f"\n{markdown(table)}")
    steps.say(f"\nOn {report.cores} cores of {report.processor}. The figures are also in {file}.")
