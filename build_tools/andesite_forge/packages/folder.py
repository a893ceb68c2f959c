"""A folder of packages of one release, with the files that describe them."""

from __future__ import annotations

import fcntl
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from andesite_forge.errors import ForgeError
from andesite_forge.installing import index
from andesite_forge.installing.index import Index, Package, package_name
from andesite_forge.installing.sources import Offer, sha256_of
from andesite_forge.packages import formats, installer, pip_index, sbom, versions, wheels
from andesite_forge.packages.payload import Payload
from andesite_forge.steps import say
from andesite_targets import VARIANTS, can_sanitize, families, parse_list

SUMS = "SHA256SUMS"
_DRAFTS = ".andesite-drafts"
_ALL_DEVICES = f"{wheels.ALL_DEVICES.replace('-', '_')}-*.whl"


@contextmanager
def drafts(folder: Path) -> Iterator[Path]:
    """Holds a folder, and gives a place in it for files that are not yet published."""
    if folder.exists() and not folder.is_dir():
        raise ForgeError(f"{folder} is not a folder")
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(folder / _DRAFTS, ignore_errors=True)
        (folder / _DRAFTS).mkdir()
        yield folder / _DRAFTS
    finally:
        shutil.rmtree(folder / _DRAFTS, ignore_errors=True)
        os.close(lock)


def _is_family(package: Package) -> bool:
    return package.component.startswith("family-")


def _intact(earlier: Index, folder: Path) -> Iterator[Package]:
    for package in earlier.packages.values():
        for kind, file in package.files.items():
            if (folder / file.name).is_file() and sha256_of(folder / file.name) == file.sha256:
                yield package._replace(files={kind: file})


def _joined(earlier: Index, new: Index, folder: Path) -> Index:
    """A run adds to the same release. Only a development build gives way to another."""
    conflict = earlier.conflict_with(new)
    if not conflict:
        return new.with_packages(_intact(earlier, folder))
    has_host = any(not package.target for package in new.packages.values())
    if not has_host or not versions.is_development(earlier.release.version):
        raise ForgeError(
            f"the packages in {folder} and the new ones do not mix: {conflict}."
            " Choose another folder, or empty this one"
        )
    if lost := sorted(earlier.packages.keys() - new.packages.keys()):
        names = [name for name in lost if not _is_family(earlier.packages[name])]
        say(
            f"Replacing {earlier.release}"
            + (f", which also had {', '.join(names)}." if names else ".")
        )
    return new


def _families() -> Iterator[Package]:
    for sanitizer, variant in VARIANTS.items():
        for family, members in families().items():
            is_short_name = family.endswith("X")
            if not is_short_name and any(can_sanitize(each, sanitizer) for each in members):
                targets = parse_list(family, sanitizer=sanitizer)
                names = tuple(package_name(variant, f"device-{each.slug}") for each in targets)
                yield Package(variant, f"family-{family.lower()}", "", names, (), {})


def _metapackages(held: Index) -> Iterator[tuple[Payload, str]]:
    """A metapackage is due once all the targets of its family are there."""
    for kind, program in formats.PACKAGERS.items():
        have = {name for name, each in held.packages.items() if kind in each.files}
        due = [each for each in _families() if have >= {*each.requires} and each.name not in have]
        purpose = f"the .{kind} packages of families"
        if due and formats.has_program(program, purpose, required=_is_official(held)):
            yield from ((Payload(each, held.release, held.maintainer), kind) for each in due)


def _is_official(held: Index) -> bool:
    return not versions.is_development(held.release.version)


def _write_repository(kind: str, held: Index, folder: Path, pending: Path) -> None:
    repository = formats.REPOSITORIES[kind]
    names = [each.files[kind].name for each in held.packages.values() if kind in each.files]
    purpose = f"the metadata of the .{kind} packages"
    if not names or not formats.has_program(
        repository.program, purpose, required=_is_official(held)
    ):
        return
    with tempfile.TemporaryDirectory(dir=pending) as scratch:
        for name in names:
            file = pending / name if (pending / name).exists() else folder / name
            shutil.copyfile(file, Path(scratch, name))
            os.utime(Path(scratch, name), (held.release.time, held.release.time))
        repository.write(Path(scratch), held.release)
        for name in repository.names:
            Path(scratch, name).rename(pending / name)


def _wheels(held: Index) -> list[Package]:
    return [each for each in held.packages.values() if wheels.KIND in each.files]


def _write_pip_index(held: Index, folder: Path, pending: Path, python: Path | None) -> None:
    """With the wheel `andesite-device-all`, which also changes with the folder."""
    names = [each.files[wheels.KIND].name for each in _wheels(held)]
    files = [pending / name if (pending / name).exists() else folder / name for name in names]
    devices = [each.name for each in _wheels(held) if each.target]
    if devices and wheels.can_build(python, wheels.ALL_DEVICES, required=_is_official(held)):
        assert python
        with tempfile.TemporaryDirectory(dir=pending) as scratch:
            made = wheels.write_all_devices(python, devices, held.release, Path(scratch))
            files.append(made.rename(pending / made.name))
    if files:
        pip_index.write(files, pending)


def _write_descriptions(held: Index, pending: Path) -> None:
    texts = {
        installer.FILE_NAME: installer.text(),
        sbom.FILE_NAME: sbom.text(held),
        index.FILE_NAME: index.to_json(held.to_fields()),
    }
    sums = {file.name: file.sha256 for file in held.files()}
    sums |= {file.name: sha256_of(file) for file in pending.glob(_ALL_DEVICES)}
    for name, text in texts.items():
        (pending / name).write_text(text, encoding="utf-8")
        sums[name] = sha256_of(pending / name)
    (pending / installer.FILE_NAME).chmod(0o755)
    lines = (f"{sums[name]}  {name}\n" for name in sorted(sums))
    (pending / SUMS).write_text("".join(lines), encoding="utf-8")


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def publish(new: Index, pending: Path, folder: Path, wheel_python: Path | None = None) -> Index:
    """Moves the packages of `new` from the drafts into their folder, and describes it anew."""
    earlier = index.read(folder) if (folder / index.FILE_NAME).exists() else None
    held = _joined(earlier, new, folder) if earlier else new
    held = held.with_packages(formats.write_all(_metapackages(held), pending))
    for kind in formats.REPOSITORIES:
        _write_repository(kind, held, folder, pending)
    _write_pip_index(held, folder, pending, wheel_python)
    _write_descriptions(held, pending)

    metadata = [name for each in formats.REPOSITORIES.values() for name in each.names]
    metadata += [pip_index.FOLDER, *(file.name for file in folder.glob(_ALL_DEVICES))]
    for name in metadata if earlier else ():
        _remove(folder / name)
    for file in sorted(pending.iterdir(), key=lambda file: file.name == index.FILE_NAME):
        file.replace(folder / file.name)
    listed = {file.name for file in held.files()}
    for name in {file.name for file in earlier.files()} - listed if earlier else ():
        (folder / name).unlink(missing_ok=True)
    return held


def merge(places: Sequence[str], folder: Path, wheel_python: Callable[[], Path | None]) -> Index:
    """Joins the outputs of several runs, which may be folders or URLs."""
    offer = Offer(places)
    with drafts(folder) as pending:
        for file in offer.index.files():
            offer.fetch(file, pending / file.name)
        has_wheels = _wheels(offer.index) or any(folder.glob("*.whl"))
        return publish(offer.index, pending, folder, wheel_python() if has_wheels else None)


def report(held: Index, folder: Path) -> None:
    say(f"\n{held.release}, in {folder}:")
    for name, package in sorted(held.packages.items()):
        size = max(file.size for file in package.files.values())
        say(f"    {name:<44}{size / 1e6:6.1f} MB  {' '.join(package.files)}")
