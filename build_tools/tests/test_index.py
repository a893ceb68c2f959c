"""The stored formats, and folders that several runs fill."""

import json
import subprocess

import pytest

from andesite_forge.errors import ForgeError
from andesite_forge.installing import index, receipt
from releases import publish, snapshot

DEVELOPMENT = "1.0.0.dev20260101000000"
PACK = {
    "name": "andesite-asan-device-gfx942-xnack-on",
    "variant": "asan",
    "component": "device-gfx942-xnack-on",
    "target": "gfx942:xnack+",
    "requires": ["andesite-asan-runtime"],
    "bundles": [{"name": "fmt", "version": "9.1.0", "license": "MIT"}],
    "files": {"tar": {"name": "pack.tar.gz", "size": 7, "sha256": "0a" * 32}},
}
SAMPLE = {
    "format": 1,
    "version": "0.1.0",
    "build": "b0",
    "machine": "x86_64",
    "time": 1767225600,
    "maintainer": "The Andesite authors <andesite@example.org>",
    "packages": [PACK],
}
CONTENTS = {PACK["name"]: {"lib/andesite-asan/a": "0b" * 32, "lib/andesite-asan/b": "-> a"}}


def write_receipt(prefix, fields):
    (prefix / receipt.PATH).parent.mkdir(parents=True)
    (prefix / receipt.PATH).write_text(json.dumps(fields))


def test_format_1_stays_readable(tmp_path):
    (tmp_path / "index.json").write_text(json.dumps(SAMPLE | {"added_later": 0}), "utf-8-sig")
    offer = index.read(tmp_path)
    assert offer.packages[PACK["name"]].files["tar"] == ("pack.tar.gz", 7, "0a" * 32)
    assert json.loads(index.to_json(offer.to_fields())) == SAMPLE

    write_receipt(tmp_path, SAMPLE | {"contents": CONTENTS})
    assert json.loads(receipt.read(tmp_path).to_json()) == SAMPLE | {"contents": CONTENTS}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "is damaged"),
        ("<html>Log in</html>", "is damaged"),
        ("[]", "is damaged"),
        ("{}", "lacks 'format'"),
        (json.dumps(SAMPLE | {"format": 2}), "has format 2"),
        (json.dumps(SAMPLE | {"version": None}), "'version' is None"),
        (json.dumps(SAMPLE | {"packages": [PACK] * 2}), "xnack-on twice"),
        (json.dumps(SAMPLE | {"packages": [PACK | {"variant": "../x"}]}), "'variant' is"),
        (json.dumps(SAMPLE | {"packages": [PACK | {"target": "gfx1"}]}), "unknown GPU target"),
        (json.dumps(SAMPLE).replace("pack.tar", "../pack.tar"), "'name' is '../pack"),
    ],
)
def test_damaged_index_is_refused(source, refused, text, says):
    (source / "index.json").write_text(text)
    refused(source, "gfx942", says)


@pytest.mark.parametrize(
    ("contents", "says"),
    [({}, "lacks 'andesite-asan-device"), ({PACK["name"]: {"../x": ""}}, "outside the prefix")],
)
def test_damaged_receipt_is_refused(source, prefix, refused, contents, says):
    write_receipt(prefix, SAMPLE | {"contents": contents})
    refused(source, "gfx942", f"installed.json is damaged: .*{says}")


def test_runs_into_one_folder_and_merged_folders_are_the_same(forge, tmp_path):
    runs = [{"packs": []}, {"packs": ["gfx942"], "host": False}, {"variant": "host-asan"}]
    for number, run in enumerate(runs):
        publish(tmp_path / "together", **run)
        publish(tmp_path / str(number), **run)
    done = forge("merge", "2", "0", "1", "--out", "merged")
    assert done.returncode == 0, done.stderr
    assert snapshot(tmp_path / "merged") == snapshot(tmp_path / "together")

    check = ["sha256sum", "--check", "SHA256SUMS"]
    checked = subprocess.check_output(check, cwd=tmp_path / "merged", text=True)
    assert checked.count(": OK") == len(snapshot(tmp_path / "merged")) - 1


def test_merge_refuses_other_releases_and_damaged_files(forge, tmp_path, source):
    publish(tmp_path / "other", version="2.0.0")
    (source / "andesite-tools-1.0.0.tar").write_text("cut")
    for folders, says in (
        (["other", source], "2.0.0 (build b1) and Andesite 1.0.0"),
        ([source], "cut short"),
    ):
        done = forge("merge", *folders, "--out", "merged")
        assert done.returncode == 1
        assert says in done.stderr
        assert snapshot(tmp_path / "merged") == {}


def test_a_development_build_gives_way_but_a_release_does_not(tmp_path):
    out = publish(tmp_path / "out", version=DEVELOPMENT)
    (out / "notes.txt").write_text("mine")
    with pytest.raises(ForgeError, match="do not mix"):
        publish(out, ["gfx950"], DEVELOPMENT, "b2", host=False)
    publish(out, ["gfx950"])
    expected = snapshot(publish(tmp_path / "fresh", ["gfx950"])) | {"notes.txt": b"mine"}
    assert snapshot(out) == expected
    with pytest.raises(ForgeError, match=r"do not mix: Andesite 1\.0\.0 \(build b1\) and"):
        publish(out, version=DEVELOPMENT)
    assert snapshot(out) == expected


def test_a_later_run_forgets_packages_that_were_deleted(source):
    (source / "andesite-device-gfx1100-1.0.0.tar").unlink()
    publish(source, ["gfx950"])
    assert {"andesite-device-gfx942", "andesite-device-gfx950"} < index.read(source).packages.keys()
    assert "andesite-device-gfx1100" not in index.read(source).packages
