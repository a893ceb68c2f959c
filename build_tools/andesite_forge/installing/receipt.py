"""The installer's record of what a prefix holds."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from andesite_forge.installing import archive, index
from andesite_forge.installing.index import Index
from andesite_forge.installing.sources import sha256_of

PATH = "share/andesite/installed.json"


def fingerprint(path: Path) -> str:
    """Stands for the contents of a file or a link; empty if there is neither."""
    if path.is_symlink():
        return f"-> {os.readlink(path)}"
    return sha256_of(path) if path.is_file() else ""


@dataclass(frozen=True)
class Receipt:
    index: Index
    contents: Mapping[str, Mapping[str, str]]  # by package and path, the fingerprint

    def is_intact(self, name: str, prefix: Path) -> bool:
        return all(fingerprint(prefix / path) == was for path, was in self.contents[name].items())

    def copies(self) -> dict[str, str]:
        """Without plain packages, a sanitizer's files also take their place: {copy: original}."""
        variant = min(package.variant for package in self.index.packages.values())
        folder = f"{index.variant_folder(variant)}/"
        originals = (path for paths in self.contents.values() for path in paths)
        return {path.removeprefix(folder): path for path in originals if path.startswith(folder)}

    def paths(self) -> list[str]:
        originals = (path for paths in self.contents.values() for path in paths)
        return [*originals, *self.copies(), PATH]

    def to_json(self) -> str:
        contents = dict(sorted(self.contents.items()))
        return index.to_json(self.index.to_fields() | {"contents": contents})


def read(prefix: Path) -> Receipt | None:
    if not (prefix / PATH).exists():
        return None
    with index.reading((prefix / PATH).read_bytes(), prefix / PATH) as fields:
        held, contents = index.from_fields(fields), index.field(fields, "contents", dict)
        if not held.packages:
            raise ValueError("it lists no package")
        receipt = Receipt(held, {name: index.field(contents, name, dict) for name in held.packages})
        for path in receipt.paths():
            if not archive.stays_below(path):
                raise ValueError(f"'{path}' lies outside the prefix")
        return receipt
