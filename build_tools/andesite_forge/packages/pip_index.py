"""The index that pip reads, as PEP 503 has it."""

from __future__ import annotations

import html
from collections.abc import Iterable, Mapping
from pathlib import Path

from andesite_forge.installing.sources import sha256_of
from andesite_forge.packages.payload import write as write_text

FOLDER = "simple"


def _write_page(folder: Path, links: Mapping[str, str]) -> None:
    anchors = (
        f'<a href="{html.escape(address)}">{html.escape(text)}</a><br>\n'
        for text, address in sorted(links.items())
    )
    head = "<!DOCTYPE html>\n<html>\n<head><title>Andesite</title></head>\n<body>\n"
    write_text(folder / "index.html", "".join([head, *anchors, "</body>\n</html>\n"]))


def write(wheels: Iterable[Path], folder: Path, address: str = "../..") -> None:
    """Into `folder`/simple. The wheels will be at `address`, by default in that same folder."""
    projects: dict[str, dict[str, str]] = {}
    for wheel in wheels:
        links = projects.setdefault(wheel.name.partition("-")[0].replace("_", "-"), {})
        links[wheel.name] = f"{address}/{wheel.name}#sha256={sha256_of(wheel)}"
    _write_page(folder / FOLDER, {name: f"{name}/" for name in projects})
    for name, links in projects.items():
        _write_page(folder / FOLDER / name, links)
