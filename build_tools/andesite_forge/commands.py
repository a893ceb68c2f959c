"""What each command of forge does, as a sequence of the other modules' steps."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from pathlib import Path

from andesite_forge import (
    apt,
    baseline,
    conda,
    environments,
    host_once,
    lanes,
    lint,
    measuring,
    passes,
    setup,
    subprojects,
    tidy,
    toolchains,
    units,
)
from andesite_forge.build import BuildTree
from andesite_forge.errors import ForgeError, UsageError
from andesite_forge.installing import index
from andesite_forge.machine import SOURCE_DIR, cache_dir
from andesite_forge.packages import folder, packagers, versions
from andesite_forge.steps import say
from andesite_targets import TargetId, asan_targets, parse_list, processors

# One target for each kind of matrix instruction.
DEFAULT_TEST_TARGETS = "gfx942;gfx950;gfx1100;gfx1201;gfx1250"


def _joined(targets: Sequence[TargetId]) -> str:
    return ";".join(map(str, targets))


def _set_up_for_tests(
    toolchain: str, tree: BuildTree, targets: Sequence[TargetId]
) -> dict[str, str]:
    """Returns the CMake variables that lead to what was set up."""
    toolchains.prepare(toolchain, setup.BUILDING | setup.LINTING, tree, targets)
    environments.tools_python(tree.logs)
    packagers.provide_for_tests(tree.logs)
    conda.provide_program("redis-server", tree.logs)  # Debian's would also start as a service
    for program in ("actionlint", "act", "cmark-gfm"):
        conda.provide_program(program, tree.logs)
    return {"ANDESITE_TEST_ROCM6_DIR": str(conda.hip_runtime(tree.logs))}


def _set_up_outside_code(tree: BuildTree) -> dict[str, str]:
    """Those tests are for Debian 12's versions. Elsewhere, configuring names them as left out."""
    if tree.toolchain or not apt.is_tested_release():
        return {}
    setup.provide(setup.OUTSIDE, tree.logs)
    return {"ANDESITE_OUTSIDE_TESTS": "ON"}


def _set_up_for_python(tree: BuildTree) -> dict[str, str]:
    return {
        "ANDESITE_WHEEL_PYTHON": str(environments.wheel_python(tree.logs)),
        "ANDESITE_TEST_PYTHON": str(conda.torch_python(tree.logs)),
        "ANDESITE_TEST_OLDEST_PYTHON": str(conda.oldest_python(tree.logs)),
    }


def _choices(
    targets: Sequence[TargetId],
    sanitizer: str,
    projects: str = "",
    hardware: Sequence[TargetId] = (),
) -> dict[str, str]:
    # Each is always set, so that nothing of an earlier run in this tree carries over.
    return {
        "GPU_TARGETS": _joined(targets),
        "ANDESITE_PROJECTS": projects,
        subprojects.EXTERNAL: subprojects.declarations(),
        "ANDESITE_HARDWARE_TARGETS": _joined(hardware),
        "ANDESITE_SANITIZER": sanitizer,
        "ANDESITE_HOST_ONLY": "OFF",
        "ANDESITE_HOST_PREFIX": "",
        "ANDESITE_OUTSIDE_TESTS": "OFF",
        "ANDESITE_TEST_PYTHON": "",
        "BUILD_TESTING": "ON",
        "CMAKE_INSTALL_LIBDIR": "lib",  # packages have one layout on every distribution
    }


def run_setup(toolchain: str, build_dir: Path) -> None:
    tree = BuildTree(build_dir)
    _set_up_for_tests(toolchain, tree, ())
    _set_up_outside_code(tree)
    _set_up_for_python(tree)
    say("This machine has all that building, linting and testing need.")


def run_dist(
    targets: Sequence[TargetId] | None,
    projects: str,
    sanitizer: str,
    host_only: bool,
    host_from: Path | None,
    toolchain: str,
    release: str,
    build_dir: Path,
    out: Path,
) -> None:
    if host_only and targets:
        raise UsageError("--host-only builds for no target, so it takes no --targets")
    tree, out = BuildTree(build_dir), out.resolve()
    if out.exists() and not out.is_dir():
        raise ForgeError(f"{out} is not a folder")
    if release != versions.DEVELOPMENT:
        toolchain = toolchains.for_publishing(toolchain)
    toolchains.prepare(toolchain, setup.BUILDING, tree, targets or ())
    packagers.provide(tree.logs, required=release != versions.DEVELOPMENT)
    half = host_once.variables(tree, host_only, host_from, sanitizer)
    wheels = {"ANDESITE_WHEEL_PYTHON": str(packagers.wheel_python(tree.logs) or "")}
    tree.configure(_choices(targets or (), sanitizer, projects) | half | wheels)
    tree.build()
    if host_only or host_from:
        say("No test runs here: that takes the host's and a target's packages, installed together.")
    else:
        # What goes into the packages. The tests of forge and of the build are for `forge test`.
        choice = lanes.Choice("quick", tree.targets(), projects=list(subprojects.graph()))
        known = passes.Passes(tree.folder, tree.logs)
        before = known.recall() if release == versions.DEVELOPMENT else ()
        root, partial = tree.folder, bool(projects)
        known.remember(lanes.run(root, root, choice, tree.logs, partial=partial, passed=before))
    if tree.toolchain:
        tree.check_portability()
    tree.package(out, release)
    folder.report(index.read(out), out)


def configure_plainly(
    targets: Sequence[TargetId], sanitizer: str, toolchain: str, tree: BuildTree
) -> None:
    toolchains.prepare(toolchain, setup.BUILDING, tree, targets)
    tree.configure(_choices(targets, sanitizer))


def package_untested(
    targets: Sequence[TargetId], sanitizer: str, toolchain: str, tree: BuildTree, out: Path
) -> None:
    configure_plainly(targets, sanitizer, toolchain, tree)
    tree.build()
    tree.package(out, versions.DEVELOPMENT, formats=index.TAR)


def run_test(
    targets: Sequence[TargetId] | None,
    tier: str,
    hardware: Sequence[TargetId],
    projects: str | None,
    no_gpu_tests: bool,
    sanitizer: str,
    toolchain: str,
    build_dir: Path,
) -> None:
    if hardware and no_gpu_tests:
        raise UsageError("--no-gpu-tests leaves nothing to run on --hardware")
    whole = subprojects.WHOLE_SUITES
    suites = subprojects.parse_list("all" if projects is None else projects, also=whole)
    tree = BuildTree(build_dir)
    if targets is None and sanitizer == "ASAN":
        targets = asan_targets()
    elif targets is None:
        hopper = parse_list("sm_90a") if shutil.which("nvcc") else []
        targets = [*parse_list(DEFAULT_TEST_TARGETS), *hopper]
    variables = _set_up_for_tests(toolchain, tree, [*targets, *hardware])
    if {"simulator", "distribution"} & {*suites}:
        variables |= _set_up_outside_code(tree)
    if not sanitizer and {"python", "distribution"} & {*suites}:
        variables |= _set_up_for_python(tree)
    if tier != "quick":
        packagers.provide_for_fresh_roots(tree.logs)
    files = [each for each in lint.source_files([SOURCE_DIR]) if subprojects.suite(each) in suites]
    files = [
        each for each in files if not subprojects.is_external(each)
    ]  # they have their own rules
    if not sanitizer:  # the sources are the same, so the plain build's verdict holds
        lint.check_text(files, tree.logs)
    targets = list(dict.fromkeys([*targets, *hardware]))
    tree.configure(_choices(targets, sanitizer, hardware=hardware) | variables, for_all_tests=True)
    tree.build()
    if not sanitizer:
        cpp = lint.cpp_files(files)
        if projects is None:
            found = units.representative_units(tree.folder)
            ours = [unit for unit in found if not subprojects.is_external(unit.source)]
            tidy.check(ours, cpp, tree.folder, tree.logs)
        else:
            tidy.check(units.units_that_reach(cpp, tree.folder), cpp, tree.folder, tree.logs)
    tested = () if no_gpu_tests else tree.targets()
    choice = lanes.Choice(tier, tested, hardware, () if projects is None else suites, compares=True)
    lanes.run(tree.folder, tree.folder, choice, tree.logs)


def run_baseline(targets: Sequence[TargetId] | None, toolchain: str, build_dir: Path) -> None:
    amd = [TargetId(each) for each in processors().values() if each.vendor == "amd"]
    if odd := [target for target in targets or () if target not in amd]:
        raise UsageError(f"the baseline is for AMD processors without features, not for {odd[0]}")
    known, tree = baseline.read(baseline.SOURCE), BuildTree(build_dir)
    toolchains.prepare(toolchain, setup.BUILDING, tree, targets or amd)
    # Apart, because a device would take its own pack before a generic one.
    for generic in (False, True):
        if part := [each for each in targets or amd if each.processor.is_generic == generic]:
            tree.configure(_choices(part, ""))
            tree.build("andesite-cli", "andesite-sim", *(f"andesite-pack-{t.slug}" for t in part))
            for target, figures in measuring.measure(tree.folder, part, known.follows).items():
                if isinstance(figures, ForgeError):
                    raise figures
                known.figures[str(target)] = figures
    baseline.write(baseline.SOURCE, known)
    say(f"Wrote {baseline.SOURCE}.")


def run_lint(paths: Sequence[Path], fix: bool, build_dir: Path) -> None:
    tree = BuildTree(build_dir)
    files = lint.source_files(paths or [SOURCE_DIR])
    toolchains.prepare("conda" if tree.has_own_toolchain() else "auto", setup.LINTING, tree)
    lint.check_text(files, tree.logs, fix=fix)
    if cpp := lint.cpp_files(files):
        if not (tree.folder / "compile_commands.json").exists():
            raise ForgeError(
                f"clang-tidy needs a build, and {tree.folder} has none;"
                " run `forge test`, or name a build with --build-dir"
            )
        tidy.check(units.units_that_reach(cpp, tree.folder), cpp, tree.folder, tree.logs)


def run_targets(words: Sequence[str], sanitizer: str) -> None:
    for target in parse_list(" ".join(words), sanitizer=sanitizer):
        say(str(target))


def run_merge(places: Sequence[str], out: Path) -> None:
    held = folder.merge(places, out, lambda: packagers.wheel_python(cache_dir() / "logs"))
    folder.report(held, out)
