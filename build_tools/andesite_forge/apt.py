"""Installs Debian packages: as root, through sudo, or by saying what to run."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from andesite_forge import steps
from andesite_forge.errors import ForgeError

_RELEASE = "bookworm"
_SECURITY = f"{_RELEASE}-security"
_SECURITY_LIST = f"/etc/apt/sources.list.d/andesite-{_SECURITY}.list"
_OR_CONDA = "`--toolchain conda` takes the tools from conda-forge"
_OS_RELEASE = Path("/etc/os-release")


def is_tested_release() -> bool:
    """Whether this is the Debian whose packages are known to do."""
    text = _OS_RELEASE.read_text(encoding="utf-8") if _OS_RELEASE.exists() else ""
    return {"ID=debian", f"VERSION_CODENAME={_RELEASE}"} <= set(text.splitlines())


def _unavailable(packages: Sequence[str]) -> list[str]:
    policy = steps.output_of(["env", "LC_ALL=C", "apt-cache", "policy", *packages])
    offered = re.findall(r"^(\S+):\n.*\n +Candidate: (?!\(none\))", policy, re.MULTILINE)
    return [package for package in packages if package not in offered]


def security_source(sources: str) -> str | None:
    """The line that adds Debian 12's security suite from the mirror in use, if it is missing.

    Debian 12 has its newer compilers only there, and debootstrap leaves the suite out. `sources`
    has a suite and its address on each line.
    """
    pairs = [line.split(maxsplit=1) for line in sources.splitlines() if " " in line]
    if any(suite == _SECURITY for suite, _ in pairs):
        return None
    for suite, address in pairs:
        # Other publishers also call their suite by the release's name, but not their archive.
        mirror = re.fullmatch(r"(.*(?<!/linux)/debian)(/\d{8}T\d{6}Z)?/?", address)
        if suite == _RELEASE and mirror:
            return f"deb {mirror[1]}-security{mirror[2] or ''} {_SECURITY} main"
    return None


def _source_to_add(packages: Sequence[str]) -> str | None:
    if not _unavailable(packages):
        return None
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]
    return security_source(steps.output_of(query))


def way_to_root(*, may_ask: bool = True) -> list[str] | None:
    """What to put before a command to run it as root, if there is a way."""
    if os.geteuid() == 0:
        return []
    if not shutil.which("sudo"):
        return None
    # Ask for the password now: a step's progress line would hide the prompt.
    ask = ["sudo", "true"] if may_ask and sys.stdin.isatty() else ["sudo", "-n", "true"]
    return ["sudo"] if subprocess.run(ask, check=False).returncode == 0 else None


def install(packages: Sequence[str], logs: Path) -> None:
    if not shutil.which("apt-get"):
        raise ForgeError(f"set-up installs Debian's packages, and there is no apt-get; {_OR_CONDA}")

    source = _source_to_add(packages)
    add_source = ["sh", "-c", f"echo {shlex.quote(source or '')} > {_SECURITY_LIST}"]
    update = ["apt-get", "update"]
    get = ["apt-get", "install", "--yes", "--no-install-recommends", *packages]

    root = way_to_root()
    if root is None:
        commands = [add_source[-1]] if source else []
        commands += [shlex.join(update), shlex.join(get)]
        script = "".join(f"\n    {command}" for command in commands)
        raise ForgeError(
            f"installing them needs root; without it, {_OR_CONDA}."
            f" Or run this as root, then try again:\n{script}"
        )

    if source:
        steps.run(f"Add '{source}' as {_SECURITY_LIST}", [*root, *add_source], logs / "apt-add.log")
    trouble = ""
    try:
        steps.run("Update apt's lists", [*root, *update], logs / "apt-update.log")
    except ForgeError as error:  # one broken source need not stop an install from the others
        trouble = f"\n{error}"
    if unavailable := _unavailable(packages):
        if source:
            steps.output_of([*root, "rm", _SECURITY_LIST])
            trouble = f" '{source}' did not help, and was taken out again.{trouble}"
        raise ForgeError(
            f"this machine's apt sources do not offer {' '.join(unavailable)}."
            f" Debian 12 does, with its suite {_SECURITY}; elsewhere, {_OR_CONDA}.{trouble}"
        )
    quietly = ["env", "DEBIAN_FRONTEND=noninteractive"]
    steps.run("Install them with apt", [*root, *quietly, *get], logs / "apt-install.log")


def unpack(package: str, folder: Path, logs: Path) -> None:
    """Puts one package's files into a folder, which needs no root."""
    if not shutil.which("apt-get") or _unavailable([package]):
        raise ForgeError(
            f"{sys.executable} has no pip, and apt does not offer {package}."
            " Install python3-venv, or run forge with another Python"
        )
    folder.mkdir(parents=True)
    steps.run(f"Fetch {package}", ["apt-get", "download", package], logs / "apt.log", cwd=folder)
    steps.output_of(["dpkg-deb", "--extract", *folder.glob("*.deb"), folder])
