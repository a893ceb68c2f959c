"""What it costs to compile the portable loop for an AMD target, and how lean its main loop is.

`ctest -V -R budgets` shows the table, and writes it to budgets/SLUG.json in this folder's build.
"""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
from main_loop import MainLoop

TARGET = os.environ["ANDESITE_PROCESSOR"]


class Budget(NamedTuple):
    layouts: str  # the axes along which A and B run
    tile: str
    units: int
    most_others: int
    longest_memory_run: int
    accesses: str  # all the kinds that the loop has
    algorithm: str = ""  # unless it is the default at 4096³, on the best-known GPU


CDNA = "global_load_dwordx4 ds_write_b128 ds_read_b128"
RDNA = "global_load_b128 ds_load_b128"
DIRECT = "global_load_lds_dwordx4"
ASYNC = "global_load_async_to_lds_b128"
RDNA_ACCESSES = {
    "K, K": f"{RDNA} ds_store_b128",
    "K, N": f"{RDNA} ds_store_b128 ds_store_b32",
    "M, N": f"{RDNA} ds_store_b64 ds_store_b32",
}

BUDGETS = {
    "gfx942": [
        Budget("K, K", "224x256x64", 224, 80, 2, CDNA),
        Budget("K, K", "256x256x64", 256, 84, 2, CDNA, "waves-2x2.op-mfma_16x16x16.stages-1"),
        Budget("K, N", "256x256x64", 256, 118, 2, CDNA),
        Budget("M, N", "256x256x64", 256, 150, 2, CDNA),
        Budget("K, K", "128x128x64", 64, 51, 8, CDNA, "waves-2x2.op-mfma_32x32x8.stages-1"),
    ],
    "gfx950": [
        Budget("K, K", "256x256x64", 256, 80, 2, f"{DIRECT} ds_read_b128"),
        Budget("K, N", "256x256x64", 256, 100, 3, f"{DIRECT} ds_read_b128 ds_read_b64_tr_b16"),
        Budget("M, N", "256x256x64", 256, 118, 3, f"{DIRECT} ds_read_b64_tr_b16"),
    ],
    "gfx1100": [
        Budget("K, K", "256x128x32", 32, 65, 6, RDNA_ACCESSES["K, K"]),
        Budget("K, N", "256x128x32", 32, 80, 6, RDNA_ACCESSES["K, N"]),
        Budget("M, N", "256x128x32", 32, 106, 6, RDNA_ACCESSES["M, N"]),
    ],
    "gfx1201": [
        Budget("K, K", "256x128x32", 32, 49, 4, RDNA_ACCESSES["K, K"]),
        Budget("K, N", "256x128x32", 32, 66, 4, RDNA_ACCESSES["K, N"]),
        Budget("M, N", "256x128x32", 32, 87, 4, RDNA_ACCESSES["M, N"]),
    ],
    "gfx1250": [
        Budget("K, K", "256x256x64", 64, 64, 4, f"{ASYNC} ds_load_b128"),
        Budget("K, N", "256x256x64", 64, 66, 4, f"{ASYNC} ds_load_b128 ds_load_tr16_b128"),
        Budget("M, N", "256x256x64", 64, 66, 4, f"{ASYNC} ds_load_tr16_b128"),
    ],
}

ROW = "{:8} {:5} {:11} {:>7} {:>7} {:>9} {:>6} {:>12} {:>8} {:>5}"
HEADINGS = ("Target", "A, B", "Tile", "Matrix", "Others", "Per unit", "Least", "Longest run")


@pytest.fixture(scope="module")
def figures(pytestconfig):
    """Collects each loop's figures, and at the end prints and writes them."""
    loops = []
    yield loops
    report = Path(os.environ["ANDESITE_BUDGETS_FILE"])
    report.parent.mkdir(exist_ok=True)
    report.write_text(json.dumps({"format_version": 1, "target": TARGET, "loops": loops}, indent=2))

    rows = [ROW.format(*HEADINGS, "Seconds", "MB")]
    rows += [
        ROW.format(
            TARGET,
            loop["layouts"],
            loop["tile"],
            loop["matrix_instructions"],
            loop["others"],
            f"{loop['others_per_unit']:.2f}",
            f"{loop['least_per_unit']:.2f}",
            loop["longest_memory_run"],
            f"{loop['compile_seconds']:.1f}",
            loop["compile_megabytes"],
        )
        for loop in loops
    ]
    with pytestconfig.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        print("", *rows, sep="\n")


def name_of(budget):
    a, b = ("k_major" if axis == "K" else "mn_major" for axis in budget.layouts.split(", "))
    signature = f"gemm.v1.a-f16.b-f16.la-{a}.lb-{b}.loop-portable"
    if budget.algorithm:
        return f"{signature}.tile-{budget.tile}.{budget.algorithm}"
    command = [os.environ["ANDESITE_PRINT_SOURCE"], "--defaults", TARGET]
    defaults = subprocess.check_output(command, text=True).split()
    (name,) = (name for name in defaults if name.startswith(signature))
    return name


@pytest.mark.parametrize("budget", BUDGETS[TARGET], ids=lambda it: f"{it.layouts}, {it.tile}")
def test_budget(compile_command, tmp_path, figures, budget):
    name = name_of(budget)
    assert f".tile-{budget.tile}." in name
    with subprocess.Popen(compile_command(name)) as compiler:
        _, status, usage = os.wait4(compiler.pid, 0)
    assert status == 0
    seconds = usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss // 1000

    assembly = (tmp_path / "kernel.s").read_text()
    loop = MainLoop.of(assembly)
    figures.append(
        {
            "kernel": name,
            "layouts": budget.layouts,
            "tile": budget.tile,
            "is_default": not budget.algorithm,
            "matrix_instructions": len(loop.products),
            "units": loop.units,
            "others": loop.others,
            "others_per_unit": loop.others / loop.units,
            "others_per_matrix_instruction": loop.others / len(loop.products),
            "least_per_unit": len(loop.accesses) / loop.units,
            "longest_memory_run": loop.longest_memory_run,
            "compile_seconds": seconds,
            "compile_megabytes": megabytes,
        }
    )

    assert seconds <= 5
    assert megabytes <= 500
    assert loop.units == budget.units
    assert loop.others <= budget.most_others
    assert loop.longest_memory_run <= budget.longest_memory_run
    assert set(loop.accesses) == set(budget.accesses.split())
    assert re.search(r"\.private_segment_fixed_size: +0\n", assembly)


def test_a_loop_is_counted_across_its_blocks_and_its_branch():
    loop = MainLoop.of(
        "\n.LBB0_1: ; in Loop: Header=BB0_2 Depth=1\n\tds_read_b128 v[0:3], v4"
        "\n.LBB0_2: ; =>This Inner Loop Header: Depth=1\n\tv_mfma_f32_32x32x8_f16 a[0:15]"
        "\n\tds_write_b128 v0, v[4:7]\n\ts_barrier\n\tglobal_load_dwordx4 v[4:7], v1, s[0:1]"
        "\n; %bb.3:\n\tv_mfma_f32_32x32x8_f16 a[0:15]"
        "\n.LBB0_4: ; =>This Inner Loop Header: Depth=1\n\tglobal_store_dword v0, v1, s[0:1]"
    )
    assert (loop.units, loop.others, loop.longest_memory_run) == (2, 4, 3)
