"""Finds what a build lacks on this machine, and installs only that."""

from __future__ import annotations

import importlib.util
import os
import re
import shutil
import ssl
from collections.abc import Callable, Sequence
from pathlib import Path

from andesite_forge import apt, steps

LLVM_VERSION = 22
CLANG_FORMAT = f"clang-format-{LLVM_VERSION}"
CLANG_TIDY = f"clang-tidy-{LLVM_VERSION}"

# Debian's package, and how to see that this machine has its contents from any source.
Needs = dict[str, Callable[[], bool]]


def _program(*names: str) -> Callable[[], bool]:
    return lambda: any(shutil.which(name) for name in names)


def _header(name: str) -> Callable[[], bool]:
    own = filter(None, os.environ.get("CMAKE_PREFIX_PATH", "").split(os.pathsep))
    prefixes = [*own, "/usr/local", "/usr"]
    return lambda: any(Path(prefix, "include", name).is_file() for prefix in prefixes)


def _has_cmake() -> bool:
    if not shutil.which("cmake"):
        return False
    version = re.findall(r"\d+", steps.output_of(["cmake", "--version"]))
    return [int(part) for part in version[:2]] >= [3, 25]


def has_ensurepip() -> bool:
    return importlib.util.find_spec("ensurepip") is not None


def _has_certificates() -> bool:
    paths = ssl.get_default_verify_paths()
    return bool(paths.cafile or (paths.capath and any(Path(paths.capath).glob("*.0"))))


DEVICE_COMPILER: Needs = {
    f"clang-{LLVM_VERSION}": _program(f"clang++-{LLVM_VERSION}"),
    f"lld-{LLVM_VERSION}": _program(f"ld.lld-{LLVM_VERSION}"),
}

BUILDING: Needs = {
    "g++": _program("g++"),
    "cmake": _has_cmake,
    "ninja-build": _program("ninja"),
    "ccache": _program("ccache"),
    **DEVICE_COMPILER,
    f"clang-tools-{LLVM_VERSION}": _program(f"clang-offload-bundler-{LLVM_VERSION}"),
    f"llvm-{LLVM_VERSION}-dev": _header(f"llvm-{LLVM_VERSION}/llvm/MC/MCInst.h"),
    "libamdhip64-dev": _header("hip/hip_runtime_api.h"),
    "libcli11-dev": _header("CLI/CLI.hpp"),
    "libfmt-dev": _header("fmt/core.h"),
    "libgmock-dev": _header("gmock/gmock.h"),
    "libgtest-dev": _header("gtest/gtest.h"),
    "libxxhash-dev": _header("xxhash.h"),
    "libzstd-dev": _header("zstd.h"),
    "nlohmann-json3-dev": _header("nlohmann/json.hpp"),
    "python3-pytest": _program("pytest-3", "pytest"),
    "zlib1g-dev": _header("zlib.h"),
}

# Other people's code, which the simulator and the primitives are tested against.
OUTSIDE: Needs = {
    "hipcc": _program("hipcc"),
    "librocprim-dev": _header("rocprim/rocprim.hpp"),
    "librocrand-dev": _header("rocrand/rocrand.h"),
}

# For what comes from PyPI and conda-forge: a minimal Debian has neither pip nor a trust store.
DOWNLOADING: Needs = {"python3-venv": has_ensurepip, "ca-certificates": _has_certificates}

LINTING: Needs = {
    CLANG_FORMAT: _program(CLANG_FORMAT),
    CLANG_TIDY: _program(CLANG_TIDY),
    **DOWNLOADING,
}


def missing(needs: Needs) -> list[str]:
    return [package for package, is_present in needs.items() if not is_present()]


def install(packages: Sequence[str], logs: Path) -> None:
    if packages:
        steps.say(f"This machine lacks: {' '.join(packages)}")
        apt.install(packages, logs)


def provide(needs: Needs, logs: Path) -> None:
    install(missing(needs), logs)
