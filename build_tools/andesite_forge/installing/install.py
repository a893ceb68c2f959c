"""Installs packages into a prefix: all of them, or nothing."""

from __future__ import annotations

import os
import platform
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from andesite_forge.errors import ForgeError
from andesite_forge.installing import archive, receipt, switch
from andesite_forge.installing.choice import Request, choose
from andesite_forge.installing.index import TAR, File, Index
from andesite_forge.installing.receipt import Receipt
from andesite_forge.installing.sources import Offer


class _Plan:
    """The packages for a prefix, with the checked tarballs of those that it lacks."""

    def __init__(self, request: Request, offer: Offer, prefix: Path, downloads: Path) -> None:
        self.held = held = receipt.read(prefix)
        self.chosen = choose(request, offer, held.index if held else None)
        self.tarballs: dict[str, Path] = {}
        self.paths: dict[str, list[str]] = {}
        for name, package in self.chosen.packages.items():
            is_held = held is not None and held.index.packages.get(name) == package
            if (
                held
                and is_held
                and (name not in offer.index.packages or held.is_intact(name, prefix))
            ):
                self.paths[name] = list(held.contents[name])
            else:
                self.tarballs[name] = _download(offer, package.files[TAR], downloads)
                self.paths[name] = archive.checked_paths(self.tarballs[name])
        _check_overlap(self.paths)

    def lay_out(self, prefix: Path, tree: Path) -> None:
        contents: dict[str, Mapping[str, str]] = {}
        for name, paths in self.paths.items():
            if name in self.tarballs:
                archive.unpack(self.tarballs[name], tree)
                contents[name] = {path: receipt.fingerprint(tree / path) for path in paths}
            elif self.held:
                for path in paths:
                    if os.path.lexists(prefix / path):
                        switch.share(prefix / path, tree / path)
                contents[name] = self.held.contents[name]
        record = Receipt(self.chosen, contents)
        for copy, original in record.copies().items():
            if os.path.lexists(tree / original):
                switch.share(tree / original, tree / copy)
        (tree / receipt.PATH).parent.mkdir(parents=True, exist_ok=True)
        with (tree / receipt.PATH).open("x", encoding="utf-8") as file:
            file.write(record.to_json())
            file.flush()
            os.fsync(file.fileno())


def _download(offer: Offer, file: File, downloads: Path) -> Path:
    path = downloads / file.name
    if not path.exists():
        offer.fetch(file, path)
    return path


def _check_overlap(paths: Mapping[str, Sequence[str]]) -> None:
    """No path is claimed twice, or lies below another's file or link."""
    owners = dict.fromkeys((".", receipt.PATH, switch.WORK), "the installer")
    claims = sorted((path, name) for name in paths for path in paths[name])
    for path, name in claims:
        for taken in (path, *map(str, list(PurePosixPath(path).parents)[:-1])):
            if taken in owners:
                raise ForgeError(
                    f"{name} is refused: its entry '{path}' collides with"
                    f" '{taken}' of {owners[taken]}"
                )
        owners[path] = name


def install(
    places: Sequence[str],
    prefix: Path,
    *,
    targets: str | None = None,
    sanitizer: str | None = None,
    tests: bool = False,
    debug: bool = False,
    only: bool = False,
) -> Index:
    """Installs from folders or URLs; see Request for the options. Returns what the prefix holds."""
    request = Request(targets, sanitizer, tests, debug, only)
    offer, prefix = Offer(places), prefix.resolve()
    if (machine := offer.index.release.machine) != platform.machine():
        raise ForgeError(f"{offer} is for {machine}, and this machine is {platform.machine()}")
    if prefix.exists() and not prefix.is_dir():
        raise ForgeError(f"{prefix} is not a folder")

    with tempfile.TemporaryDirectory(prefix="andesite-") as scratch:
        downloads = Path(scratch)
        try:
            _Plan(request, offer, prefix, downloads)  # all is checked before the prefix is touched
        except OSError as error:
            raise ForgeError(f"cannot download into {downloads.parent}: {error}") from error
        try:
            with switch.begin(prefix) as change:
                plan = _Plan(request, offer, prefix, downloads)  # another installer may have run
                plan.lay_out(prefix, change.new)
                change.commit(plan.held.paths() if plan.held else ())
        except OSError as error:
            raise ForgeError(f"cannot install into {prefix}: {error}") from error
    return plan.chosen
