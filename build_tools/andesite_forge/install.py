"""Installs packages into a prefix: all of them, or nothing."""

from __future__ import annotations

import fcntl
import filecmp
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from andesite_forge import archive, index
from andesite_forge.errors import ForgeError
from andesite_forge.index import HOST, Index
from andesite_targets import TargetId, best_match, parse_target_id

# An index of what the prefix holds.
RECEIPT = Path("share/andesite/installed.json")
_STAGING = ".andesite-staging"


def _read_offer(source: Path) -> Index:
    if not source.is_dir():
        raise ForgeError(f"{source} is not a folder; name the one that `forge dist` filled")
    if not (source / index.FILE_NAME).is_file():
        raise ForgeError(f"{source} has no {index.FILE_NAME}; `forge dist` writes one")
    return index.read(source / index.FILE_NAME)


def _choose_parts(offer: Index, devices: Sequence[TargetId], source: Path) -> list[str]:
    packs = {parse_target_id(part): part for part in offer.packages if part != HOST}
    matches = {str(device): best_match(packs, device) for device in devices}
    if unserved := [device for device, pack in matches.items() if pack is None]:
        raise ForgeError(
            f"{source} has no pack of {offer.release} that runs on {', '.join(unserved)};"
            f" its index has {', '.join(packs.values()) or 'none'}."
            f" Build with `forge dist --targets '{','.join(unserved)}'`"
        )
    return [HOST, *dict.fromkeys(packs[pack] for pack in matches.values() if pack)]


@contextmanager
def _staging(prefix: Path) -> Iterator[Path]:
    """A scratch folder in the prefix, so that renames work, held by one installer at a time."""
    created = [folder for folder in (prefix, *prefix.parents) if not folder.exists()]
    with ExitStack() as cleanup:
        for folder in reversed(created):
            folder.mkdir(exist_ok=True)
            cleanup.callback(_remove_if_empty, folder)
        lock = os.open(prefix, os.O_RDONLY | os.O_DIRECTORY)
        cleanup.callback(os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_EX)
        staging = prefix / _STAGING
        shutil.rmtree(staging, ignore_errors=True)  # an installer that was killed leaves one
        staging.mkdir()
        cleanup.callback(shutil.rmtree, staging, ignore_errors=True)
        yield staging


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _same(new: Path, old: Path) -> bool:
    if new.is_symlink() or old.is_symlink():
        return new.is_symlink() and old.is_symlink() and new.readlink() == old.readlink()
    return filecmp.cmp(new, old, shallow=False)


def _moves(new: Path, old: Path, *, may_replace: bool) -> Iterator[tuple[Path, Path]]:
    """The fewest renames that merge `new` into `old`, so a new pack appears in one step."""
    is_folder = new.is_dir() and not new.is_symlink()
    if not os.path.lexists(old):
        yield new, old
    elif is_folder and old.is_dir():
        for child in sorted(new.iterdir()):
            yield from _moves(child, old / child.name, may_replace=may_replace)
    elif not _same(new, old):
        if not may_replace or is_folder or old.is_dir():
            raise ForgeError(
                f"{old} is in the way, and is not part of these packages;"
                " remove it, or choose another prefix"
            )
        yield new, old


def _commit(moves: Sequence[tuple[Path, Path]], backups: Path) -> None:
    with ExitStack() as undo:
        for number, (new, old) in enumerate(moves):
            if os.path.lexists(old):
                backup = backups / str(number)
                os.replace(old, backup)
                undo.callback(os.replace, backup, old)
            os.replace(new, old)
            undo.callback(os.replace, old, new)
        undo.pop_all()


def install(source: Path, devices: Sequence[TargetId], prefix: Path) -> Index:
    """Installs the host part and the best pack for each device. Returns what the prefix holds."""
    offer = _read_offer(source)
    chosen = {part: offer.packages[part] for part in _choose_parts(offer, devices, source)}
    with ExitStack() as stack:
        archives = [
            stack.enter_context(archive.checked(source / package.file, package.sha256))
            for package in chosen.values()
        ]
        staging = stack.enter_context(_staging(prefix))

        present = index.read(prefix / RECEIPT) if (prefix / RECEIPT).exists() else None
        if present and present.release != offer.release:
            raise ForgeError(
                f"{prefix} holds {present.release}, and {source} has {offer.release}."
                " Their parts do not work together: choose another prefix, or remove the old one"
            )
        installed = Index(offer.release, (present.packages if present else {}) | chosen)

        tree = staging / "new"
        for tar in archives:
            archive.unpack(tar, tree)
        (tree / RECEIPT).parent.mkdir(parents=True, exist_ok=True)
        (tree / RECEIPT).write_text(installed.to_json(), encoding="utf-8")
        # The receipt shows that differing files are this release's own, damaged since.
        _commit(list(_moves(tree, prefix, may_replace=present is not None)), staging)
    return installed
