"""Importing the package, and what it says where something is missing."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import andesite
from andesite import _library

MANUAL = Path(__file__).parents[3] / "docs" / "python.md"
PRODUCT = "import andesite, numpy; andesite.gemm(numpy.ones((2, 2)), numpy.ones((2, 2)))"


def python(code, **environment):
    """What it prints, and then the exception that ends it."""
    command, env = [sys.executable, "-c", code], os.environ | environment
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    return (done.stdout + "".join(done.stderr.rpartition("\nandesite.")[1:])).strip()


def test_importing_loads_nothing_else():
    code = "import andesite, sys; print({'torch', 'numpy'} & set(sys.modules))"
    assert python(code, ANDESITE_LIBRARY="/nonexistent") == "set()"


def test_numpy_arrays_need_no_torch():
    assert python(f"{PRODUCT}; import sys; print('torch' in sys.modules)") == "False"


@pytest.mark.parametrize(
    ("library", "message"),
    [("missing.so", "cannot load the library.*ANDESITE_LIBRARY"), ("libc.so", "has no andesite_")],
)
def test_a_wrong_library_is_named(tmp_path, library, message):
    libc = re.search(r"/\S*/libc[.-]\S*", Path("/proc/self/maps").read_text())[0]
    (tmp_path / "libc.so").symlink_to(libc)
    printed = python(PRODUCT, ANDESITE_LIBRARY=str(tmp_path / library))
    assert re.match(f"andesite.Error: .*{message}", printed)
    assert library in printed


def test_without_a_gpu_a_call_fails_but_explain_works():
    hidden = {"LD_PRELOAD": "", "LD_LIBRARY_PATH": ""}
    hidden |= {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
    assert python(PRODUCT, **hidden).startswith("andesite.Error: ")
    code = PRODUCT.replace("andesite.gemm(", "print(andesite.explain(")[:-1]
    assert python(code + ", target='gfx942')['basis'])", **hidden) == "estimate"


def test_the_version_is_the_librarys():
    assert andesite.__version__.startswith(_library.function("version")().decode())


def test_the_manual_has_every_public_name():
    manual = MANUAL.read_text(encoding="utf-8")
    names = [*andesite.__all__, *andesite.epilogue.__all__]
    assert [name for name in names if not re.search(rf"`[\w.]*\b{name}\b", manual)] == []
