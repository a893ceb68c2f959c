"""AddressSanitizer catches an overflow in the GEMM's loader that nothing else would.

Each case builds one shipped kernel into a pack of its own, and runs `andesite verify` on it with
the simulator's bounds check off. The process is instrumented if this build is.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

COMMAND = Path(os.environ["ANDESITE_TEST_COMMAND"])
LIBRARY = Path(os.environ["ANDESITE_TEST_LIBRARY"])
TARGET = os.environ["ANDESITE_TEST_ASAN_TARGET"]
SHIPPED = json.loads(Path(os.environ["ANDESITE_TEST_MANIFEST"]).read_text())
KERNEL = min(
    (kernel for kernel in SHIPPED["kernels"] if "la-k_major.lb-k_major" in kernel["name"]),
    key=lambda kernel: kernel["vector_registers"],
)

LOADER = "andesite/gemm/portable/loader.hpp"
# One row too many. The epilogue drops that row's results, so the product is still right.
CLAMP = "last_row = rows - (transposes ? chunk_inputs : 1);"
PLANTED = "last_row = rows;"
LOAD = "device::load<device::Chunk>(step + offset)"


def compile_command(kind):
    return Path(os.environ[f"ANDESITE_TEST_{kind}_COMMAND"]).read_text().splitlines()


def real_loader():
    folders = [Path(word[2:]) for word in compile_command("PLAIN") if word.startswith("-I")]
    return next(folder / LOADER for folder in folders if (folder / LOADER).exists()).read_text()


@pytest.fixture
def verify(tmp_path):
    def build_pack(kind, loader, folder):
        (tmp_path / LOADER).parent.mkdir(parents=True)
        (tmp_path / LOADER).write_text(loader)
        (tmp_path / "index").write_text(json.dumps([KERNEL]))
        (tmp_path / "id").write_text(SHIPPED["build_id"])
        generate = [os.environ["ANDESITE_TEST_GENERATE"], "source", KERNEL["name"]]
        (tmp_path / "gemm.hip").write_bytes(subprocess.check_output(generate))
        compiler, *flags = compile_command(kind)
        pack = [os.environ["ANDESITE_TEST_PACK_TOOL"], "--target", TARGET, "--out", folder]
        for command in (
            [compiler, "-I.", *flags, "-c", "gemm.hip", "-o", "gemm.co"],
            [*pack, "--build-id", "id", "--index", "index", "gemm.co"],
        ):
            subprocess.run(command, cwd=tmp_path, check=True)

    def run(kind, loader):
        (tmp_path / "bin").mkdir()
        command = shutil.copy(COMMAND, tmp_path / "bin")
        libdir = tmp_path / "bin" / os.path.relpath(LIBRARY.parent, COMMAND.parent)
        build_pack(kind, loader, libdir / "andesite" / TARGET.replace(":xnack+", "-xnack-on"))
        shutil.copy(LIBRARY, libdir / "libandesite.so.1")
        (libdir / "andesite-support").symlink_to(LIBRARY.parent / "andesite-support")
        simulator = [os.environ["ANDESITE_TEST_SIMULATOR"], "--target", TARGET]
        return subprocess.run(
            [*simulator, "--bounds-check", "off", "--", command, "verify", "--json"],
            capture_output=True,
            text=True,
            check=False,
        )

    return run


@pytest.fixture
def planted():
    assert real_loader().count(CLAMP) == 1, "the loader has changed: plant another overflow"
    return real_loader().replace(CLAMP, PLANTED)


def assert_passed(result):
    assert (result.returncode, result.stderr) == (0, "")
    assert json.loads(result.stdout)["ok"]
    assert KERNEL["name"] in result.stdout


def test_the_real_loader_passes(verify):
    assert_passed(verify("ASAN", real_loader()))


def test_without_instrumentation_the_overflow_goes_unnoticed(verify, planted):
    assert_passed(verify("PLAIN", planted))


def test_the_overflow_is_reported_with_its_kernel_and_source_line(verify, planted):
    result = verify("ASAN", planted)
    line = planted[: planted.index(LOAD)].count("\n") + 1
    assert result.returncode != 0
    assert re.search(
        r"AddressSanitizer: a 16-byte global load ends \d+ bytes past the device allocation",
        result.stderr,
    )
    assert re.search(rf"kernel: +{KERNEL['symbol']}\n", result.stderr)
    assert re.search(rf"{LOADER}:{line}:\d+ in load\n", result.stderr)
