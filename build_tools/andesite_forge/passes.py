"""Remembers which tests a build has passed, so that `forge dist` tests only what a target adds.

The memory holds while every file that was built then is as it was. One of them is the source id,
which stands for the tests that are scripts.
"""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from andesite_forge import records
from andesite_forge.errors import ForgeError

FILE_NAME = "passed.json"
_BUILT = ("bin", "lib", "libexec", "share")
_WRITTEN_BY_TESTS = "Testing"


class _Record(NamedTuple):
    files: list[str]  # each one's digest and path
    tests: list[str]


class Passes:
    """Of a build folder, as it is when this is made."""

    def __init__(self, build: Path, logs: Path) -> None:
        self._file = logs / FILE_NAME
        names = (path.relative_to(build) for top in _BUILT for path in (build / top).rglob("*"))
        self._files = {
            f"{hashlib.sha256((build / name).read_bytes()).hexdigest()} {name}"
            for name in names
            if _WRITTEN_BY_TESTS not in name.parts and (build / name).is_file()
        }

    def recall(self) -> list[str]:
        """Nothing, if the record is missing or damaged."""
        try:
            record = records.read(self._file, _Record)
        except (ForgeError, OSError):
            return []
        return record.tests if record.files and self._files.issuperset(record.files) else []

    def remember(self, tests: Collection[str]) -> None:
        records.write(self._file, _Record(sorted(self._files), sorted(tests)))
