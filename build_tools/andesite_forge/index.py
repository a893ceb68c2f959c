"""index.json, which says what a folder of packages offers. Files that it does not list are ignored.

CPack runs this module to write it: python3 -m andesite_forge.index FOLDER VERSION [PART PACKAGE]...
where a PART is "host" or a target id.
"""

from __future__ import annotations

import hashlib
import json
import sys
import tarfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, NamedTuple

from andesite_forge.errors import ForgeError

FILE_NAME = "index.json"
FORMAT = 1
HOST = "host"


class Package(NamedTuple):
    file: str
    sha256: str


class Release(NamedTuple):
    """Parts work together only if they come from one release."""

    version: str
    build: str  # a digest of what the host package holds

    def __str__(self) -> str:
        return f"Andesite {self.version} (build {self.build[:12]})"


class Index(NamedTuple):
    release: Release
    packages: dict[str, Package]  # by part

    def to_json(self) -> str:
        packages = [{"part": part, **entry._asdict()} for part, entry in self.packages.items()]
        fields = {"format": FORMAT, **self.release._asdict(), "packages": packages}
        return json.dumps(fields, indent=2) + "\n"


def sha256_of(stream: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while block := stream.read(1 << 20):
        digest.update(block)
    return digest.hexdigest()


def _text(entry: Mapping[str, object], key: str) -> str:
    value = entry[key]
    if not isinstance(value, str) or not value.isprintable() or not value:
        raise ValueError(f"'{key}' is {value!r}")
    return value


def read(file: Path) -> Index:
    try:
        fields = json.loads(file.read_bytes())
        if fields["format"] != FORMAT:
            raise ForgeError(
                f"{file} has format {fields['format']!r}, and this forge reads format {FORMAT};"
                " use the forge of the release that wrote it"
            )
        packages: dict[str, Package] = {}
        for entry in fields["packages"]:
            part, name = _text(entry, "part"), _text(entry, "file")
            if "/" in name:
                raise ValueError(f"'{name}' is not in its folder")
            if part in packages:
                raise ValueError(f"it lists '{part}' twice")
            packages[part] = Package(name, _text(entry, "sha256").lower())
        if HOST not in packages:
            raise ValueError("it lists no host package")
        return Index(Release(_text(fields, "version"), _text(fields, "build")), packages)
    except KeyError as error:
        raise ForgeError(f"{file} is damaged: it lacks {error}") from error
    except (TypeError, ValueError) as error:
        raise ForgeError(f"{file} is damaged: {error}") from error


def _contents_digest(archive: Path) -> str:
    # The archive's own sum would change with the time of packaging.
    lines = []
    with tarfile.open(archive) as tar:
        for member in tar:
            data = tar.extractfile(member) if member.isfile() else None
            lines.append(f"{member.name} {sha256_of(data) if data else member.linkname}")
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()


def _describe(archive: Path) -> Package:
    with archive.open("rb") as stream:
        return Package(archive.name, sha256_of(stream))


def _still_valid(folder: Path, release: Release) -> dict[str, Package]:
    """The packages that an earlier run left, if they belong to the same release."""
    try:
        earlier = read(folder / FILE_NAME)
    except (ForgeError, OSError):
        return {}
    return {
        part: package
        for part, package in earlier.packages.items()
        if earlier.release == release
        and (folder / package.file).is_file()
        and _describe(folder / package.file) == package
    }


def write(folder: Path, version: str, archives: Mapping[str, Path]) -> None:
    """Writes the index and SHA256SUMS of a folder that has these archives, or is about to."""
    release = Release(version, _contents_digest(archives[HOST]))
    packages = _still_valid(folder, release)
    packages |= {part: _describe(archive) for part, archive in archives.items()}
    sums = "".join(f"{package.sha256}  {package.file}\n" for package in packages.values())
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (("SHA256SUMS", sums), (FILE_NAME, Index(release, packages).to_json())):
        draft = folder / f".{name}.new"
        draft.write_text(text, encoding="utf-8")
        draft.replace(folder / name)


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2], dict(zip(sys.argv[3::2], map(Path, sys.argv[4::2]))))
