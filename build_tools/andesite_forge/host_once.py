"""The halves of `forge dist`: the host part alone, and the targets' parts with its tools."""

from __future__ import annotations

import shutil
from pathlib import Path

from andesite_forge import steps
from andesite_forge.build import BuildTree
from andesite_forge.installing.install import install


def variables(
    tree: BuildTree, host_only: bool, host_from: Path | None, sanitizer: str
) -> dict[str, str]:
    """What tells CMake which part to build. Unpacks the host packages of `host_from` for it."""
    prefix = tree.folder / "host-part"
    if host_from:
        with steps.step(f"Unpack the host packages of {host_from}"):
            shutil.rmtree(prefix, ignore_errors=True)
            install([str(host_from)], prefix, targets="", sanitizer=sanitizer)
    return {
        "ANDESITE_HOST_ONLY": "ON" if host_only else "OFF",
        "ANDESITE_HOST_PREFIX": str(prefix) if host_from else "",
    }
