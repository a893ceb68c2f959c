"""A package's files, as the writer of each format takes them."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from andesite_forge.installing.index import Package, Release, variant_folder
from andesite_forge.machine import SOURCE_DIR
from andesite_forge.packages import binaries, components


class Payload(NamedTuple):
    package: Package
    release: Release
    maintainer: str
    tree: Path | None = None  # a metapackage has none
    needs: Mapping[str, Sequence[str]] = {}  # the system's libraries, with symbol versions
    notice: str = ""  # the licence of an outside subproject

    def copy_to(self, prefix: Path) -> None:
        """Lays the files out below a prefix, with the package's own copyright file."""
        if self.tree:
            shutil.copytree(self.tree, prefix / variant_folder(self.package.variant), symlinks=True)
        write(self.docs(prefix) / "copyright", self.copyright_text())

    def copyright_text(self) -> str:
        license_text = (SOURCE_DIR / "LICENSE").read_text(encoding="utf-8")
        return components.copyright_text(self.package, license_text, self.notice)

    def public_sonames(self) -> dict[str, list[str]]:
        """The libraries that the system's loader finds, with their symbol versions."""
        if not self.tree or self.package.variant:
            return {}
        return binaries.offers(
            each for each in binaries.host_binaries(self.tree) if _is_public(each, self.tree)
        )

    def docs(self, prefix: Path) -> Path:
        return prefix / "share/doc" / self.package.name


def _is_public(binary: Path, tree: Path) -> bool:
    return "andesite" not in str(binary.parent.relative_to(tree))


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def entries(root: Path) -> list[Path]:
    return sorted(root.rglob("*"))


def normalize(root: Path, seconds: int) -> None:
    """Removes what the umask and the clock have left on these files."""
    for path in (root, *entries(root)):
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
        os.utime(path, (seconds, seconds), follow_symlinks=False)
