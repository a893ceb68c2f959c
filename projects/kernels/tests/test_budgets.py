"""What it costs to compile the portable loop for gfx942, and how lean its main loop comes out.

`ctest -V -R budgets` shows the figures.
"""

import os
import re
import subprocess
from collections import Counter

import pytest


def main_loop(assembly):
    """Counts the instructions of the one block that multiplies and then branches to its start."""
    blocks = re.split(r"^(\.LBB\w+):", assembly, flags=re.MULTILINE)
    loops = [
        body[: branch.end()]
        for label, body in zip(blocks[1::2], blocks[2::2])
        if (branch := re.search(rf"s_cbranch\w+ {re.escape(label)}\b", body)) and "v_mfma" in body
    ]
    assert len(loops) == 1
    return Counter(re.findall(r"^\t([a-z]\w+)", loops[0], flags=re.MULTILINE))


@pytest.mark.parametrize("input_type", ["f16", "bf16"])
@pytest.mark.parametrize(
    ("tile", "instruction", "products", "most_others_per_product"),
    [("224x256x64", "16x16x16", 224, 0.7), ("128x128x64", "32x32x8", 32, 2.25)],
)
def test_budget(
    compile_command,
    tmp_path,
    capsys,
    input_type,
    tile,
    instruction,
    products,
    most_others_per_product,
):
    name = (
        f"gemm.v1.a-{input_type}.b-{input_type}.la-k_major.lb-k_major.loop-portable"
        f".tile-{tile}.waves-2x2.op-mfma_{instruction}.stages-1"
    )
    with subprocess.Popen(compile_command(name)) as compiler:
        _, status, usage = os.wait4(compiler.pid, 0)
    assert status == 0
    seconds = usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss / 1000

    assembly = (tmp_path / "kernel.s").read_text()
    loop = main_loop(assembly)
    assert loop.pop(f"v_mfma_f32_{instruction}_{input_type}") == products
    others = sum(loop.values())
    with capsys.disabled():
        print(f"\n{name}: {seconds:.2f} s, {megabytes:.0f} MB, {others} to {products} MFMA: {loop}")

    assert seconds <= 5
    assert megabytes <= 500
    assert others / products <= most_others_per_product
    accesses = {opcode for opcode in loop if re.match("ds_|global_|flat_|buffer_|scratch_", opcode)}
    assert accesses == {"global_load_dwordx4", "ds_write_b128", "ds_read_b128"}
    assert re.search(r"\.private_segment_fixed_size: +0\n", assembly)
