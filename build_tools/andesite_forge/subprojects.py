"""The build's own dependency graph, cmake/subprojects.json."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from andesite_forge.errors import UsageError
from andesite_forge.machine import SOURCE_DIR

# The suites in tests/ and build_tools/tests/, which need every subproject.
WHOLE_SUITES = ("distribution", "forge")


class Subproject(NamedTuple):
    path: str
    depends: list[str]
    test_depends: list[str]


@functools.cache
def graph() -> dict[str, Subproject]:
    rows = json.loads((SOURCE_DIR / "cmake" / "subprojects.json").read_bytes())
    return {name: Subproject(*map(row.get, Subproject._fields)) for name, row in rows.items()}


def owner(path: str) -> str | None:
    return next((name for name, row in graph().items() if path.startswith(f"{row.path}/")), None)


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
