"""andesite-pack, on real code objects."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(os.environ["ANDESITE_TEST_PROGRAMS"])
GOOD = PROGRAMS / "runtime_kernels/gfx942.co"
SYMBOLS = ["count_from", "reverse"]
# One of each kind of code object that this build can make.
TARGETS = os.environ["ANDESITE_TEST_TARGETS"].split(",")


@pytest.fixture
def pack(tmp_path):
    def run(*objects, target="gfx942", symbols=SYMBOLS, index=None, build_id="b1\n", out="pack"):
        entries = [{"name": f"op.{symbol}", "symbol": symbol} for symbol in symbols]
        (tmp_path / "index.json").write_text(json.dumps(entries) if index is None else index)
        (tmp_path / "id").write_text(build_id)
        options = ["--target", target, "--build-id", "id", "--index", "index.json", "--out", out]
        result = subprocess.run(
            [os.environ["ANDESITE_TEST_PACK_TOOL"], *options, *objects],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == (1 if result.stderr else 0)
        return result.stderr

    return run


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("target", TARGETS)
def test_the_manifest_records_what_was_compiled(pack, tmp_path, target):
    compiled = PROGRAMS / f"runtime_kernels/{target}.co"
    assert pack(compiled, target=target) == ""

    files = contents(tmp_path / "pack")
    manifest = json.loads(files.pop("manifest.json"))
    assert files == {compiled.name: compiled.read_bytes()}
    assert (manifest["target"], manifest["build_id"]) == (target, "b1")
    assert manifest["objects"][0]["bytes"] == compiled.stat().st_size
    count, reverse = manifest["kernels"]
    assert (count["name"], count["symbol"]) == ("op.count_from", "count_from")
    # CUDA adds 1 KB of its own to every kernel that has any.
    assert (count["lds_bytes"], reverse["lds_bytes"]) == (0, 2048 if target == "sm_90a" else 1024)
    assert 2 <= reverse["vector_registers"] <= 16


@pytest.mark.parametrize(
    ("flaw", "target", "words"),
    [
        *[("scratch", target, "bytes of scratch") for target in TARGETS],
        ("spills", "gfx942", "op.flawed spills "),
        ("registers", "gfx1250", "vector registers, and only 256 are safe"),
        ("hostcall", "gfx942", "op.flawed needs a hostcall buffer"),
    ],
)
def test_a_kernel_unfit_to_ship_is_refused(pack, tmp_path, flaw, target, words):
    flawed = PROGRAMS / f"runtime_{flaw}/{target}.co"
    assert words in pack(flawed, target=target, symbols=[*SYMBOLS, "flawed"])
    assert not (tmp_path / "pack").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"symbols": [*SYMBOLS, "absent"]}, "no code object has the symbol absent"),
        ({"symbols": ["reverse"]}, "holds count_from, which the index does not list"),
        ({"symbols": [*SYMBOLS, "reverse"]}, "lists op.reverse twice"),
        ({"symbols": []}, "lists no kernel"),
        ({"index": '[{"name": "x"}]'}, "key 'symbol' not found"),
        ({"index": "[{"}, "line 1"),
        ({"index": "{}"}, "not a list"),
        ({"index": "[" * 100_000 + "]" * 100_000}, "not a JSON list of names"),
        ({"build_id": "\n"}, "must hold one word"),
        ({"target": "gfx950"}, "it was compiled for gfx942"),
        ({"target": "gfx942:xnack+"}, "it was compiled for gfx942"),
        ({"target": "gfx9421"}, "gfx9421"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause_and_leaves_the_old_pack(pack, tmp_path, arguments, words):
    pack(GOOD)
    before = contents(tmp_path / "pack")
    assert words in pack(GOOD, **arguments)
    assert contents(tmp_path / "pack") == before


def test_bad_objects_are_refused(pack, tmp_path):
    (tmp_path / "cut.co").write_bytes(GOOD.read_bytes()[:-1])
    shutil.copy(GOOD, tmp_path / "twin.co")
    assert "cut.co is not a code object for gfx942: it is cut short" in pack("cut.co")
    assert "not a 64-bit little-endian ELF" in pack("id")
    assert "holds no GPU code" in pack(PROGRAMS / "runtime_probe")
    assert "cannot read absent.co: No such file" in pack("absent.co")
    assert "count_from is in both gfx942.co and twin.co" in pack(GOOD, "twin.co")
    assert "would both be called gfx942.co" in pack(GOOD, GOOD)


@pytest.mark.parametrize("out", ["lib/pack", "lib/pack/"])
def test_a_new_pack_leaves_nothing_of_the_old(pack, tmp_path, out):
    shutil.copy(GOOD, tmp_path / "renamed.hsaco")
    assert pack(GOOD, out=out) + pack("renamed.hsaco", out=out) == ""
    assert set(contents(tmp_path / out)) == {"manifest.json", "renamed.co"}
    assert [path.name for path in (tmp_path / "lib").iterdir()] == ["pack"]


def test_what_is_not_a_pack_is_never_replaced(pack, tmp_path):
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack/thesis.tex").write_text("mine")
    assert "it holds thesis.tex" in pack(GOOD)
    assert "Not a directory" in pack(GOOD, out="pack/thesis.tex")
    assert contents(tmp_path / "pack") == {"thesis.tex": b"mine"}


def test_an_index_with_a_byte_order_mark_gives_the_same_pack(pack, tmp_path):
    pack(GOOD, out="plain")
    index = "\ufeff" + (tmp_path / "index.json").read_text() + "\r\n"
    assert pack(GOOD, index=index, build_id="b1\r\n") == ""
    assert contents(tmp_path / "pack") == contents(tmp_path / "plain")
