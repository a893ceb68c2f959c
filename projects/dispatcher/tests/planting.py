"""Builds one shipped GEMM kernel with a planted bug, and runs `andesite verify` on it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

COMMAND = Path(os.environ["ANDESITE_TEST_COMMAND"])
LIBRARY = Path(os.environ["ANDESITE_TEST_LIBRARY"])
TARGET = os.environ["ANDESITE_TEST_PLANTED_TARGET"]
SHIPPED = json.loads(Path(os.environ["ANDESITE_TEST_MANIFEST"]).read_text())
PLAIN_F16 = "gemm.v1.a-f16.b-f16.la-k_major.lb-k_major.loop-portable."
KERNEL = min(
    (kernel for kernel in SHIPPED["kernels"] if kernel["name"].startswith(PLAIN_F16)),
    key=lambda kernel: kernel["vector_registers"],
)
# One of the probes splits K.
FINISH = next(kernel for kernel in SHIPPED["kernels"] if kernel["name"] == "finish.v1.sums-f32")


def compile_command(kind):
    return Path(os.environ[f"ANDESITE_TEST_{kind}_COMMAND"]).read_text().splitlines()


def real_header(name):
    folders = [Path(word[2:]) for word in compile_command("PLAIN") if word.startswith("-I")]
    return next(folder / name for folder in folders if (folder / name).exists()).read_text()


def planted_header(name, right, wrong):
    assert real_header(name).count(right) == 1, f"{name} has changed: plant another bug"
    return real_header(name).replace(right, wrong)


def compile_kernel(folder, kind, headers, flags=("-c", "-o", "gemm.co")):
    for name, text in headers.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    generate = [os.environ["ANDESITE_TEST_GENERATE"], "source", KERNEL["name"], FINISH["name"]]
    (folder / "gemm.hip").write_bytes(subprocess.check_output(generate))
    compiler, *usual = compile_command(kind)
    subprocess.run([compiler, "-I.", *usual, *flags, "gemm.hip"], cwd=folder, check=True)


def install_kernel(folder):
    """Makes an installation whose one pack holds gemm.co, and returns its command."""
    (folder / "bin").mkdir()
    libdir = folder / "bin" / os.path.relpath(LIBRARY.parent, COMMAND.parent)
    (folder / "index").write_text(json.dumps([KERNEL, FINISH]))
    (folder / "id").write_text(SHIPPED["build_id"])
    pack = [os.environ["ANDESITE_TEST_PACK_TOOL"], "--target", TARGET]
    pack += ["--out", libdir / "andesite" / os.environ["ANDESITE_TEST_PLANTED_SLUG"]]
    subprocess.run(
        [*pack, "--build-id", "id", "--index", "index", "gemm.co"], cwd=folder, check=True
    )
    shutil.copy(LIBRARY, libdir / "libandesite.so.1")
    (libdir / "andesite-support").symlink_to(LIBRARY.parent / "andesite-support")
    return shutil.copy(COMMAND, folder / "bin")


def verify(command, *options):
    device = os.environ["ANDESITE_TEST_PLANTED_DEVICE"]
    simulator = [os.environ["ANDESITE_TEST_SIMULATOR"], "--target", device, *options]
    return subprocess.run(
        [*simulator, "--", command, "verify", "--json"], capture_output=True, text=True, check=False
    )


def assert_passed(result):
    assert (result.returncode, result.stderr) == (0, "")
    assert json.loads(result.stdout)["ok"]
    assert KERNEL["name"] in result.stdout
