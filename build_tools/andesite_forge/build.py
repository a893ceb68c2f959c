"""The superbuild, as plain cmake and cpack run it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from andesite_forge import steps
from andesite_forge.errors import ForgeError
from andesite_forge.machine import SOURCE_DIR, jobs
from andesite_targets import TargetId, parse_list


class BuildTree:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.logs = self.folder / "logs"
        if self.folder in (SOURCE_DIR, *SOURCE_DIR.parents):
            raise ForgeError(f"{self.folder} holds the sources; give the build a folder of its own")

    def configure(self, variables: Mapping[str, str]) -> None:
        command: list[str | Path] = ["cmake", "-S", SOURCE_DIR, "-B", self.folder, "-G", "Ninja"]
        command += [f"-D{name}={value}" for name, value in variables.items()]
        news = "^(No GPU|-- GPU targets|-- Subprojects|CMake Warning)"
        steps.run(f"Configure {self.folder}", command, self.logs / "configure.log", echo=news)

    def build(self) -> None:
        command: list[str | Path] = ["cmake", "--build", self.folder, "--parallel", str(jobs())]
        steps.run("Build", command, self.logs / "build.log", echo=r"\bwarning\b")

    def package(self, out: Path) -> None:
        command = ["cpack", "-D", f"CPACK_OUTPUT_FILE_PREFIX={out}"]
        steps.run(f"Package into {out}", command, self.logs / "package.log", cwd=self.folder)

    def variable(self, name: str) -> str:
        """A value from CMake's cache."""
        cache = (self.folder / "CMakeCache.txt").read_text(encoding="utf-8")
        found = re.search(rf"^{name}:\w+=(.*)$", cache, re.MULTILINE)
        if not found:
            raise ForgeError(f"{self.folder} has no CMake variable {name}; configure it again")
        return found[1]

    def targets(self) -> list[TargetId]:
        """What the build is for, which CMake decides if nobody said."""
        chosen = self.variable("ANDESITE_CHOSEN_TARGETS")
        return parse_list(chosen) if chosen else []
