"""Debian packages, through dpkg-deb, and their apt metadata."""

from __future__ import annotations

import email.utils
import gzip
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from andesite_forge import steps
from andesite_forge.errors import ForgeError
from andesite_forge.installing.index import Release
from andesite_forge.packages import binaries, components, versions
from andesite_forge.packages.payload import Payload, entries, normalize
from andesite_forge.packages.payload import write as write_text

METADATA = ("Packages", "Packages.gz", "Release")

_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "ppc64le": "ppc64el"}
# dpkg-shlibdeps would describe the libraries of this machine, and not the older ones that a release
# is linked against. Libraries that are not here are named by Debian's rule: libfoo.so.1 in libfoo1.
_OWNERS = {
    r"(ld-linux.*|ld64|lib(c|dl|m|pthread|rt|util))\.so\.\d": "libc6",
    r"libgcc_s\.so\.1": "libgcc-s1 | libgcc1",
    r"libz\.so\.1": "zlib1g",
}
# The last symbol versions of each GCC's libstdc++: GLIBCXX_3.4.N and CXXABI_1.3.N.
_GCC = {
    8: (25, 11),
    10: (28, 12),
    11: (29, 13),
    12: (30, 13),
    13: (32, 14),
    14: (33, 15),
    15: (34, 15),
}


def _newest(stem: str, symbols: Sequence[str]) -> tuple[int, ...]:
    numbers = (re.fullmatch(rf"{re.escape(stem)}([\d.]+)", symbol) for symbol in symbols)
    return max((tuple(map(int, each[1].split("."))) for each in numbers if each), default=(0,))


def _with_minimum(package: str, symbols: Sequence[str]) -> str:
    if package == "libc6":
        return f"libc6 (>= {'.'.join(map(str, _newest('GLIBC_', symbols)))})"
    if package == "libstdc++6":
        library, abi = _newest("GLIBCXX_3.4.", symbols)[0], _newest("CXXABI_1.3.", symbols)[0]
        suitable = (gcc for gcc, last in _GCC.items() if library <= last[0] and abi <= last[1])
        return f"libstdc++6 (>= {next(suitable, max(_GCC) + 1)})"
    return package


def system_dependencies(payload: Payload) -> list[str]:
    symbols: dict[str, list[str]] = {}
    for soname, used in payload.needs.items():
        owners = (owner for pattern, owner in _OWNERS.items() if re.fullmatch(pattern, soname))
        symbols.setdefault(next(owners, soname.replace(".so.", "").lower()), []).extend(used)
    return [_with_minimum(package, used) for package, used in sorted(symbols.items())]


def _architecture(release: Release) -> str:
    if release.machine not in _ARCHITECTURES:
        raise ForgeError(f"Debian's name for the machine {release.machine} is not known here")
    return _ARCHITECTURES[release.machine]


def _control(payload: Payload, version: str, root: Path) -> str:
    package = payload.package
    depends = [f"{name} (= {version})" for name in package.requires] + system_dependencies(payload)
    # As dpkg-gencontrol counts, which does not depend on the file system.
    sizes = (1 if path.is_dir() else -(-path.lstat().st_size // 1024) for path in entries(root))
    lines = [
        components.summary(package),
        *(each or "." for each in components.description(package)),
    ]
    fields = {
        "Package": package.name,
        "Source": "andesite",
        "Version": version,
        "Architecture": _architecture(payload.release),
        "Maintainer": payload.maintainer,
        "Installed-Size": sum(sizes),
        "Depends": ", ".join(depends),
        "Suggests": "hip-runtime-amd" if package.component == "runtime" else "",
        "Section": components.role(package.component, package.target).section,
        "Priority": "optional",
        "Description": "\n ".join(lines),
    }
    return "".join(f"{name}: {value}\n" for name, value in fields.items() if value)


def _date(release: Release) -> str:
    return email.utils.formatdate(release.time).replace("-0000", "+0000")


def _add_documents(payload: Payload, version: str, usr: Path) -> None:
    changelog = (
        f"andesite ({version}) unstable; urgency=medium\n\n  * {payload.release}.\n\n"
        f" -- {payload.maintainer}  {_date(payload.release)}\n"
    )
    (payload.docs(usr) / "changelog.gz").write_bytes(gzip.compress(changelog.encode(), mtime=0))

    overrides = ""
    if binaries.has_code_objects(usr):
        overrides += "# GPU code objects, which the library checks against their checksums.\n"
        tags = (
            "binary-from-other-architecture",
            "shared-library-lacks-prerequisites",
            "statically-linked-binary",
            "unstripped-binary-or-object",
        )
        overrides += "".join(f"{tag} [*.co]\n" for tag in tags)
    if payload.package.variant and binaries.host_binaries(usr):
        overrides += (
            "# A sanitizer's reports name functions and lines.\nunstripped-binary-or-object\n"
        )
    if any(each.name in ("zlib", "zstd") for each in payload.package.bundles):
        overrides += "# A release needs nothing of a system but its C library.\nembedded-library\n"
    if overrides:
        write_text(usr / "share/lintian/overrides" / payload.package.name, overrides)


def write(payload: Payload, scratch: Path) -> Path:
    root, release, name = scratch / "root", payload.release, payload.package.name
    usr, version = root / "usr", versions.for_system(release.version)
    payload.copy_to(usr)
    _add_documents(payload, version, usr)

    files = [path for path in entries(root) if path.is_file() and not path.is_symlink()]
    control = {
        "control": _control(payload, version, root),
        "md5sums": "".join(
            f"{hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()}"
            f"  {path.relative_to(root)}\n"
            for path in files
        ),
    }
    if sonames := payload.public_sonames():
        shlibs = (f"{each.replace('.so.', ' ')} {name} (>= {version})\n" for each in sonames)
        control |= {"shlibs": "".join(shlibs), "triggers": "activate-noawait ldconfig\n"}
    for member, text in control.items():
        write_text(root / "DEBIAN" / member, text)
    normalize(root, release.time)

    file = scratch / f"{name}_{release.version}_{_architecture(release)}.deb"
    build = ["dpkg-deb", "--root-owner-group", "-Zgzip", "-z6", "--build"]
    steps.output_of(["env", f"SOURCE_DATE_EPOCH={release.time}", *build, root, file])
    return file


def write_metadata(folder: Path, release: Release) -> None:
    """Makes a flat repository of a folder that holds nothing but these packages."""
    listing = steps.output_of(["apt-ftparchive", "packages", "."], cwd=folder)
    stanzas = sorted(listing.replace("\nFilename: ./", "\nFilename: ").strip().split("\n\n"))
    packages = "".join(f"{stanza}\n\n" for stanza in stanzas).encode()
    (folder / "Packages").write_bytes(packages)
    (folder / "Packages.gz").write_bytes(gzip.compress(packages, mtime=0))
    fields = {"Origin": "Andesite", "Label": "Andesite", "Date": _date(release)}
    options = [f"-oAPT::FTPArchive::Release::{name}={value}" for name, value in fields.items()]
    write_text(
        folder / "Release",
        steps.output_of(["apt-ftparchive", *options, "release", "."], cwd=folder),
    )
