"""The command line that `forge install` and the one-file installer share."""

from __future__ import annotations

import argparse
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from andesite_forge.errors import ForgeError
from andesite_forge.installing import index, receipt
from andesite_forge.installing.install import install
from andesite_targets import TargetError, parse_list, parse_sanitizer

SUMMARY = "install packages into a prefix, add to them, or upgrade them"


def _not_empty(text: str) -> str:
    if not text:  # most likely a shell variable that was never set
        raise argparse.ArgumentTypeError("the path is empty")
    return text


def add_options(parser: argparse.ArgumentParser, *, has_default_source: bool = False) -> None:
    parser.add_argument(
        "--from",
        dest="places",
        action="extend",
        nargs="+",
        type=_not_empty,
        required=not has_default_source,
        metavar="DIR_OR_URL",
        help="where index.json and the packages are; may be repeated",
    )
    parser.add_argument(
        "--targets",
        dest="words",
        action="extend",
        nargs="+",
        metavar="LIST",
        help="the GPUs to serve: targets (gfx942), families (gfx120X-all), or native",
    )
    parser.add_argument("--prefix", type=_not_empty, required=True, metavar="DIR", help="where to")
    parser.add_argument(
        "--sanitizer",
        dest="sanitizer_name",
        metavar="ASAN|HOST_ASAN",
        help="that sanitizer's packages, which install beside the plain ones",
    )
    for flag, text in (
        ("--tests", "also the tests"),
        ("--debug", "also the debug symbols"),
        ("--only", "remove the installed packages that this command does not ask for"),
    ):
        parser.add_argument(flag, action="store_true", help=text)


def run(
    places: Sequence[str],
    words: Sequence[str] | None,
    prefix: str,
    sanitizer_name: str | None,
    **flags: bool,
) -> None:
    targets = None if words is None else " ".join(words)
    if targets is not None:
        parse_list(targets)  # a wrong name is reported before anything is downloaded
    sanitizer = None if sanitizer_name is None else parse_sanitizer(sanitizer_name)
    folder = Path(prefix).expanduser().resolve()
    before = receipt.read(folder)
    held = install(places, folder, targets=targets, sanitizer=sanitizer, **flags)

    replaced = before and before.index.release != held.release
    print(f"{folder} holds {held.release}", end="")
    print(f", in place of {before.index.release}:" if before and replaced else ":")
    for name in held.packages:
        print(f"    {name}")


def main(own_folder: str) -> int:
    """The one-file installer, which by default installs the packages that lie beside it."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    parser = argparse.ArgumentParser(description=f"Andesite: {SUMMARY}.", allow_abbrev=False)
    add_options(parser, has_default_source=Path(own_folder, index.FILE_NAME).is_file())
    options = vars(parser.parse_args())
    options["places"] = options["places"] or [own_folder]
    try:
        run(**options)
    except (TargetError, ForgeError, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2 if isinstance(error, TargetError) else 1
    except KeyboardInterrupt:
        print(f"{parser.prog}: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    return 0
