"""Relocatable tarballs. They have no top folder, so that all unpack into one prefix."""

from __future__ import annotations

import gzip
import tarfile
from pathlib import Path

from andesite_forge.packages.payload import Payload, entries, normalize


def write(payload: Payload, scratch: Path) -> Path:
    root, release = scratch / "root", payload.release
    payload.copy_to(root)
    normalize(root, release.time)
    file = scratch / f"{payload.package.name}-{release.version}-{release.machine}.tar.gz"

    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = "root"
        return member

    with (
        gzip.GzipFile(file, "wb", compresslevel=6, mtime=0) as stream,
        tarfile.open(fileobj=stream, mode="w", format=tarfile.GNU_FORMAT) as tar,
    ):
        for path in entries(root):
            tar.add(path, str(path.relative_to(root)), recursive=False, filter=anonymous)
    return file
