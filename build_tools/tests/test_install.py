"""What an install chooses, and where it puts it."""

import os
import shutil
import subprocess
import sys

import pytest

import andesite_targets
from andesite_forge.errors import ForgeError
from andesite_forge.installing import install as installing
from andesite_forge.installing import receipt
from releases import packs_in, publish, snapshot


def install(source, prefix, targets=None, **options):
    return installing.install([str(source)], prefix, targets=targets, **options)


def test_command_installs_programs_links_and_packs(forge, source, prefix):
    done = forge("install", "--from", source.name, "--targets", "gfx94X", "--prefix", prefix)
    assert done.returncode == 0, done.stderr
    assert "holds Andesite 1.0.0 (build b1)" in done.stdout
    assert sorted(path.name for path in prefix.iterdir()) == ["bin", "lib", "share"]
    assert (prefix / "bin/andesite").lstat().st_mode & 0o177100 == 0o100100
    assert os.readlink(prefix / "lib/libandesite.so.1") == "libandesite.so.1.1.0.0"
    assert packs_in(prefix) == ["gfx942"]


def test_published_installer_needs_no_checkout_and_does_the_same(source, prefix, tmp_path):
    command = [sys.executable, "-I", "-S", source / "andesite-install.py", "--prefix", prefix]
    done = subprocess.run([*command, "--targets", "gfx9421"], capture_output=True, check=False)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"the nearest valid name is 'gfx942'" in done.stderr
    subprocess.run([*command, "--targets", "gfx942", "gfx1100", "--tests"], check=True)
    install(source, tmp_path / "by forge", "gfx942 gfx1100", tests=True)
    assert snapshot(prefix) == snapshot(tmp_path / "by forge")


def test_installer_by_itself_asks_where_the_packages_are(source, prefix, tmp_path):
    command = [sys.executable, shutil.copy(source / "andesite-install.py", tmp_path)]
    done = subprocess.run([*command, "--prefix", prefix], capture_output=True, check=False)
    assert done.returncode == 2
    assert b"required: --from" in done.stderr


@pytest.mark.parametrize(
    ("targets", "packs"),
    [
        ("gfx942:sramecc+:xnack-", ["gfx942"]),
        ("gfx942:sramecc+:xnack+", ["gfx942-xnack-on"]),
        ("gfx1100", ["gfx1100"]),
        ("gfx110X", ["gfx11-generic", "gfx1100"]),
    ],
)
def test_each_device_gets_its_most_specific_pack(source, prefix, targets, packs):
    install(source, prefix, targets)
    assert packs_in(prefix) == packs


def test_hopper_comes_with_its_tests(tmp_path, prefix):
    held = install(publish(tmp_path / "hopper", ["sm_90a"]), prefix, "hopper", tests=True)
    assert {"andesite-device-sm-90a", "andesite-tests-sm-90a"} < held.packages.keys()
    assert packs_in(prefix) == ["sm_90a"]


def test_native_means_the_gpus_present(source, prefix, monkeypatch):
    monkeypatch.setattr(andesite_targets, "_amd_gpus", lambda nodes: ["gfx1100", "gfx942"])
    monkeypatch.setattr(andesite_targets, "_nvidia_gpus", lambda program: [])
    install(source, prefix, "native")
    assert packs_in(prefix) == ["gfx1100", "gfx942"]


def test_what_is_not_on_offer_is_named(tmp_path, source, refused):
    refused(source, "gfx942 gfx90a gfx1201", "runs on gfx90a, gfx1201; its index has gfx11-generic")
    refused(source, None, "name the GPUs with --targets; .* has gfx11-generic, gfx1100")
    refused(source, "gfx942", "has no andesite-debug of Andesite 1.0.0", debug=True)
    refused(source, "gfx942", "no ASAN packages; try --sanitizer none", sanitizer="ASAN")
    refused(publish(tmp_path / "packs", host=False), "gfx942", "has no andesite-runtime")
    refused(publish(tmp_path / "other", machine="s390x"), "gfx942", "is for s390x, and this")


def test_adding_a_target_adds_files_and_rewrites_none(source, prefix):
    install(source, prefix, "gfx942", tests=True)
    files = [path for path in prefix.rglob("*") if path != prefix / receipt.PATH]
    inodes = [path.lstat().st_ino for path in files]
    (source / "andesite-runtime-1.0.0.tar").unlink()  # it is not fetched again
    install(source, prefix, "gfx1100")
    assert packs_in(prefix) == ["gfx1100", "gfx942"]
    assert (prefix / "libexec/andesite/gfx1100.json").is_file()
    assert [path.lstat().st_ino for path in files] == inodes


def test_order_and_the_split_into_folders_make_no_difference(tmp_path, source):
    host = publish(tmp_path / "host", [])
    first, second = (publish(tmp_path / each, [each], host=False) for each in ("gfx942", "gfx1100"))
    install(source, tmp_path / "whole", "gfx942 gfx1100")
    installing.install(
        [str(second), str(host), str(first)], tmp_path / "joined", targets="gfx1100 gfx942"
    )
    for folder, targets in ((host, None), (second, "gfx1100"), (first, "gfx942")):
        install(folder, tmp_path / "in turn", targets)
    assert snapshot(tmp_path / "joined") == snapshot(tmp_path / "whole")
    assert snapshot(tmp_path / "in turn") == snapshot(tmp_path / "whole")


def test_installing_again_repairs(source, prefix):
    install(source, prefix, "gfx942")
    whole = snapshot(prefix)
    (prefix / "lib/andesite/gfx942/manifest.json").write_text("damaged")
    shutil.rmtree(prefix / "bin")
    install(source, prefix)
    assert snapshot(prefix) == whole


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"version": "1.1.0"}, r"Andesite 1.0.0 \(build b1\) and Andesite 1.1.0 \(build b1\)"),
        ({"build": "b2"}, r"Andesite 1.0.0 \(build b1\) and Andesite 1.0.0 \(build b2\)"),
        ({"contents": b"by another compiler"}, "andesite-runtime differs"),
    ],
)
def test_an_upgrade_replaces_everything_or_is_refused(
    tmp_path, source, prefix, refused, change, says
):
    install(source, prefix, "gfx942", tests=True)
    partial = publish(tmp_path / "partial", ["gfx1100"], **change)
    refused(partial, "gfx1100", f"{says}.* no new andesite-device-gfx942, andesite-tests-gfx942")
    with pytest.raises(ForgeError, match="do not mix"):
        installing.install([str(source), str(partial)], prefix, targets="gfx1100")

    newer = publish(tmp_path / "newer", **change)
    install(newer, prefix, "gfx1100")
    install(newer, tmp_path / "fresh", "gfx942 gfx1100", tests=True)
    assert snapshot(prefix) == snapshot(tmp_path / "fresh")


def test_only_removes_the_rest(tmp_path, source, prefix):
    install(source, prefix, "gfx942")
    newer = publish(tmp_path / "newer", ["gfx1100"], "2.0.0")
    install(newer, prefix, "gfx1100", only=True)
    install(newer, tmp_path / "fresh", "gfx1100")
    assert snapshot(prefix) == snapshot(tmp_path / "fresh")


def test_files_of_others_are_kept(tmp_path, source, prefix, refused):
    (tmp_path / "dotfiles").mkdir()
    (prefix / "include").mkdir(parents=True)
    (prefix / "bin").symlink_to(tmp_path / "dotfiles")
    (prefix / "lib").write_text("no folder")
    (prefix / "bin/andesite").write_text("of unknown origin")
    refused(source, "gfx942", "bin/andesite is in the way")
    (prefix / "bin/andesite").rename(prefix / "bin/other")
    refused(source, "gfx942", "lib is in the way")
    (prefix / "lib").unlink()

    install(source, prefix, "gfx942")
    (prefix / "lib/andesite/gfx942/notes").write_text("mine")
    install(publish(tmp_path / "newer", version="2.0.0"), prefix, "gfx1100", only=True)
    assert (tmp_path / "dotfiles/andesite").read_text().startswith("2.0.0")
    assert (prefix / "bin/other").read_text() == "of unknown origin"
    assert snapshot(prefix / "lib/andesite/gfx942") == {"notes": b"mine"}
    assert (prefix / "include").is_dir()


def test_sanitizers_install_beside_the_plain_packages_in_any_order(
    tmp_path, source, prefix, refused
):
    sanitized = publish(tmp_path / "asan", ["gfx942:xnack+"], variant="asan")
    install(sanitized, prefix, "gfx94X")
    assert packs_in(prefix) == packs_in(prefix / "lib/andesite-asan") == ["gfx942-xnack-on"]
    assert (prefix / "bin/andesite").read_text().endswith("asan")

    install(source, prefix, "gfx942")
    assert not (prefix / "bin/andesite").read_text().endswith("asan")
    assert (prefix / "lib/andesite-asan/bin/andesite").read_text().endswith("asan")
    assert packs_in(prefix) == ["gfx942"]

    publish(source, ["gfx942:xnack+"], variant="asan")
    for sanitizer in (None, "ASAN"):
        install(source, tmp_path / "plain first", "gfx942", sanitizer=sanitizer)
    assert snapshot(tmp_path / "plain first") == snapshot(prefix)
    refused(publish(sanitized, variant="host-asan"), "gfx942", "ASAN or --sanitizer HOST_ASAN")


def test_installers_that_run_at_once_lose_nothing(source, prefix):
    command = [sys.executable, source / "andesite-install.py", "--prefix", prefix, "--targets"]
    runs = [subprocess.Popen([*command, each]) for each in ("gfx942", "gfx1100", "gfx1101")]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert packs_in(prefix) == ["gfx11-generic", "gfx1100", "gfx942"]
    assert len(receipt.read(prefix).index.packages) == 6
