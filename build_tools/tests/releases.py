"""Folders of tiny packages, and ways to look at a prefix."""

import io
import os
import platform
import tarfile

from andesite_forge.installing import switch
from andesite_forge.installing.index import (
    File,
    Index,
    Package,
    Release,
    package_name,
    variant_folder,
)
from andesite_forge.installing.sources import sha256_of
from andesite_forge.packages import components, folder
from andesite_targets import parse_target_id

PACKS = ["gfx942", "gfx942:xnack+", "gfx1100", "gfx11-generic", "gfx90a:xnack+"]


def entry(name, kind=tarfile.REGTYPE, link="", mode=0o644):
    member = tarfile.TarInfo(name)
    member.type, member.linkname, member.mode = kind, link, mode
    return member


def _members(version, packs, host):
    parts = {
        "runtime": [
            entry(f"lib/libandesite.so.1.{version}"),
            entry("lib/libandesite.so.1", tarfile.SYMTYPE, f"libandesite.so.1.{version}"),
        ],
        "tools": [entry("bin/andesite", mode=0o4755)],
        "simulator": [entry("bin/andesite-sim", mode=0o755)],
        "tests": [entry("libexec/andesite/gemm")],
    }
    members = {(name, ""): entries for name, entries in parts.items() if host}
    for pack in packs:
        slug = parse_target_id(pack).slug
        members[f"tests-{slug}", pack] = [entry(f"libexec/andesite/{slug}.json")]
        members[f"device-{slug}", pack] = [entry(f"lib/andesite/{slug}/manifest.json")]
    return members


def publish(out, packs=PACKS, version="1.0.0", build="b1", *, variant="", host=True, **odd):
    """Fills a folder as cpack does. `extra` entries go into the last pack."""
    contents = odd.get("contents", f"{version} {build} {variant}".encode())
    members = _members(version, packs, host)
    list(members.values())[-1].extend(odd.get("extra", ()))
    packages = []
    with folder.drafts(out) as pending:
        for (component, target), entries in members.items():
            file = pending / f"{package_name(variant, component)}-{version}.tar"
            with tarfile.open(file, "w") as tar:
                for member in entries:
                    member.name = os.path.join(variant_folder(variant), member.name)
                    member.size = len(contents) if member.isfile() else 0
                    tar.addfile(member, io.BytesIO(contents))
            if "cut" in odd:
                os.truncate(file, odd["cut"])
            required = components.requirements(component, target, [name for name, _ in members])
            requires = tuple(package_name(variant, each) for each in required)
            files = {"tar": File(file.name, file.stat().st_size, sha256_of(file))}
            packages.append(Package(variant, component, target, requires, (), files))
        release = Release(version, build, odd.get("machine", platform.machine()), 0)
        folder.publish(
            Index(release, "A <a@example.org>", {}).with_packages(packages), pending, out
        )
    return out


def snapshot(top):
    """Every folder, file and link."""

    def state(path):
        return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

    return {str(path.relative_to(top)): state(path) for path in top.rglob("*")}


def readable(prefix):
    """What a program that opens the files of a prefix gets."""
    files = (path for path in prefix.rglob("*") if switch.WORK not in str(path))
    return {str(path.relative_to(prefix)): path.read_bytes() for path in files if path.is_file()}


def packs_in(prefix):
    return sorted(path.name for path in (prefix / "lib" / "andesite").iterdir())
