"""A build uses ROCm's own ASAN device library if its compiler links it, and only then."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from andesite_forge.machine import SOURCE_DIR
from support import BUILD, build, configure, run

LIBRARIES = Path(BUILD.variable("ANDESITE_TEST_ROCM6_DIR"), "lib/amdgcn/bitcode")
COMPILER = BUILD.variable("ANDESITE_HIP_COMPILER")


@pytest.fixture
def libraries(tmp_path):
    """ROCm 6's, in the form that this compiler would have given them.

    Only the pointer type in its list of used functions keeps clang 22 from linking asanrtl.bc.
    """
    folder = shutil.copytree(LIBRARIES, tmp_path / "bitcode")
    convert = [COMPILER, "--target=amdgcn-amd-amdhsa", "-nogpulib", "-emit-llvm", "-w"]
    convert += ["-Xclang", "-disable-llvm-passes"]
    source = folder / "asanrtl.ll"
    run(*convert, "-S", folder / "asanrtl.bc", "-o", source)

    def plain_pointers(line):
        uncast = re.sub(r"addrspacecast \(ptr (@\w+) to ptr addrspace\(\d\)\)", r"\1", line[0])
        return re.sub(r"ptr addrspace\(\d\)", "ptr", uncast)

    source.write_text(
        re.sub(r"(?m)^@llvm\.compiler\.used = .*", plain_pointers, source.read_text())
    )
    run(*convert, "-c", source, "-o", folder / "asanrtl.bc")
    return folder


def configure_with(libraries, tree, **more):
    return configure(
        SOURCE_DIR,
        tree,
        GPU_TARGETS="gfx942",
        ANDESITE_SANITIZER="ASAN",
        ANDESITE_PROJECTS="runtime",
        ANDESITE_HIP_COMPILER=COMPILER,
        ANDESITE_HIP_FLAGS=f"'--rocm-device-lib-path={libraries}'",
        **more,
    )


def test_kernels_with_rocms_library_pass_the_simulators_asan_tests(libraries, tmp_path):
    tree, tests = tmp_path / "tree", "projects/simulator/tests/asan"
    said = configure_with(libraries, tree, ANDESITE_HARDWARE_TARGETS="gfx942")
    assert "Device ASAN for gfx942:xnack+: with ROCm's library" in said
    build(tree, "simulator_asan_kernels")
    kernels = tree / tests / "gfx942.co"
    assert b"__ockl_sanitizer_report" in kernels.read_bytes()
    assert b"andesite_asan_for_simulator" not in kernels.read_bytes()

    env = {
        "ANDESITE_TEST_TARGET": "gfx942:xnack+",
        "ANDESITE_TEST_KERNELS": kernels,
        "ANDESITE_TEST_SIMULATOR": BUILD.folder / "bin/andesite-sim",
    }
    run(sys.executable, "-m", "pytest", SOURCE_DIR / tests, env=env)


def test_without_one_that_links_a_build_is_for_the_simulator(tmp_path):
    broken = shutil.copytree(LIBRARIES, tmp_path / "bitcode")
    (broken / "asanrtl.bc").write_bytes(b"no bitcode")
    assert "gfx942:xnack+: for the simulator only" in configure_with(broken, tmp_path / "tree")
    refusal = configure_with(
        broken, tmp_path / "tree", ANDESITE_HARDWARE_TARGETS="gfx942", fails=True
    )
    assert "its ASAN kernels run only on the simulator" in refusal
