"""Reads a list of changed files, and tells which subprojects they select."""

from __future__ import annotations

import codecs
import posixpath
import re
from collections.abc import Iterable, Iterator

from andesite_forge import subprojects

_STATUS = re.compile(r"^[ACDMRTUX]\d*\t")  # of `git diff --name-status`
_SHORTENED_RENAME = re.compile(r"(.*)\{(.*) => (.*)\}(.*)")


def _unquoted(name: str) -> str:
    """git writes a name that has unusual bytes as a C string."""
    if not re.fullmatch(r'"([^\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*"', name):
        return name
    escaped = name[1:-1].encode("utf-8")
    return escaped.decode("unicode_escape").encode("latin-1").decode("utf-8", "replace")


def _names(line: str) -> Iterator[str]:
    """Both the old and the new name of a renamed file."""
    for field in _STATUS.sub("", line).split("\t"):
        if found := _SHORTENED_RENAME.fullmatch(field):
            yield from (found[1] + middle + found[4] for middle in (found[2], found[3]))
        else:
            yield from re.split(r" [-=]> ", field)


def parse(data: bytes) -> list[str]:
    """Takes one path a line, as any of git's listings and any editor writes them."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if wide else "utf-8", "replace").replace("\ufeff", "")
    names = (name.strip() for line in re.split(r"[\r\n\0]", text) for name in _names(line.strip()))
    return list(dict.fromkeys(posixpath.normpath(_unquoted(name)) for name in names if name))


def _is_documentation(path: str) -> bool:
    return path.startswith("docs/") or path.endswith(".md")


def select(paths: Iterable[str]) -> tuple[list[str], str]:
    """The subprojects to test, and why."""
    owners = {path: subprojects.owner(path) for path in paths if not _is_documentation(path)}
    if not owners:
        return [], "nothing but documentation changed"
    if unknown := [path for path, owner in owners.items() if owner is None]:
        return list(subprojects.graph()), f"{unknown[0]!r} belongs to no one subproject"
    changed = [name for name in subprojects.graph() if name in owners.values()]
    return subprojects.affected_by(changed), f"{', '.join(changed)} changed"
