"""Tells scikit-build-core the version of the sources in the current folder; see pyproject.toml."""

from __future__ import annotations

import email
from pathlib import Path

from andesite_forge.packages import versions


def dynamic_metadata(settings: object, project: object) -> dict[str, str]:
    source = Path.cwd()
    if (stated := source / "PKG-INFO").exists():
        return {"version": email.message_from_bytes(stated.read_bytes())["Version"]}
    base = (source / "VERSION").read_text(encoding="utf-8").strip()
    return {"version": versions.for_pip(base, versions.DEVELOPMENT, versions.commit_time(source))}
