"""A project of one host source and two kernels, for tests of the build's own rules."""

import re

from andesite_forge.machine import SOURCE_DIR

_LISTS = f"""
cmake_minimum_required(VERSION 3.25)
project(andesite-small LANGUAGES CXX)
set(BUILD_TESTING OFF CACHE BOOL "")
set(ANDESITE_TARGETS_DIR [[{SOURCE_DIR}/shared/targets]])
include([[{SOURCE_DIR}/cmake/AndesiteBuild.cmake]])
add_executable(host host.cpp)
andesite_add_code_objects(left SOURCE left.hip)
andesite_add_code_objects(right SOURCE right.hip)
"""
COMPILES = 3


def write(folder):
    folder.mkdir(parents=True)
    (folder / "CMakeLists.txt").write_text(_LISTS)
    (folder / "host.cpp").write_text("int main() {}\n")
    for side in ("left", "right"):
        (folder / f"{side}.hpp").write_text("constexpr int value = 1;\n")
        (folder / f"{side}.hip").write_text(
            f'#include "{side}.hpp"\n'
            f'extern "C" __attribute__((global)) void {side}(int* out) {{ *out = value; }}\n'
        )
    return folder


def cache_hits(stats_log):
    """How many compiles ccache served, by its CCACHE_STATSLOG."""
    return len(re.findall(r"^(direct|preprocessed)_cache_hit$", stats_log.read_text(), re.M))
