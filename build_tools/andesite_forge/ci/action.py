"""The step of .github/actions/setup, which runs in other repositories' workflows."""

from __future__ import annotations

import os
from pathlib import Path

from andesite_forge import setup, steps, toolchains
from andesite_forge.build import BuildTree
from andesite_forge.ci import github
from andesite_forge.errors import ForgeError, UsageError
from andesite_forge.installing.install import install
from andesite_targets import parse_list

# What setting up conda-forge's toolchain changes, beside the two search paths.
_OF_A_TOOLCHAIN = ("CC", "CXX", "CCACHE_COMPILERCHECK")


def _input(name: str) -> str:
    return os.environ.get(f"ANDESITE_INPUT_{name.upper()}", "").strip()


def _folders(variable: str) -> list[str]:
    return [each for each in os.environ.get(variable, "").split(os.pathsep) if each]


def run() -> None:
    places = [line.strip() for line in _input("from").splitlines() if line.strip()]
    if not places:  # GitHub does not enforce `required`
        raise UsageError("the input `from` is empty; give it a release's URL, or a folder")
    toolchain = _input("toolchain") or "none"
    if toolchain not in ("none", *toolchains.CHOICES):
        choices = ", ".join(toolchains.CHOICES)
        raise UsageError(
            f"the input `toolchain` is {toolchain!r}, and the choices are none, {choices}"
        )
    if targets := _input("targets"):
        parse_list(targets)
    scratch = Path(github.variable("RUNNER_TEMP"))
    prefix = Path(_input("prefix") or scratch / "andesite").expanduser().resolve()
    if not str(prefix).isprintable() or os.pathsep in str(prefix):
        raise UsageError(f"the prefix {str(prefix)!r} cannot be part of a search path")

    held = install(places, prefix, targets=targets)
    if not (simulator := prefix / "bin" / "andesite-sim").exists():
        raise ForgeError(f"{' with '.join(places)} has no package of the simulator")
    # The packages may be for a later glibc than this runner's.
    steps.output_of([simulator, "--target", "gfx942", "--", "true"])

    path = _folders("PATH")
    if toolchain != "none":
        toolchains.prepare(toolchain, setup.BUILDING, BuildTree(scratch / "andesite-setup"))
    # The runner puts each line before those above it.
    for folder in [
        *reversed([each for each in _folders("PATH") if each not in path]),
        prefix / "bin",
    ]:
        github.append("GITHUB_PATH", f"{folder}\n")
    variables = {name: os.environ[name] for name in _OF_A_TOOLCHAIN if name in os.environ}
    variables["CMAKE_PREFIX_PATH"] = os.pathsep.join([str(prefix), *_folders("CMAKE_PREFIX_PATH")])
    github.append("GITHUB_ENV", "".join(f"{name}={value}\n" for name, value in variables.items()))
    github.append("GITHUB_OUTPUT", f"prefix={prefix}\nversion={held.release.version}\n")
    steps.say(f"{prefix} holds {held.release}.")
