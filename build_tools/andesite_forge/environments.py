"""Tools from PyPI and conda-forge, in environments of their own in the user's cache."""

from __future__ import annotations

import fcntl
import hashlib
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from andesite_forge import steps
from andesite_forge.machine import SOURCE_DIR, cache_dir

_REQUIREMENTS = SOURCE_DIR / "build_tools" / "requirements.txt"
_CONDA_INSTALL = SOURCE_DIR / "build_tools" / "conda_install.py"


def _environment(name: str, recipe: str, create: Callable[[Path], None]) -> Path:
    """The folder that `create` filled. A new recipe gets a new one; a half-made one is redone."""
    folder = cache_dir() / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    finished = folder / ".finished"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            create(folder)
            finished.touch()
    return folder


def tools_python(logs: Path) -> Path:
    """A Python that has the packages of requirements.txt."""
    lines = _REQUIREMENTS.read_text(encoding="utf-8").splitlines()
    pins = " ".join(line for line in lines if line and not line.startswith("#"))

    def create(folder: Path) -> None:
        steps.run(f"Create {folder}", [sys.executable, "-m", "venv", folder], logs / "venv.log")
        pip: list[str | Path] = [folder / "bin" / "python", "-m", "pip"]
        steps.run(f"Install {pins}", [*pip, "install", "-r", _REQUIREMENTS], logs / "pip.log")

    recipe = f"{pins} {Path(sys.executable).resolve()} {sys.version_info[:2]}"
    return _environment("python", recipe, create) / "bin" / "python"


def conda_prefix(name: str, specs: list[str], logs: Path) -> Path:
    """A prefix that has these packages of conda-forge."""

    def create(folder: Path) -> None:
        title = f"Install {', '.join(specs)} from conda-forge into {folder}"
        steps.run(title, [tools_python(logs), _CONDA_INSTALL, folder, *specs], logs / "conda.log")

    return _environment(name, "\n".join(specs), create)
