"""What CPack runs once it has staged the components; see cmake/AndesitePackageScript.cmake."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from andesite_forge import portability, subprojects
from andesite_forge.errors import ForgeError
from andesite_forge.installing import index
from andesite_forge.installing.index import Bundled, Index, Package, Release, package_name
from andesite_forge.machine import SOURCE_DIR
from andesite_forge.packages import (
    binaries,
    components,
    external,
    folder,
    formats,
    versions,
    wheels,
)
from andesite_forge.packages.payload import Payload
from andesite_targets import parse_target_id

_DEFAULT_MAINTAINER = "The Andesite authors <andesite@example.org>"


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("staging", "out", "source-id", "wheel-python", "graph"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    for name in ("version", "release", "machine", "variant", "formats", "layout"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--targets", nargs="*", default=[])
    parser.add_argument("--bundled", nargs="*", default=[], metavar="PROJECT=VERSION")
    return parser.parse_args()


def _split_symbols(staging: Path) -> None:
    for tree in sorted(staging.iterdir()):
        for binary in binaries.host_binaries(tree):
            # Our tests are compiled without debug information.
            if not index.part_of(tree.name).startswith("tests"):
                binaries.keep_symbols(binary, staging / "debug")
            binaries.strip(binary)
        binaries.strip_archives(tree)


def _bundles(
    projects: tuple[str, ...], needs: Mapping[str, object], known: Mapping[str, str]
) -> tuple[Bundled, ...]:
    loaded = {soname.partition(".so")[0] for soname in needs}
    return tuple(
        Bundled(name, known.get(name) or "unknown", components.LICENSES[name])
        for name in sorted(projects, key=str.lower)
        if components.SONAME_STEMS.get(name) not in loaded
    )


def _payloads(options: argparse.Namespace, release: Release) -> Iterator[Payload]:
    trees = {
        tree.name: tree
        for tree in sorted(options.staging.iterdir())
        if any(not path.is_dir() for path in tree.rglob("*"))
    }
    targets = {parse_target_id(target).slug: target for target in options.targets}
    known = dict(each.split("=", 1) for each in options.bundled)
    offered = {name: binaries.offers(binaries.host_binaries(tree)) for name, tree in trees.items()}
    graph = subprojects.read(options.graph)
    for component, tree in trees.items():
        name, part = index.external(component) or ("", component)
        target = targets.get(part.partition("-")[2], "")
        role = components.role(component, target)
        if name:
            required = external.requirements(name, part, graph, trees)
        else:
            required = components.requirements(component, target, trees)
        ours = {soname for each in (component, *required) for soname in offered.get(each, ())}
        loaded = binaries.needs(binaries.host_binaries(tree))
        # HIP may be any ROCm's, or the simulator's, so no package of the system stands for it.
        ours |= set(filter(portability.HIP_RUNTIME.fullmatch, loaded))
        needs = {soname: symbols for soname, symbols in loaded.items() if soname not in ours}
        bundles = _bundles(role.bundles if loaded else (), needs, known)
        if name:
            bundles += (Bundled(name, known.get(name) or "unknown", graph[name].license),)
        package = Package(
            options.variant,
            component,
            target,
            requires=tuple(package_name(options.variant, each) for each in required),
            bundles=bundles,
            files={},
        )
        notice = external.notice(graph[name]) if name else ""
        yield Payload(package, release, _maintainer(), tree, needs, notice)


def _maintainer() -> str:
    text = os.environ.get("ANDESITE_MAINTAINER") or _DEFAULT_MAINTAINER
    if not text.isprintable() or not re.fullmatch(r"[^<>]+ <[^<>@ ]+@[^<>@ ]+>", text):
        raise ForgeError(f"ANDESITE_MAINTAINER is '{text}'; write it as NAME <ADDRESS>")
    return text


def _release(options: argparse.Namespace) -> Release:
    seconds = versions.commit_time(SOURCE_DIR)
    version = versions.for_pip(options.version, options.release or versions.DEVELOPMENT, seconds)
    build = re.search(r"\b[0-9a-f]{16}\b", options.source_id.read_text(encoding="utf-8"))
    if not build:
        raise ForgeError(f"{options.source_id} names no build; build again")
    return Release(version, build[0], options.machine, seconds)


def _package(options: argparse.Namespace) -> None:
    release = _release(options)
    kinds = formats.choose(options.formats, release)
    for library in binaries.host_binaries(options.staging):
        if ".so" in library.suffixes:  # CMake's choice of mode follows the machine's distribution
            library.chmod(0o644)
    if not options.variant:  # a sanitizer's reports need the symbols at hand
        _split_symbols(options.staging)
    payloads = list(_payloads(options, release))
    plain = (each for each in payloads if each.package.component != wheels.HOST_COMPONENT)
    orders = [(payload, kind) for payload in plain for kind in kinds]
    if not orders:
        raise ForgeError("this build installs nothing, so there is nothing to package")
    python = options.wheel_python
    # A sanitizer's runtime must be loaded before Python is, so it gets no wheels.
    if not options.variant and formats.has_wheels(options.formats, release, python, options.layout):
        joined = options.staging / "host-wheel"
        orders += [(each, wheels.KIND) for each in wheels.payloads(payloads, joined)]
    with folder.drafts(options.out) as pending:
        written = formats.write_all(orders, pending, python)
        new = Index(release, _maintainer(), {}).with_packages(written)
        folder.report(folder.publish(new, pending, options.out, python), options.out)


if __name__ == "__main__":
    try:
        _package(_options())
    except (ForgeError, OSError) as error:
        sys.exit(f"ERROR: {error}")
