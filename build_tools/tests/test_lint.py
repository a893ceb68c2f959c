"""The real clang-tidy, over a small build with host and device code."""

import os
import subprocess

import pytest

from andesite_forge import lint, tidy, tidy_cache, units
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
    for module in (lint, tidy, tidy_cache, units):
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


@pytest.fixture
def check_sources(tmp_path, monkeypatch):
    """Lints sources that have the same flags. Returns how often clang-tidy ran for it."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(units, "SOURCE_DIR", tmp_path)
    (tmp_path / "build").mkdir()
    (tmp_path / "empty.hpp").touch()
    runs, real = [], tidy._Linter._run
    monkeypatch.setattr(tidy._Linter, "_run", lambda *both: runs.append(both) or real(*both))

    def run(*texts):
        sources = [tmp_path / f"{number}.cpp" for number in range(len(texts))]
        for source, text in zip(sources, texts):
            source.write_text(text)
            os.utime(source, (0, 0))
        runs.clear()
        batch = [units.Unit(source, ("-std=c++20",), "") for source in sources]
        tidy.check(batch, [], tmp_path / "build", tmp_path)
        return len(runs)

    return run


def test_sources_are_joined_and_remembered_apart(check_sources):
    assert check_sources("int a;", "int b;", "int c;") == 1
    assert check_sources("int a;", "int b;", "int c;") == 0
    assert check_sources("int a;", "int b;") == 0
    assert check_sources("int a;", "int c;", "int c;") == 1


def test_source_that_uses_its_using_declarations_is_joined(check_sources):
    assert check_sources("int a;", "#include <cstddef>\nusing std::size_t;\nsize_t b;") == 1


def test_name_that_two_sources_use_is_no_fault(check_sources):
    assert check_sources(CLEAN, "int b;", CLEAN, "int d;") == 3


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        (FAULTY, "misc-redundant-expression"),
        ("int f(int unused) { return 0; }", "misc-unused-parameters"),
        ("namespace n { int f(); }\nusing n::f;", "misc-unused-using-decls"),
        ("namespace n {\nint f();\n}\nusing n::f;\nint g = 1;  // f", "misc-unused-using-decls"),
        ("namespace n {\nint f();\n}\nusing n::f;\nint g = n::f();", "misc-unused-using-decls"),
        ('#include "empty.hpp"\n#include "empty.hpp"\n', "readability-duplicate-include"),
        (f"#ifndef HIDDEN\n{FAULTY}#endif\n", "misc-redundant-expression"),
    ],
)
def test_joining_hides_no_fault(check_sources, text, finding):
    for _ in ("with an empty cache", "and again"):
        with pytest.raises(ForgeError, match=rf"/2.cpp:\d+:\d+: error: .*{finding}"):
            check_sources("#define HIDDEN\n", "int b;", text, "int d;")


@pytest.mark.parametrize("damage", ["", "{", "{}", "[]", "null", '{"\\u0000": 1}'])
def test_damaged_record_is_a_miss(check_sources, tmp_path, damage):
    check_sources("int a;")
    (record,) = (tmp_path / "andesite/clang-tidy").iterdir()
    record.write_text(damage)
    assert check_sources("int a;") == 1


def test_format_is_checked_again_when_the_file_or_the_style_changes(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(lint, "SOURCE_DIR", tmp_path)

    def runs_for(style, text):
        for name, content in {".clang-format": f"PointerAlignment: {style}", "a.cpp": text}.items():
            (tmp_path / name).write_text(f"{content}\n")
            os.utime(tmp_path / name, (0, 0))
        capsys.readouterr()
        lint.check_text([tmp_path / "a.cpp"], tmp_path / "logs")
        return "clang-format" in capsys.readouterr().out

    assert [runs_for("Left", "int* a;") for _ in range(2)] == [True, False]
    for style, text in [("Left", "int *a;"), ("Right", "int* a;")] * 2:
        with pytest.raises(ForgeError, match="clang-format-violations"):
            runs_for(style, text)


def test_actionlint_reads_the_workflows(tmp_path, monkeypatch):
    monkeypatch.setattr(lint, "SOURCE_DIR", tmp_path)
    workflow = tmp_path / ".github/workflows/ci.yml"
    workflow.parent.mkdir(parents=True)
    job = "{runs-on: ubuntu-latest, steps: [run: 'echo ${{ github.head_ref }}']}"
    workflow.write_text(f"on: pull_request\njobs:\n  one: {job}\n")
    with pytest.raises(ForgeError, match=r"github\.head_ref. is potentially untrusted"):
        lint.check_text(lint.source_files([tmp_path]), tmp_path)


def test_what_forge_wrote_is_not_linted(tmp_path, monkeypatch):
    monkeypatch.setattr(lint, "SOURCE_DIR", tmp_path)
    for name in ("own.py", "dist/andesite-install.py", "build/CMakeCache.txt", "build/made.cpp"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert lint.source_files([tmp_path]) == [tmp_path / "own.py"]
