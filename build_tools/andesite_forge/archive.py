"""Reads a package without trusting it."""

from __future__ import annotations

import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from andesite_forge.errors import ForgeError
from andesite_forge.index import sha256_of


def _stays_below(name: str) -> bool:
    path = PurePosixPath(name)
    return not path.is_absolute() and ".." not in path.parts


def _fault(member: tarfile.TarInfo) -> str | None:
    if not _stays_below(member.name):
        return "lies outside the prefix"
    # A link that never says ".." cannot lead out, whichever other links it passes through.
    if member.issym() and not _stays_below(member.linkname):
        return f"is a link to '{member.linkname}', outside its folder"
    if not (member.isfile() or member.isdir() or member.issym()):
        return "is not a file, a folder or a symbolic link"
    return None


@contextmanager
def checked(file: Path, sha256: str) -> Iterator[tarfile.TarFile]:
    """Opens an archive that has this sum, and only entries that stay inside a prefix."""
    if not file.is_file():
        raise ForgeError(f"{file} is missing, though the index beside it lists it")
    with file.open("rb") as stream:
        if (found := sha256_of(stream)) != sha256:
            raise ForgeError(
                f"{file} is damaged, or from another build: its SHA-256 sum is {found},"
                f" and the index has {sha256}"
            )
        stream.seek(0)
        try:
            tar = tarfile.open(fileobj=stream)  # noqa: SIM115 (only `stream` needs closing)
            members = tar.getmembers()
        except (tarfile.TarError, EOFError, zlib.error) as error:
            raise ForgeError(f"{file} is not a readable archive: {error}") from error
        for member in members:
            if fault := _fault(member):
                raise ForgeError(f"{file} is refused: its entry '{member.name}' {fault}")
        yield tar


def unpack(tar: tarfile.TarFile, folder: Path) -> None:
    """Unpacks a checked archive. Files get this user and the umask, and keep only their x bits."""
    for member in tar:
        path = folder / member.name
        if member.isdir():
            path.mkdir(parents=True, exist_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if member.issym():
            path.symlink_to(member.linkname)
        elif data := tar.extractfile(member):
            path.touch(0o777 if member.mode & 0o100 else 0o666, exist_ok=False)
            with path.open("wb") as file:
                shutil.copyfileobj(data, file)
