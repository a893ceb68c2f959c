"""GitHub's side of a run. Labels and names come from the event's file, and never meet a shell."""

from __future__ import annotations

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any

from andesite_forge import steps
from andesite_forge.ci import changes, plan
from andesite_forge.errors import ForgeError
from andesite_forge.machine import SOURCE_DIR
from andesite_forge.packages import pip_index
from andesite_targets import parse_list, parse_sanitizer


def variable(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise ForgeError(f"{name} is not set; `forge ci` is for the workflows in .github/")
    return value


def append(file_variable: str, text: str) -> None:
    """To one of the files through which a step talks to its runner, if this is a step."""
    if file := os.environ.get(file_variable):
        with Path(file).open("a", encoding="utf-8", errors="replace") as stream:
            stream.write(text)


def _field(payload: Any, path: str) -> Any:
    for key in path.split("."):
        payload = payload.get(key) if isinstance(payload, dict) else None
    return payload


def _changed_since(base: object, dots: str) -> list[str] | None:
    """None if git cannot tell, as for a new branch or after a forced push."""
    if not isinstance(base, str) or not re.fullmatch(r"[0-9a-f]{40,64}", base):
        return None
    # Without renames, both names of a moved file are listed.
    diff = ["git", "diff", "--name-only", "--no-renames", "-z", f"{base}{dots}HEAD", "--"]
    try:
        return changes.parse(steps.output_of(diff).encode())
    except ForgeError as error:
        steps.say(f"Testing everything, since {error}")
        return None


def _manual_plan(inputs: Any, runners: str) -> plan.Plan:
    def text(name: str) -> str:
        return str(_field(inputs, name) or "").strip()

    labels = [f"test_filter:{text('tier') or 'quick'}"]
    labels += [f"test:{text('projects')}"] if text("projects") else []
    if sanitizer := parse_sanitizer(text("sanitizer")):
        labels.append(f"ci:{sanitizer.replace('_', '-').lower()}")
    targets = parse_list(text("targets")) if text("targets") else None
    return plan.make("workflow_dispatch", None, labels, targets, plan.parse_runners(runners))


def _check_tag(tag: str) -> None:
    version = (SOURCE_DIR / "VERSION").read_text(encoding="utf-8").strip()
    if tag != f"v{version}":
        raise ForgeError(f"the tag is {tag!r}, but VERSION makes this release v{version}")


def plan_of_event() -> plan.Plan:
    event, file = variable("GITHUB_EVENT_NAME"), Path(variable("GITHUB_EVENT_PATH"))
    try:
        payload = json.loads(file.read_bytes())
    except ValueError as error:
        raise ForgeError(f"{file} is damaged: {error}") from error
    runners = os.environ.get("ANDESITE_GPU_RUNNERS", "")
    changed, labels = None, []

    if event == "workflow_dispatch":
        return _manual_plan(_field(payload, "inputs"), runners)
    if event == "pull_request":
        changed = _changed_since(_field(payload, "pull_request.base.sha"), "...")
        labels = [
            str(_field(each, "name")) for each in _field(payload, "pull_request.labels") or ()
        ]
        head = _field(payload, "pull_request.head.repo.full_name")
        if not head or head != _field(payload, "pull_request.base.repo.full_name"):
            runners = ""  # a fork's code is not sent to the maintainer's machines
    elif event == "merge_group":
        changed = _changed_since(_field(payload, "merge_group.base_sha"), "..")
    elif event == "push" and variable("GITHUB_REF").startswith("refs/tags/"):
        _check_tag(variable("GITHUB_REF").removeprefix("refs/tags/"))
        event = "release"
    elif event == "push":
        changed = _changed_since(_field(payload, "before"), "..")
    elif event != "schedule":
        raise ForgeError(f"there is no plan for the event {event!r}")
    return plan.make(event, changed, labels, None, plan.parse_runners(runners))


def _assets(packages: Path, tag: str) -> list[Path]:
    """A release holds no folders. pip's index must be served from elsewhere, so it leads here."""
    if wheels := list(packages.glob("*.whl")):
        repository = f"{variable('GITHUB_SERVER_URL')}/{variable('GH_REPO')}"
        pip_index.write(wheels, packages, f"{repository}/releases/download/{tag}")
    for folder in [each for each in packages.iterdir() if each.is_dir()]:
        shutil.make_archive(str(folder), "gztar", packages, folder.name)
    return sorted(file for file in packages.iterdir() if file.is_file())


def release(made: plan.Plan, packages: Path) -> None:
    """Makes a GitHub release of the packages. gh shows it only once every file has arrived."""
    commit = variable("GITHUB_SHA")
    if made.release == "release":
        tag = variable("GITHUB_REF").removeprefix("refs/tags/")
        options = ["--verify-tag", "--generate-notes"]
    else:
        tag = f"nightly-{commit[:12]}"
        options = ["--prerelease", "--target", commit, "--notes", f"The nightly build of {commit}."]
        listing = [
            "gh",
            "release",
            "list",
            "--exclude-drafts",
            "--limit",
            "1000",
            "--json",
            "tagName",
        ]
        if {"tagName": tag} in json.loads(steps.output_of(listing)):
            steps.say(f"{tag} exists: nothing was committed since then.")
            return
    files = _assets(packages, tag)
    steps.say(steps.output_of(["gh", "release", "create", tag, "--title", tag, *options, *files]))
