"""Remembers each clean result of clang-tidy or clang-format by the contents of all that it read."""

from __future__ import annotations

import functools
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from andesite_forge.machine import SOURCE_DIR, cache_dir


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else "missing"


class CleanResults:
    """A `key` is text that holds all else that a result depends on, such as the command."""

    def __init__(self, build: Path, tool: str = "clang-tidy") -> None:
        self._build = build
        self._digest_at_start = functools.cache(_digest)
        self._folder = cache_dir() / tool
        self._folder.mkdir(parents=True, exist_ok=True)

    def _portable(self, text: str) -> str:
        """Without the places of this checkout and build, so that others share its results."""
        return text.replace(str(self._build), "<build>").replace(str(SOURCE_DIR), "<source>")

    def _local(self, name: str) -> Path:
        return Path(name.replace("<build>", str(self._build)).replace("<source>", str(SOURCE_DIR)))

    def _record(self, key: str) -> Path:
        return self._folder / hashlib.sha256(self._portable(key).encode()).hexdigest()

    def recall(self, key: str) -> list[Path] | None:
        """The files that a clean run read, if none has changed. A damaged record is a miss."""
        try:
            digests = json.loads(self._record(key).read_text(encoding="utf-8"))
            files = {self._local(name): digest for name, digest in digests.items()}
            is_current = all(self._digest_at_start(file) == files[file] for file in files)
        except (OSError, ValueError, AttributeError):
            return None
        return list(files) if files and is_current else None

    def remember(self, key: str, files: Sequence[Path], start: float) -> None:
        # A file that was edited while clang-tidy ran has not been checked as it is now.
        digests = {self._portable(str(file)): _digest(file) for file in files}
        if all(file.stat().st_mtime < start for file in files):
            self._record(key).write_text(json.dumps(digests), encoding="utf-8")
