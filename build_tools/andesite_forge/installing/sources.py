"""Folders and URLs that offer packages."""

from __future__ import annotations

import hashlib
import http.client
import os
import re
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator, Sequence
from pathlib import Path

from andesite_forge.errors import ForgeError
from andesite_forge.installing import index
from andesite_forge.installing.index import File, Index

PATIENCE_SECONDS = 60
_MAX_INDEX_BYTES = 16 << 20
_BLOCK_BYTES = 1 << 20


def sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()


class Source:
    def __init__(self, place: str) -> None:
        place = re.sub(rf"(?<=/){re.escape(index.FILE_NAME)}$", "", place)
        if place.lower().startswith("file://"):
            place = urllib.request.url2pathname(urllib.parse.urlsplit(place).path)
        self._is_url = bool(re.match(r"\w+://", place))
        self.place = place if self._is_url else os.path.expanduser(place)
        if self._is_url and not re.match("https?:", place, re.IGNORECASE):
            raise ForgeError(f"{place} is neither a folder nor an http or https address")
        if not self._is_url and not os.path.isdir(self.place):
            raise ForgeError(f"{place} is not a folder; name the one that `forge dist` filled")
        if not self._is_url and not Path(self.place, index.FILE_NAME).is_file():
            raise ForgeError(f"{place} has no {index.FILE_NAME}; `forge dist` writes one")
        data = b"".join(self._blocks(index.FILE_NAME, _MAX_INDEX_BYTES))
        self.index = index.parse(data, self._address(index.FILE_NAME))

    def _address(self, name: str) -> str:
        return f"{self.place.rstrip('/')}/{name}"

    def _blocks(self, name: str, limit: int) -> Iterator[bytes]:
        address = self._address(name)
        try:
            with (
                urllib.request.urlopen(address.replace(" ", "%20"), timeout=PATIENCE_SECONDS)
                if self._is_url
                else open(address, "rb")
            ) as stream:
                size = 0
                while block := stream.read(_BLOCK_BYTES):
                    size += len(block)
                    if size > limit:
                        raise ForgeError(f"{address} is damaged: it has more than {limit} bytes")
                    yield block
        except (OSError, ValueError, http.client.HTTPException) as error:
            cause = error.reason if type(error) is urllib.error.URLError else error
            cause = getattr(cause, "strerror", None) or cause
            raise ForgeError(f"cannot read {address}: {cause}") from error

    def fetch(self, file: File, to: Path) -> None:
        """Copies a file, and checks the copy against the index."""
        with to.open("wb") as copy:
            copy.writelines(self._blocks(file.name, file.size))
        address = self._address(file.name)
        if (size := to.stat().st_size) != file.size:
            raise ForgeError(f"{address} was cut short: it gave {size} of {file.size} bytes")
        if (found := sha256_of(to)) != file.sha256:
            raise ForgeError(
                f"{address} is damaged, or from another build: its SHA-256 sum is {found},"
                f" and the index has {file.sha256}"
            )


class Offer:
    """What some sources have together. They must be of one release."""

    def __init__(self, places: Sequence[str]) -> None:
        self._sources = [Source(place) for place in places]
        self.index: Index = self._sources[0].index
        for number, source in enumerate(self._sources):
            for earlier in self._sources[:number]:
                if conflict := earlier.index.conflict_with(source.index):
                    raise ForgeError(f"{earlier.place} and {source.place} do not mix: {conflict}")
            self.index = self.index.with_packages(source.index.packages.values())

    def __str__(self) -> str:
        return " with ".join(source.place for source in self._sources)

    def fetch(self, file: File, to: Path) -> None:
        next(source for source in self._sources if file in source.index.files()).fetch(file, to)
