"""Which host sources the superbuild compiles as one."""

import subprocess
import sys
from pathlib import Path

import pytest

from andesite_forge.machine import SOURCE_DIR


def private(code):
    return f"namespace n {{\nnamespace {{\n{code}\n}}\n}}\n"


@pytest.fixture
def batches(tmp_path):
    """The batches of sources that are named by their numbers."""

    def plan(*texts):
        sources = [tmp_path / f"{number}.cpp" for number in range(len(texts))]
        for source, text in zip(sources, texts):
            source.write_text(text)
        planner = [sys.executable, SOURCE_DIR / "cmake/join_sources.py", "--headers", tmp_path]
        lines = subprocess.check_output([*planner, "--target", "name", *sources], text=True)
        return [[int(Path(p).stem) for p in line.split("|")[1:]] for line in lines.splitlines()]

    return plan


@pytest.mark.parametrize(
    "text",
    [
        private("int twice(int x) { return 2 * x; }"),
        private(
            "template <class T, int n = 2>\n[[nodiscard]] std::array<T, n> make() { return {}; }"
        ),
        private("constexpr std::array sizes{1'000, 2};"),
        private('const char* braces = "}}";  // }\nint later = 0;'),
        private("struct Thing final : Base<int> { int member; };"),
        private("enum { red };"),
        private("bool operator==(A, A) { return true; }"),
        private("TEST(Suite, Name) {}"),
        "static int count() { return 0; }\n",
        "constexpr int limit = 3;\n",
        "#define WORD 1\n",
    ],
)
def test_what_cannot_be_repeated_keeps_sources_apart(batches, text):
    assert batches(text, text) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (private("TEST(Suite, One) { int local; }"), private("TEST(Suite, Two) { int local; }")),
        (private("using Byte = unsigned char;"),) * 2,
        (private("using other::Spec;"),) * 2,
        ("int shared() { return 1; }", "int user() { return shared(); }"),
        (private("int size;"), 'int of(V v) { return v.size() + length("size"); }  // size'),
    ],
)
def test_other_sources_are_joined(batches, first, second):
    assert batches(first, second) == [[0, 1]]


@pytest.mark.parametrize(
    "leak", ["int half(int x) { return x / 2; }", "using other::half;", "using namespace other;"]
)
def test_source_goes_before_one_that_would_change_its_meaning(batches, leak):
    assert batches(private(leak), "double quarter() { return half(half(1)); }") == [[1, 0]]


def test_private_name_is_kept_from_a_header_that_declares_it(batches, tmp_path):
    (tmp_path / "outer.hpp").write_text('#include "inner.hpp"\n')
    (tmp_path / "inner.hpp").write_text("namespace n {\nstruct Thing;\n}\n")
    assert batches(private("struct Thing {};"), '#include "outer.hpp"\n') == []


def test_batches_are_even_and_bounded(batches):
    assert [len(batch) for batch in batches(*[""] * 26)] == [9, 9, 8]
