"""Parses lists of GPU targets, and matches code to devices.

CMake runs this file and forge imports it, so it uses the standard library alone. Its twin at run
time is target_id.hpp, and tests/cases.json holds both to the same rules.
"""

from __future__ import annotations

import argparse
import difflib
import functools
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

FEATURES = ("sramecc", "xnack")  # in canonical order
# Each sanitizer, and the word for it in the names of folders and packages.
VARIANTS = {"": "", "ASAN": "asan", "HOST_ASAN": "host-asan"}
KFD_NODES = Path("/sys/class/kfd/kfd/topology/nodes")
_ISA_PREFIX = re.compile(r"^amdgcn-amd-amdhsa--(?=gfx)")


class TargetError(ValueError):
    """A name or a list has no meaning. The message is written for the user."""


class Processor(NamedTuple):
    """The part of a row of targets.json that naming and matching need."""

    name: str
    vendor: str
    features: tuple[str, ...]
    dropped_features: tuple[str, ...]
    families: tuple[str, ...]
    generic: str
    is_generic: bool
    device_asan: bool


class TargetId(NamedTuple):
    """A processor and its features, each "+", "-", or "" for either."""

    processor: Processor
    sramecc: str = ""
    xnack: str = ""

    def __str__(self) -> str:
        return self.processor.name + "".join(f":{name}{sign}" for name, sign in self._features())

    @property
    def slug(self) -> str:
        """The spelling for names of files, packages and CMake targets: gfx942-xnack-on."""
        words = {"+": "on", "-": "off"}
        return self.processor.name + "".join(
            f"-{name}-{words[sign]}" for name, sign in self._features()
        )

    def _features(self) -> list[tuple[str, str]]:
        return [(name, getattr(self, name)) for name in FEATURES if getattr(self, name)]


@functools.cache
def processors() -> dict[str, Processor]:
    """The table, by name."""
    table = json.loads(Path(__file__).with_name("targets.json").read_text(encoding="utf-8"))
    rows = (table["architectures"][own["architecture"]] | own for own in table["processors"])
    return {
        row["name"]: Processor(
            name=row["name"],
            vendor=row["vendor"],
            features=tuple(row["features"]),
            dropped_features=tuple(row.get("dropped_features", ())),
            families=tuple(row["families"]),
            generic=row["generic"],
            is_generic=row.get("is_generic", False),
            device_asan=row.get("device_asan", False),
        )
        for row in rows
    }


@functools.cache
def families() -> dict[str, list[Processor]]:
    """The members of every family, of every family without its tail (gfx94X), and of "all"."""
    members: dict[str, list[Processor]] = {}
    for processor in processors().values():
        stems = [family.partition("-")[0] for family in processor.families]
        names = [*processor.families, *(stem for stem in stems if stem.endswith("X"))]
        if processor.vendor == "amd" and not processor.is_generic:
            names.append("all")
        for name in dict.fromkeys(names):
            members.setdefault(name, []).append(processor)
    return members


def _nearest(word: str, choices: Iterable[str]) -> str:
    def likeness(choice: str) -> tuple[float, int]:
        folded = choice.lower()
        # Of names that are equally near, the one that starts alike is of the same generation.
        shared_start = len(os.path.commonprefix([word, folded]))  # noqa: RUF071 (not paths)
        return difflib.SequenceMatcher(None, word, folded).ratio(), shared_start

    return max(choices, key=likeness)


def _split(text: str) -> tuple[str, list[str]]:
    name, *features = (part.strip() for part in text.lower().split(":"))
    return _ISA_PREFIX.sub("", name), features


def _unknown_name(kind: str, text: str, choices: Iterable[str]) -> TargetError:
    written = text.partition(":")[0].strip()
    nearest = _nearest(_split(text)[0], choices)
    return TargetError(f"unknown {kind} '{written}'; the nearest valid name is '{nearest}'")


def _is_setting(processor: Processor, feature: str) -> bool:
    return feature[-1:] in ("+", "-") and feature[:-1] in processor.features


def _bad_feature(processor: Processor, feature: str, text: str) -> TargetError:
    name, is_signed = feature.rstrip("+-"), feature[-1:] in ("+", "-")
    if name in processor.features and not is_signed:
        return TargetError(
            f"feature '{name}' in '{text}' needs a sign;"
            f" write '{processor.name}:{name}+' or '{processor.name}:{name}-'"
        )
    nearest = processor.name
    if name and processor.features and (name in processor.features or name not in FEATURES):
        nearest += f":{_nearest(name, processor.features)}{feature[-1] if is_signed else '+'}"
    return TargetError(
        f"{processor.name} has no feature '{feature}', which '{text}' asks for;"
        f" the nearest valid target is '{nearest}'"
    )


def _with_features(processor: Processor, features: Iterable[str], text: str) -> TargetId:
    signs: dict[str, str] = {}
    for feature in features:
        if feature in processor.dropped_features:
            continue
        if not _is_setting(processor, feature):
            raise _bad_feature(processor, feature, text)
        name, sign = feature[:-1], feature[-1]
        if signs.setdefault(name, sign) != sign:
            raise TargetError(
                f"feature '{name}' is given both ways in '{text}';"
                f" write '{processor.name}:{name}+' or '{processor.name}:{name}-'"
            )
    return TargetId(processor, **signs)


def _processor_of(text: str, kind: str) -> Processor:
    name = _split(text)[0]
    if not name:
        raise TargetError(f"'{text}' names no {kind}; write one such as 'gfx942'")
    if name not in processors():
        raise _unknown_name(kind, text, processors())
    return processors()[name]


def parse_target_id(text: str) -> TargetId:
    """Parses one target, such as "gfx942:xnack-" or a full ISA name."""
    return _with_features(_processor_of(text, "GPU target"), _split(text)[1], text)


def parse_device_name(text: str) -> TargetId:
    """Parses what a runtime calls a device, which may have features that are newer than we are."""
    processor = _processor_of(text, "GPU")
    known = [feature for feature in _split(text)[1] if _is_setting(processor, feature)]
    return _with_features(processor, known, text)


def _amd_gpus(kfd_nodes: Path) -> list[str]:
    names = []
    for node in sorted(kfd_nodes.glob("*"), key=lambda path: (len(path.name), path.name)):
        try:
            properties = (node / "properties").read_text(encoding="ascii")
        except OSError:  # a container may not read the nodes of GPUs that it was not given
            continue
        found = re.search(r"^gfx_target_version (\d+)", properties, re.MULTILINE)
        if found and (version := int(found[1])):  # a CPU's node has version 0
            names.append(f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}")
    return names


def _nvidia_gpus(nvidia_smi: str) -> list[str]:
    query = [nvidia_smi, "--query-gpu=compute_cap", "--format=csv,noheader"]
    try:
        answer = subprocess.run(query, capture_output=True, text=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError):  # no driver, or a driver without a GPU
        return []
    versions = re.findall(r"^(\d+)\.(\d+)\s*$", answer.stdout, re.MULTILINE)
    names = [f"sm_{major}{minor}" for major, minor in versions]
    return [f"{name}a" if f"{name}a" in processors() else name for name in names]


def native_processors(
    kfd_nodes: Path = KFD_NODES, nvidia_smi: str = "nvidia-smi"
) -> list[Processor]:
    """The GPUs of this machine. One that the table lacks is left out, with a word on stderr."""
    names = dict.fromkeys([*_amd_gpus(kfd_nodes), *_nvidia_gpus(nvidia_smi)])
    for name in names:
        if name not in processors():
            print(f"leaving out this machine's {name}, which is not supported", file=sys.stderr)
    return [processors()[name] for name in names if name in processors()]


def _members(entry: str, native: Callable[[], Sequence[Processor]]) -> Sequence[Processor]:
    name = _split(entry)[0]
    if name == "native":
        if found := native():
            return found
        raise TargetError(
            f"'native' found no supported GPU, in {KFD_NODES} or through nvidia-smi;"
            " name a target such as 'gfx942'"
        )
    for family, members in families().items():
        if family.lower() == name:
            return members
    if name and name not in processors():
        raise _unknown_name("GPU target or family", entry, [*processors(), *families(), "native"])
    return [_processor_of(entry, "GPU target")]


def parse_sanitizer(text: str) -> str:
    """A key of VARIANTS."""
    name = text.strip().upper().replace("-", "_")
    if name in ("NONE", "OFF"):
        return ""
    if name not in VARIANTS:
        raise TargetError(f"unknown sanitizer '{text}'; the choices are ASAN, HOST_ASAN and none")
    return name


def can_sanitize(processor: Processor, sanitizer: str) -> bool:
    return sanitizer != "ASAN" or processor.device_asan


def asan_targets() -> list[TargetId]:
    """The targets whose device code can be instrumented."""
    return [TargetId(each, xnack="+") for each in processors().values() if each.device_asan]


def _no_device_asan(cause: str) -> TargetError:
    choices = ", ".join(map(str, asan_targets()))
    return TargetError(f"{cause}; ASAN is for {choices}, and HOST_ASAN for any target")


def _expand(entry: str, members: Sequence[Processor], sanitizer: str) -> list[TargetId]:
    able = [processor for processor in members if can_sanitize(processor, sanitizer)]
    if not able:
        raise _no_device_asan(f"'{entry}' has no device ASAN")
    targets = [_with_features(processor, _split(entry)[1], entry) for processor in able]
    if sanitizer != "ASAN":
        return targets
    if any(target.xnack == "-" for target in targets):
        raise _no_device_asan(f"'{entry}' turns xnack off, which device ASAN needs")
    return [target._replace(xnack="+") for target in targets]


def parse_list(
    text: str,
    native: Callable[[], Sequence[Processor]] = native_processors,
    *,
    sanitizer: str = "",
) -> list[TargetId]:
    """Expands a list of targets and families, in the order of first mention and without repeats.

    Under ASAN every target gets xnack+, and a family stands for its members that have device ASAN.
    """
    for word, sign in (("on", "+"), ("off", "-")):  # as a slug spells features
        text = re.sub(rf"-(sramecc|xnack)-{word}\b", rf":\1{sign}", text, flags=re.IGNORECASE)
    entries = re.findall(r"[^;,\s]+", re.sub(r"\s*:\s*", ":", text))
    if not entries:
        raise TargetError("the list of GPU targets is empty; name one such as 'gfx942', or 'all'")
    targets = (
        target for entry in entries for target in _expand(entry, _members(entry, native), sanitizer)
    )
    return list(dict.fromkeys(targets))


def native_or_nothing(
    sanitizer: str = "", native: Callable[[], Sequence[Processor]] = native_processors
) -> list[TargetId]:
    """The GPUs present that the sanitizer allows."""
    present = [processor for processor in native() if can_sanitize(processor, sanitizer)]
    return _expand("native", present, sanitizer) if present else []


def runs_on(code: TargetId, device: TargetId) -> bool:
    """Can the device load code that was built for this target?"""
    return (
        code.processor.name in (device.processor.name, device.processor.generic)
        and code.sramecc in ("", device.sramecc)
        and code.xnack in ("", device.xnack)
    )


def best_match(candidates: Iterable[TargetId], device: TargetId) -> TargetId | None:
    """The most specific candidate that runs on the device: by processor, xnack, then sramecc."""
    return max(
        (code for code in candidates if runs_on(code, device)),
        key=lambda code: (code.processor == device.processor, bool(code.xnack), bool(code.sramecc)),
        default=None,
    )


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Prints canonical GPU target ids, one a line.")
    parser.add_argument("list", nargs="*", metavar="LIST", help="targets and families")
    parser.add_argument("--slugs", action="store_true", help="spell them as file names do")
    parser.add_argument(
        "--native-or-nothing", action="store_true", help="print the GPUs present, if any"
    )
    parser.add_argument("--sanitizer", default="", help="apply its rules: ASAN or HOST_ASAN")
    options = parser.parse_args(arguments)
    if options.native_or_nothing and options.list:
        parser.error("--native-or-nothing takes no LIST")
    try:
        sanitizer = parse_sanitizer(options.sanitizer)
        if options.native_or_nothing:
            targets = native_or_nothing(sanitizer)
        else:
            targets = parse_list(" ".join(options.list), sanitizer=sanitizer)
    except TargetError as error:
        print(error, file=sys.stderr)
        return 2
    for target in targets:
        print(target.slug if options.slugs else target)
    return 0


if __name__ == "__main__":
    sys.exit(main())
