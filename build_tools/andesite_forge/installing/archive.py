"""Reads a tarball without trusting it."""

from __future__ import annotations

import os
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from andesite_forge.errors import ForgeError


def stays_below(name: str) -> bool:
    path = PurePosixPath(name)
    return not path.is_absolute() and ".." not in path.parts


def _fault(member: tarfile.TarInfo) -> str | None:
    if not stays_below(member.name):
        return "lies outside the prefix"
    # A link that never says ".." cannot lead out, whichever other links it passes through.
    if member.issym() and not stays_below(member.linkname):
        return f"is a link to '{member.linkname}', outside its folder"
    if not (member.isfile() or member.isdir() or member.issym()):
        return "is not a file, a folder or a symbolic link"
    return None


@contextmanager
def _opened(file: Path) -> Iterator[tarfile.TarFile]:
    try:
        with tarfile.open(file) as tar:
            yield tar
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise ForgeError(f"{file.name} is not a readable archive: {error}") from error


def checked_paths(file: Path) -> list[str]:
    """The files and links of an archive whose entries all stay inside a prefix."""
    with _opened(file) as tar:
        members = tar.getmembers()
    for member in members:
        if fault := _fault(member):
            raise ForgeError(f"{file.name} is refused: its entry '{member.name}' {fault}")
    return [str(PurePosixPath(member.name)) for member in members if not member.isdir()]


def unpack(file: Path, folder: Path) -> None:
    """Unpacks a checked archive. Files get this user and the umask, and keep only their x bits."""
    with _opened(file) as tar:
        for member in tar:
            if member.isdir():
                continue
            path = folder / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            if member.issym():
                path.symlink_to(member.linkname)
            elif data := tar.extractfile(member):
                path.touch(0o777 if member.mode & 0o100 else 0o666, exist_ok=False)
                with path.open("wb") as copy:
                    shutil.copyfileobj(data, copy)
                    copy.flush()
                    os.fsync(copy.fileno())  # some file systems only now say that they are full
