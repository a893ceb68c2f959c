"""A sanitizer changes how everything is compiled, and never what is built or tested."""

import json
import re
import shlex

import pytest

from andesite_forge.build import BuildTree
from andesite_forge.machine import SOURCE_DIR
from andesite_targets import asan_targets
from support import BUILD, configure, run

PROCESSORS = ["gfx908", "gfx90a", "gfx942", "gfx950"]
SUFFIXES = {"": "", "HOST_ASAN": "", "ASAN": "-xnack-on"}
IN_THE_SIMULATOR_TOO = re.compile(r"/shared/targets/|/fmt/definitions\.cpp$")


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    """Configured, but not built."""
    folders = {sanitizer: tmp_path_factory.mktemp("tree") for sanitizer in SUFFIXES}
    for sanitizer, folder in folders.items():
        configure(
            SOURCE_DIR, folder, GPU_TARGETS=";".join(PROCESSORS), ANDESITE_SANITIZER=sanitizer
        )
    return folders


def labels_by_test(tree):
    """Of every subproject. Each sanitizer's packages have a suite of their own."""
    listed = json.loads(run("ctest", "--test-dir", tree, "--show-only=json-v1"))["tests"]
    return {
        test["name"]: next(each["value"] for each in test["properties"] if each["name"] == "LABELS")
        for test in listed
        if not test["name"].startswith("distribution.")
    }


def commands_of(tree, target):
    lines = run("ninja", "-C", tree, "-t", "commands", target).splitlines()
    return [shlex.split(step) for line in lines for step in line.split(" && ")]


def kernels_of(tree, slug, folder):
    """The index and sources that the tree's own call of the generator would write."""
    (call,) = [words for words in commands_of(tree, f"andesite-pack-{slug}") if "sources" in words]
    _, _, target, _, *families = call
    run(
        BUILD.folder / "libexec/andesite-build/andesite-generate",
        "sources",
        target,
        folder,
        *families,
    )
    return {file.name: file.read_text() for file in folder.iterdir()}


def instrumented_by_source(tree, target):
    compiles = [words for words in commands_of(tree, target) if "-c" in words]
    return {words[words.index("-c") + 1]: "-fsanitize=address" in words for words in compiles}


@pytest.mark.parametrize("sanitizer", ["ASAN", "HOST_ASAN"])
def test_it_has_the_tests_and_tiers_of_the_plain_build(trees, sanitizer):
    def without_suffixes(tests):
        return json.loads(json.dumps(tests).replace("-xnack-on", ""))

    plain, sanitized = labels_by_test(trees[""]), labels_by_test(trees[sanitizer])
    for processor in PROCESSORS:
        assert f"dispatcher.gemm_conformance.{processor}{SUFFIXES[sanitizer]}" in sanitized
    assert len(sanitized) == len(plain)
    assert {name: set(labels) for name, labels in without_suffixes(sanitized).items()} == {
        name: set(labels) for name, labels in without_suffixes(plain).items()
    }


@pytest.mark.parametrize("processor", PROCESSORS)
def test_it_has_the_kernels_of_the_plain_build(trees, tmp_path, processor):
    plain = kernels_of(trees[""], processor, tmp_path / "plain")
    assert len(json.loads(plain["index.json"])) >= 10
    for sanitizer, suffix in SUFFIXES.items():
        tree, slug = trees[sanitizer], processor + suffix
        assert kernels_of(tree, slug, tmp_path / f"with {sanitizer}") == plain
        compiled = {
            source.rpartition("/")[2]: instrumented
            for source, instrumented in instrumented_by_source(
                tree, f"andesite-pack-{slug}"
            ).items()
            if source.endswith(".hip")
        }
        assert compiled == dict.fromkeys(plain.keys() - {"index.json"}, sanitizer == "ASAN")


@pytest.mark.parametrize("sanitizer", SUFFIXES)
def test_the_product_and_its_tests_are_instrumented_and_the_simulator_is_not(trees, sanitizer):
    for target in ("andesite-cli", "gemm_conformance"):
        sources = instrumented_by_source(trees[sanitizer], target)
        own = {on for source, on in sources.items() if not IN_THE_SIMULATOR_TOO.search(source)}
        assert own == {bool(sanitizer)}
    simulator = commands_of(trees[sanitizer], "andesite-sim")
    assert not any("-fsanitize=address" in words for words in simulator)


def test_device_code_has_a_way_around_each_builtin_that_clang_does_not_instrument():
    unchecked = re.compile(
        r"__builtin_amdgcn_\w*(buffer_(load|store|atomic)|load_(to_)?lds|async_\w*lds)"
    )
    headers = {
        file: file.read_text() for file in (SOURCE_DIR / "shared/device/include").rglob("*.hpp")
    }
    assert headers
    for file, text in headers.items():
        assert not unchecked.search(text) or "__has_feature(address_sanitizer)" in text, file


def test_options(tmp_path):
    def superbuild(sanitizer, targets, fails=False):
        only = {"ANDESITE_PROJECTS": "targets", "BUILD_TESTING": "OFF", "GPU_TARGETS": targets}
        return configure(SOURCE_DIR, tmp_path, ANDESITE_SANITIZER=sanitizer, fails=fails, **only)

    superbuild("asan", "")
    assert set(BuildTree(tmp_path).targets()) <= set(asan_targets())
    assert "GPU targets: gfx1201;gfx942:xnack- " in superbuild("host-asan", "gfx1201,gfx942:xnack-")
    assert "are ASAN, HOST_ASAN and none" in superbuild("UBSAN", "gfx942", fails=True)
    refusal = superbuild("ASAN", "gfx1201", fails=True)
    assert re.search(r"'gfx1201' has no device ASAN; ASAN is for gfx908:xnack\+", refusal)
