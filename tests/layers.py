"""Finds what each part of a checkout uses, and which of that cmake/subprojects.json forbids."""

import ast
import json
import os
import re
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from andesite_forge import lint

_INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.*?)[">]', re.MULTILINE)
FORGE = "build_tools"
# Where a Python module can be imported from, other than beside its user.
_PYTHON_ROOTS = (FORGE, "projects/python/src", "shared/targets", "tests")


class Use(NamedTuple):
    user: str  # a path in the checkout
    used: str  # the same
    how: str


def _is_for_tests(path):
    return bool({"tests", "testing"} & set(PurePosixPath(path).parts))


class Checkout:
    def __init__(self, top):
        self.top = top
        self.graph = json.loads((top / "cmake/subprojects.json").read_text())
        # forge is no subproject, but it too has a layer: just above the table of targets.
        self.graph[FORGE] = {"path": FORGE, "depends": ["targets"], "test_depends": []}
        folders = [row["path"] for row in self.graph.values()] + ["tests"]
        files = (file for folder in folders for file in (top / folder).rglob("*") if file.is_file())
        self.files = sorted(file.relative_to(top) for file in files)

    def owner(self, path):
        rows = self.graph.items()
        return next((name for name, row in rows if f"{path}/".startswith(f"{row['path']}/")), None)

    def granted(self, name, *, to_tests=False):
        """A subproject, and all that it may use, directly or not."""
        row = self.graph[name]
        direct = row["depends"] + (row["test_depends"] if to_tests else [])
        return {name}.union(*map(self.granted, direct))

    def includes(self):
        by_name = defaultdict(list)
        for file in self.files:
            by_name[file.name].append(file)
        for file in filter(self.owner, lint.cpp_files(self.files)):
            for name in _INCLUDE.findall((self.top / file).read_text()):
                beside = Path(os.path.normpath(file.parent / name))
                found = [each for each in by_name[beside.name] if f"/{each}".endswith(f"/{name}")]
                # A bare name that is not beside its user may be the system's.
                found = [beside] if (self.top / beside).is_file() else found if "/" in name else []
                own = [each for each in found if self.owner(each) == self.owner(file)]
                yield from (Use(str(file), str(each), "includes") for each in own or found)

    def imports(self):
        for file in (each for each in self.files if each.suffix == ".py" and self.owner(each)):
            for node in ast.walk(ast.parse((self.top / file).read_text())):
                names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
                if isinstance(node, ast.ImportFrom) and not node.level:
                    names = [node.module]
                for module in (name.partition(".")[0] for name in names):
                    own = [each for each in file.parents if self.owner(each) == self.owner(file)]
                    places = (
                        Path(folder, name)
                        for folder in (*own, *_PYTHON_ROOTS)
                        for name in (f"{module}.py", f"{module}/__init__.py")
                    )
                    if found := next((each for each in places if (self.top / each).exists()), None):
                        yield Use(str(file), str(found), "imports")

    def links(self, file):
        """From the output of andesite_write_link_graph()."""
        targets = json.loads(file.read_text())

        def path(name):
            folder = targets[name]["folder"]
            return f"{folder}/testing/{name}" if name == "andesite-testing" else f"{folder}/{name}"

        for name, row in targets.items():
            # What the top folder makes, such as the one copy of fmt, is in no layer.
            used = (path(each) for each in row["uses"] if not each.startswith("andesite-fmt"))
            yield from (Use(path(name), each, "links") for each in used if self.owner(path(name)))

    def is_allowed(self, use):
        for_tests = _is_for_tests(use.user)
        if _is_for_tests(use.used) and not for_tests:
            return False
        # The tests of the wheels read the build and its packages as forge does.
        helpers = {FORGE} if for_tests and use.how == "imports" else set()
        return (
            self.owner(use.used) in self.granted(self.owner(use.user), to_tests=for_tests) | helpers
        )

    def violations(self, uses):
        return [f"{use.user} {use.how} {use.used}" for use in uses if not self.is_allowed(use)]
