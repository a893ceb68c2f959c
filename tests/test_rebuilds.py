"""A change rebuilds what depends on it, and nothing else."""

import re
import resource
import shutil

import pytest

import small_project
from support import LIBDIR, TARGETS, build, configure, second_checkout


def device_objects(output):
    return set(re.findall(r"Building device object (.*)", output))


def touch_later(file, build_folder):
    """Makes a file newer than every output, whatever the resolution of the clock."""
    while file.stat().st_mtime_ns <= (build_folder / ".ninja_log").stat().st_mtime_ns:
        file.touch()


@pytest.mark.parametrize(
    "target", {target.processor.vendor: target for target in TARGETS}.values(), ids=str
)
def test_header_edit_rebuilds_its_kernel_after_a_cache_hit(tmp_path, target):
    source = small_project.write(tmp_path / "with space")
    tree, log = source / "build", tmp_path / "ccache.log"
    cache = {"CCACHE_DIR": tmp_path / "ccache", "CCACHE_STATSLOG": log, "CCACHE_REMOTE_STORAGE": ""}
    for _ in ("fills the cache", "is served from it"):
        shutil.rmtree(tree, ignore_errors=True)
        configure(source, tree, GPU_TARGETS=target)
        build(tree, env=cache)
    assert small_project.cache_hits(log) == small_project.COMPILES

    left = f"libexec/andesite/left/{target.slug}.co"
    before = (tree / left).read_bytes()
    (source / "left.hpp").write_text("constexpr int value = 2;\n")
    touch_later(source / "left.hpp", tree)
    assert device_objects(build(tree, env=cache)) == {left}
    assert (tree / left).read_bytes() != before
    assert "no work to do" in build(tree, env=cache)


def test_a_cache_hit_from_another_checkout_watches_this_ones_sources(tmp_path):
    log = tmp_path / "ccache.log"
    cache = {"CCACHE_DIR": tmp_path / "ccache", "CCACHE_STATSLOG": log, "CCACHE_REMOTE_STORAGE": ""}
    for name in ("one checkout", "another checkout"):
        source = small_project.write(tmp_path / name)
        configure(source, source / "build", GPU_TARGETS="gfx942")
        build(source / "build", "host", env=cache)
    assert small_project.cache_hits(log) == 1
    assert "one checkout" not in build(source / "build", "-t", "deps")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return second_checkout(tmp_path_factory.mktemp("second") / "check out")


def test_no_op_build_does_nothing_within_a_second(checkout):
    _, tree = checkout
    # Processor time, because other tests compete for the clock.
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    assert "no work to do" in build(tree)
    assert sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start < 1


@pytest.mark.parametrize(
    ("header", "is_used"), [("matrix_atom.hpp", True), ("hopper/wgmma.hpp", False)]
)
def test_device_header_rebuilds_the_real_kernels_that_use_it(checkout, header, is_used):
    source, tree = checkout
    files = (tree / "projects").rglob("*-portable-*.co")
    kernels = {str(file.relative_to(tree)) for file in files}
    assert kernels
    touch_later(source / "shared/device/include/andesite/device" / header, tree)
    assert device_objects(build(tree)) == (kernels if is_used else set())


def test_library_is_the_same_whatever_the_targets(checkout):
    source, tree = checkout
    library = (tree / LIBDIR / "libandesite.so").resolve()
    before = library.read_bytes()
    library.unlink()
    configure(source, tree, GPU_TARGETS="gfx906;gfx1151;gfx90a:xnack+")
    assert not device_objects(build(tree, library.relative_to(tree)))
    assert library.read_bytes() == before
