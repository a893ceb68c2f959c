"""The directions of dependency in docs/architecture.md, against the sources and the build."""

import re
import shutil

import pytest

from andesite_forge.machine import SOURCE_DIR
from layers import Checkout
from support import BUILD, SUBPROJECTS, configure

OURS = Checkout(SOURCE_DIR)


@pytest.mark.parametrize(
    ("find", "known"),
    [
        (OURS.includes, {("kernels", "device"), ("simulator", "targets"), ("device", "runtime")}),
        (OURS.imports, {("python", "python"), ("build_tools", "targets")}),
        (
            lambda: OURS.links(BUILD.folder / "tests/links.json"),
            {("dispatcher", "kernels"), ("primitives", "device"), ("simulator", "targets")},
        ),
    ],
    ids=["includes", "imports", "links"],
)
def test_each_part_uses_only_what_the_graph_grants_it(find, known):
    uses = list(find())
    assert OURS.violations(uses) == []
    assert {(OURS.owner(use.user), OURS.owner(use.used)) for use in uses} >= known


def test_the_graph_is_what_the_page_says():
    page = (SOURCE_DIR / "docs/architecture.md").read_text()
    names = {row["path"]: name for name, row in SUBPROJECTS.items()}
    listed = [names[path] for path in re.findall(r"^\| `((?:shared|projects)/\w+)` ", page, re.M)]
    assert sorted(listed) == sorted(SUBPROJECTS)
    for place, name in enumerate(listed):
        assert OURS.granted(name) <= set(listed[: place + 1])
        assert ("simulator" in OURS.granted(name)) == (name == "simulator")
    assert OURS.granted("simulator", to_tests=True) == {"simulator", "targets"}
    assert "kernels" not in OURS.granted("primitives", to_tests=True)
    assert "primitives" not in OURS.granted("kernels", to_tests=True)


@pytest.fixture
def planted(tmp_path):
    """A checkout with our graph, and only the given files."""

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        (tmp_path / "cmake").mkdir()
        shutil.copy(SOURCE_DIR / "cmake/subprojects.json", tmp_path / "cmake")
        return Checkout(tmp_path)

    return write


NUMBERS = "shared/device/include/andesite/device/numbers.hpp"
WAVE = "projects/simulator/src/core/wave.hpp"
HARNESS = "shared/runtime/testing/include/andesite/runtime/gpu_test.hpp"
PACKAGE = "projects/python/src/andesite/__init__.py"
PLAN = "build_tools/andesite_forge/__init__.py"


@pytest.mark.parametrize(
    ("user", "line", "used", "is_allowed"),
    [
        ("projects/kernels/a.cpp", '#include "andesite/device/numbers.hpp"', NUMBERS, True),
        ("projects/simulator/a.cpp", "# include <andesite/device/numbers.hpp>", NUMBERS, False),
        (
            "projects/simulator/tests/a.hip",
            '#include "andesite/device/numbers.hpp"',
            NUMBERS,
            False,
        ),
        ("projects/kernels/a.hpp", '#include "../simulator/src/core/wave.hpp"', WAVE, False),
        ("projects/kernels/tests/a.cpp", '#include "core/wave.hpp"', WAVE, True),
        ("projects/kernels/a.cpp", '#include "andesite/runtime/gpu_test.hpp"', HARNESS, False),
        ("shared/targets/a.py", "def f():\n    import andesite.torch", PACKAGE, False),
        ("build_tools/a.py", "from andesite import gemm", PACKAGE, False),
        ("projects/python/src/andesite/a.py", "import os, andesite_forge", PLAN, False),
    ],
)
def test_a_use_against_the_direction_is_found(planted, user, line, used, is_allowed):
    checkout = planted({user: line, used: ""})
    (use,) = [*checkout.includes(), *checkout.imports()]
    assert (use.user, use.used) == (user, used)
    assert checkout.is_allowed(use) == is_allowed


def test_a_link_against_the_direction_is_found(planted, tmp_path):
    top = f"""
        cmake_minimum_required(VERSION 3.25)
        project(planted LANGUAGES NONE)
        include([[{SOURCE_DIR}/cmake/AndesiteHost.cmake]])
        include([[{SOURCE_DIR}/tests/LinkGraph.cmake]])
        add_subdirectory(projects/primitives)
        add_subdirectory(projects/kernels)
        andesite_write_link_graph(links.json)"""
    lower = "add_library(scan INTERFACE)\nadd_library(andesite::detail::scan ALIAS scan)"
    upper = """add_library(gemm INTERFACE)
        target_link_libraries(gemm INTERFACE m $<BUILD_INTERFACE:andesite::detail::scan>)"""
    lists = {".": top, "projects/primitives": lower, "projects/kernels": upper}
    checkout = planted({f"{folder}/CMakeLists.txt": text for folder, text in lists.items()})
    configure(tmp_path, tmp_path / "build")
    assert checkout.violations(checkout.links(tmp_path / "links.json")) == [
        "projects/kernels/gemm links projects/primitives/scan"
    ]
