"""The superbuild, as plain cmake and cpack run it."""

from __future__ import annotations

import hashlib
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from andesite_forge import portability, steps
from andesite_forge.errors import ForgeError
from andesite_forge.machine import SOURCE_DIR, jobs
from andesite_targets import TargetId, parse_list

_TOOLCHAIN = "ANDESITE_FORGE_TOOLCHAIN"


class BuildTree:
    def __init__(self, folder: Path, source: Path = SOURCE_DIR) -> None:
        self.folder = folder.resolve()
        self._source = source
        self.logs = self.folder / "logs"
        self.toolchain: dict[str, str] = {}  # CMake variables; none for the machine's own
        if self.folder in (source, *source.parents):
            raise ForgeError(f"{self.folder} holds the sources; give the build a folder of its own")

    def configure(self, variables: Mapping[str, str], *, for_all_tests: bool = False) -> None:
        command: list[str | Path] = ["cmake", "-S", self._source, "-B", self.folder, "-GNinja"]
        command.append("--no-warn-unused-cli")
        stamp = hashlib.sha256(str(self.toolchain).encode()).hexdigest() if self.toolchain else ""
        if self._cached("CMAKE_COMMAND") and (self._cached(_TOOLCHAIN) or "") != stamp:
            steps.say(f"{self.folder} was for another toolchain, so its settings start afresh.")
            command.append("--fresh")
        variables = {f"{_TOOLCHAIN}:INTERNAL": stamp, **self.toolchain, **variables}
        command += [f"-D{name}={value}" for name, value in variables.items()]
        left_out = "Left out" if for_all_tests else "Left out:"
        news = f"^(No GPU|-- ROCm|-- {left_out}|-- GPU targets|-- Subprojects|CMake Warning)"
        steps.run(f"Configure {self.folder}", command, self.logs / "configure.log", echo=news)

    def build(self, *goals: str) -> None:
        # Not `cmake --build`, which leaves Ninja running when it is told to end.
        command = [self.variable("CMAKE_MAKE_PROGRAM"), "-C", str(self.folder), f"-j{jobs()}"]
        steps.run("Build", [*command, *goals], self.logs / "build.log", echo=r"\bwarning\b")

    def package(self, out: Path, release: str, formats: str = "") -> None:
        command: list[str | Path] = ["cpack", "-B", out, "-D", f"CPACK_ANDESITE_RELEASE={release}"]
        command += ["-D", f"CPACK_ANDESITE_FORMATS={formats}"] if formats else []
        log, news = self.logs / "package.log", "^(Leaving out|Replacing)"
        steps.run(f"Package into {out}", command, log, cwd=self.folder, echo=news)

    def check_portability(self) -> None:
        """Holds all that a build with conda-forge's toolchain installs to its promise."""
        has_external = bool(self._cached("ANDESITE_EXTERNAL"))
        step = steps.step("Check that glibc 2.28 is enough")
        with step as progress, tempfile.TemporaryDirectory(dir=self.folder) as prefix:
            steps.output_of(["cmake", "--install", self.folder, "--prefix", prefix])
            count = portability.check(Path(prefix), allows_hip=has_external)
            progress.show(f"    {count} programs and libraries")

    def has_own_toolchain(self) -> bool:
        """Whether it was last configured with conda-forge's."""
        return bool(self._cached(_TOOLCHAIN))

    def _cached(self, name: str) -> str | None:
        file = self.folder / "CMakeCache.txt"
        cache = file.read_text(encoding="utf-8") if file.exists() else ""
        found = re.search(rf"^{name}:\w+=(.*)$", cache, re.MULTILINE)
        return found[1] if found else None

    def variable(self, name: str) -> str:
        """A value from CMake's cache."""
        if (value := self._cached(name)) is None:
            raise ForgeError(f"{self.folder} has no CMake variable {name}; configure it again")
        return value

    def targets(self) -> list[TargetId]:
        """What the build is for, which CMake decides if nobody said."""
        chosen = self.variable("ANDESITE_CHOSEN_TARGETS")
        return parse_list(chosen) if chosen else []
