"""Sets up the programs that make and check packages. Tarballs need none of them."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from andesite_forge import apt, conda, environments, setup, steps
from andesite_forge.errors import ForgeError

# Each program, and Debian's package of it.
_MAKERS = {"apt-ftparchive": "apt-utils", "createrepo_c": "createrepo-c", "rpmbuild": "rpm"}
_CHECKERS = {"lintian": "lintian", "pkgconf": "pkgconf"}
_INSTALLERS = {"debootstrap": "debootstrap", "dnf": "dnf"}


def _from_apt(programs: Mapping[str, str], logs: Path, *, required: bool) -> None:
    missing = [package for program, package in programs.items() if not shutil.which(program)]
    install_if_possible(missing, logs, required=required)


def install_if_possible(missing: Sequence[str], logs: Path, *, required: bool = False) -> None:
    if not missing or not shutil.which("apt-get"):
        return
    # Someone who went without root before is not asked for a password for what can be left out.
    if apt.way_to_root(may_ask=required or not conda.has_toolchain()) is not None:
        setup.install(missing, logs)


def provide(logs: Path, *, required: bool) -> None:
    """What is still missing afterwards, cpack names: it fails, or leaves that format out."""
    _from_apt(_MAKERS, logs, required=required)
    if required:
        conda.provide_program("rpmbuild", logs)


def wheel_python(logs: Path) -> Path | None:
    """None where it cannot be set up, as without a network. The packager then fails, or says so."""
    try:
        return environments.wheel_python(logs)
    except ForgeError as error:
        steps.say(f"scikit-build-core, which makes the wheels, could not be set up: {error}")
        return None


def provide_for_tests(logs: Path) -> None:
    _from_apt(_MAKERS | _CHECKERS, logs, required=False)


def provide_for_fresh_roots(logs: Path) -> None:
    """For the tests of the standard tier that install packages for real, which takes root."""
    if os.geteuid() == 0:
        _from_apt(_INSTALLERS, logs, required=False)
