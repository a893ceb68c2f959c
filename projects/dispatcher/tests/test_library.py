"""libandesite as a file, and its headers as other compilers and languages see them."""

import os
import re
import subprocess
from pathlib import Path

import pytest

LIBRARY = os.environ["ANDESITE_TEST_LIBRARY"]
SANITIZER = os.environ["ANDESITE_TEST_SANITIZER"]
INCLUDE = Path(__file__).parents[1] / "include"
C_HEADERS = "".join(header.read_text() for header in INCLUDE.glob("andesite/*.h"))


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_exactly_the_functions_of_the_headers_are_exported():
    declared = set(re.findall(r"^ANDESITE_API [^(]*?(\w+)\(", C_HEADERS, re.MULTILINE))
    exported = output_of("nm", "--dynamic", "--defined-only", "--format=posix", LIBRARY)
    names = {line.split()[0].split("@")[0] for line in exported.splitlines()}
    assert "andesite_gemm_launch" in declared
    assert {name for name in names if not re.fullmatch(r"ANDESITE_\d+", name)} == declared


def test_it_has_a_soname_and_needs_no_gpu_runtime_or_other_package():
    dynamic = output_of("readelf", "--dynamic", LIBRARY)
    assert "[libandesite.so.1]" in dynamic
    needed = set(re.findall(r"NEEDED.*\[(.+?)[.-]", dynamic))
    assert "libc" in needed
    assert ("libasan" in needed or "libclang_rt" in needed) == bool(SANITIZER)
    needed -= {"libasan", "libclang_rt"}
    assert needed <= {"ld", "libc", "libm", "libdl", "libpthread", "libgcc_s", "libstdc++"}


@pytest.mark.parametrize(
    ("header", "flags"),
    [
        # Padding would let a caller's garbage pass for a member that is added later.
        ("andesite.h", "-x c -std=c99 -Wpadded -Wstrict-prototypes"),
        ("andesite.h", "-x c++ -std=c++11"),
        ("blas.h", "-x c -std=c99 -Wstrict-prototypes"),
        ("andesite.hpp", "-x c++ -std=c++17 -fno-exceptions -fno-rtti -Wshadow -Wconversion"),
    ],
)
def test_a_header_compiles_alone_and_without_warnings(header, flags):
    uses = [
        f"{name.lower()} {name.lower()}_value = {name}_INIT;"
        for name in re.findall(r"#define (\w+)_INIT", C_HEADERS)
    ]
    assert len(uses) >= 5
    strict = ["-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", f"-I{INCLUDE}", "-"]
    subprocess.run(
        [os.environ["ANDESITE_TEST_COMPILER"], *flags.split(), *strict],
        input="\n".join([f"#include <andesite/{header}>", *uses, ""]),
        text=True,
        check=True,
    )
