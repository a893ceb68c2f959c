"""What building, testing and packaging cost. The last commit is measured, in scratch clones."""

from __future__ import annotations

import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from andesite_forge import commands, setup, steps, toolchains
from andesite_forge.build import BuildTree
from andesite_forge.figures import watch_memory
from andesite_forge.figures.programs import number, seconds_of
from andesite_forge.figures.table import Bar, Figure
from andesite_forge.machine import SOURCE_DIR, cache_dir
from andesite_forge.packages import packagers
from andesite_targets import parse_list

FIRST, SECOND = "gfx942", "gfx1201"
_BOTH = "built and simulated"
_KEPT_VERDICTS = ("clang-format", "clang-tidy", "mypy")


@contextmanager
def _cold_caches() -> Iterator[Path]:
    """A scratch folder. Meanwhile ccache and the linters start empty, and set-up's tools stay."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="andesite-figures-") as name:
        scratch = Path(name)
        (scratch / "andesite").mkdir()
        for entry in cache_dir().glob("*"):
            if entry.name not in _KEPT_VERDICTS:
                (scratch / "andesite" / entry.name).symlink_to(entry)
        os.environ |= {"XDG_CACHE_HOME": name, "CCACHE_DIR": f"{name}/ccache"}
        os.environ["CCACHE_REMOTE_STORAGE"] = ""
        try:
            yield scratch
        finally:
            os.environ.clear()
            os.environ |= before


def _clone(folder: Path) -> Path:
    steps.output_of(["git", "clone", "--quiet", SOURCE_DIR, folder])
    return folder


def _memory_watcher(scratch: Path) -> Path:
    script = scratch / "watch-memory"
    text = Path(watch_memory.__file__).read_text(encoding="utf-8")
    script.write_text(f"#!{sys.executable} -IS\n{text}", encoding="utf-8")
    script.chmod(0o755)
    return script


def share_of_hits(statistics_log: str) -> float:
    compiles = len(re.findall(r"^# ", statistics_log, re.MULTILINE))
    hits = len(re.findall(r"^(direct|preprocessed)_cache_hit$", statistics_log, re.MULTILINE))
    return 100 * hits / compiles if compiles else 0


def _of_second_checkout(
    scratch: Path, first_dist: Path, toolchain: str, logs: Path
) -> Iterator[Figure]:
    source, log = _clone(scratch / "second"), scratch / "ccache.log"
    os.environ["CCACHE_STATSLOG"] = str(log)
    tree = BuildTree(source / "build", source)
    tree.logs = logs
    commands.package_untested(parse_list(FIRST), "", toolchain, tree, source / "dist")
    del os.environ["CCACHE_STATSLOG"]
    hits = share_of_hits(log.read_text(encoding="utf-8"))
    yield Figure("A second checkout: hits in ccache", hits, "%", "built", Bar(95, 100))
    tarballs = list((source / "dist").glob("*.tar.gz"))
    same = sum(file.read_bytes() == (first_dist / file.name).read_bytes() for file in tarballs)
    yield Figure("Its tarballs with the same bytes", 100 * same / len(tarballs), "%", "built")


def _of_host_programs(build: Path) -> Iterator[Figure]:
    simulator: list[str | Path] = [build / "bin/andesite-sim", "--target", FIRST, "--"]
    printed = steps.output_of([*simulator, build / "libexec/andesite/dispatch_benchmark"])
    dispatch = number("NUMBER ns for a problem seen before", printed)
    yield Figure("Planning a problem seen before", dispatch, "ns", "simulated", Bar(1000, 200))
    printed = steps.output_of(["cmake", "--build", build, "--target", "benchmark-simulator"])
    rate, gemm = number("loop: NUMBER million", printed), number("GEMM: NUMBER ms", printed)
    title = "The simulator: wave instructions a second, in an integer loop"
    yield Figure(title, rate, "million", "simulated", Bar(30, 120))
    yield Figure("The simulator: one 256³ fp16 GEMM", gemm, "ms", "simulated", Bar(100, 15))


def of_packaging(toolchain: str, tree: BuildTree) -> Iterator[Figure]:
    toolchains.prepare(toolchain, setup.BUILDING, tree, parse_list(FIRST))
    packagers.provide(tree.logs, required=False)
    packagers.wheel_python(tree.logs)
    with _cold_caches() as scratch:
        source = _clone(scratch / "first")
        build, dist = source / "build", source / "dist"

        def forge_dist(targets: str, *environment: str) -> float:
            forge = [str(source / "build_tools/forge"), "dist", "--toolchain", toolchain]
            command: list[str | Path] = ["env", *environment, *forge, "--targets", targets]
            return seconds_of(f"forge dist for {targets}", command, tree.logs / "figures.log")

        cold = forge_dist(FIRST, f"CCACHE_PREFIX={_memory_watcher(scratch)}")
        yield Figure(f"`forge dist` for {FIRST}, cold", cold, "s", _BOTH, Bar(600, 240))
        peak = max(map(int, (scratch / "peaks").read_text(encoding="utf-8").split())) / 1000
        yield Figure("The most memory of one compile", peak, "MB", "built", Bar(1500, 800))
        size = next(dist.glob(f"andesite-device-{FIRST}-*.tar.gz")).stat().st_size / 1e6
        yield Figure(f"The pack of {FIRST}, as a tarball", size, "MB", "built", Bar(15, 5))
        start = time.monotonic()
        steps.output_of(["cmake", "--build", build])
        idle = time.monotonic() - start
        yield Figure("A build with nothing to do", idle, "s", "built", Bar(1, 0.2))
        yield from _of_host_programs(build)
        yield from _of_second_checkout(scratch, dist, toolchain, tree.logs)
        more = forge_dist(f"{FIRST};{SECOND}")
        yield Figure(f"`forge dist` again, with {SECOND} too", more, "s", _BOTH, Bar(240, 90))


def of_testing(toolchain: str, tree: BuildTree) -> Iterator[Figure]:
    commands.run_setup(toolchain, tree.folder)
    with _cold_caches() as scratch:
        forge = _clone(scratch / "first") / "build_tools/forge"
        command = [str(forge), "test", "--toolchain", toolchain]
        for state, bar in (("cold", Bar(40, 15)), ("warm", Bar(10, 4))):
            seconds = seconds_of(f"forge test, {state}", command, tree.logs / "figures.log")
            yield Figure(f"`forge test`, {state}", seconds / 60, "min", _BOTH, bar)
