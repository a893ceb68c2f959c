"""The command line of forge."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from andesite_forge import commands, toolchains
from andesite_forge.ci import commands as ci
from andesite_forge.ci import lane, plan
from andesite_forge.errors import ForgeError, UsageError
from andesite_forge.figures import command as figures
from andesite_forge.installing import command as installing
from andesite_forge.machine import SOURCE_DIR
from andesite_forge.packages import versions
from andesite_forge.results import TIERS
from andesite_targets import VARIANTS, TargetError, parse_list, parse_sanitizer

_LIST_HELP = (
    "A LIST has GPU targets (gfx942, gfx90a:xnack+) and families (gfx94X-dcgpu, all, native),"
    " separated by semicolons, commas or spaces."
)
_DEFAULT_BUILD_DIR = SOURCE_DIR / "build"


class _Lists(tuple[str, ...]):
    """LISTs as they were written: what they mean depends on --sanitizer, which may follow."""


class _TargetList(argparse.Action):
    """Takes a LIST in one word or several, and adds up when it is given again."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: str | Sequence[str] | None,
        option_string: str | None = None,
    ) -> None:
        earlier = getattr(namespace, self.dest) or ()
        setattr(namespace, self.dest, _Lists([*earlier, " ".join(values or ())]))


def _sanitizer(text: str) -> str:
    try:
        return parse_sanitizer(text)
    except TargetError as error:
        raise argparse.ArgumentTypeError(error) from None


def _apply_sanitizer(options: dict[str, Any]) -> None:
    sanitizer = options.get("sanitizer", "")
    for name, value in options.items():
        if isinstance(value, _Lists):
            targets = (each for text in value for each in parse_list(text, sanitizer=sanitizer))
            options[name] = list(dict.fromkeys(targets))
    # Every host file compiles differently, so a sanitizer's build keeps out of the plain one's way.
    if sanitizer and options.get("build_dir") is _DEFAULT_BUILD_DIR:
        options["build_dir"] = SOURCE_DIR / f"build-{VARIANTS[sanitizer]}"


def _path(text: str) -> Path:
    if not text:  # most likely a shell variable that was never set
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(os.path.expanduser(text))


def _toolchain(text: str) -> str:
    if text not in toolchains.CHOICES:  # `choices` would not check a default
        raise argparse.ArgumentTypeError(f"'{text}' is none of {', '.join(toolchains.CHOICES)}")
    return text


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="forge",
        description="Builds, tests, packages and installs Andesite.",
        epilog=_LIST_HELP,
    )
    choices = top.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[..., None], summary: str) -> argparse.ArgumentParser:
        own = choices.add_parser(
            name, help=summary, description=f"forge {name}: {summary}.", allow_abbrev=False
        )
        own.set_defaults(run=run)
        return own

    def target_list(own: argparse.ArgumentParser, option: str, text: str) -> argparse.Action:
        own.epilog = _LIST_HELP
        return own.add_argument(option, nargs="+", action=_TargetList, metavar="LIST", help=text)

    def folder(own: argparse.ArgumentParser, option: str, name: str) -> None:
        text = f"default: {name}/ in the checkout"
        default = _DEFAULT_BUILD_DIR if name == "build" else SOURCE_DIR / name
        own.add_argument(option, type=_path, default=default, metavar="DIR", help=text)

    def sanitizer(own: argparse.ArgumentParser) -> None:
        text = "instrument host and device code, or host code alone; see docs/sanitizers.md"
        own.add_argument(
            "--sanitizer", type=_sanitizer, default="", metavar="ASAN|HOST_ASAN", help=text
        )

    def toolchain(own: argparse.ArgumentParser) -> None:
        own.add_argument(
            "--toolchain",
            type=_toolchain,
            default=os.environ.get(toolchains.VARIABLE) or "auto",
            metavar="|".join(toolchains.CHOICES),
            help=f"the machine's tools or conda-forge's; default: ${toolchains.VARIABLE}, or auto",
        )

    dist = command("dist", commands.run_dist, "set up, build, run the quick tests and package")
    target_list(dist, "--targets", "default: the GPUs present, else gfx942")
    dist.add_argument(
        "--projects", default="", metavar="LIST", help="only these subprojects, and what they need"
    )
    sanitizer(dist)
    dist.add_argument(
        "--release",
        choices=versions.KINDS,
        default=versions.DEVELOPMENT,
        help="the kind of version that the packages get; default: development",
    )
    half = dist.add_mutually_exclusive_group()
    half.add_argument("--host-only", action="store_true", help="only the host packages, untested")
    half.add_argument(
        "--host-from",
        type=_path,
        metavar="DIR",
        help="only the targets' packages, untested, with the tools of the host packages in DIR",
    )
    toolchain(dist)
    folder(dist, "--build-dir", "build")
    folder(dist, "--out", "dist")

    test = command("test", commands.run_test, "set up, lint, build and test")
    target_list(
        test, "--targets", f"default: {commands.DEFAULT_TEST_TARGETS}, and sm_90a with nvcc"
    )
    test.add_argument("--tier", choices=TIERS, default="quick", help="default: quick")
    target_list(test, "--hardware", "targets to test on this machine's GPU").default = ()
    test.add_argument("--projects", metavar="LIST", help="lint and test only these subprojects")
    test.add_argument("--no-gpu-tests", action="store_true", help="leave those to `forge lane`")
    sanitizer(test)
    toolchain(test)
    folder(test, "--build-dir", "build")

    targets = command("targets", commands.run_targets, "print canonical target ids, one a line")
    targets.add_argument("words", nargs="+", metavar="LIST", help=_LIST_HELP)
    sanitizer(targets)

    installing.add_options(command("install", installing.run, installing.SUMMARY))

    merge = command("merge", commands.run_merge, "join the packages of several runs in one folder")
    merge.add_argument("places", nargs="+", metavar="DIR_OR_URL", help="outputs of `forge dist`")
    folder(merge, "--out", "dist")

    setup = command("setup", commands.run_setup, "only install what this machine lacks")
    toolchain(setup)
    folder(setup, "--build-dir", "build")

    lint = command("lint", commands.run_lint, "only run the linters, against an existing build")
    lint.add_argument("paths", nargs="*", type=_path, metavar="PATH", help="default: everything")
    lint.add_argument("--fix", action="store_true", help="rewrite files that are badly formatted")
    folder(lint, "--build-dir", "build")

    matrix = command("plan", ci.run_plan, "print the lanes of a CI run, as a GitHub matrix")
    matrix.add_argument("--event", required=True, choices=plan.EVENTS)
    text = "the changed files, one a line; - for standard input; default: everything changed"
    matrix.add_argument("--changed", type=_path, metavar="FILE", help=text)
    text = "a pull request's labels, as a LIST or a JSON array"
    matrix.add_argument(
        "--labels", action="extend", nargs="*", default=[], metavar="LIST", help=text
    )
    target_list(matrix, "--targets", "in place of the event's own")
    text = "self-hosted runners, each as FAMILY=LABEL"
    matrix.add_argument("--gpu-runners", default="", metavar="LIST", help=text)

    one = command("lane", lane.run, "install packages into a scratch prefix, and run their tests")
    target_list(one, "--targets", "the targets to test").required = True
    sanitizer(one)
    text = "outputs of `forge dist`; default: build the packages first"
    one.add_argument(
        "--from", dest="places", action="extend", nargs="+", metavar="DIR_OR_URL", help=text
    )
    one.add_argument("--projects", metavar="LIST", help="only their tests, and that of the pack")
    one.add_argument("--tier", choices=TIERS, help="default: $TEST_TYPE, or quick")
    one.add_argument("--shard", metavar="I/N", help="default: $SHARD_INDEX/$TOTAL_SHARDS, or 1/1")
    one.add_argument("--hardware", action="store_true", help="test on this machine's GPU")
    toolchain(one)
    folder(one, "--build-dir", "build")
    text = "for the results; default: logs/ in the build folder"
    one.add_argument("--out", type=_path, metavar="DIR", help=text)

    base = command("baseline", commands.run_baseline, "rewrite the main kernels' statistics")
    target_list(base, "--targets", "default: every AMD target, the generic ones included")
    toolchain(base)
    folder(base, "--build-dir", "build")

    measure = command("figures", figures.run, "measure the AMD kernels and the distribution")
    text = "default: amd and dist"
    measure.add_argument(
        "--tables", nargs="+", choices=figures.TABLES, default=["amd", "dist"], help=text
    )
    toolchain(measure)
    folder(measure, "--build-dir", "build")
    folder(measure, "--out", "report")

    step = command("ci", ci.run_ci, "a step of the workflows in .github/")
    step.add_argument("step", choices=ci.STEPS)
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0, or 2 for a wrong command line, or 1 for any other failure."""
    # So that `kill` rolls an installation back and ends a running step, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        options = vars(parser().parse_args(arguments))
        _apply_sanitizer(options)
        options.pop("run")(**options)
    except BrokenPipeError:  # as in `forge targets all | head -1`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (TargetError, ForgeError, OSError) as error:
        print(f"forge: {error}", file=sys.stderr)
        return 2 if isinstance(error, (TargetError, UsageError)) else 1
    except KeyboardInterrupt:
        print("forge: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    return 0
