"""Tools from PyPI and conda-forge, in environments of their own in the user's cache."""

from __future__ import annotations

import fcntl
import hashlib
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from andesite_forge import apt, setup, steps
from andesite_forge.machine import SOURCE_DIR, cache_dir

_CONDA_INSTALL = SOURCE_DIR / "build_tools" / "conda_install.py"
_FINISHED = ".finished"


def specs_in(file: Path) -> list[str]:
    lines = file.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _folder(name: str, recipe: str) -> Path:
    return cache_dir() / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"


def _ensure(folder: Path, create: Callable[[int], None]) -> Path:
    """Has `create` fill the folder, once. A half-made one is made again.

    `create` gets the lock, for its commands to hold too: they can outlive a forge that is killed.
    """
    if (folder / _FINISHED).exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            with steps.step(f"Wait for another set-up of {folder}"):
                fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / _FINISHED).exists():
            shutil.rmtree(folder, ignore_errors=True)
            create(lock.fileno())
            (folder / _FINISHED).touch()
    return folder


def _python_with(name: str, requirements: Path, logs: Path) -> Path:
    pins = " ".join(specs_in(requirements))
    folder = _folder(name, f"{pins} {Path(sys.executable).resolve()} {sys.version_info[:2]}")
    python = folder / "bin" / "python"

    def create(lock: int) -> None:
        venv: list[str | Path] = [sys.executable, "-m", "venv", folder]
        pip: list[str | Path] = [python, "-m", "pip"]
        if not setup.has_ensurepip():  # Debian and Ubuntu keep it in a package of its own
            venv.append("--without-pip")
            apt.unpack("python3-pip-whl", folder / "pip", logs)
            pip = [python, next((folder / "pip").rglob("pip-*.whl")) / "pip"]
        steps.run(f"Create {folder}", venv, logs / "venv.log", holding=[lock])
        pip += ["install", "-r", requirements]
        steps.run(f"Install {pins}", pip, logs / "pip.log", holding=[lock])

    _ensure(folder, create)
    return python


def tools_python(logs: Path) -> Path:
    """A Python that has the linters and conda's installer."""
    return _python_with("python", SOURCE_DIR / "build_tools" / "requirements.txt", logs)


def wheel_python(logs: Path) -> Path:
    """A Python that has scikit-build-core."""
    return _python_with("wheels", SOURCE_DIR / "build_tools" / "wheel-requirements.txt", logs)


def has_conda_prefix(name: str, specs: Sequence[str]) -> bool:
    return (_folder(name, "\n".join(specs)) / _FINISHED).exists()


def conda_prefix(
    name: str, specs: Sequence[str], logs: Path, adapt: Callable[[Path], None] | None = None
) -> Path:
    """A prefix that has these packages of conda-forge, and that `adapt` has then seen."""
    folder = _folder(name, "\n".join(specs))

    def create(lock: int) -> None:
        names = " ".join(spec.split()[0] for spec in specs)
        title = f"Install from conda-forge into {folder}: {names}"
        command = [tools_python(logs), _CONDA_INSTALL, cache_dir() / "conda", folder]
        steps.run(title, [*command, *specs], logs / f"conda-{name}.log", holding=[lock])
        if adapt:
            adapt(folder)

    return _ensure(folder, create)
