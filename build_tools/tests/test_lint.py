"""The real clang-tidy, over a small build with host and device code."""

import subprocess

import pytest

from andesite_forge import lint, tidy, units
from andesite_forge.errors import ForgeError
from andesite_forge.machine import SOURCE_DIR

CLEAN = "inline int value(int x) { return x; }\n"
FAULTY = "inline int value(int x) { return x == x; }\n"
PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(andesite-linted LANGUAGES CXX)
set(BUILD_TESTING OFF CACHE BOOL "")
set(ANDESITE_TARGETS_DIR "{root}/shared/targets")
include("{root}/cmake/AndesiteBuild.cmake")
add_library(host STATIC host.cpp)
andesite_add_code_objects(device SOURCE device.hip)
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    # .clang-tidy reports on headers below a folder with this name.
    source = tmp_path_factory.mktemp("with space") / "projects"
    source.mkdir()
    (source / "CMakeLists.txt").write_text(PROJECT.format(root=SOURCE_DIR))
    (source / "host.cpp").write_text('#include "host.hpp"\n')
    (source / "device.hip").write_text('#ifdef __AMDGCN__\n#include "device.hpp"\n#endif\n')
    for header in ("host.hpp", "device.hpp", "unused.hpp"):
        (source / header).write_text(CLEAN)
    build = source / "build"
    subprocess.run(
        ["cmake", "-S", source, "-B", build, "-GNinja", "-DGPU_TARGETS=gfx120X"], check=True
    )
    return source


@pytest.fixture
def check(project, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for module in (lint, tidy, units):
        monkeypatch.setattr(module, "SOURCE_DIR", project)

    def run(path=project):
        files, build = lint.source_files([path]), project / "build"
        tidy.check(units.units_that_reach(files, build), files, build, tmp_path)
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("name", ["host.hpp", "device.hpp"])
def test_cache_hides_no_fault(project, check, name):
    assert "2 translation units, 0 unchanged" in check()
    assert "2 translation units, 2 unchanged" in check()
    (project / name).write_text(FAULTY)
    for path in (project, project / name):
        with pytest.raises(ForgeError, match=rf"{name}:1:.*misc-redundant-expression"):
            check(path)
    (project / name).write_text(CLEAN)
    assert "1 translation units, 1 unchanged" in check(project / name)


def test_file_that_nothing_uses_is_named(check):
    assert "not checked, as this build does not use them: unused.hpp\n" in check()
