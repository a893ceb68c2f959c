"""Host programs and libraries: what they need, and their debug symbols."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from andesite_forge import steps
from andesite_forge.errors import ForgeError

_EXECUTABLE, _SHARED = 2, 3
_GPU_MACHINES = (190, 224)  # EM_CUDA, EM_AMDGPU


def _elf_files(tree: Path) -> dict[Path, bool]:
    """Each linked ELF file, and whether it is for the host."""
    found = {}
    for path in sorted(tree.rglob("*")):
        if path.is_file() and not path.is_symlink() and path.suffix != ".debug":
            with path.open("rb") as file:
                header = file.read(20)
            kind, machine = (int.from_bytes(header[at : at + 2], "little") for at in (16, 18))
            if header.startswith(b"\x7fELF") and kind in (_EXECUTABLE, _SHARED):
                found[path] = machine not in _GPU_MACHINES
    return found


def host_binaries(tree: Path) -> list[Path]:
    return [path for path, is_host in _elf_files(tree).items() if is_host]


def has_code_objects(tree: Path) -> bool:
    return not all(_elf_files(tree).values())


def _readelf(option: str, binary: Path) -> str:
    return steps.output_of(["env", "LC_ALL=C", "readelf", "--wide", option, binary])


def offers(binaries: Iterable[Path]) -> dict[str, list[str]]:
    """The SONAME of each library among these, with the symbol versions that it defines."""
    libraries = {}
    for binary in binaries:
        if soname := re.search(r"\(SONAME\).*\[(.*)\]", _readelf("--dynamic", binary)):
            definition = r"Flags: none +Index: \d+ +Cnt: \d+ +Name: (\S+)"
            libraries[soname[1]] = re.findall(definition, _readelf("--version-info", binary))
    return libraries


def needs(binaries: Iterable[Path]) -> dict[str, list[str]]:
    """The libraries that these load, each with the symbol versions that they use."""
    libraries: dict[str, set[str]] = {}
    for binary in binaries:
        for name in re.findall(r"\(NEEDED\).*\[(.*)\]", _readelf("--dynamic", binary)):
            libraries.setdefault(name, set())
        section = _readelf("--version-info", binary).partition("Version needs section")[2]
        for entry in section.split("File: ")[1:]:
            libraries[entry.split()[0]].update(re.findall(r"Name: (\S+)", entry))
    return {name: sorted(libraries[name]) for name in sorted(libraries)}


def keep_symbols(binary: Path, tree: Path) -> None:
    """Copies its debug information to where debuggers look for it, by build id."""
    found = re.search(r"Build ID: (\w\w)(\w+)", _readelf("--notes", binary))
    if not found:
        raise ForgeError(f"{binary.name} has no build id; link it with --build-id")
    copy = tree / "lib/debug/.build-id" / found[1] / f"{found[2]}.debug"
    copy.parent.mkdir(parents=True, exist_ok=True)
    steps.output_of(["objcopy", "--only-keep-debug", "--compress-debug-sections", binary, copy])
    copy.chmod(0o644)


def strip(binary: Path) -> None:
    steps.output_of(["objcopy", "--strip-unneeded", "--remove-section=.comment", binary])


def strip_archives(tree: Path) -> None:
    for archive in tree.rglob("*.a"):
        steps.output_of(["objcopy", "--strip-debug", "--enable-deterministic-archives", archive])
