"""The translation units of a build tree, host and device, with flags that clang understands."""

from __future__ import annotations

import json
import re
import shlex
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from andesite_forge import steps
from andesite_forge.machine import SOURCE_DIR

_INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.*?)[">]', re.MULTILINE)
_NVCC_TARGET = re.compile(r"-gencode=.*,code=(\w+)")


class Unit(NamedTuple):
    source: Path
    flags: tuple[str, ...]
    target: str  # empty for host code
    batch: str = ""  # what the build compiles it as a part of, if the build has batches


def _unit(build: Path, words: Sequence[str], target: str) -> Unit:
    """`words` is a compiler's command line that has "-c SOURCE" and "-o OUTPUT"."""
    flags = list(words[1:])

    def take(option: str) -> Path:
        index = flags.index(option)
        value = flags[index + 1]
        del flags[index : index + 2]
        return (build / value).resolve()

    take("-o")
    return Unit(take("-c"), tuple(flags), target)


def _host_units(build: Path) -> Iterator[Unit]:
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    compiled = [_unit(build, shlex.split(entry["command"]), "") for entry in entries]
    joined = build.resolve() / "joined"
    has_batches = any(unit.source.parent == joined for unit in compiled)
    for unit in compiled:
        batch = str(unit.source) if has_batches else ""
        if unit.source.parent != joined:
            yield unit._replace(batch=batch)
            continue
        # A batch of cmake/AndesiteJoinedSources.cmake. Each of its sources must also stand alone.
        flags = tuple(flag for flag in unit.flags if not flag.startswith("-iquote"))
        yield from (Unit(SOURCE_DIR / name, flags, "", batch) for name in _includes(unit.source))


def _for_clang(unit: Unit, nvcc: str) -> Unit:
    toolkit = Path(shutil.which(nvcc) or nvcc).resolve().parent.parent
    if not (toolkit / "include" / "cuda.h").exists():  # conda-forge's layout
        toolkit = next(toolkit.glob("targets/*"), toolkit)
    flags = ["-x", "cuda", "--cuda-device-only", f"--cuda-gpu-arch={unit.target}", "-nocudalib"]
    flags += [f"--cuda-path={toolkit}", "-Wno-unknown-cuda-version"]
    flags += ["-D__NVCC__"]  # so that clang-tidy reads the branches that nvcc compiles
    flags += [flag for flag in unit.flags if flag.startswith(("-I", "-D", "-std="))]
    return unit._replace(flags=tuple(flags))


def _device_units(build: Path) -> Iterator[Unit]:
    # Device compiles are custom commands, which Ninja knows and compile_commands.json does not.
    for entry in json.loads(steps.output_of(["ninja", "-t", "compdb", "CUSTOM_COMMAND"], build)):
        for _, group in groupby(shlex.split(entry["command"]), lambda word: word == "&&"):
            words = list(group)
            if not {"-x", "-c", "-o"} <= set(words):
                continue
            words = words[words.index("-x") - 1 :]  # drops the launcher
            for word in words:
                if word.startswith("--offload-arch="):
                    yield _unit(build, words, word.partition("=")[2])
                elif found := _NVCC_TARGET.fullmatch(word):
                    yield _for_clang(_unit(build, words, found[1]), words[0])


def all_units(build: Path) -> list[Unit]:
    return [*_host_units(build), *_device_units(build)]


def _includes(file: Path) -> list[str]:
    return _INCLUDE.findall(file.read_text(encoding="utf-8", errors="replace"))


def is_handwritten(file: Path, build: Path) -> bool:
    return file.is_relative_to(SOURCE_DIR) and not file.is_relative_to(build)


def representative_units(build: Path) -> list[Unit]:
    """Enough units to reach all the code, without linting it again for each kernel and target.

    That is each handwritten source once for each language, and on every target one of each set of
    generated sources with the same includes, which is what reaches the target conditionals.
    """
    chosen: dict[object, Unit] = {}
    for unit in all_units(build):
        if not unit.source.exists():  # generated while building, which has not happened yet
            continue
        if is_handwritten(unit.source, build):
            language = unit.flags[unit.flags.index("-x") + 1] if unit.target else ""
            chosen.setdefault((unit.source, language), unit)
        elif unit.target:
            chosen.setdefault((unit.target, frozenset(_includes(unit.source))), unit)
    return list(chosen.values())


def _may_read(unit: Unit, build: Path) -> set[Path]:
    """The files on the unit's own include path that its #include lines lead to, in any branch."""
    folders = [build / flag[2:] for flag in unit.flags if flag.startswith("-I")]
    found, pending = {unit.source}, [unit.source]
    while pending:
        file = pending.pop()
        for name in _includes(file):
            places = (folder / name for folder in [file.parent, *folders])
            header = next((place.resolve() for place in places if place.is_file()), None)
            if header and header not in found:
                found.add(header)
                pending.append(header)
    return found


def units_that_reach(files: Sequence[Path], build: Path) -> list[Unit]:
    """The units of these sources, and for each of these headers one unit on every target."""
    chosen = []
    unreached: defaultdict[str, set[Path]] = defaultdict(lambda: set(files))
    for unit in sorted(representative_units(build), key=lambda unit: unit.source not in files):
        if reached := unreached[unit.target] & _may_read(unit, build):
            unreached[unit.target] -= reached
            chosen.append(unit)
    return chosen
