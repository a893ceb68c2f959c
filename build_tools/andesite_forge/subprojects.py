"""The build's own dependency graph: cmake/subprojects.json, and the outside subprojects."""

from __future__ import annotations

import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from andesite_forge.errors import ForgeError, UsageError
from andesite_forge.machine import SOURCE_DIR

EXTERNAL = "ANDESITE_EXTERNAL"  # in the environment, and for CMake
# The suites in tests/ and build_tools/tests/, which need every subproject.
WHOLE_SUITES = ("distribution", "forge")


class Subproject(NamedTuple):
    path: str  # from the top of the checkout; an outside subproject's is absolute
    depends: list[str]
    test_depends: list[str]
    license: str = ""  # only an outside subproject has its own

    @property
    def is_external(self) -> bool:
        return bool(self.license)

    @property
    def folder(self) -> Path:
        return SOURCE_DIR / self.path


def declarations() -> str:
    """The files and folders that declare outside subprojects, as a CMake list."""
    entries = (each.strip() for each in re.split(r"[;\r\n]", os.environ.get(EXTERNAL, "")))
    return ";".join(filter(None, entries))


def read(file: Path) -> dict[str, Subproject]:
    return {
        name: Subproject(row["path"], row["depends"], row["test_depends"], row.get("license", ""))
        for name, row in json.loads(file.read_bytes()).items()
    }


def _declared(entries: str) -> dict[str, Subproject]:
    """The declarations are CMake code, so the build's own module reads and checks them."""
    if not shutil.which("cmake"):
        raise ForgeError(f"reading {EXTERNAL} needs cmake, and there is none; try `forge setup`")
    with tempfile.TemporaryDirectory(prefix="andesite-") as scratch:
        file, module = Path(scratch, "graph.json"), SOURCE_DIR / "cmake" / "AndesiteGraph.cmake"
        command = ["cmake", f"-D{EXTERNAL}={entries}", f"-DOUTPUT={file}", "-P", str(module)]
        done = subprocess.run(command, capture_output=True, errors="replace", check=False)
        if done.returncode != 0:
            error = done.stderr.partition("Call Stack")[0]
            own = rf"(?s).*CMake Error at [^\n]*{module.name}:\d+ \(message\):"
            raise ForgeError(" ".join(re.sub(own, "", error).split()))
        return read(file)


@functools.cache
def _graph(entries: str) -> dict[str, Subproject]:
    ours = read(SOURCE_DIR / "cmake" / "subprojects.json")
    return ours | _declared(entries) if entries else ours


def graph() -> dict[str, Subproject]:
    """Ours in the order of their layers, and then the outside ones."""
    return _graph(declarations())


def owner(path: str | Path) -> str | None:
    """Of a path that is absolute, or starts at the top of the checkout."""
    file = Path(os.path.normpath(SOURCE_DIR / path))
    folders = {row.folder: name for name, row in graph().items()}
    # git names a submodule that has changed by its folder.
    if file in folders and graph()[folders[file]].is_external:
        return folders[file]
    # An outside subproject may have the checkout in its folder, but does not own it.
    below = (each for each in file.parents if each in folders or each == SOURCE_DIR)
    return folders.get(next(below, SOURCE_DIR))


def is_external(file: Path) -> bool:
    name = owner(file)
    return name is not None and graph()[name].is_external


def suite(file: Path) -> str:
    """Whose part a file of the checkout is. What no subproject owns goes with a whole suite."""
    path = file.relative_to(SOURCE_DIR).as_posix()
    is_forge = path.startswith(("build_tools/", ".github/"))
    return owner(path) or ("forge" if is_forge else "distribution")


def affected_by(changed: Collection[str]) -> list[str]:
    """These, those that are built from them, and those whose tests use any of either."""
    rebuilt = set(changed)
    while more := {name for name, row in graph().items() if rebuilt & {*row.depends}} - rebuilt:
        rebuilt |= more
    return [name for name, row in graph().items() if rebuilt & {name, *row.test_depends}]


def parse_list(text: str, *, also: Collection[str] = ()) -> list[str]:
    """Subprojects, separated as a LIST is."""
    known = [*graph(), *also]
    names = re.findall(r"[^;,\s]+", text.lower())
    for name in names or [""]:
        if name not in (*known, "all"):
            raise UsageError(f"there is no subproject {name!r}; there are: {', '.join(known)}")
    return [name for name in known if name in names or "all" in names]
