"""Chooses between the machine's own tools and conda-forge's, and sets the chosen ones up."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from andesite_forge import apt, conda, setup, steps
from andesite_forge.build import BuildTree
from andesite_forge.machine import SOURCE_DIR
from andesite_targets import TargetId

CHOICES = ("auto", "system", "conda")
VARIABLE = "ANDESITE_TOOLCHAIN"
_ROCM_COMPILER = SOURCE_DIR / "cmake" / "rocm_compiler.py"


def _rocm_suits(targets: Sequence[TargetId]) -> bool:
    amd = [str(target) for target in targets if target.processor.vendor == "amd"]
    return bool(steps.output_of([sys.executable, _ROCM_COMPILER, *amd]))


def _has_nvcc() -> bool:
    roots = filter(None, [os.getenv("CUDA_PATH"), os.getenv("CUDA_HOME"), "/usr/local/cuda"])
    return any(map(shutil.which, ["nvcc", *(f"{root}/bin/nvcc" for root in roots)]))


def _choose(missing: Sequence[str]) -> str:
    if not missing:
        return "system"
    # Someone who went without root before is not asked for a password at every run.
    if os.geteuid() != 0 and conda.has_toolchain():
        return "conda"
    if not apt.is_tested_release():
        reason = "it is not Debian 12"
    elif apt.way_to_root() is None:
        reason = "installing them needs root"
    else:
        return "system"
    steps.say(f"This machine lacks {' '.join(missing)}, and {reason}: using conda-forge instead.")
    return "conda"


def for_publishing(choice: str) -> str:
    """The choice for packages that must run on other machines."""
    if choice == "system":
        steps.say("With --toolchain system, the packages may need a glibc as new as this one.")
        return choice
    return "conda"


def _use_conda(logs: Path, *, for_kernels_too: bool) -> dict[str, str]:
    if os.geteuid() == 0 and shutil.which("apt-get"):
        setup.provide(setup.DOWNLOADING, logs)
    prefix = conda.use_toolchain(logs)
    steps.say(f"Toolchain: conda-forge's, in {prefix}")
    os.environ[VARIABLE] = "conda"  # for a forge that a test runs
    variables = {"ANDESITE_PORTABLE": "ON", "CMAKE_CXX_COMPILER": os.environ["CXX"]}
    if for_kernels_too:
        variables["ANDESITE_HIP_COMPILER"] = str(prefix / "bin" / "clang++")
    return variables


def prepare(
    choice: str, needs: setup.Needs, tree: BuildTree, targets: Sequence[TargetId] = ()
) -> None:
    """Installs what is missing, and leads the tree, this process and its children to it.

    Where conda-forge was asked for, no compiler is the machine's, so that it has no part in the
    packages' bytes.
    """
    chosen = choice
    if choice != "conda":
        missing = setup.missing(needs)
        if set(missing) & set(setup.DEVICE_COMPILER) and _rocm_suits(targets):
            missing = [package for package in missing if package not in setup.DEVICE_COMPILER]
        if choice == "auto":
            chosen = _choose(missing)
        if chosen == "system":
            setup.install(missing, tree.logs)
    if chosen == "conda":
        tree.toolchain = _use_conda(tree.logs, for_kernels_too=choice == "conda")

    for_nvidia = any(target.processor.vendor != "amd" for target in targets)
    if for_nvidia and (choice == "conda" or not _has_nvcc()):
        conda.use_nvcc(tree.logs)
