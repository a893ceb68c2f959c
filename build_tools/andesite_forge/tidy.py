"""Runs clang-tidy on what has changed since it last passed.

Most of its time goes into the system's headers, so sources with the same flags are joined and read
them once, in the build's own batches if it has any. A joined run can only acquit: what it objects
to, if only because two sources use one name, is linted again alone.
"""

from __future__ import annotations

import re
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from andesite_forge import steps
from andesite_forge.errors import ForgeError
from andesite_forge.machine import SOURCE_DIR, jobs
from andesite_forge.setup import CLANG_TIDY
from andesite_forge.tidy_cache import CleanResults
from andesite_forge.units import Unit, is_handwritten

_CONFIG = SOURCE_DIR / ".clang-tidy"
_INCLUDED = re.compile(r"^\.+ (.*)\n", re.MULTILINE)  # what -H prints
_BLAMED = re.compile(r"^(.*?):\d+:\d+: error: ", re.MULTILINE)
_REACHES_THE_NEXT_SOURCE = re.compile(
    r"^\s*#\s*(define|undef|pragma(?! omp| GCC unroll))", re.MULTILINE
)
_USING = re.compile(r"^\s*using [\w:]*::(\w+).*", re.MULTILINE)
_NO_CODE = re.compile(r'//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"')
# A file of kernels has no strings, containers or heap, and these checks take 40% of its time.
_ONLY_FOR_HOST_CODE = (
    "bugprone-*string*",
    "bugprone-dangling-handle",
    "bugprone-inaccurate-erase",
    "bugprone-misplaced-*-in-*alloc",
    "bugprone-not-null-terminated-result",
    "bugprone-standalone-empty",
    "bugprone-unused-return-value",
    "bugprone-use-after-move",
    "modernize-make-*",
    "modernize-use-emplace",
    "performance-inefficient-*",
    "performance-move-*",
    "readability-container-*",
)
_MOST_JOINED = 12  # so that the last run does not leave the other processors idle for long
_SHOWN_LINES = 80


class _Result(NamedTuple):
    read: list[Path]
    findings: str = ""


def _needs_its_own_run(source: Path) -> bool:
    code = _NO_CODE.sub("", source.read_text(encoding="utf-8", errors="replace"))
    # Only a main file's using-declarations are checked, so each must plainly have a use.
    are_used = all(
        re.search(rf"(?<![\w.])(?<!->)(?<!::){using[1]}\b", code[using.end() :])
        for using in _USING.finditer(code)
    )
    return bool(_REACHES_THE_NEXT_SOURCE.search(code)) or not are_used


def _batches(units: Sequence[Unit]) -> list[list[Unit]]:
    """Units that can be joined, the largest batch first."""
    groups: defaultdict[object, list[Unit]] = defaultdict(list)
    for unit in units:
        joins = unit.source.suffix == ".cpp" and not _needs_its_own_run(unit.source)
        groups[(unit.flags, unit.batch) if joins and not unit.target else unit].append(unit)
    batches = []
    for group in groups.values():
        count = -(-len(group) // _MOST_JOINED)
        batches += [group[first::count] for first in range(count)]
    return sorted(batches, key=len, reverse=True)


class _Linter:
    def __init__(self, build: Path) -> None:
        self._build = build
        version = steps.output_of([CLANG_TIDY, "--version"])
        self._tool = re.sub(r"Host CPU:.*", "", version) + _CONFIG.read_text("utf-8")
        self._clean = CleanResults(build)

    def _command(self, unit: Unit, *options: str) -> list[str]:
        command = [CLANG_TIDY, "--quiet", f"--config-file={_CONFIG}", *options, str(unit.source)]
        return [*command, "--", *unit.flags, "-H", "-Wno-unknown-warning-option"]

    def _alone(self, unit: Unit) -> list[str]:
        if is_handwritten(unit.source, self._build):
            return self._command(unit)
        # A file of kernels is whole sources joined, each with its own includes.
        left_out = ["readability-duplicate-include", *(_ONLY_FOR_HOST_CODE if unit.target else ())]
        return self._command(unit, "--checks=" + ",".join(f"-{name}" for name in left_out))

    def _key(self, unit: Unit) -> str:
        return "\n".join([self._tool, *self._alone(unit)])

    def _run(self, command: Sequence[str]) -> _Result:
        done = subprocess.run(
            command, cwd=self._build, capture_output=True, text=True, errors="replace", check=False
        )
        headers = {(self._build / name).resolve() for name in set(_INCLUDED.findall(done.stderr))}
        findings = f"status {done.returncode}\n{done.stdout or _INCLUDED.sub('', done.stderr)}"
        return _Result(sorted(headers), findings if done.returncode else "")

    def _run_joined(self, batch: Sequence[Unit]) -> _Result:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".cpp") as file:
            file.writelines(f'#include "{unit.source}"  // NOLINT\n' for unit in batch)
            file.flush()
            joined = batch[0]._replace(source=Path(file.name))
            return self._run(
                self._command(joined, "--header-filter=.*", "--extra-arg=-ferror-limit=0")
            )

    def recall(self, unit: Unit) -> _Result | None:
        read = self._clean.recall(self._key(unit))
        return _Result(read) if read else None

    def check(self, batch: Sequence[Unit]) -> list[_Result]:
        """Returns a result for each unit."""
        start, first = time.time(), batch[0]
        read, findings = self._run_joined(batch) if batch[1:] else self._run(self._alone(first))
        if not findings:
            headers = set(read) - {unit.source for unit in batch}
            for unit in batch:
                self._clean.remember(self._key(unit), [unit.source, *headers], start)
            return [_Result([unit.source, *headers]) for unit in batch]
        if not batch[1:]:
            where = f"{first.source} ({first.target or 'host'})"
            return [_Result([first.source, *read], f"{where}: {findings}")]

        blamed = set(_BLAMED.findall(findings))
        alone = [unit for unit in batch if str(unit.source) in blamed] or batch
        rest = [unit for unit in batch if unit not in alone]
        again = [*([unit] for unit in alone), *([rest] if rest else [])]
        return [result for smaller in again for result in self.check(smaller)]


def check(units: Sequence[Unit], files: Sequence[Path], build: Path, logs: Path) -> None:
    """Lints the units, and says which of `files` none of them read."""
    linter = _Linter(build)
    with steps.step("clang-tidy") as progress, ThreadPoolExecutor(jobs()) as pool:
        recalled = {unit: linter.recall(unit) for unit in units}
        results = [result for result in recalled.values() if result]
        cached = len(results)
        batches = _batches([unit for unit in units if not recalled[unit]])
        for batch, checked in zip(batches, pool.map(linter.check, batches)):
            results += checked
            progress.news = f"[{len(results)}/{len(units)}] {batch[0].source.name}"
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
