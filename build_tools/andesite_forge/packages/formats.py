"""The kinds of package file, and the programs that each needs."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from andesite_forge.errors import ForgeError
from andesite_forge.installing.index import TAR, File, Package, Release
from andesite_forge.installing.sources import sha256_of
from andesite_forge.machine import jobs
from andesite_forge.packages import deb, rpm, tarball, versions
from andesite_forge.packages.payload import Payload
from andesite_forge.steps import say


class Repository(NamedTuple):
    program: str
    write: Callable[[Path, Release], None]
    names: tuple[str, ...]


WRITERS = {TAR: tarball.write, "deb": deb.write, "rpm": rpm.write}
PACKAGERS = {"deb": "dpkg-deb", "rpm": "rpmbuild"}
REPOSITORIES = {
    "deb": Repository("apt-ftparchive", deb.write_metadata, deb.METADATA),
    "rpm": Repository("createrepo_c", rpm.write_metadata, rpm.METADATA),
}


def has_program(program: str, purpose: str, *, required: bool) -> bool:
    if shutil.which(program):
        return True
    if required:
        raise ForgeError(f"there is no {program} to make {purpose}; see docs/packages.md")
    say(f"Leaving out {purpose}: there is no {program}.")
    return False


def parse(text: str) -> list[str]:
    """Tarballs are always made: `forge install` takes them."""
    kinds = re.findall(r"[^;,\s]+", text.lower())
    for kind in kinds:
        if kind not in WRITERS:
            raise ForgeError(f"'{kind}' is no package format; the choices are {', '.join(WRITERS)}")
    return list(dict.fromkeys([TAR, *kinds]))


def choose(text: str, release: Release) -> list[str]:
    """Those that are named, or all. Only a development build may do without some."""
    required = bool(text) or not versions.is_development(release.version)
    return [
        kind
        for kind in (parse(text) if text else WRITERS)
        if kind == TAR or has_program(PACKAGERS[kind], f".{kind} packages", required=required)
    ]


def write_all(orders: Iterable[tuple[Payload, str]], folder: Path) -> Sequence[Package]:
    """Writes each payload in its format into a folder. Returns a package for each file."""

    def write(order: tuple[Payload, str]) -> Package:
        payload, kind = order
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            made = WRITERS[kind](payload, Path(scratch))
            file = File(made.name, made.stat().st_size, sha256_of(made))
            made.rename(folder / made.name)
        return payload.package._replace(files={kind: file})

    with ThreadPoolExecutor(jobs()) as pool:
        return list(pool.map(write, orders))
