"""The tools that come from conda-forge, and how forge's commands come to find them."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from andesite_forge import environments
from andesite_forge.machine import SOURCE_DIR

_TOOLCHAIN = SOURCE_DIR / "build_tools" / "toolchain.txt"
_PACKAGE_OF = {
    "act": "act",
    "actionlint": "actionlint",
    "cmark-gfm": "cmark-gfm",
    "ctest": "cmake",
    "redis-server": "redis-server",
    "rpmbuild": "rpm-tools",
}


def _search_first(variable: str, folder: Path) -> None:
    rest = filter(None, os.environ.get(variable, "").split(os.pathsep))
    os.environ[variable] = os.pathsep.join(dict.fromkeys([str(folder), *rest]))


def _make_self_contained(prefix: Path) -> None:
    """By conda's rules, a program finds libstdc++ through an RPATH into the environment.

    Without these two files g++ writes no RPATH, which it gets wrong in a path with spaces, and
    links libstdc++ statically.
    """
    for name in ("specs", "libstdc++.so"):
        for file in prefix.glob(f"lib/gcc/*/*/{name}"):
            file.unlink()


def has_toolchain() -> bool:
    return environments.has_conda_prefix("toolchain", environments.specs_in(_TOOLCHAIN))


def use_toolchain(logs: Path) -> Path:
    """Puts the compilers, libraries and linters before the machine's own. Returns their prefix."""
    specs = environments.specs_in(_TOOLCHAIN)
    prefix = environments.conda_prefix("toolchain", specs, logs, _make_self_contained)
    _search_first("PATH", prefix / "bin")
    _search_first("CMAKE_PREFIX_PATH", prefix)
    os.environ.update(CC=str(prefix / "bin" / "gcc"), CXX=str(prefix / "bin" / "g++"))
    # ccache would know a compiler by its time stamp, which here is the time of the set-up.
    os.environ.setdefault("CCACHE_COMPILERCHECK", "content")
    return prefix


def use_nvcc(logs: Path) -> None:
    # clang-tidy reads a header of cuRAND before any CUDA source.
    prefix = environments.conda_prefix("cuda", ["cuda-nvcc-impl 13.0.88.*", "libcurand-dev"], logs)
    _search_first("PATH", prefix / "bin")
    os.environ["CUDA_PATH"] = str(next(prefix.glob("targets/*")))
    os.environ.setdefault("CCACHE_COMPILERCHECK", "content")


def hip_runtime(logs: Path) -> Path:
    """A real ROCm 6 runtime, for the tests to open, and ROCm's device libraries."""
    packages = ["hip-runtime-amd 6.3.*", "rocm-device-libs 6.4.*"]
    return environments.conda_prefix("hip", packages, logs)


def oldest_python(logs: Path) -> Path:
    """The oldest Python that the package serves, for mypy and for a test of the wheel."""
    packages = ["python 3.10.*", "numpy 2.2.6.*", "ml_dtypes 0.5.4.*"]
    return environments.conda_prefix("oldest-python", packages, logs) / "bin" / "python"


def torch_python(logs: Path) -> Path:
    """A Python with all that the package's tests use."""
    packages = ["python 3.12.*", "pytorch-cpu 2.13.0.*", "numpy 2.5.4.*", "ml_dtypes 0.5.4.*"]
    packages += ["matplotlib-base 3.11.*", "pytest 9.1.1.*", "pip 26.2.1.*", "auditwheel 6.*"]
    return environments.conda_prefix("pytorch", packages, logs) / "bin" / "python"


def provide_program(name: str, logs: Path) -> None:
    """Puts a program on the path, if the machine has none. It needs no root."""
    if not shutil.which(name):
        prefix = environments.conda_prefix(name, [_PACKAGE_OF[name]], logs)
        os.environ["PATH"] += f"{os.pathsep}{prefix / 'bin'}"
