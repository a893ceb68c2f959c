"""`forge lane`: installs packages into a scratch prefix, and runs their GPU tests."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from andesite_forge import commands, conda, lanes, steps, subprojects
from andesite_forge.build import BuildTree
from andesite_forge.errors import ForgeError, UsageError
from andesite_forge.installing.index import Index
from andesite_forge.installing.install import install
from andesite_forge.results import TIERS, Shard
from andesite_targets import TargetId, native_processors


def _tier(given: str | None) -> str:
    tier = given or os.environ.get("TEST_TYPE") or "quick"
    if tier not in TIERS:
        raise UsageError(f"TEST_TYPE is {tier!r}, and the tiers are: {', '.join(TIERS)}")
    return tier


def _shard(given: str | None) -> Shard:
    index, total = (os.environ.get(name, "") for name in ("SHARD_INDEX", "TOTAL_SHARDS"))
    text = given if given is not None else f"{index}/{total}" if index or total else "1/1"
    found = re.fullmatch(r"([0-9]+)/([0-9]+)", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        source = "--shard" if given is not None else "SHARD_INDEX/TOTAL_SHARDS"
        raise UsageError(f"{source} is {text!r}, but shards go from 1/N to N/N")
    return Shard(int(found[1]), int(found[2]))


def present(targets: Sequence[TargetId]) -> list[TargetId]:
    """Of a family, the target that this machine has. The tests themselves check a lone one."""
    if len(targets) == 1:
        return list(targets)
    gpus = native_processors()
    if found := [target for target in targets if target.processor in gpus[:1]]:
        return found
    raise ForgeError(
        f"the lane met the wrong GPU: it is for {', '.join(map(str, targets))},"
        f" and this machine has {gpus[0].name if gpus else 'none'}"
    )


def _check_external(projects: Iterable[str], held: Index) -> None:
    """The pack's own test would keep a lane green that has nothing of an outside subproject."""
    components = {package.component for package in held.packages.values()}
    for name in projects:
        if subprojects.graph()[name].is_external and f"external-{name}" not in components:
            raise ForgeError(f"{held.release} was built without the subproject {name}")


def run(
    targets: Sequence[TargetId],
    sanitizer: str,
    places: Sequence[str] | None,
    projects: str | None,
    tier: str | None,
    shard: str | None,
    hardware: bool,
    toolchain: str,
    build_dir: Path,
    out: Path | None,
) -> None:
    """Without `places`, it first builds the packages."""
    out = (out or build_dir / "logs").resolve()
    choice = lanes.Choice(
        tier=_tier(tier),
        shard=_shard(shard),
        projects=() if projects is None else subprojects.parse_list(projects),
        targets=present(targets) if hardware else targets,
        compares=True,
    )
    choice = choice._replace(hardware=choice.targets if hardware else ())
    lanes.forget(out)
    with tempfile.TemporaryDirectory(prefix="andesite-lane-") as scratch:
        packages, prefix = Path(scratch, "packages"), Path(scratch, "prefix")
        if not places:
            tree = BuildTree(build_dir)
            commands.package_untested(choice.targets, sanitizer, toolchain, tree, packages)
        with steps.step("Install the packages and their tests"):
            wanted = ",".join(map(str, choice.targets))
            sources = places or [str(packages)]
            held = install(sources, prefix, targets=wanted, sanitizer=sanitizer, tests=True)
        steps.say(f"Testing {held.release}.")
        _check_external(choice.projects or subprojects.graph(), held)
        conda.provide_program("ctest", out)
        # The command comes from the subproject that makes the packs.
        partial = all(each.component != "tools" for each in held.packages.values())
        lanes.run(prefix, prefix / "libexec" / "andesite", choice, out, partial=partial)
    steps.say(f"The results are in {out}.")
