"""Checks that installed files need nothing of a machine but glibc 2.28."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from andesite_forge import steps
from andesite_forge.errors import ForgeError

GLIBC = (2, 28)
_OF_GLIBC = re.compile(r"ld-linux[-\w]*\.so\.\d|lib(c|dl|m|pthread|rt)\.so\.\d")
HIP_RUNTIME = re.compile(r"libamdhip64\.so\.\d+")
_CXX_RUNTIME = re.compile(r" \d+ (__cxa_throw|__gxx_personality_v0|_Unwind_Resume)\b")
_CARRIED = "andesite-support"
_GPUS = (190, 224)  # ELF's numbers for NVIDIA's and AMD's


def _is_host_binary(file: Path) -> bool:
    if file.is_symlink() or not file.is_file():
        return False
    with file.open("rb") as stream:
        header = stream.read(20)
    return header.startswith(b"\x7fELF") and int.from_bytes(header[18:], "little") not in _GPUS


def _faults(file: Path, prefix: Path, allows_hip: bool) -> Iterator[str]:
    options = ["--wide", "--dynamic", "--version-info", "--dyn-syms"]
    report = steps.output_of(["env", "LC_ALL=C", "readelf", *options, file])

    folders = []
    for entries in re.findall(r"\(R(?:UN)?PATH\).*?\[(.*)\]", report):
        for entry in entries.split(":"):
            folder = Path(os.path.normpath(entry.replace("$ORIGIN", str(file.parent))))
            if entry.startswith("$ORIGIN") and folder.is_relative_to(prefix):
                folders.append(folder)
            else:
                yield f"looks for libraries in '{entry}'"

    for library in re.findall(r"\(NEEDED\).*?\[(.*)\]", report):
        is_carried = any((folder / library).exists() for folder in folders)
        is_allowed = _OF_GLIBC.fullmatch(library) or (allows_hip and HIP_RUNTIME.fullmatch(library))
        if not is_carried and not is_allowed:
            yield f"needs {library}"

    # A version that is not a number, such as GLIBC_ABI_DT_RELR, belongs to a later glibc too.
    for version in re.findall(r"Name: GLIBC_(\S+) +Flags", report):
        if not version[0].isdigit() or tuple(map(int, version.split("."))) > GLIBC:
            yield f"needs GLIBC_{version}"

    if file.parent.name != _CARRIED and (symbol := _CXX_RUNTIME.search(report)):
        yield f"exports the C++ runtime's {symbol[1]}"


def check(prefix: Path, *, allows_hip: bool = False) -> int:
    """Returns how many programs and libraries it looked at. Outside subprojects link HIP."""
    binaries = sorted(filter(_is_host_binary, prefix.rglob("*")))
    faults = [
        f"{file.relative_to(prefix)} {fault}"
        for file in binaries
        for fault in _faults(file, prefix, allows_hip)
    ]
    if faults:
        glibc = ".".join(map(str, GLIBC))
        raise ForgeError("\n    ".join([f"these would not run with glibc {glibc} alone:", *faults]))
    return len(binaries)
