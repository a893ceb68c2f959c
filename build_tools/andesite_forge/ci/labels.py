"""What the labels of a pull request ask for. The names are TheRock's."""

from __future__ import annotations

import difflib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from andesite_forge import subprojects
from andesite_forge.errors import UsageError
from andesite_forge.results import TIERS
from andesite_targets import TargetId, families, parse_list, processors

_SANITIZERS = {"ci:asan": "ASAN", "ci:host-asan": "HOST_ASAN"}
EVERY_TARGET = "all hopper"
# Surely meant as a target, so that a misspelling is an error and not a lane that never ran.
_LIKE_A_TARGET = re.compile(r"gfx\d{2,3}[0-9a-fx](-(all|[di]gpu|dcgpu))?(:\w+[+-]?)*")


@dataclass
class Wishes:
    skip: bool = False
    tier: str = ""
    projects: list[str] = field(default_factory=list)
    targets: dict[TargetId, str] = field(default_factory=dict)  # each with its label
    sanitizers: dict[str, str] = field(default_factory=dict)  # the same
    ignored: list[str] = field(default_factory=list)


def split(text: str) -> list[str]:
    """A JSON array, or a LIST. Spaces separate only if nothing else does: a label may have some."""
    try:
        names = json.loads(text)
    except ValueError:
        names = None
    if not isinstance(names, list):
        names = re.split(r"[,;\r\n]" if re.search(r"[,;\r\n]", text.strip()) else r"\s", text)
    if not all(isinstance(name, str) for name in names):
        raise UsageError("a JSON array of labels must hold only their names")
    return [name.strip() for name in names if name.strip()]


def _names_targets(label: str) -> bool:
    known = {name.lower() for name in (*processors(), *families())} - {"all"}
    return label in known or bool(_LIKE_A_TARGET.fullmatch(label))


def _names_subprojects(text: str) -> bool:
    """A misspelt one counts, and is an error. `test:flaky` is somebody else's label."""
    known = [*subprojects.graph(), "all"]
    words = re.split(r"[;,\s]+", text)
    return any(difflib.get_close_matches(word, known, cutoff=0.8) for word in words)


def _grant(wishes: Wishes, label: str) -> None:
    name = label.lower()
    kind, colon, value = (part.strip() for part in name.partition(":"))
    if name == "ci:skip":
        wishes.skip = True
    elif name in _SANITIZERS:
        wishes.sanitizers[_SANITIZERS[name]] = label
    elif name == "ci:run-all-archs":
        wishes.targets |= dict.fromkeys(parse_list(EVERY_TARGET), label)
    elif _names_targets(name):
        wishes.targets |= dict.fromkeys(parse_list(name), label)
    elif colon and kind == "test" and _names_subprojects(value):
        wishes.projects += subprojects.parse_list(value)
    elif colon and kind == "test_filter":
        if value not in TIERS:
            raise UsageError(f"there is no tier {value!r}; there are: {', '.join(TIERS)}")
        wishes.tier = max(value, wishes.tier or value, key=TIERS.index)
    else:
        wishes.ignored.append(label)


def read(labels: Iterable[str]) -> Wishes:
    wishes = Wishes()
    for label in labels:
        try:
            _grant(wishes, label)
        except (UsageError, ValueError) as error:
            raise UsageError(f"label {label!r}: {error}") from error
    return wishes
