"""What the compiler makes of the kernels for AMD targets. The tests that bound it measure it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from andesite_forge import commands, steps
from andesite_forge.build import BuildTree
from andesite_forge.figures.programs import number
from andesite_forge.figures.table import Bar, Figure
from andesite_targets import parse_list

# Other instructions for each MFMA. The floors come from Composable Kernel's loops for this target.
_PEER_TARGET = "gfx942"
_LOOP_BARS = {"224x256x64": Bar(0.7, 0.4), "128x128x64": Bar(2.25, 1.6)}
_COMPILED_TILE = "224x256x64"


def figures_of(target: str, loop: Mapping[str, Any]) -> Iterator[Figure]:
    tile, has_peer = loop["tile"], target == _PEER_TARGET
    title = f"{target}, {tile}, A and B along {loop['layouts']}: others for each matrix instruction"
    bar = _LOOP_BARS.get(tile) if has_peer else None
    yield Figure(title, loop["others_per_matrix_instruction"], "", "built", bar)
    if has_peer and tile == _COMPILED_TILE:
        yield Figure("Compiling that kernel", loop["compile_seconds"], "s", "built", Bar(5, 2))
        yield Figure("The compiler's memory", loop["compile_megabytes"], "MB", "built")


def of_kernels(toolchain: str, tree: BuildTree) -> Iterator[Figure]:
    targets = parse_list(commands.DEFAULT_TEST_TARGETS)
    commands.configure_plainly(targets, "", toolchain, tree)
    tree.build("kernels_print_source")
    tests = r"^(kernels\.budgets\.|primitives\.compile_time$)"
    log = tree.logs / "figures.log"
    ctest = ["ctest", "--verbose", "--no-tests=error", "--tests-regex", tests]
    steps.run("Compile and count", ctest, log, cwd=tree.folder)
    for target in targets:
        file = tree.folder / "projects/kernels/tests/budgets" / f"{target.slug}.json"
        for loop in json.loads(file.read_bytes())["loops"]:
            yield from figures_of(str(target), loop)
    seconds = number("reduce, scan and sort: NUMBER s", log.read_text(encoding="utf-8"))
    yield Figure("Compiling reduce, scan and sort for int32", seconds, "s", "built", Bar(3.7, 1.5))
