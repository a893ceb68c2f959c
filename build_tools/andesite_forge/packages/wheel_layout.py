"""Turns an installation into the folder of the Python package.

cmake/AndesiteWheel.cmake runs it as a script: wheel_layout PREFIX SITE_PACKAGES
"""

from __future__ import annotations

import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from andesite_forge import steps
from andesite_forge.errors import ForgeError
from andesite_forge.packages import binaries

_MODULES = "share/andesite/python"
# These are for building other programs. The headers stay, since kernels are compiled from them.
_LEFT_OUT = ("lib/*.a", "lib/cmake", "lib/libandesite.so", "lib/pkgconfig", "libexec", "share/doc")


def _write_forwarder(file: Path, library: Path, versions: Sequence[str]) -> None:
    """An empty library that loads another. A copy would be a second instance of it."""
    link: list[str | Path] = ["ld", "-shared", "-s", "-z", "noexecstack", "-soname", file.name]
    link += ["--enable-new-dtags", "-rpath", "$ORIGIN", "--no-as-needed", library, "-o", file]
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as script:
        script.write("".join(f"{version} {{}};\n" for version in versions) or "{};\n")
        script.flush()
        steps.output_of([*link, "--version-script", script.name])


def _replace_links(top: Path) -> None:
    """A wheel holds no symbolic links. Each library takes its SONAME; its other names forward."""
    links = defaultdict(list)
    for link in filter(Path.is_symlink, sorted(top.rglob("*"))):
        links[link.resolve()].append(link)
    for file, names in links.items():
        for name in names:
            name.unlink()
        [(soname, versions)] = binaries.offers([file]).items()
        library = file.rename(file.with_name(soname))
        for name in names:
            if name.name != soname:
                _write_forwarder(name, library, versions)


def lay_out(prefix: Path, site_packages: Path) -> None:
    left_out = {path for pattern in (*_LEFT_OUT, _MODULES) for path in prefix.glob(pattern)}

    def ignored(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name) in left_out]

    native = site_packages / "andesite" / "_native"
    shutil.copytree(prefix, native, symlinks=True, ignore=ignored)
    _replace_links(native)
    if (prefix / _MODULES).exists():  # a pack comes without them
        shutil.copytree(prefix / _MODULES, site_packages, dirs_exist_ok=True)


if __name__ == "__main__":
    try:
        lay_out(Path(sys.argv[1]), Path(sys.argv[2]))
    except (ForgeError, OSError) as error:
        sys.exit(f"ERROR: {error}")
