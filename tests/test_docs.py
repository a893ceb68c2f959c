"""Holds the fenced blocks of README.md and docs/ to the product.

cpp, c    With main(), a program: it is built against the package and run on a simulated gfx942.
          Without, an excerpt of a source file.
cmake     An excerpt of a CMake file.
yaml      An excerpt of a workflow.
console   Each `$` line is run. The lines below it must be among its output, in order; `...` stands
          for any text. A command may fail only if some of its output is shown.
sh        Too slow to run, but forge must accept each of its command lines.
python    Those of a page run in order, as one program, on a simulated gfx942.

Python blocks, and sessions that call `python`, get the environment that has the wheels.
"""

import functools
import os
import re
import shlex
import subprocess
import textwrap
from pathlib import Path

import pytest

from andesite_forge import cli, lint
from andesite_forge.machine import SOURCE_DIR
from support import BUILD, LIBDIR, launcher, run

PAGES = sorted([*SOURCE_DIR.glob("README.md"), *(SOURCE_DIR / "docs").glob("*.md")])
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMPILERS = {"cpp": ["g++", "-std=c++20"], "c": ["gcc", "-std=c11"]}


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    for found in FENCE.finditer(text):
        yield text.count("\n", 0, found.start()) + 1, found[2], textwrap.dedent(found[3])


def calls_python(language, code):
    return language == "console" and re.search(r"^\$ (.* )?python3? ", code, re.MULTILINE)


def blocks():
    for page in PAGES:
        for line, language, code in blocks_of(page):
            if language not in ("text", "json", "python") and not calls_python(language, code):
                yield pytest.param(language, code, id=f"{page.name}:{line}")


def python_examples():
    for page in PAGES:
        program = ""
        for line, language, code in blocks_of(page):
            if language == "python":  # on the lines that it has in the page
                program += "\n" * (line - program.count("\n")) + code
            elif calls_python(language, code):
                yield pytest.param(language, code, id=f"{page.name}:{line}")
        if program:
            yield pytest.param("python", program, id=page.name)


def squeezed(text):
    return " ".join(text.split())


def check_program(language, code, prefix, folder):
    (folder / f"main.{language}").write_text(code)
    compiler, libraries = COMPILERS[language], prefix / LIBDIR
    flags = ["-Wall", "-Werror", f"-I{prefix}/include", "-MD", "-c"]
    run(*launcher(prefix, folder), *compiler, *flags, f"main.{language}", cwd=folder)
    run(*compiler, "main.o", f"-L{libraries}", "-landesite", f"-Wl,-rpath,{libraries}", cwd=folder)
    run(prefix / "bin/andesite-sim", "--target", "gfx942", "--", folder / "a.out")


@functools.cache
def source_texts(language):
    sources = lint.cpp_files(lint.source_files([SOURCE_DIR]))
    if language == "cmake":
        names = ("CMakeLists.txt", "subproject.cmake")
        sources = {source.with_name(name) for source in sources for name in names}
    elif language == "yaml":
        sources = [file for file in lint.source_files([SOURCE_DIR]) if file.suffix == ".yml"]
    return [squeezed(file.read_text(encoding="utf-8")) for file in sources if file.exists()]


def check_excerpt(language, code):
    excerpt = squeezed(code)
    assert any(excerpt in text for text in source_texts(language)), (
        "no source file has this excerpt"
    )


def check_session(code, prefix, folder):
    for name in ("build_tools", "examples"):
        (folder / name).symlink_to(SOURCE_DIR / name)
    env = os.environ | {"PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    before, *exchanges = re.split(r"^\$ ", code.replace("\\\n", ""), flags=re.MULTILINE)
    assert exchanges
    assert not before
    for exchange in exchanges:
        command, *shown = exchange.strip().splitlines()
        done = subprocess.run(
            ["bash", "-c", f"exec 2>&1; {command}"],
            cwd=folder,
            env=env,
            capture_output=True,
            text=True,
            check=False,
        )
        assert shown or done.returncode == 0, f"{command}\n{done.stdout}"
        unread = iter(map(squeezed, done.stdout.splitlines()))
        for line in filter(lambda line: line not in ("", "..."), map(squeezed, shown)):
            pattern = ".*".join(re.escape(part.strip()) for part in line.split("..."))
            found = any(re.fullmatch(pattern, actual) for actual in unread)
            assert found, f"`{command}` did not print\n{line}\nbut\n{done.stdout}"


def check_script(code):
    run("bash", "-n", "-c", code)
    for line in code.replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line, comments=True) or [""]
        # What `native` means depends on the reader's machine.
        if program.endswith("forge"):
            cli.parser().parse_args([word.replace("native", "gfx942") for word in arguments])


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """What the pages presume, whatever else this build has: an installation for gfx942 alone."""
    prefix = tmp_path_factory.mktemp("installed for gfx942")
    for component in ("runtime", "development", "tools", "simulator", "device-gfx942"):
        run("cmake", "--install", BUILD.folder, "--prefix", prefix, "--component", component)
    return prefix


@pytest.mark.parametrize(("language", "code"), blocks())
def test_block(installed, tmp_path, language, code):
    if language == "console":
        check_session(code, installed, tmp_path)
    elif language == "sh":
        check_script(code)
    elif language in COMPILERS and re.search(r"\bmain\(", code):
        check_program(language, code, installed, tmp_path)
    else:
        assert language in ("cmake", "yaml", *COMPILERS), "say what kind of block this is"
        check_excerpt(language, code)


@pytest.mark.parametrize(("language", "code"), list(python_examples()))
def test_python_example(tmp_path, language, code):
    venv = Path(os.environ["ANDESITE_TEST_VENV"])
    if language == "console":
        check_session(code, venv, tmp_path)
    else:
        (tmp_path / "page.py").write_text(code, encoding="utf-8")
        simulator = [venv / "bin/andesite-sim", "--target", "gfx942", "--"]
        run(*simulator, venv / "bin/python", "page.py", cwd=tmp_path)


def prose_of(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!\w+:)([^)#]+)", prose_of(page))
    assert [link for link in links if not (page.parent / link).exists()] == []


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_name_headings_that_exist(page):
    links = re.findall(r"\]\((?!\w+:)([^)#]*)#([^)]*)", prose_of(page))
    assert [
        f"{file}#{anchor}"
        for file, anchor in links
        if anchor not in anchors_of(page.parent / (file or page.name))
    ] == []
