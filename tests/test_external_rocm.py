"""An outside project gets HIP's own headers and device libraries where the compiler can use them.

The libraries are ROCm 6's. No package here has its headers, so this ROCm's are a few lines long.
"""

import math
from pathlib import Path

import pytest

import external_project
from andesite_forge.machine import SOURCE_DIR
from support import BUILD, build, run

LIBRARIES = Path(BUILD.variable("ANDESITE_TEST_ROCM6_DIR"), "lib/amdgcn/bitcode")
PROGRAM = """
#include <hip/hip_runtime.h>
#include <cstdio>

__global__ void apply(float* x) { *x = erff(*x); }

int main() {
  float x = IN_THEIR_HEADER, *device = nullptr;
  hipMalloc(&device, sizeof x);
  hipMemcpy(device, &x, sizeof x, hipMemcpyHostToDevice);
  apply<<<1, 1>>>(device);
  hipMemcpy(&x, device, sizeof x, hipMemcpyDeviceToHost);
  std::printf("%.9f", x);
}
"""


def test_a_kernel_calls_the_device_math_library(tmp_path):
    source = external_project.write(tmp_path)
    (source / "erf.hip").write_text(PROGRAM)
    (source / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(erf LANGUAGES CXX)\n"
        "find_package(andesite REQUIRED COMPONENTS external)\n"
        "add_executable(erf)\nandesite_add_kernels(erf SOURCES erf.hip)\n"
    )
    rocm = tmp_path / "rocm"
    headers = rocm / "include/hip"
    headers.mkdir(parents=True)
    (rocm / "share/hip").mkdir(parents=True)
    (rocm / "share/hip/version").write_text(
        "HIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=4\nHIP_VERSION_PATCH=0\n"
    )
    (headers / "hip_version.h").write_text(
        "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 4\n"
    )
    (headers / "hip_runtime_api.h").symlink_to(
        SOURCE_DIR / "cmake/external/api/hip/hip_runtime_api.h"
    )
    (headers / "hip_runtime.h").write_text(
        "#include <hip/hip_runtime_api.h>\n#define IN_THEIR_HEADER 0.5\n"
    )

    flags = f"--rocm-path={rocm} --rocm-device-lib-path={LIBRARIES}"
    variables = {"ANDESITE_HIP_INCLUDE_DIR": rocm / "include", "ANDESITE_HIP_FLAGS": flags}
    external_project.configure(source, "build", GPU_TARGETS="gfx942", **variables)
    build(source / "build")
    simulator = [source / "andesite/bin/andesite-sim", "--target", "gfx942", "--"]
    assert float(run(*simulator, source / "build/bin/erf")) == pytest.approx(
        math.erf(0.5), abs=2e-7
    )
