"""Changes many files of a prefix in one step, though the prefix holds others' files too.

The work folder has the old files, the new files, and a link `current` to the old. Each path that
changes becomes a link through `current`, which alters nothing that a reader sees: a link that
leads nowhere is a file that does not exist. One rename then turns `current` to the new files, and
the links become plain files again. So wherever the process dies, the prefix shows one whole
installation, and the next run finishes that last step.
"""

from __future__ import annotations

import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from andesite_forge.errors import ForgeError
from andesite_forge.installing.receipt import fingerprint

WORK = ".andesite-update"


def share(original: Path, copy: Path) -> None:
    """A hard link, or else a copy."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(original, copy, follow_symlinks=False)
    except OSError:
        shutil.copy2(original, copy, follow_symlinks=False)


def _paths_below(folder: Path) -> set[str]:
    files = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {str(path.relative_to(folder)) for path in files}


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _draft(path: Path) -> Path:
    return path.with_name(f"{WORK}.{path.name}")


class Switch:
    def __init__(self, prefix: Path, cleanup: ExitStack) -> None:
        self._prefix, self._cleanup = prefix, cleanup
        self._work = prefix / WORK
        self._old, self._current = self._work / "old", self._work / "current"
        self.new = self._work / "new"  # for the caller to fill with the whole new installation

    def make_folder(self, folder: Path) -> None:
        """It goes again if it is empty in the end."""
        for each in reversed([each for each in (folder, *folder.parents) if not each.exists()]):
            each.mkdir(exist_ok=True)
            self._cleanup.callback(_remove_if_empty, each)

    def _detour(self, name: str) -> str:
        return os.path.relpath(self._current / name, (self._prefix / name).parent.resolve())

    def _check_way(self, name: str, is_ours: bool) -> None:
        path = self._prefix / name
        parents = (each for each in path.parents if os.path.lexists(each) and not each.is_dir())
        obstacle = next(parents, None)
        if (path.is_dir() and not path.is_symlink()) or (os.path.lexists(path) and not is_ours):
            obstacle = path
        if obstacle:
            raise ForgeError(
                f"{obstacle} is in the way, and is not part of these packages;"
                " remove it, or choose another prefix"
            )

    def commit(self, owned: Iterable[str]) -> None:
        """Replaces the files that are ours with those of `new`. A file that is equal stays."""
        old = {name for name in owned if fingerprint(self._prefix / name)}
        changed = [
            name
            for name in sorted(old | _paths_below(self.new))
            if fingerprint(self._prefix / name) != fingerprint(self.new / name)
        ]
        for name in changed:
            self._check_way(name, is_ours=name in old)

        # Unchanged files too: a program that starts through a link looks for the rest beside it.
        self._old.mkdir()
        for name in old:
            share(self._prefix / name, self._old / name)
        self._current.symlink_to(self._old.name)
        for name in changed:
            path = self._prefix / name
            self.make_folder(path.parent)
            _draft(path).symlink_to(self._detour(name))
            os.replace(_draft(path), path)
        _draft(self._current).symlink_to(self.new.name)
        os.replace(_draft(self._current), self._current)

    def settle(self) -> None:
        """Makes plain files of what the prefix shows, and removes the work folder."""
        if self._current.is_symlink():
            for name in sorted(_paths_below(self._old) | _paths_below(self.new)):
                self._settle_file(name)
            self._current.unlink()
        if self._work.exists():
            shutil.rmtree(self._work)

    def _settle_file(self, name: str) -> None:
        path = self._prefix / name
        if os.path.lexists(_draft(path)):
            _draft(path).unlink()
        if path.is_symlink() and os.readlink(path) == self._detour(name):
            if os.path.lexists(self._current / name):
                share(self._current / name, _draft(path))
                os.replace(_draft(path), path)
                return
            path.unlink()
        for folder in Path(name).parents:
            if "andesite" in str(folder):  # bin/ and its like may be the user's, empty or not
                _remove_if_empty(self._prefix / folder)


@contextmanager
def begin(prefix: Path) -> Iterator[Switch]:
    """Holds a prefix against other installers. Without a commit, it ends as it was."""
    with ExitStack() as cleanup:
        switch = Switch(prefix, cleanup)
        switch.make_folder(prefix)
        lock = os.open(prefix, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            switch.settle()
            try:
                switch.new.mkdir(parents=True)
                yield switch
            finally:
                switch.settle()
        finally:
            cleanup.close()
            os.close(lock)
