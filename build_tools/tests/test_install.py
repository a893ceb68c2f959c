import errno
import io
import itertools
import json
import os
import subprocess
import tarfile

import pytest

from andesite_forge import index
from andesite_forge.errors import ForgeError
from andesite_forge.install import RECEIPT, install
from andesite_targets import parse_list, parse_target_id

PACKS = ["gfx942", "gfx942:xnack+", "gfx1100", "gfx11-generic", "gfx90a:xnack+"]


def entry(name, kind=tarfile.REGTYPE, link="", mode=0o644):
    member = tarfile.TarInfo(name)
    member.type, member.linkname, member.mode = kind, link, mode
    return member


def write_archive(file, members, contents):
    with tarfile.open(file, "w:gz") as tar:
        for member in members:
            member.size = len(contents) if member.isfile() else 0
            tar.addfile(member, io.BytesIO(contents))
    return file


def publish(folder, packs=PACKS, version="1.0.0", contents=b"one", extra=()):
    """Fills a folder as cpack does. `extra` entries go into the last pack."""
    folder.mkdir(exist_ok=True)
    host = [
        entry("bin/andesite", mode=0o4755),
        entry("lib/libandesite.so.1"),
        entry("lib/libandesite.so", tarfile.SYMTYPE, "libandesite.so.1"),
    ]
    archives = {"host": write_archive(folder / f"{version}-host.tar.gz", host, contents)}
    for pack in packs:
        slug = parse_target_id(pack).slug
        members = [entry(f"lib/andesite/{slug}/manifest.json"), *extra * (pack == packs[-1])]
        archives[pack] = write_archive(folder / f"{version}-{slug}.tar.gz", members, contents)
    index.write(folder, version, archives)
    return folder


def snapshot(folder):
    def state(path):
        return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

    return {path.relative_to(folder): state(path) for path in folder.rglob("*")}


def packs_in(prefix):
    return sorted(path.name for path in (prefix / "lib" / "andesite").iterdir())


@pytest.fixture
def source(tmp_path):
    return publish(tmp_path / "the packages")


@pytest.fixture
def prefix(tmp_path):
    return tmp_path / "new parent" / "the prefix"


@pytest.fixture
def refused(tmp_path, prefix):
    """Checks that an install fails with these words, and changes nothing anywhere."""

    def check(source, targets, says):
        before = snapshot(tmp_path)
        with pytest.raises((ForgeError, OSError), match=says):
            install(source, parse_list(targets), prefix)
        assert snapshot(tmp_path) == before

    return check


def test_command_installs_programs_links_and_packs(forge, source, prefix):
    done = forge("install", "--from", source.name, "--targets", "gfx94X", "--prefix", prefix)
    assert done.returncode == 0, done.stderr
    assert "Andesite 1.0.0" in done.stdout
    assert sorted(path.name for path in prefix.iterdir()) == ["bin", "lib", "share"]
    assert (prefix / "bin/andesite").stat().st_mode & 0o7100 == 0o100
    assert os.readlink(prefix / "lib/libandesite.so") == "libandesite.so.1"
    assert packs_in(prefix) == ["gfx942"]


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
    install(source, parse_list(targets), prefix)
    assert packs_in(prefix) == packs


def test_device_without_a_pack_is_named(source, refused):
    refused(source, "gfx942 gfx90a gfx1201", "runs on gfx90a, gfx1201; its index has gfx942, ")


def test_adding_a_target_adds_files_and_rewrites_none(source, prefix):
    install(source, parse_list("gfx942"), prefix)
    files = [path for path in prefix.rglob("*") if path != prefix / RECEIPT]
    inodes = [path.lstat().st_ino for path in files]
    installed = install(source, parse_list("gfx1100"), prefix)
    assert list(installed.packages) == ["host", "gfx942", "gfx1100"]
    assert packs_in(prefix) == ["gfx1100", "gfx942"]
    assert [path.lstat().st_ino for path in files] == inodes


def test_installing_again_repairs(source, prefix):
    install(source, parse_list("gfx942"), prefix)
    whole = snapshot(prefix)
    (prefix / "lib/andesite/gfx942/manifest.json").write_text("damaged")
    (prefix / "bin/andesite").unlink()
    (prefix / ".andesite-staging/new").mkdir(parents=True)
    install(source, parse_list("gfx942"), prefix)
    assert snapshot(prefix) == whole


@pytest.mark.parametrize(("version", "contents"), [("1.1.0", b"one"), ("1.0.0", b"two")])
def test_releases_do_not_mix(tmp_path, source, prefix, refused, version, contents):
    install(source, parse_list("gfx942"), prefix)
    other = publish(tmp_path / "other", version=version, contents=contents)
    refused(other, "gfx1100", rf"holds Andesite 1.0.0 \(build .* has Andesite {version} \(build")


def test_files_of_others_are_kept(source, prefix, refused):
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin/andesite").write_text("of unknown origin")
    refused(source, "gfx942", "bin/andesite is in the way")
    (prefix / "bin/andesite").rename(prefix / "bin/other")
    install(source, parse_list("gfx942"), prefix)
    assert (prefix / "bin/other").read_text() == "of unknown origin"


def test_damaged_or_missing_package_is_refused(source, refused):
    package = source / "1.0.0-gfx942.tar.gz"
    package.write_bytes(package.read_bytes()[:-1])
    refused(source, "gfx942", "1.0.0-gfx942.tar.gz is damaged")
    (source / "1.0.0-gfx1100.tar.gz").unlink()
    refused(source, "gfx1100", "1.0.0-gfx1100.tar.gz is missing")


def test_package_that_is_no_archive_is_refused(source, refused):
    package = source / "1.0.0-gfx942.tar.gz"
    package.write_bytes(package.read_bytes()[:40])
    index.write(source, "1.0.0", {"host": source / "1.0.0-host.tar.gz", "gfx942": package})
    refused(source, "gfx942", "not a readable archive")


@pytest.mark.parametrize(
    ("name", "kind", "link", "says"),
    [
        ("../../../escaped", tarfile.REGTYPE, "", "outside the prefix"),
        ("{tmp}/escaped", tarfile.REGTYPE, "", "outside the prefix"),
        ("lib/out", tarfile.SYMTYPE, "{tmp}", "outside its folder"),
        ("lib/out", tarfile.SYMTYPE, "../..", "outside its folder"),
        ("lib/hard", tarfile.LNKTYPE, "bin/andesite", "not a file, a folder or"),
        ("lib/pipe", tarfile.FIFOTYPE, "", "not a file, a folder or"),
        ("bin/andesite", tarfile.REGTYPE, "", "File exists"),
    ],
)
def test_unsafe_entry_is_refused(tmp_path, refused, name, kind, link, says):
    member = entry(name.format(tmp=tmp_path), kind, link.format(tmp=tmp_path))
    refused(publish(tmp_path / "bad", ["gfx942"], extra=(member,)), "gfx942", says)


@pytest.mark.parametrize("renames_that_work", range(5))
def test_failure_at_any_rename_is_rolled_back(
    source, prefix, refused, monkeypatch, renames_that_work
):
    install(source, parse_list("gfx942"), prefix)
    (prefix / "bin/andesite").write_text("damaged")
    replace, calls = os.replace, itertools.count()

    def fail_once(old, new):
        if next(calls) == renames_that_work:
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(old, new)

    monkeypatch.setattr(os, "replace", fail_once)
    refused(source, "gfx1100", "No space left")


def test_later_run_keeps_packs_of_the_same_build_only(source, refused):
    publish(source, ["gfx950"])
    assert list(index.read(source / "index.json").packages) == ["host", *PACKS, "gfx950"]
    subprocess.run(["sha256sum", "--quiet", "--check", "SHA256SUMS"], cwd=source, check=True)
    publish(source, ["gfx1201"], contents=b"two")
    refused(source, "gfx942", "runs on gfx942; its index has gfx1201\\.")


SAMPLE = {
    "format": 1,
    "version": "0.1.0",
    "build": "b0",
    "packages": [
        {"part": "host", "file": "h.tar.gz", "sha256": "00"},
        {"part": "gfx942:xnack+", "file": "d.tar.gz", "sha256": "01"},
    ],
}


def test_format_1_stays_readable(tmp_path):
    (tmp_path / "index.json").write_text(json.dumps(SAMPLE | {"added_later": 0}), "utf-8-sig")
    offer = index.read(tmp_path / "index.json")
    assert offer.packages["gfx942:xnack+"] == ("d.tar.gz", "01")
    assert json.loads(offer.to_json()) == SAMPLE


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "is damaged"),
        ("[]", "is damaged"),
        ("{}", "lacks 'format'"),
        (json.dumps(SAMPLE | {"format": 2}), "has format 2"),
        (json.dumps(SAMPLE | {"version": None}), "'version' is None"),
        (json.dumps(SAMPLE | {"packages": []}), "no host package"),
        (json.dumps(SAMPLE | {"packages": SAMPLE["packages"] * 2}), "'host' twice"),
        (json.dumps(SAMPLE).replace("h.tar", "../h.tar"), "not in its folder"),
    ],
)
def test_damaged_index_is_refused(source, refused, text, says):
    (source / "index.json").write_text(text)
    refused(source, "gfx942", says)
