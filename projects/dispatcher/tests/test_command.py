"""How the andesite command finds GPUs and packs, lists kernels, and names what is wrong."""

import shutil
from pathlib import Path

import pytest
from installation import DEVICE, OTHER_DEVICE, SMALL, TARGET


def test_info_shows_each_gpu_and_its_pack(andesite):
    report = andesite.report("info", simulator_options=["--devices", "2"])
    assert report["ok"]
    assert report["build_id"] == andesite.manifest["build_id"]
    assert report["packs"] == [
        {
            "target": TARGET,
            "folder": str(andesite.pack),
            "kernels": len(andesite.names),
            "error": None,
        }
    ]
    assert [(gpu["index"], gpu["origin"], gpu["pack"]) for gpu in report["devices"]] == [
        (0, "simulated", TARGET),
        (1, "simulated", TARGET),
    ]
    assert f"Ready, with the pack for {TARGET}" in andesite.run("info").stdout


def test_without_a_gpu_info_still_shows_the_packs_and_nothing_is_simulated(andesite):
    assert andesite.report("info", gpu=None)["packs"][0]["target"] == TARGET
    for command in ["info", "verify", "bench", "list", "explain"]:
        assert "Tried:" in andesite.report(command, gpu=None)["error"]
    assert "--target" in andesite.run("list", gpu=None).stderr


@pytest.mark.parametrize("command", ["info", "verify", "bench", "list", "explain"])
def test_a_gpu_without_a_pack(andesite, command):
    error = andesite.report(command, gpu=OTHER_DEVICE)["error"]
    assert f"no kernel pack runs on {OTHER_DEVICE}" in error
    assert f"Looked in {andesite.pack.parent}, and found only {TARGET}." in error


def test_a_gpu_without_a_pack_does_not_stop_another(andesite):
    both = f"{OTHER_DEVICE},{DEVICE}"
    devices = andesite.report("info", gpu=both)["devices"]
    assert [device["error"] is None for device in devices] == [False, True]
    assert andesite.report("bench", *SMALL, "--device", "1", gpu=both)["ok"]


def test_explain_needs_no_pack_given_a_target(andesite):
    arguments = ["explain", "-n", "72", "-k", "4099", "--target", DEVICE]
    installed = andesite.report(*arguments, gpu=None)
    shutil.rmtree(andesite.pack)
    missing = andesite.report(*arguments, gpu=None)
    assert (installed["installed"], missing["installed"]) == (True, False)
    assert missing["ranking"] == installed["ranking"] != []
    assert "Its pack is not installed" in andesite.run(*arguments, gpu=None).stdout


@pytest.mark.parametrize("command", ["info", "verify", "bench"])
def test_a_damaged_pack(andesite, command):
    for path in andesite.pack.glob("*.co"):
        path.write_bytes(path.read_bytes()[:1000])
    error = andesite.report(command)["error"]
    assert f"{andesite.pack} is damaged" in error
    assert "has 1000 bytes instead of" in error


@pytest.mark.parametrize("command", ["info", "verify", "bench", "list", "explain"])
def test_a_pack_of_another_build(andesite, command):
    andesite.repack(build_id="older")
    assert "belongs to build older" in andesite.report(command)["error"]


def test_a_runtime_that_is_too_old(andesite):
    error = andesite.report("info", simulator_options=["--hip-version", "5.2"])["error"]
    assert "or later, but" in error
    assert "is HIP 5.2" in error


@pytest.mark.parametrize("packs_go_along", [False, True])
def test_packs_are_found_on_either_side_of_a_symbolic_link(andesite, tmp_path, packs_go_along):
    store = tmp_path / "store"
    store.mkdir()
    andesite.library.symlink_to(shutil.move(andesite.library, store))
    if packs_go_along:
        shutil.move(andesite.pack.parent, store)
    assert andesite.report("bench", *SMALL)["ok"]


def test_list_needs_no_gpu_given_a_target(andesite):
    assert andesite.run("list").stdout.splitlines() == andesite.names
    kernels = andesite.report("list", "--target", DEVICE.upper(), gpu=None)["kernels"]
    assert [kernel["name"] for kernel in kernels] == andesite.names
    assert kernels[0]["resources"].items() <= andesite.manifest["kernels"][0].items()
    assert "gfx9421" in andesite.report("list", "--target", "gfx9421", gpu=None)["error"]
    assert not andesite.report("list", "--target", "")["ok"]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("", 2, "andesite [OPTIONS]"),
        ("frobnicate", 2, "frobnicate"),
        ("describe", 2, "name is required"),
        ("bench fft", 2, "fft"),
        ("bench --m 0", 2, "'0' is not a whole number"),
        ("bench --k 4k", 2, "'4k' is not a whole number"),
        ("bench --n 99999999999999999999", 2, "not a whole number"),
        ("bench --layout rc", 2, "'rc' is not three letters"),
        ("bench --dtype half", 1, "'half' is not a type"),
        ("bench --dtype u8", 1, "A is u8"),
        ("bench --a-scale row", 2, "--a-scale: row not in"),
        ("bench --b-scale block", 1, "for fp8 inputs"),
        ("bench --epilogue bias,tanh", 2, "--epilogue: tanh not in"),
        ("bench --epilogue relu" + ",relu" * 8, 1, "at most 8"),
        ("bench --ragged", 2, "--ragged requires --groups"),
        ("bench --groups 2 --batch 2", 2, "excludes"),
        ("bench --groups 2 --split-k 2", 1, "split_k"),
        ("bench --scale row", 2, "--scale is not an option of gemm"),
        ("bench quantize -k 5", 2, "--k is not an option of quantize"),
        ("bench quantize --stream-k", 2, "--stream-k is not an option of quantize"),
        ("bench quantize --layout rcr", 2, "'rcr' is not two letters"),
        ("bench quantize --out-dtype f16", 1, "the output is f16"),
        ("bench --m 1099511627776 --k 1099511627776", 1, "too large"),
        ("bench --m 1000000 --k 1000000", 1, "hipErrorOutOfMemory"),
        ("bench --kernel fastest", 1, "fastest"),
        ("bench conv -m 5", 2, "not expected: "),
        ("bench --input 5", 2, "operation: 5 not in"),
        ("bench --dtype f16 conv", 2, "conv must come straight after bench"),
        ("bench gemm conv", 2, "conv must come straight after bench"),
        ("bench conv --direction back", 2, "'back' is not forward, backward_data or"),
        ("bench conv --input 5x", 2, "'5x' is not one to three sizes"),
        ("bench conv --input 2x2x2x2", 2, "is not one to three sizes"),
        ("bench conv --stride 0", 2, "--stride: '0' is not"),
        ("bench conv --padding 1:2:3", 2, "'1:2:3' is not a padding"),
        ("bench conv --layout nhwc", 2, "'nhwc' is not channels_last"),
        ("bench conv --epilogue row_bias", 2, "--epilogue: row_bias not in"),
        ("bench conv --filter 3x3x3", 1, "--filter has 3 axes, but --input has 2"),
        ("bench conv --filter 15x1", 1, "along the height, a filter of 15"),
        ("bench conv --groups 5", 1, "in_channels is 64, which 5 groups do not divide"),
        ("bench conv --direction backward_data --dtype i8", 1, "forward also i8"),
        ("bench conv --input 4000000000x4000000000", 1, "x is too large"),
        ("bench conv --input 60000x60000 --in-channels 4096", 1, "of the host's memory"),
        ("bench attention --queries 5,", 2, "'5,' is not up to 65536 lengths"),
        ("bench attention --keys 65536x1,1", 2, "is not up to 65536 lengths"),
        ("bench attention --sink-keys 2", 2, "--sink-keys requires --window"),
        ("bench attention --queries 1,2 --keys 3x9", 1, "--queries has 2 lengths, but there are 3"),
        ("bench attention --queries 0", 1, "no request has a query"),
        ("bench attention --keys 9x2000000000", 1, "--keys adds up to 18000000000"),
        ("bench attention --heads 4 --kv-heads 3", 1, "not a multiple of the cache's 3 heads"),
        ("bench attention --head-dim 20", 1, "`k_dim` is 20"),
        ("bench attention --layout vectorized --page-size 4", 1, "must be a multiple of 8"),
        ("bench attention --descale page", 1, "only one of fp8 has descales"),
        ("bench attention --keys 2000000000 --heads 64", 1, "of the host's memory"),
        ("bench append_kv --tokens 2000000000 --head-dim 256", 1, "of the host's memory"),
        ("bench append_kv --split-k 2", 2, "not expected: "),
        ("bench conv attention", 2, "not expected: attention"),
        ("bench --count 5", 2, "--count is not an option of gemm"),
        ("bench sort --m 5", 2, "--m is not an option of sort"),
        ("bench reduce --op mean", 2, "mean"),
        ("bench sort --op min", 1, "`op` is set, but sort takes none"),
        ("bench reduce --value-dtype f32", 1, "reduce has no keys"),
        ("bench reduce --count 100000000000", 1, "of the host's memory"),
        ("verify --device 1", 1, "there is no device 1"),
    ],
)
def test_bad_arguments_are_named(andesite, arguments, status, words):
    result = andesite.run(*arguments.split())
    assert (result.returncode, result.stdout) == (status, "")
    assert words in result.stderr


def test_output_that_is_lost_is_a_failure(andesite):
    with Path("/dev/full").open("w") as full:
        assert andesite.run("list", stdout=full).returncode == 1
