"""Turns an event, the changed files and the labels into lanes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from andesite_forge import records, subprojects
from andesite_forge.ci import changes, labels
from andesite_forge.errors import ForgeError, UsageError
from andesite_forge.machine import SOURCE_DIR
from andesite_forge.results import TIERS
from andesite_targets import (
    VARIANTS,
    TargetId,
    asan_targets,
    can_sanitize,
    families,
    parse_list,
    parse_target_id,
)

EVENTS = ("pull_request", "merge_group", "push", "schedule", "workflow_dispatch", "release")
EVENTS_FILE = SOURCE_DIR / ".github" / "events.json"
MAX_JOBS = 256  # in one matrix of GitHub's

_FOLLOW_CHANGES = ("pull_request", "merge_group", "push")
_FOLLOW_LABELS = ("pull_request", "workflow_dispatch")
_RELEASE_KINDS = {"schedule": "nightly", "release": "release"}
_SHARDS = dict(zip(TIERS, (2, 2, 3, 4)))


class _Event(NamedTuple):
    event: str
    tier: str
    targets: str
    asan: str
    host_asan: str


class _Events(NamedTuple):
    events: list[_Event]


class Lane(NamedTuple):
    name: str  # safe for files and artifacts
    family: str
    targets: list[str]
    sanitizer: str
    projects: list[str]
    tier: str
    origin: str  # built, simulated or hardware
    runner: str  # the label of its self-hosted runner, for hardware
    shards: int
    reason: str


class Plan(NamedTuple):
    event: str
    release: str  # development, nightly or release
    reason: str  # for its subprojects
    suites: list[str]  # whose tests without a GPU run from the checkout
    lanes: list[Lane]
    ignored_labels: list[str]


def _defaults(event: str) -> _Event:
    rows = [row for row in records.read(EVENTS_FILE, _Events).events if row.event == event]
    if len(rows) != 1:
        raise ForgeError(f"{EVENTS_FILE} has {len(rows)} entries for {event}, and needs one")
    if rows[0].tier not in TIERS:
        raise ForgeError(f"{EVENTS_FILE}: the tier of {event} is none of {', '.join(TIERS)}")
    return rows[0]


def parse_runners(text: str) -> dict[TargetId, str]:
    """FAMILY=LABEL pairs, separated as a LIST is."""
    runners: dict[TargetId, str] = {}
    for entry in re.findall(r"[^;,\s]+", re.sub(r"\s*=\s*", "=", text)):
        if not (found := re.fullmatch(r"([^=]+)=([\w.-]+)", entry)):
            raise UsageError(f"a GPU runner is written FAMILY=LABEL, not {entry!r}")
        runners |= dict.fromkeys(parse_list(found[1]), found[2])
    return runners


def _by_family(targets: Sequence[TargetId]) -> Iterator[tuple[str, list[TargetId]]]:
    """Families overlap, so a target goes with its first one, or alone if that is not all here."""
    groups: defaultdict[tuple[str, str, str], list[TargetId]] = defaultdict(list)
    for target in targets:
        home = next(iter(target.processor.families), target.processor.name)
        groups[home, target.sramecc, target.xnack].append(target)
    for (home, _, _), members in groups.items():
        if len(members) == len(families().get(home, members)):
            yield home, members
        else:
            yield from ((target.processor.name, [target]) for target in members)


def _targets_by_sanitizer(
    defaults: _Event, wishes: labels.Wishes, chosen: Sequence[TargetId] | None
) -> dict[str, dict[TargetId, str]]:
    """Each target with the reason why it is there."""

    def usual(text: str, sanitizer: str) -> dict[TargetId, str]:
        targets = parse_list(text, sanitizer=sanitizer) if text and chosen is None else []
        return dict.fromkeys(targets, f"default for {defaults.event}")

    plain = usual(defaults.targets, "") | dict.fromkeys(chosen or (), "chosen")
    for target, label in wishes.targets.items():
        plain.setdefault(target, f"label {label}")
    asan, host_asan = usual(defaults.asan, "ASAN"), usual(defaults.host_asan, "HOST_ASAN")

    if label := wishes.sanitizers.get("ASAN", ""):
        able = [each for each in plain if can_sanitize(each.processor, "ASAN")] or list(plain)
        added = parse_list(" ".join(map(str, able)), sanitizer="ASAN") if chosen else asan_targets()
        asan |= dict.fromkeys(added, f"label {label}")
    if label := wishes.sanitizers.get("HOST_ASAN", ""):
        host_asan |= dict.fromkeys(plain, f"label {label}")
    return {"": plain, "ASAN": asan, "HOST_ASAN": host_asan}


def _on_hardware(lane: Lane, runners: Mapping[TargetId, str]) -> Iterator[Lane]:
    by_runner = defaultdict(list)
    for target in lane.targets:
        if runner := runners.get(TargetId(parse_target_id(target).processor)):
            by_runner[runner].append(target)
    for runner, targets in by_runner.items():
        name = f"{lane.name}.on.{runner}"
        yield lane._replace(name=name, targets=targets, origin="hardware", runner=runner, shards=1)


def _within_limit(lanes: list[Lane]) -> list[Lane]:
    for most in range(max(_SHARDS.values()), 0, -1):
        lanes = [lane._replace(shards=min(lane.shards, most)) for lane in lanes]
        if sum(lane.shards for lane in lanes) <= MAX_JOBS:
            return lanes
    raise UsageError(f"the plan has {len(lanes)} lanes, and a matrix holds {MAX_JOBS} jobs")


def _projects(
    event: str, changed: Sequence[str] | None, wishes: labels.Wishes
) -> tuple[list[str], str]:
    if wishes.skip:
        return [], "label ci:skip"
    if wishes.projects:
        names = [name for name in subprojects.graph() if name in wishes.projects]
        return names, ", ".join(f"label test:{name}" for name in names)
    if event not in _FOLLOW_CHANGES:
        return list(subprojects.graph()), f"{event} tests everything"
    if changed is None:
        return list(subprojects.graph()), "what changed is not known"
    return changes.select(changed)


def make(
    event: str,
    changed: Sequence[str] | None = None,
    label_names: Sequence[str] = (),
    targets: Sequence[TargetId] | None = None,
    runners: Mapping[TargetId, str] | None = None,
) -> Plan:
    """`targets` replace the event's own."""
    defaults = _defaults(event)
    follows_labels = event in _FOLLOW_LABELS
    wishes = labels.read(label_names) if follows_labels else labels.Wishes(ignored=[*label_names])
    if event == "workflow_dispatch" and targets is None and wishes.targets:
        targets = list(wishes.targets)
    projects, why = _projects(event, changed, wishes)
    tier = wishes.tier or ("full" if wishes.projects else defaults.tier)

    lanes = []
    for sanitizer, reasons in _targets_by_sanitizer(defaults, wishes, targets).items():
        for family, members in _by_family(list(reasons) if projects else []):
            first = members[0]
            origin = "simulated" if first.processor.vendor == "amd" else "built"
            if sanitizer and origin == "built":
                continue
            name = family + first.slug.removeprefix(first.processor.name)
            # No shard may be empty, and a subproject may have no GPU test beside that of the pack.
            has_few = wishes.projects or len(projects) == 1
            most = 1 if origin == "built" else len(members) if has_few else _SHARDS[tier]
            lane = Lane(
                name=f"{name}-{VARIANTS[sanitizer]}" if sanitizer else name,
                family=family,
                targets=[str(member) for member in members],
                sanitizer=sanitizer,
                projects=projects,
                tier=tier,
                origin=origin,
                runner="",
                shards=min(most, _SHARDS[tier]),
                reason="; ".join([*dict.fromkeys(reasons[member] for member in members), why]),
            )
            lanes += [lane, *(() if sanitizer else _on_hardware(lane, runners or {}))]
    if projects and not lanes:
        raise ForgeError(f"{EVENTS_FILE} gives {event} no targets")

    whole = [*subprojects.WHOLE_SUITES] if projects and not wishes.projects else []
    # An outside subproject need have no test without a GPU, and a job that runs none fails.
    if projects and not whole and all(subprojects.graph()[each].is_external for each in projects):
        whole = ["forge"]
    release = _RELEASE_KINDS.get(event, "development")
    return Plan(event, release, why, [*projects, *whole], _within_limit(lanes), wishes.ignored)
