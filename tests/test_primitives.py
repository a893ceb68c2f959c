"""The example of the primitives' headers, as a user of the installed package builds it."""

import os

import pytest

from andesite_forge.machine import SOURCE_DIR
from support import (
    BUILD,
    HIP_COMPILER,
    ON_HARDWARE,
    TARGETS,
    build,
    configure,
    configure_as_user,
    run,
)

EXAMPLE = SOURCE_DIR / "examples/primitives"
RIGHT = "0 of 100000 terms are wrong\n"
HOPPER = [target for target in TARGETS if target.processor.vendor != "amd"]


def simulate_on_two(prefix, targets, program):
    simulator = [prefix / "bin/andesite-sim", "--check", "races", "--target", targets]
    assert run(*simulator, "--", program) == f"GPU 0: {RIGHT}GPU 1: {RIGHT}"


def write_project(folder, source):
    (folder / "user.hip").write_text(source)
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(user LANGUAGES CXX)\n"
        "find_package(andesite REQUIRED COMPONENTS primitives)\n"
        "add_executable(user)\nandesite_device_sources(user SOURCES user.hip)\n"
    )


def compilers():
    yield pytest.param(HIP_COMPILER, "gfx942,gfx1201", id="clang")
    if hipcc := os.environ.get("ANDESITE_TEST_HIPCC"):
        yield pytest.param(hipcc, "gfx90a,gfx1030", id="hipcc")


@pytest.mark.parametrize(("compiler", "targets"), compilers())
def test_one_program_runs_on_both_wave_sizes(installed, tmp_path, compiler, targets):
    variables = {"CMAKE_CXX_COMPILER": compiler, "GPU_TARGETS": targets}
    configure_as_user(EXAMPLE, tmp_path, installed, **variables)
    assert "warning" not in build(tmp_path)
    simulate_on_two(installed, targets, tmp_path / "recurrence")


def test_standard_headers_may_come_first(installed, tmp_path):
    write_project(tmp_path, "#include <algorithm>\nint main() { return std::min(0, 1); }\n")
    variables = {"CMAKE_CXX_COMPILER": HIP_COMPILER, "GPU_TARGETS": "gfx942"}
    configure(tmp_path, tmp_path / "build", CMAKE_PREFIX_PATH=installed, **variables)
    assert "warning" not in build(tmp_path / "build")


if HOPPER:

    def test_nvcc_builds_the_same_source(installed, tmp_path):
        nvcc = BUILD.variable("ANDESITE_CUDA_COMPILER")
        variables = {"CMAKE_CUDA_COMPILER": nvcc, "GPU_TARGETS": HOPPER[0]}
        configure_as_user(EXAMPLE, tmp_path, installed, **variables)
        assert "warning" not in build(tmp_path)
        assert b"sm_90a" in (tmp_path / "recurrence").read_bytes()
        if HOPPER[0] in ON_HARDWARE:
            assert run(tmp_path / "recurrence").startswith(f"GPU 0: {RIGHT}")


@pytest.mark.parametrize(
    ("targets", "says"),
    [
        ("gfx942", "Device code for gfx942 needs clang or hipcc"),
        ("", "name the GPUs, as in -DGPU_TARGETS=gfx942"),
        ("gfx943", "nearest valid name is 'gfx942'"),
        ("sm_90a", "call enable_language(CUDA) first"),
        ("gfx942;sm_90a", "one program is for AMD's GPUs or for NVIDIA's"),
    ],
)
def test_a_choice_that_cannot_work_is_named(installed, tmp_path, targets, says):
    write_project(tmp_path, "")
    variables = {"CMAKE_CXX_COMPILER": "g++", "GPU_TARGETS": targets}
    output = configure(
        tmp_path, tmp_path / "build", CMAKE_PREFIX_PATH=installed, fails=True, **variables
    )
    assert says in output
