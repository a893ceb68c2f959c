"""Which linter sees which files."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from andesite_forge import conda, environments, steps
from andesite_forge.errors import ForgeError
from andesite_forge.machine import SOURCE_DIR, cache_dir
from andesite_forge.setup import CLANG_FORMAT
from andesite_forge.tidy_cache import CleanResults

_CPP_SUFFIXES = frozenset({".c", ".cpp", ".cu", ".cuh", ".h", ".hip", ".hpp"})
_PYTHON_SCRIPTS = frozenset({SOURCE_DIR / "build_tools" / "forge"})
# The Python package and its users. Other Python runs wherever forge does, and imports no NumPy.
_OF_THE_PACKAGE = ("benchmarks/pytorch/", "examples/", "projects/python/")
# A folder that holds one of these was made by a tool.
_TOOL_MARKS = (
    "CMakeCache.txt",
    "pyvenv.cfg",
    "conda-meta",
    "lib/cmake/andesite",
    "andesite-install.py",
)


def _is_python(file: Path) -> bool:
    return file.suffix == ".py" or file in _PYTHON_SCRIPTS


def _is_workflow(file: Path) -> bool:
    return file.parts[-3:-1] == (".github", "workflows") and file.suffix in (".yml", ".yaml")


def cpp_files(files: Iterable[Path]) -> list[Path]:
    return [file for file in files if file.suffix in _CPP_SUFFIXES]


def _walk(top: Path) -> Iterator[Path]:
    # Not `git ls-files`: a source tarball has no git.
    for parent, folders, names in os.walk(top):
        folders[:] = [
            name
            for name in folders
            if (name == ".github" or not name.startswith("."))
            and not any(Path(parent, name, mark).exists() for mark in _TOOL_MARKS)
        ]
        yield from (Path(parent, name) for name in names)


def source_files(paths: Iterable[Path]) -> list[Path]:
    """The C++, Python and workflow files among these files and folders."""
    files: set[Path] = set()
    for path in (path.resolve() for path in paths):
        if not path.exists():
            raise ForgeError(f"{path} does not exist")
        if not path.is_relative_to(SOURCE_DIR):
            raise ForgeError(f"{path} is outside {SOURCE_DIR}")
        files.update(_walk(path) if path.is_dir() else [path])
    sources = sorted([*cpp_files(files), *filter(_is_python, files), *filter(_is_workflow, files)])
    if not sources:
        raise ForgeError("there is no C++, Python or workflow file to lint")
    return sources


def _check_format(files: Sequence[Path], logs: Path, fix: bool) -> None:
    """Runs clang-format on the files that have changed since they passed."""
    clean, start = CleanResults(logs, "clang-format"), time.time()
    tool = steps.output_of([CLANG_FORMAT, "--version"])
    if changed := [file for file in files if not clean.recall(f"{tool}{file}")]:
        names = [file.relative_to(SOURCE_DIR) for file in changed]
        command: list[str | Path] = [CLANG_FORMAT, "-i" if fix else "--dry-run", "--Werror", *names]
        steps.run("clang-format", command, logs / "clang-format.log", cwd=SOURCE_DIR)
    for file in changed:
        clean.remember(f"{tool}{file}", [file, SOURCE_DIR / ".clang-format"], start)


def check_text(files: Sequence[Path], logs: Path, *, fix: bool = False) -> None:
    """Runs the linters that need no build, and reports the findings of all."""
    names = [file.relative_to(SOURCE_DIR) for file in files]
    python = [name for name in names if _is_python(SOURCE_DIR / name)]
    typed = [name for name in python if "tests" not in name.parts and name.name != "conftest.py"]

    linters: dict[str, list[str | Path]] = {}
    if python:
        module: list[str | Path] = [environments.tools_python(logs), "-m"]
        ruff = [*module, "ruff"]
        linters["ruff format"] = [*ruff, "format", "-n", *([] if fix else ["--diff"]), *python]
        linters["ruff check"] = [*ruff, "check", "-n", "--fix" if fix else "--no-fix", *python]
        mypy = [*module, "mypy", "--cache-dir", cache_dir() / "mypy"]
        package = [name for name in typed if name.as_posix().startswith(_OF_THE_PACKAGE)]
        if tools := [name for name in typed if name not in package]:
            linters["mypy"] = [*mypy, *tools]
        if package:
            oldest = ["--python-version=3.10", f"--python-executable={conda.oldest_python(logs)}"]
            linters["mypy for Python 3.10"] = [*mypy, *oldest, *package]
    if workflows := list(filter(_is_workflow, names)):
        conda.provide_program("actionlint", logs)
        # Each step is one forge command, so there is no script for its helpers to read.
        linters["actionlint"] = ["actionlint", "-shellcheck=", "-pyflakes=", *workflows]

    findings = []
    if cpp := cpp_files(files):
        try:
            _check_format(cpp, logs, fix)
        except ForgeError as error:
            findings.append(str(error))
    for name, command in linters.items():
        try:
            steps.run(name, command, logs / f"{name.replace(' ', '-')}.log", cwd=SOURCE_DIR)
        except ForgeError as error:
            findings.append(str(error))
    if findings:
        advice = [] if fix else ["`forge lint --fix` mends the formatting."]
        raise ForgeError("\n\n".join([*findings, *advice]))
