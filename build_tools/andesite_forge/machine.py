"""Where forge finds and keeps things on this machine."""

import os
from pathlib import Path

SOURCE_DIR = Path(__file__).resolve().parents[2]


def cache_dir() -> Path:
    """For tools and results that outlive a checkout. Deleting it only costs time."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "andesite"


def jobs() -> int:
    """How many compilers, linters or tests to run at once."""
    level = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", "")
    return int(level) if level.isdecimal() and int(level) else len(os.sched_getaffinity(0))
