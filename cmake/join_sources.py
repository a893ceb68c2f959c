"""Chooses the host sources that compile as one, for AndesiteJoinedSources.cmake.

A source follows another only if it never mentions a name that the other keeps to itself. So equal
names in anonymous namespaces neither clash, nor join each other's overloads. Names are found by
patterns, not by a parser: one too many only costs a compile.
"""

from __future__ import annotations

import argparse
import functools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

# More would save little, and leave the other processors idle at the end of a build.
MOST_JOINED = 12

_COMMENT_OR_LITERAL = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|R"(\w*)\([\s\S]*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\\w+|\\.|[^'\\])'"""
)
_DIRECTIVE = re.compile(r"^ *#(?:.*\\\n)*.*", re.MULTILINE)
_INCLUDE = re.compile(r'^#include ["<](.*?)[">]', re.MULTILINE)
# Macros would reach the next source. A GPU runtime's header declares what our own also do.
_STAYS_ALONE = re.compile(
    r"^ *# *(define|undef|pragma(?! omp| GCC unroll)|include <(hip/|cu[db]))|^int main\(",
    re.MULTILINE,
)
_OPENS_NAMESPACE = re.compile(r"\s*(?:inline )?(?:namespace\b\s*([\w:]*)|(extern))\s*")
_MENTION = re.compile(r"(?<![\w.])(?<!->)(?<!::)[A-Za-z_]\w*")
_BRACKETS = re.compile(r"\[\[.*?\]\]|<[^<>]*>|\b(?:alignas|decltype|__attribute__)\s*\(.*?\)+")
_MACRO = re.compile(r"\s*(?:TYPED_TEST|TEST|INSTANTIATE|ANDESITE)_?\w*\(\s*(\w*)(?:,\s*(\w+))?")
_ALIAS = re.compile(r"(?:using|namespace) (\w+) = .*|using (?:\w*::)+(\w+)")
_BASES_OR_VALUE = re.compile(r"(?<!:):(?!:).*|=[^,]*", re.DOTALL)
_DECLARED = re.compile(r"(?<![\w:])(operator\b|\w+(?=\s*(?:final\b|[(\[,]|$)))")
_HAS_NO_LINKAGE = re.compile(r"\b(?:static|constexpr|inline|struct|class|enum|using)\b|^[^(]*(=|$)")


class _Statement(NamedTuple):
    head: str  # up to its first brace or its semicolon
    body: str
    is_anonymous: bool


def _statements(code: str) -> Iterator[_Statement]:
    """Those at namespace scope."""
    anonymous: list[bool] = []  # for each open namespace
    depth = start = opening = 0
    for found in re.finditer("[{};]", code):
        mark, place = found[0], found.start()
        if depth:
            depth += (mark == "{") - (mark == "}")
            if depth:
                continue
            yield _Statement(code[start:opening], code[opening:place], any(anonymous))
        elif mark == ";":
            yield _Statement(code[start:place], "", any(anonymous))
        elif mark == "}":
            del anonymous[-1:]
        elif namespace := _OPENS_NAMESPACE.fullmatch(code, start, place):
            anonymous.append(not any(namespace.groups()))
        else:
            depth, opening = 1, place
            continue
        start = place + 1


def _names(statement: _Statement) -> set[str]:
    """What a statement declares, without other classes' members."""
    if macro := _MACRO.match(statement.head):  # a suite, or a test of one
        return {".".join(filter(None, macro.groups()))}
    head, count = statement.head.strip(), 1
    while count:
        head, count = _BRACKETS.subn(" ", head)
    declarator, parenthesis, _ = head.partition("(")
    names = set(_DECLARED.findall(_BASES_OR_VALUE.sub("", declarator) + parenthesis))
    if re.search(r"\benum\b(?! class)", head):
        names.update(_MENTION.findall(statement.body))
    return names - {"static_assert", "final", "const", "noexcept", "requires"}


class _File(NamedTuple):
    includes: list[str]
    stays_alone: bool
    code: str
    declared: set[str]
    private: set[str]
    aliases: dict[str, str]  # with the statement of each, which may be repeated
    directives: set[str]  # `using namespace` and the like


@functools.cache
def _read(path: Path) -> _File:
    text = path.read_text(encoding="utf-8", errors="replace")
    code = _DIRECTIVE.sub("", _COMMENT_OR_LITERAL.sub(" ", text))
    file = _File(
        _INCLUDE.findall(text), bool(_STAYS_ALONE.search(text)), code, set(), set(), {}, set()
    )
    for statement in _statements(code):
        head = " ".join(statement.head.split())
        if alias := _ALIAS.fullmatch(head):
            file.aliases[alias[1] or alias[2]] = head.replace("std::", "")
        elif head.startswith("using "):
            file.directives.update([] if head.endswith("_literals") else [head])
        else:
            file.declared.update(names := _names(statement))
            if statement.is_anonymous or _HAS_NO_LINKAGE.search(head):
                file.private.update(names)
    return file


class _Source(NamedTuple):
    path: Path
    file: _File
    mentions: set[str]
    headers: set[Path]

    def disturbs(self, file: _File, names: set[str]) -> bool:
        """Whether some of these names would mean something else in a file, beside this source."""
        aliases = {name for name, _ in self.file.aliases.items() - file.aliases.items()}
        return not (self.file.private.isdisjoint(names) and aliases.isdisjoint(names))

    def may_follow(self, earlier: _Source) -> bool:
        def clashes(source: _Source, headers: set[Path]) -> bool:
            files = map(_read, headers - source.headers)
            return any(source.disturbs(each, {*each.declared, *each.aliases}) for each in files)

        return (
            earlier.file.directives <= self.file.directives
            and not earlier.disturbs(self.file, self.mentions)
            and not clashes(earlier, self.headers)
            and not clashes(self, earlier.headers)
        )


class Planner:
    def __init__(self, include_folders: Sequence[Path]) -> None:
        self._folders = include_folders
        self._included = functools.cache(self._find_included)
        self._on_path = functools.cache(self._find_on_path)

    def _find_on_path(self, name: str) -> list[Path]:
        return [folder / name for folder in self._folders if (folder / name).is_file()]

    def _find_included(self, path: Path) -> set[Path]:
        found: set[Path] = set()
        for name in _read(path).includes:
            if "." in name:  # which no standard header has
                beside = path.parent / name
                found.update([beside.resolve()] if beside.is_file() else self._on_path(name))
        return found

    def _source(self, path: Path) -> _Source:
        headers: set[Path] = set()
        pending = [path]
        while pending:
            new = self._included(pending.pop()) - headers
            headers |= new
            pending += new
        file = _read(path)
        return _Source(path, file, {*_MENTION.findall(file.code), *file.declared}, headers)

    def batches(self, paths: Sequence[Path]) -> list[list[Path]]:
        """Batches of two sources or more, each in the order in which it compiles."""
        sources = [self._source(path) for path in sorted(paths) if not _read(path).stays_alone]
        count = -(-len(sources) // MOST_JOINED)
        batches: list[list[_Source]] = []
        for source in sources:
            roomy = (batch for batch in batches if len(batch) * count < len(sources))
            if not any(_insert(source, batch) for batch in roomy):
                batches.append([source])
        return [[source.path for source in batch] for batch in batches if batch[1:]]


def _insert(source: _Source, batch: list[_Source]) -> bool:
    """Puts the source as late into the batch as it may go, if it may go anywhere."""
    place = next((i for i, each in enumerate(batch) if not source.may_follow(each)), len(batch))
    fits = all(each.may_follow(source) for each in batch[place:])
    if fits:
        batch.insert(place, source)
    return fits


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints a line for each batch: TARGET|SOURCE|...")
    parser.add_argument("--headers", nargs="*", type=Path, default=[], metavar="FOLDER")
    parser.add_argument("--target", nargs="+", action="append", default=[], help="NAME SOURCE...")
    arguments = parser.parse_args()
    planner = Planner(arguments.headers)
    for target, *sources in arguments.target:
        for batch in planner.batches([Path(source) for source in sources]):
            print(target, *batch, sep="|")


if __name__ == "__main__":
    main()
