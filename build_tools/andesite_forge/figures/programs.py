"""Runs what is measured, and reads numbers from what it prints."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from pathlib import Path

from andesite_forge import steps
from andesite_forge.errors import ForgeError


def seconds_of(title: str, command: Sequence[str | Path], log: Path) -> float:
    start = time.monotonic()
    steps.run(title, command, log)
    return time.monotonic() - start


def number(pattern: str, text: str) -> float:
    """The first that stands where the pattern has NUMBER."""
    found = re.search(pattern.replace("NUMBER", r"(\d+(?:\.\d+)?)"), text)
    if not found:
        raise ForgeError(f"no figure matches '{pattern}' in this output:\n{text}")
    return float(found[1])
