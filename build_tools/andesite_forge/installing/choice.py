"""Which packages a prefix holds after an install."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from andesite_forge.errors import ForgeError
from andesite_forge.installing.index import TAR, Index, Package, external, package_name, part_of
from andesite_forge.installing.sources import Offer
from andesite_targets import VARIANTS, TargetId, best_match, parse_list, parse_target_id

_SANITIZERS = {variant: sanitizer for sanitizer, variant in VARIANTS.items()}
_ALWAYS = ("runtime", "development", "tools", "simulator")


class Request(NamedTuple):
    targets: str | None = None  # a LIST; empty for the host packages alone
    sanitizer: str | None = None  # by default none, or the only one on offer
    tests: bool = False
    debug: bool = False
    only: bool = False  # removes what the prefix holds beyond this request


def _variant(request: Request, offer: Offer) -> str:
    offered = sorted({package.variant for package in offer.index.packages.values()})
    if not offered:
        raise ForgeError(f"{offer} has no packages")
    choices = " or ".join(f"--sanitizer {_SANITIZERS[each] or 'none'}" for each in offered)
    if request.sanitizer is None:
        if offered[0] and len(offered) > 1:
            raise ForgeError(f"{offer} has only sanitizers' packages; choose with {choices}")
        return offered[0]
    if VARIANTS[request.sanitizer] not in offered:
        raise ForgeError(f"{offer} has no {request.sanitizer or 'plain'} packages; try {choices}")
    return VARIANTS[request.sanitizer]


def _packs(targets: str, variant: str, known: Mapping[str, Package], offer: Offer) -> list[str]:
    """For each device, the best of our packs, and of each outside subproject that has one."""
    by_owner: defaultdict[str, dict[TargetId, str]] = defaultdict(dict)
    for name, package in known.items():
        owner, part = external(package.component) or ("", package.component)
        if package.variant == variant and package.target and part.startswith("device-"):
            by_owner[owner][parse_target_id(package.target)] = name
    devices = parse_list(targets, sanitizer=_SANITIZERS[variant])
    # A build of outside subprojects alone has none of ours.
    needed = by_owner.get("") or dict.fromkeys(each for own in by_owner.values() for each in own)
    if unserved := [str(device) for device in devices if best_match(needed, device) is None]:
        raise ForgeError(
            f"{offer} has no pack of {offer.index.release} that runs on {', '.join(unserved)};"
            f" its index has {', '.join(map(str, needed)) or 'none'}."
            f" Build with `forge dist --targets '{','.join(unserved)}'`"
        )
    matches = ((own, best_match(own, device)) for own in by_owner.values() for device in devices)
    return [own[pack] for own, pack in matches if pack]


def _requested(request: Request, known: Mapping[str, Package], offer: Offer) -> set[str]:
    variant = _variant(request, offer)
    names = {package_name(variant, component) for component in _ALWAYS} & known.keys()
    names.update(
        name
        for name, each in known.items()
        if each.variant == variant and external(each.component) and not part_of(each.component)
    )
    if request.targets:
        names.update(_packs(request.targets, variant, known, offer))
    for component, wanted in (("tests", request.tests), ("debug", request.debug and not variant)):
        if wanted:  # a sanitizer's programs keep their debug information
            names.add(package_name(variant, component))
    return names


def choose(request: Request, offer: Offer, held: Index | None) -> Index:
    """What is asked for, and what is held already, all of the release on offer."""
    if request.targets is None and (held is None or request.only):
        offered = dict.fromkeys(
            each.target for each in offer.index.packages.values() if each.target
        )
        if offered:
            raise ForgeError(f"name the GPUs with --targets; {offer} has {', '.join(offered)}")

    conflict = held and held.conflict_with(offer.index)
    known = {} if held is None or conflict else dict(held.packages)
    known |= {name: each for name, each in offer.index.packages.items() if TAR in each.files}
    kept = set() if held is None or request.only else set(held.packages)
    if stranded := sorted(kept - known.keys()):
        raise ForgeError(
            f"the prefix and {offer} do not mix: {conflict}. An upgrade replaces every package,"
            f" and there is no new {', '.join(stranded)}. Add a --from that has them,"
            " or remove them with --only"
        )

    names = kept | _requested(request, known, offer)
    served = {(known[name].variant, known[name].target) for name in names & known.keys()}
    for name, each in known.items():
        is_wanted = (each.variant, each.target) in served and part_of(each.component).startswith(
            "tests-"
        )
        if is_wanted and package_name(each.variant, "tests") in names:
            names.add(name)
    while (
        needed := {each for name in names & known.keys() for each in known[name].requires} - names
    ):
        names |= needed
    if missing := sorted(names - known.keys()):
        raise ForgeError(
            f"{offer} has no {', '.join(missing)} of {offer.index.release};"
            " add a --from that has the host packages"
        )
    chosen = {name: known[name]._replace(files={TAR: known[name].files[TAR]}) for name in names}
    return offer.index._replace(packages=dict(sorted(chosen.items())))
