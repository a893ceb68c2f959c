"""Runs clang-tidy, and remembers each clean result by the contents of all that it read."""

from __future__ import annotations

import functools
import hashlib
import json
import re
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from andesite_forge import steps
from andesite_forge.errors import ForgeError
from andesite_forge.machine import SOURCE_DIR, cache_dir, jobs
from andesite_forge.setup import CLANG_TIDY
from andesite_forge.units import Unit, is_handwritten

_CONFIG = SOURCE_DIR / ".clang-tidy"
_INCLUDED = re.compile(r"^\.+ (.*)\n", re.MULTILINE)  # what -H prints
_SHOWN_LINES = 80


class _Result(NamedTuple):
    read: list[Path]
    findings: str
    was_cached: bool


class _Linter:
    def __init__(self, build: Path) -> None:
        self._build = build
        self._tool = steps.output_of([CLANG_TIDY, "--version"]) + _CONFIG.read_text("utf-8")
        self._digest = functools.cache(self._digest_of)
        self._cache = cache_dir() / "clang-tidy"
        self._cache.mkdir(parents=True, exist_ok=True)

    @staticmethod
    def _digest_of(file: Path) -> str:
        return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else "missing"

    def _portable(self, text: str) -> str:
        """Without the places of this checkout and build, so that others share its results."""
        return text.replace(str(self._build), "<build>").replace(str(SOURCE_DIR), "<source>")

    def _local(self, name: str) -> Path:
        return Path(name.replace("<build>", str(self._build)).replace("<source>", str(SOURCE_DIR)))

    def _recall(self, record: Path) -> list[Path] | None:
        try:
            digests = json.loads(record.read_text(encoding="utf-8"))
        except (OSError, ValueError):
            return None
        files = {self._local(name): digest for name, digest in digests.items()}
        return list(files) if all(self._digest(file) == files[file] for file in files) else None

    def _remember(self, record: Path, files: Sequence[Path], start: float) -> None:
        # A file that was edited while clang-tidy ran has not been checked as it is now.
        digests = {self._portable(str(file)): self._digest_of(file) for file in files}
        if all(file.stat().st_mtime < start for file in files):
            record.write_text(json.dumps(digests), encoding="utf-8")

    def check(self, unit: Unit) -> _Result:
        command = [CLANG_TIDY, "--quiet", f"--config-file={_CONFIG}"]
        if not is_handwritten(unit.source, self._build):
            # A file of kernels is whole sources joined, each with its own includes.
            command += ["--checks=-readability-duplicate-include"]
        command += [str(unit.source), "--", *unit.flags, "-H", "-Wno-unknown-warning-option"]

        key = self._portable("\n".join([self._tool, *command]))
        record = self._cache / hashlib.sha256(key.encode()).hexdigest()
        if (read := self._recall(record)) is not None:
            return _Result(read, "", was_cached=True)

        start = time.time()
        done = subprocess.run(
            command, cwd=self._build, capture_output=True, text=True, errors="replace", check=False
        )
        headers = {(self._build / name).resolve() for name in _INCLUDED.findall(done.stderr)}
        read = [unit.source, *headers]
        if done.returncode != 0:
            findings = done.stdout or _INCLUDED.sub("", done.stderr)
            where = f"{unit.source} ({unit.target or 'host'}): status {done.returncode}"
            return _Result(read, f"{where}\n{findings}", was_cached=False)
        self._remember(record, read, start)
        return _Result(read, "", was_cached=False)


def check(units: Sequence[Unit], files: Sequence[Path], build: Path, logs: Path) -> None:
    """Lints the units, and says which of `files` none of them read."""
    linter = _Linter(build)
    results: list[_Result] = []
    with steps.step("clang-tidy") as progress, ThreadPoolExecutor(jobs()) as pool:
        for unit, result in zip(units, pool.map(linter.check, units)):
            results.append(result)
            progress.news = f"[{len(results)}/{len(units)}] {unit.source.name}"
        cached = sum(result.was_cached for result in results)
        progress.show(f"    {len(units)} translation units, {cached} unchanged since they passed")
        read = {file for result in results for file in result.read}
        if unread := [str(file.relative_to(SOURCE_DIR)) for file in files if file not in read]:
            progress.show(f"    not checked, as this build does not use them: {' '.join(unread)}")

        if findings := "".join(result.findings for result in results):
            log = logs / "clang-tidy.log"
            logs.mkdir(parents=True, exist_ok=True)
            log.write_text(findings, encoding="utf-8")
            shown = "\n".join(findings.splitlines()[:_SHOWN_LINES])
            raise ForgeError(f"clang-tidy found faults:\n\n{shown}\n\nAll of them are in {log}")
