"""The versions of packages, from the VERSION file, the kind of release and the commit's time.

In pip, dpkg and rpm alike, development builds sort below nightlies, those below the release that
VERSION names, and each kind by time.
"""

from __future__ import annotations

import os
import re
import time
from pathlib import Path

from andesite_forge import steps
from andesite_forge.errors import ForgeError

DEVELOPMENT = "development"
KINDS = (DEVELOPMENT, "nightly", "release")
_VERSION = re.compile(r"(\d+\.\d+\.\d+)(?:(\.dev|a)(\d{14}))?")


def commit_time(source: Path) -> int:
    """The one time that all packages carry."""
    if stated := os.environ.get("SOURCE_DATE_EPOCH"):
        if not re.fullmatch("[0-9]{1,10}", stated):
            raise ForgeError(f"SOURCE_DATE_EPOCH is '{stated}', and not a number of seconds")
        return int(stated)
    if (source / ".git").exists():
        git = ["git", "-c", f"safe.directory={source}", "-c", "log.showSignature=false"]
        return int(steps.output_of([*git, "log", "-1", "--format=%ct"], cwd=source))
    # `git archive` gives every file the commit's time.
    return int((source / "VERSION").stat().st_mtime)


def for_pip(base: str, kind: str, seconds: int) -> str:
    """The spelling of the index and of file names, where GitHub would rewrite a tilde."""
    if kind not in KINDS:
        raise ForgeError(f"'{kind}' is no kind of release; the choices are {', '.join(KINDS)}")
    stamp = time.strftime("%Y%m%d%H%M%S", time.gmtime(seconds))
    return base + {DEVELOPMENT: f".dev{stamp}", "nightly": f"a{stamp}", "release": ""}[kind]


def _parts(version: str) -> tuple[str, ...]:
    if found := _VERSION.fullmatch(version):
        return found.groups("")
    raise ForgeError(f"'{version}' is not a version of Andesite, such as 1.2.3")


def for_system(version: str) -> str:
    """The spelling of deb and rpm."""
    base, mark, stamp = _parts(version)
    return base + {".dev": "~dev", "a": "~nightly", "": ""}[mark] + stamp


def is_development(version: str) -> bool:
    return _parts(version)[1] == ".dev"
