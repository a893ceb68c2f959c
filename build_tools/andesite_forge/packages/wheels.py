"""Wheels of files that are already built. Each gets a small project, for scikit-build-core."""

from __future__ import annotations

import itertools
import json
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from andesite_forge import steps
from andesite_forge.errors import ForgeError
from andesite_forge.installing.index import Release, package_name
from andesite_forge.machine import SOURCE_DIR
from andesite_forge.packages import manylinux, wheel_layout
from andesite_forge.packages.payload import Payload, write
from andesite_targets import FEATURES, TargetId, families, processors

KIND = "whl"
HOST_COMPONENT = "python"
ALL_DEVICES = "andesite-device-all"
LAYOUT = "bin lib include share"  # the Python package knows no other

_IN_HOST_WHEEL = (HOST_COMPONENT, "runtime", "tools", "simulator", "development")
_HAS_BUILDER = (
    "from packaging.version import Version; import scikit_build_core as builder;"
    "assert Version(builder.__version__) >= Version('1.2')"
)
_BUILD = (
    "import json, sys; from scikit_build_core.build import build_wheel;"
    "build_wheel('out', json.loads(sys.argv[1]))"
)


def can_build(python: Path | None, purpose: str, *, required: bool) -> bool:
    if python and python.exists():
        probe = subprocess.run([python, "-I", "-c", _HAS_BUILDER], capture_output=True, check=False)
        if probe.returncode == 0:
            return True
    lack = "there is no Python with scikit-build-core 1.2 or later"
    if required:
        raise ForgeError(f"{lack} to make {purpose}; see docs/packages.md")
    steps.say(f"Leaving out {purpose}: {lack}.")
    return False


def _targets() -> Iterator[TargetId]:
    for processor in processors().values():
        signs = (("", "+", "-") if name in processor.features else ("",) for name in FEATURES)
        yield from (TargetId(processor, *each) for each in itertools.product(*signs))


def _device_wheel(target: TargetId) -> str:
    return package_name("", f"device-{target.slug}")


def extras() -> dict[str, list[str]]:
    """The wheels behind each extra: by the table, so that no build's targets reach the host's."""
    wheels = {_device_wheel(target): [_device_wheel(target)] for target in _targets()}
    for family, members in families().items():
        name = package_name("", f"device-{family.lower()}")
        wheels[name] = [_device_wheel(TargetId(each)) for each in members]
    wheels[ALL_DEVICES] = [ALL_DEVICES]
    return {name.removeprefix("andesite-"): wheels[name] for name in sorted(wheels)}


def _pinned(names: Iterable[str], release: Release) -> str:
    return json.dumps([f"{name}=={release.version}" for name in names])


def _build(python: Path, project: Path, platform: str, release: Release) -> Path:
    settings = {"wheel.cmake": "false", "wheel.tags": f"py3-none-{platform}", "build-dir": ""}
    settings["wheel.platlib"] = "true"  # where purelib is another folder, packs would not be found
    settings["wheel.reproducible"] = "true"
    if (project / "andesite").exists():
        settings["wheel.force-include.andesite"] = "andesite"
    command = ["env", *(f"--unset={name}" for name in os.environ if name.startswith("SKBUILD_"))]
    command += [f"SOURCE_DATE_EPOCH={release.time}", str(python), "-I", "-B", "-c", _BUILD]
    steps.output_of([*command, json.dumps(settings)], cwd=project)
    return next((project / "out").iterdir())


def _describe(
    project: Path, name: str, summary: str, requires: Iterable[str], release: Release
) -> None:
    shutil.copyfile(SOURCE_DIR / "LICENSE", project / "LICENSE")
    write(
        project / "pyproject.toml",
        f'[project]\nname = "{name}"\nversion = "{release.version}"\n'
        f'description = "GPU math libraries for ROCm: {summary}"\n'
        'license = "MIT"\nlicense-files = ["LICENSE"]\n'
        f"dependencies = {_pinned(requires, release)}\n",
    )


def _write_host(python: Path, payload: Payload, project: Path) -> Path:
    release = payload.release
    lines = (f"{extra} = {_pinned(names, release)}\n" for extra, names in extras().items())
    text = (SOURCE_DIR / "pyproject.toml").read_text(encoding="utf-8")
    write(project / "pyproject.toml", "".join([text, "[project.optional-dependencies]\n", *lines]))
    write(project / "PKG-INFO", f"Version: {release.version}\n")
    write(project / "LICENSE", payload.copyright_text())
    for name in ("README.md", "build_tools"):
        (project / name).symlink_to(SOURCE_DIR / name)
    return _build(python, project, manylinux.tag(payload.needs, release.machine), release)


def write_one(python: Path, payload: Payload, scratch: Path) -> Path:
    package = payload.package
    if payload.tree:
        wheel_layout.lay_out(payload.tree, scratch)
    if not package.target:
        return _write_host(python, payload, scratch)
    _describe(scratch, package.name, f"kernels for {package.target}", ["andesite"], payload.release)
    return _build(python, scratch, "any", payload.release)


def write_all_devices(python: Path, names: Iterable[str], release: Release, scratch: Path) -> Path:
    """The empty wheel behind the extra `device-all`. It needs the device wheels that there are."""
    _describe(scratch, ALL_DEVICES, "all the kernels of this release", sorted(names), release)
    return _build(python, scratch, "any", release)


def payloads(components: Sequence[Payload], scratch: Path) -> Iterator[Payload]:
    """Each pack's, and one that joins the host's components."""
    by_name = {each.package.component: each for each in components}
    yield from (each for name, each in by_name.items() if name.startswith("device-"))
    if host := by_name.get(HOST_COMPONENT):
        parts = [by_name[name] for name in _IN_HOST_WHEEL if name in by_name]
        needs: dict[str, list[str]] = {}
        for part in parts:
            if part.tree:
                shutil.copytree(part.tree, scratch, symlinks=True, dirs_exist_ok=True)
            for library, symbols in part.needs.items():
                needs.setdefault(library, []).extend(symbols)
        bundles = tuple(sorted({each for part in parts for each in part.package.bundles}))
        package = host.package._replace(bundles=bundles)
        yield host._replace(package=package, tree=scratch, needs=needs)
