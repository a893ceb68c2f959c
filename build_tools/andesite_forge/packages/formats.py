"""The kinds of package file, and the programs that each needs."""

from __future__ import annotations

import functools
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
from andesite_forge.packages import deb, rpm, tarball, versions, wheels
from andesite_forge.packages.payload import Payload
from andesite_forge.steps import say


class Repository(NamedTuple):
    program: str
    write: Callable[[Path, Release], None]
    names: tuple[str, ...]


WRITERS = {TAR: tarball.write, "deb": deb.write, "rpm": rpm.write}
KINDS = (*WRITERS, wheels.KIND)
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
        if kind not in KINDS:
            raise ForgeError(f"'{kind}' is no package format; the choices are {', '.join(KINDS)}")
    return list(dict.fromkeys([TAR, *kinds])) if text else list(KINDS)


def _is_required(text: str, release: Release) -> bool:
    """Only a development build may do without a format, and only if none was named."""
    return bool(text) or not versions.is_development(release.version)


def choose(text: str, release: Release) -> list[str]:
    """Of the formats that each component gets, those that are named, or all."""
    required = _is_required(text, release)
    return [
        kind
        for kind in filter(WRITERS.__contains__, parse(text))
        if kind == TAR or has_program(PACKAGERS[kind], f".{kind} packages", required=required)
    ]


def has_wheels(text: str, release: Release, python: Path, layout: str) -> bool:
    if wheels.KIND not in parse(text):
        return False
    required = _is_required(text, release)
    if layout == wheels.LAYOUT:
        return wheels.can_build(python, "wheels", required=required)
    fault = f"their folders are {wheels.LAYOUT}, and this build's are {layout}"
    if required:
        raise ForgeError(f"there can be no wheels: {fault}; set CPACK_ANDESITE_FORMATS without whl")
    say(f"Leaving out wheels: {fault}.")
    return False


def write_all(
    orders: Iterable[tuple[Payload, str]], folder: Path, wheel_python: Path | None = None
) -> Sequence[Package]:
    """Writes each payload in its format into a folder. Returns a package for each file."""
    writers = dict(WRITERS)
    if wheel_python:
        writers[wheels.KIND] = functools.partial(wheels.write_one, wheel_python)

    def write(order: tuple[Payload, str]) -> Package:
        payload, kind = order
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            made = writers[kind](payload, Path(scratch))
            file = File(made.name, made.stat().st_size, sha256_of(made))
            made.rename(folder / made.name)
        return payload.package._replace(files={kind: file})

    with ThreadPoolExecutor(jobs()) as pool:
        return list(pool.map(write, orders))
