"""The packs that `andesite gen` writes, and the library takes from ANDESITE_PACK_PATH."""

import json
import shutil

import pytest
from installation import SLUG, TARGET, names_in, succeeded


@pytest.fixture
def pack(andesite, generated):
    """A copy that is in use, on a machine without a compiler."""
    andesite.env |= {"ANDESITE_PACK_PATH": "packs", "ANDESITE_HIP_COMPILER": "/nonexistent"}
    return shutil.copytree(generated, andesite.folder / "packs" / SLUG)


def listed(andesite):
    return andesite.report("list", "--target", TARGET)


def test_its_kernel_is_listed_and_runs(andesite, pack, missing):
    assert names_in(listed(andesite)) == [*andesite.shipped(), missing]
    assert succeeded(andesite.bench("--dtype", "f16", "--kernel", missing))["kernel"] == missing
    assert not andesite.cache.exists()


def test_a_kernel_of_several_packs_is_listed_once(andesite, pack, generated, missing):
    andesite.env["ANDESITE_PACK_PATH"] = f":packs::{generated.parent}:{andesite.packs}"
    assert names_in(listed(andesite)) == [*andesite.shipped(), missing]


def test_a_pack_for_another_gpu_is_passed_over(andesite, pack):
    pack.rename(pack.with_name("gfx1030" if SLUG.startswith("gfx9") else "gfx906"))
    assert names_in(listed(andesite)) == list(andesite.shipped())


@pytest.mark.parametrize(
    ("path", "cause"), [("typo", "holds no pack"), (f"packs/{SLUG}", "name the folder above it")]
)
def test_a_wrong_path_is_an_error(andesite, pack, path, cause):
    andesite.env["ANDESITE_PACK_PATH"] = path
    error = andesite.bench()["error"]
    assert f"ANDESITE_PACK_PATH has {path}, which" in error
    assert cause in error


def test_a_cut_code_object_is_never_loaded(andesite, pack, missing):
    (pack / "kernel-1.co").write_bytes((pack / "kernel-1.co").read_bytes()[:-8])
    error = andesite.bench("--dtype", "f16", "--kernel", missing)["error"]
    assert f"{pack} is damaged: kernel-1.co has" in error
    assert f"`andesite gen --target {TARGET}`" in error


def test_a_pack_of_another_release_is_refused(andesite, pack):
    manifest = json.loads((pack / "manifest.json").read_text())
    (pack / "manifest.json").write_text(json.dumps(manifest | {"format_version": 2}))
    error = andesite.bench()["error"]
    assert "does not fit this library" in error
    assert "take it out of ANDESITE_PACK_PATH" in error


def test_a_pack_is_replaced_only_by_force(andesite, compiler, missing):
    command = ["--pack", "packs", missing]
    assert succeeded(andesite.gen(*command, target=TARGET))["output"] == f"packs/{SLUG}"
    assert "exists already; --force replaces it" in andesite.gen(*command, target=TARGET)["error"]
    (andesite.folder / "packs" / SLUG / "notes.txt").write_text("mine")
    assert "is not a pack, so it will not be replaced" in andesite.pack(missing)["error"]
    assert (andesite.folder / "packs" / SLUG / "notes.txt").read_text() == "mine"


def test_a_failure_leaves_the_old_pack(andesite, compiler, missing):
    folder = andesite.folder / succeeded(andesite.pack(missing))["output"]
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert andesite.pack(missing, "table.v1")["error"].startswith("cannot compile table.v1: ")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert list(folder.parent.iterdir()) == [folder]


def test_the_shipped_packs_are_never_replaced(andesite, compiler, missing):
    andesite.move()
    (andesite.packs / SLUG).unlink()  # which leads to the build's
    report = andesite.gen("--pack", andesite.packs, "--force", missing, target=TARGET)
    assert "is for the shipped packs" in report["error"]
    assert list(andesite.packs.iterdir()) == []


def test_without_a_target_it_is_for_the_gpu(andesite, missing):
    assert succeeded(andesite.report("gen", missing, simulator=()))["target"] == TARGET
    assert "With --target, `gen` needs no GPU" in andesite.report("gen", missing)["error"]
