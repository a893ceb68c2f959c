"""RPM packages, through rpmbuild, and their dnf metadata."""

from __future__ import annotations

import tempfile
from pathlib import Path

from andesite_forge import steps
from andesite_forge.installing.index import Release
from andesite_forge.packages import components, versions
from andesite_forge.packages.payload import Payload, entries, normalize

METADATA = ("repodata",)

_MACROS = {
    # Nothing may strip or scan the files: code objects have checksums, and the stand-in runtime
    # must not be offered as the real one.
    "__spec_install_post": "%{nil}",
    "debug_package": "%{nil}",
    "_build_id_links": "none",
    # The same bytes on every machine, which RHEL 8 can read.
    "_buildhost": "andesite",
    "use_source_date_epoch_as_buildtime": "1",
    "clamp_mtime_to_source_date_epoch": "1",
    "_binary_payload": "w6.gzdio",
    "_binary_filedigest_algorithm": "8",
}


def _capabilities(soname: str, symbols: list[str]) -> list[str]:
    return [f"{soname}({symbol})(64bit)" for symbol in ("", *symbols)]


def _file_list(root: Path) -> list[str]:
    lines = []
    for path in entries(root):
        name = f"/{path.relative_to(root)}"
        if path.is_symlink() or not path.is_dir():
            lines.append(f'%license "{name}"' if path.name == "copyright" else f'"{name}"')
        elif "andesite" in name or ".build-id" in name:  # the other folders are the system's
            lines.append(f'%dir "{name}"')
    return lines


def _spec(payload: Payload, root: Path) -> str:
    package, version = payload.package, versions.for_system(payload.release.version)
    requires = [f"{name} = {version}-1" for name in package.requires]
    for soname, symbols in payload.needs.items():
        requires += _capabilities(soname, list(symbols))
    provides = [
        capability
        for soname, symbols in payload.public_sonames().items()
        for capability in _capabilities(soname, symbols)
    ]
    licenses = dict.fromkeys(["MIT", *(each.term for each in package.bundles)])
    lines = [
        *(f"%global {name} {value}" for name, value in _MACROS.items()),
        f"Name: {package.name}",
        f"Version: {version}",
        "Release: 1",
        f"Summary: {components.summary(package)}",
        f"License: {' AND '.join(licenses)}",
        f"Packager: {payload.maintainer.replace('%', '%%')}",
        "AutoReqProv: no",
        *(f"Requires: {each}" for each in requires),
        *(f"Provides: {each}" for each in provides),
        *(["Suggests: hip-runtime-amd"] if package.component == "runtime" else []),
        "%description",
        *components.description(package),
        "%install",
        'mkdir -p %{buildroot} && cp -a "$ANDESITE_ROOT/." %{buildroot}',
        *(["%post -p /sbin/ldconfig", "%postun -p /sbin/ldconfig"] if provides else []),
        "%files",
        "%defattr(-,root,root,-)",
        *_file_list(root),
    ]
    return "".join(f"{line}\n" for line in lines)


def write(payload: Payload, scratch: Path) -> Path:
    root, release = scratch / "root", payload.release
    payload.copy_to(root / "usr")
    # On these distributions pkg-config looks in lib64 and share, but not in lib.
    for description in root.glob("usr/lib/pkgconfig/*.pc"):
        (root / "usr/share/pkgconfig").mkdir(exist_ok=True)
        description.rename(root / "usr/share/pkgconfig" / description.name)
    normalize(root, release.time)

    file = scratch / f"{payload.package.name}-{release.version}-1.{release.machine}.rpm"
    # rpmbuild cannot work in a folder that has a space in its path.
    parent = "/tmp" if " " in tempfile.gettempdir() else None
    with tempfile.TemporaryDirectory(prefix="andesite-", dir=parent) as top:
        spec = Path(top, "package.spec")
        spec.write_text(_spec(payload, root), encoding="utf-8")
        variables = [f"HOME={top}", f"ANDESITE_ROOT={root}", f"SOURCE_DATE_EPOCH={release.time}"]
        folders = [f"--define={macro} {top}" for macro in ("_topdir", "_tmppath", "_dbpath")]
        build = ["rpmbuild", "-bb", "--nodeps", f"--target={release.machine}-linux", *folders]
        steps.output_of(["env", "LC_ALL=C", *variables, *build, spec])
        (built,) = Path(top).glob("RPMS/*/*.rpm")
        file.write_bytes(built.read_bytes())
    return file


def write_metadata(folder: Path, release: Release) -> None:
    """Makes a repository of a folder that holds nothing but these packages."""
    stamp = [f"--revision={release.time}", "--set-timestamp-to-revision"]
    plain = ["--no-database", "--general-compress-type=gz", "--simple-md-filenames"]
    steps.output_of(["createrepo_c", *stamp, *plain, "."], cwd=folder)
