"""Packs of instrumented kernels: how they are marked, and where they may be loaded."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(os.environ["ANDESITE_TEST_PROGRAMS"])
HOST_IS_INSTRUMENTED = bool(os.environ["ANDESITE_TEST_SANITIZER"])
SLUG = "gfx942-xnack-on"
OBJECTS = {
    "none": PROGRAMS / "runtime_kernels/gfx942.co",
    "asan-simulator": PROGRAMS / f"runtime_asan_simulator/{SLUG}.co",
    "asan-rocm": PROGRAMS / f"runtime_asan_rocm/{SLUG}.co",
}
SIMULATOR = [os.environ["ANDESITE_TEST_SIMULATOR"], "--target", "gfx942", "--"]


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    return done.stdout + done.stderr


@pytest.fixture
def pack(tmp_path):
    def make(*kinds, target="gfx942:xnack+"):
        index = [{"name": symbol, "symbol": symbol} for symbol in ("count_from", "reverse")]
        (tmp_path / "index").write_text(json.dumps(index))
        (tmp_path / "id").write_text("b1")
        objects = [shutil.copy(OBJECTS[kind], tmp_path / f"{kind}.co") for kind in kinds]
        options = ["--target", target, "--build-id", "id", "--index", "index", "--out", SLUG]
        return output_of(os.environ["ANDESITE_TEST_PACK_TOOL"], *options, *objects, cwd=tmp_path)

    return make


@pytest.fixture
def load(tmp_path):
    """On a fake card, unless the simulator is the runner."""
    shutil.copy(PROGRAMS / "libruntime_fake_hip9.so", tmp_path / "libamdhip64.so.9")

    def run(*runner, xnack="1"):
        env = {"HSA_XNACK": xnack, "LD_LIBRARY_PATH": "" if runner else str(tmp_path)}
        return output_of(*runner, PROGRAMS / "runtime_pack_probe", tmp_path, "b1", env=env)

    return run


@pytest.mark.parametrize("kind", ["asan-simulator", "asan-rocm"])
def test_either_kind_is_named_in_the_manifest_and_loads_on_the_simulator(
    pack, load, tmp_path, kind
):
    assert pack(kind) == ""
    assert json.loads((tmp_path / SLUG / "manifest.json").read_text())["sanitizer"] == kind
    assert load(*SIMULATOR) == f"loaded {kind}"


def test_a_plain_pack_names_no_sanitizer(pack, tmp_path):
    assert pack("none", target="gfx942") == ""
    assert "sanitizer" not in json.loads((tmp_path / SLUG / "manifest.json").read_text())


def test_kinds_do_not_mix(pack):
    assert "asan-rocm.co has the sanitizer asan-rocm, but asan-simulator.co has" in pack(
        "asan-simulator", "asan-rocm"
    )


def test_a_card_refuses_the_simulators_kind(pack, load):
    pack("asan-simulator")
    assert "cannot run on A card" in load()
    assert "run only under andesite-sim" in load()


def test_a_card_takes_rocms_kind_only_in_a_process_with_shadow_memory(pack, load):
    pack("asan-rocm")
    assert ("loaded asan-rocm" if HOST_IS_INSTRUMENTED else "shadow memory") in load()


@pytest.mark.parametrize("runner", [[], SIMULATOR], ids=["card", "simulator"])
def test_without_xnack_the_error_says_how_to_turn_it_on(pack, load, runner):
    pack("asan-rocm")
    assert "found only gfx942:xnack+" in load(*runner, xnack="0")
    assert "HSA_XNACK=1" in load(*runner, xnack="0")


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"sanitizer": "asan-rocm"}, "does not match its own checksum"),
        ({"sanitizer": "none"}, 'unknown sanitizer "none"'),
        ({"sanitizer": None}, 'lacks the string "sanitizer"'),
    ],
)
def test_editing_the_manifest_does_not_lift_the_refusal(pack, load, tmp_path, change, says):
    pack("asan-simulator")
    manifest = tmp_path / SLUG / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    assert says in load()
