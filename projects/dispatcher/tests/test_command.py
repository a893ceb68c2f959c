"""The andesite command, in a copy of the build that has one pack and may be damaged."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

COMMAND = Path(os.environ["ANDESITE_TEST_COMMAND"])
LIBRARY = Path(os.environ["ANDESITE_TEST_LIBRARY"])
TARGET = os.environ["ANDESITE_TEST_TARGET"]
DEVICE = os.environ["ANDESITE_TEST_DEVICE"]
SLUG = os.environ["ANDESITE_TEST_SLUG"]
OTHER_DEVICE = "gfx1030" if DEVICE.startswith("gfx9") else "gfx906"
SMALL = ["--m", "24", "--n", "40", "--k", "16"]


class Installation:
    def __init__(self, prefix):
        self.command = prefix / "bin/andesite"
        self.command.parent.mkdir(parents=True)
        shutil.copy(COMMAND, self.command)
        self.libdir = (
            self.command.parent / os.path.relpath(LIBRARY.parent, COMMAND.parent)
        ).resolve()
        self.pack = self.libdir / "andesite" / SLUG
        shutil.copytree(LIBRARY.parent / "andesite" / SLUG, self.pack)
        self.library = Path(shutil.copy(LIBRARY, self.libdir / "libandesite.so.1"))
        # Where a portable build keeps the sanitizer's runtime.
        (self.libdir / "andesite-support").symlink_to(LIBRARY.parent / "andesite-support")
        self.manifest = json.loads((self.pack / "manifest.json").read_text())
        self.names = [kernel["name"] for kernel in self.manifest["kernels"]]

    def run(self, *arguments, gpu=DEVICE, simulator_options=(), stdout=subprocess.PIPE):
        simulator = [
            os.environ["ANDESITE_TEST_SIMULATOR"],
            "--target",
            gpu,
            *simulator_options,
            "--",
        ]
        return subprocess.run(
            [*(simulator if gpu else []), self.command, *arguments],
            env={"HIP_VISIBLE_DEVICES": "-1", "CUDA_VISIBLE_DEVICES": "-1"} if gpu is None else {},
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            check=False,
        )

    def report(self, *arguments, **options):
        result = self.run(*arguments, "--json", **options)
        report = json.loads(result.stdout)
        assert result.returncode == (0 if report["ok"] else 1)
        assert result.stderr == ("" if report["ok"] else f"andesite: {report['error']}\n")
        return report

    def repack(self, build_id=None, kernels=None):
        scratch = self.command.parent
        (scratch / "id").write_text(build_id or self.manifest["build_id"])
        (scratch / "index").write_text(json.dumps(kernels or self.manifest["kernels"]))
        options = ["--target", TARGET, "--build-id", "id", "--index", "index", "--out", self.pack]
        subprocess.run(
            [os.environ["ANDESITE_TEST_PACK_TOOL"], *options, *self.pack.glob("*.co")],
            cwd=scratch,
            check=True,
        )

    def keep_only(self, *starts):
        """Cuts the pack down to the code objects whose names start so."""
        for path in self.pack.glob("*.co"):
            if not path.name.startswith(starts):
                path.unlink()
        self.repack(kernels=[k for k in self.manifest["kernels"] if k["object"].startswith(starts)])


@pytest.fixture
def andesite(tmp_path):
    return Installation(tmp_path / "moved here")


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


def test_describe_explains_a_name_in_any_order(andesite):
    kernel = andesite.manifest["kernels"][0]
    operation, version, *fields = kernel["name"].split(".")
    report = andesite.report("describe", ".".join([operation, version, *fields[::-1]]), gpu=None)
    assert (report["name"], report["symbol"]) == (kernel["name"], kernel["symbol"])
    assert {f"{tag}-{value}" for tag, value in report["fields"].items()} >= set(fields)
    assert report["builds"][0]["resources"]["lds_bytes"] == kernel["lds_bytes"]
    assert f"Built for {TARGET}: " in andesite.run("describe", kernel["name"], gpu=None).stdout


def test_describe_refuses_with_the_reason(andesite):
    name = andesite.names[0]
    broken = name.replace(".tile-", ".tile-9")
    assert "cannot run it: " in andesite.report("describe", broken, "--target", DEVICE)["error"]
    assert "colour" in andesite.report("describe", name + ".colour-red")["error"]
    assert "names no kernel" in andesite.report("describe", b"conv\xff")["error"]


def test_describe_gives_what_a_launch_takes(andesite, tmp_path):
    statistics = ["--stats", tmp_path / "stats.json"]
    name = andesite.report("bench", "gemm", *SMALL, simulator_options=statistics)["kernel"]
    report = andesite.report("describe", name, gpu=None)
    [build] = report["builds"]
    kernels = json.loads((tmp_path / "stats.json").read_text())["kernels"]
    [launch] = (kernel for kernel in kernels if kernel["name"] == report["symbol"])
    assert launch["occupancy"] == build["occupancy"] | {
        "workgroup_size": build["workgroup_size"],
        "lds_bytes": build["resources"]["lds_bytes"] + build["dynamic_lds_bytes"],
    }
    text = andesite.run("describe", name, gpu=None).stdout
    assert report["detailed"].startswith(report["brief"] + "\n")
    assert report["detailed"] in text
    assert f"Occupancy: {build['occupancy']['waves_per_simd']} waves per SIMD" in text


def test_describe_knows_attention(andesite):
    name = next(name for name in andesite.names if name.startswith("attention."))
    report = andesite.report("describe", name, "--target", DEVICE, gpu=None)
    [build] = report["builds"]
    wave_size = 64 if DEVICE.startswith("gfx9") else 32
    assert report["brief"].startswith("paged attention of")
    assert build["workgroup_size"] == report["spec"]["algorithm"]["waves"] * wave_size
    assert build["occupancy"]["workgroups_per_unit"] >= 1
    for helper in ("attention_schedule.v1", "attention_merge.v1", "append_kv.v1"):
        assert len(andesite.report("describe", helper, gpu=None)["builds"]) == 1


def test_describe_finds_the_code_that_a_name_shares(andesite):
    packed = next(name for name in andesite.names if name.startswith("conv.v1.dir-backward_weight"))
    narrowed = packed + ".dims-2.epilogue-relu.split-3"
    report = andesite.report("describe", narrowed, gpu=None)
    assert (report["code"], report["spec"]["own"]["split"]) == (packed, 3)
    general = andesite.report("describe", packed, gpu=None)
    assert report["builds"] == general["builds"] != []
    assert (report["symbol"], report["source"]) == (general["symbol"], general["source"])
    assert f"It runs the code of {packed}\n" in andesite.run("describe", narrowed, gpu=None).stdout
    assert andesite.report("describe", packed + ".dims-4", gpu=None)["builds"] == []


def test_describe_reads_the_code_objects_of_every_pack():
    def described(*arguments):
        return json.loads(subprocess.check_output([COMMAND, *arguments, "--json"]))

    for manifest in (LIBRARY.parent / "andesite").glob("*/manifest.json"):
        target = json.loads(manifest.read_text())["target"]
        kernels = described("list", "--target", target)["kernels"]
        kernel = next(kernel for kernel in kernels if kernel["operation"] == "conv")
        report = described("describe", kernel["name"], "--target", target)
        [build] = (build for build in report["builds"] if build["target"] == target)
        algorithm = report["spec"]["algorithm"]
        waves = algorithm["waves"]["m"] * algorithm["waves"]["n"]
        if algorithm["loop"] == "hopper":  # a group of four warps loads
            assert build["workgroup_size"] == 128 * (waves + 1)
            assert build["dynamic_lds_bytes"] > algorithm["stages"] * 32768
        else:
            assert build["workgroup_size"] == waves * (64 if target.startswith("gfx9") else 32)
        assert build["occupancy"]["workgroups_per_unit"] >= 1


def test_a_wrong_kernel_fails_verify_and_is_not_timed(andesite):
    half = next(name for name in andesite.names if "-f16.la-strided" in name)
    other = next(name for name in andesite.names if "-bf16.la-strided" in name)
    twins = {half: other, other: half}
    kernels = andesite.manifest["kernels"]
    andesite.repack(kernels=[k | {"name": twins.get(k["name"], k["name"])} for k in kernels])

    report = andesite.report("verify")
    assert report["error"] == f"2 of {len(kernels)} kernels failed"
    assert {kernel["name"] for kernel in report["kernels"] if kernel["error"]} == set(twins)
    # Verifying a whole pack is slow, so this also stands for the kernels that assist a GEMM.
    launches = {kernel["name"]: kernel["launches"] for kernel in report["kernels"]}
    assert launches.keys() == set(andesite.names)
    assert min(launches.values()) > 0
    assert launches["repack.v1.bits-16"] == 3

    report = andesite.report("bench", *SMALL, "--dtype", "f16", "--kernel", half)
    assert "the result is wrong" in report["error"]
    assert (report["seconds"], report["median_seconds"]) == ([], None)


def test_bench_runs_what_was_asked_and_claims_no_gpu_speed(andesite):
    options = ["--batch", "010", "--dtype", "f16", "--out-dtype", "fp32", "--layout", "crc"]
    report = andesite.report("bench", "gemm", *SMALL, *options, "--repeats", "3")
    assert (report["ok"], report["origin"], report["tflops"]) == (True, "simulated", None)
    assert report["problem"] == {
        "m": 24,
        "n": 40,
        "k": 16,
        "batch": 10,
        "a": {"type": "f16", "row_stride": 1, "column_stride": 24, "batch_stride": 384},
        "b": {"type": "f16", "row_stride": 40, "column_stride": 1, "batch_stride": 640},
        "c": {"type": "f32", "row_stride": 1, "column_stride": 24, "batch_stride": 960},
        "a_scale": None,
        "b_scale": None,
        "epilogue": [],
        "grouped_rows": False,
        "batch_invariant": False,
        "fast_accumulation": False,
        "allow_tf32": False,
        "unaligned_a": False,
        "unaligned_b": False,
    }
    assert report["kernel"] in andesite.names
    assert report["median_seconds"] == report["seconds"][1]
    text = andesite.run("bench", *SMALL).stdout
    assert "says nothing about the speed of any GPU" in text
    assert "FLOP" not in text


def test_a_wrong_primitive_fails_verify_and_is_not_timed(andesite):
    # The two take the same arguments, and differ only in how they add.
    twins = [f"primitive.v1.step-scan.values-{type_}.op-sum" for type_ in ("f32", "b32")]
    kernels = [kernel for kernel in andesite.manifest["kernels"] if kernel["name"] in twins]
    kernels[0]["name"], kernels[1]["name"] = kernels[1]["name"], kernels[0]["name"]
    andesite.keep_only("primitive-")

    report = andesite.report("verify")
    assert {kernel["name"] for kernel in report["kernels"] if kernel["error"]} == set(twins)
    assert "values_out[" in andesite.report("bench", "inclusive_scan")["error"]


def test_describe_knows_the_repacking_kernel(andesite):
    name = "repack.v1.bits-16"
    report = andesite.report("describe", name, "--target", DEVICE, gpu=None)
    assert (report["ok"], report["fields"], len(report["builds"])) == (True, {"bits": "16"}, 1)
    unbuilt = andesite.report("describe", "repack.v1.bits-24", "--target", DEVICE)
    assert "must have 8, 16, 32 or 64 bits" in unbuilt["error"]


def test_describe_knows_the_quantizing_kernels(andesite):
    report = andesite.report("describe", "quantize.v1.in-f32", "--target", DEVICE, gpu=None)
    assert (report["ok"], report["fields"], len(report["builds"])) == (True, {"in": "f32"}, 1)
    unbuilt = andesite.report("describe", "quantize.v1.in-f64", "--target", DEVICE, gpu=None)
    assert "must be f16, bf16 or f32" in unbuilt["error"]


def bench(andesite, arguments):
    report = andesite.report("bench", *arguments.split())
    assert report["error"] is None
    assert len(report["seconds"]) == 1
    return report


@pytest.mark.parametrize(
    ("options", "types"),
    [
        ("--dtype f64", ("f64", "f64", "f64")),
        ("--dtype f32 --allow-tf32", ("f32", "f32", "f32")),
        ("--dtype i8 --epilogue scale,bias,clamp", ("i8", "i8", "i32")),
        ("--dtype i8 --a-scale line", ("i8", "i8", "bf16")),
        ("--dtype fp8_e4m3 --b-dtype f8_e5m2", ("f8_e4m3", "f8_e5m2", "bf16")),
        ("--out-dtype f8_e5m2 --epilogue residual,silu", ("bf16", "bf16", "f8_e5m2")),
    ],
)
def test_bench_takes_the_types_of_the_family(andesite, options, types):
    problem = bench(andesite, f"-m 20 -n 24 -k 48 {options}")["problem"]
    assert tuple(problem[matrix]["type"] for matrix in "abc") == types


def test_bench_takes_scales_and_ragged_groups(andesite):
    scales = "--dtype f8_e4m3_fnuz --a-scale block --b-scale block --fast-accumulation"
    report = bench(andesite, f"-m 26 -n 136 -k 272 {scales} --groups 5 --ragged")
    problem = report["problem"]
    shapes = [(problem[key]["rows"], problem[key]["columns"]) for key in ("a_scale", "b_scale")]
    assert (shapes, report["group_ends"]) == ([(26, 3), (3, 2)], [6, 6, 8, 22, 26])
    assert (problem["grouped_rows"], problem["fast_accumulation"]) == (True, True)


def test_bench_takes_epilogues_splits_and_arrays(andesite):
    sizes = "-m 30 -n 24 -k 256"
    report = bench(andesite, f"--epilogue row_bias,gelu,multiply gemm {sizes} --split-k 2")
    kinds = [operation["kind"] for operation in report["problem"]["epilogue"]]
    assert (kinds, report["split_k"]) == (["add", "gelu", "multiply"], 2)
    assert bench(andesite, f"{sizes} --stream-k")["stream_k"]
    problem = bench(andesite, f"{sizes} --batch-invariant --unaligned")["problem"]
    assert (problem["batch_invariant"], problem["unaligned_b"]) == (True, True)
    assert bench(andesite, f"{sizes} --array 3 --b-scale tensor")["array_rows"] == [10, 20, 30]


@pytest.mark.parametrize(("scale", "factors"), [("row", 130), ("1x128", 260), ("128x128", 4)])
def test_bench_quantizes(andesite, scale, factors):
    report = bench(andesite, f"quantize -m 130 -n 140 --dtype f16 --layout cr --scale {scale}")
    problem = report["problem"]
    assert (report["kernel"], problem["input"]["row_stride"]) == ("quantize.v1.in-f16", 1)
    assert problem["scale"]["rows"] * problem["scale"]["columns"] == factors


def test_a_wrong_convolution_fails_verify_and_is_not_timed(andesite):
    def is_direct(name, type_):
        return f".dir-backward_weight.type-{type_}." in name and ".loop-direct." in name

    pairs = [
        [next(name for name in andesite.names if is_direct(name, t)) for t in ("f16", "bf16")],
        [f"conv_finish.v1.job-empty_sums.sums-{sums}" for sums in ("f32", "i32")],
    ]
    twins = dict(pairs) | {second: first for first, second in pairs}
    for kernel in andesite.manifest["kernels"]:
        kernel["name"] = twins.get(kernel["name"], kernel["name"])
    andesite.keep_only("conv-")

    # A sum of no integers serves a result of floats, but not the other way round.
    kernels = andesite.report("verify")["kernels"]
    assert {kernel["name"] for kernel in kernels if kernel["error"]} == {*pairs[0], pairs[1][1]}
    assert min(kernel["launches"] for kernel in kernels) > 0

    options = ["--direction", "backward_weight", "--in-channels", "4", "--kernel", pairs[0][1]]
    report = andesite.report("bench", "conv", *options)
    assert ("the result is wrong" in report["error"], report["seconds"]) == (True, [])


def test_bench_runs_the_convolution_that_was_asked(andesite):
    sizes = "--batch 2 --in-channels 4 --out-channels 6 --groups 2 --input 9x8 --filter 3x2"
    steps = "--stride 2x1 --dilation 1x3 --padding 0:1x2"
    data = "--dtype f16 --out-dtype f32 --layout channels_first,channels_last,channels_last"
    options = f"--direction backward_data {sizes} {steps} {data} --epilogue bias,residual"
    report = bench(andesite, f"conv {options}")
    keys = ["input", "filter", "stride", "dilation", "padding_before", "padding_after", "output"]
    x = {"type": "f32", "strides": [288, 72, 8, 1]}
    add = {"kind": "add", "factor": 1, "low": 0, "high": 0}
    assert report["problem"] == {
        "direction": "backward_data",
        "batch": 2,
        "in_channels": 4,
        "out_channels": 6,
        "groups": 2,
        "axes": [dict(zip(keys, axis)) for axis in ([9, 3, 2, 1, 0, 1, 4], [8, 2, 1, 3, 2, 2, 9])],
        "x": x,
        "w": {"type": "f16", "strides": [12, 1, 4, 2]},
        "y": {"type": "f16", "strides": [216, 1, 54, 6]},
        "epilogue": [add | {"tensor": x | {"strides": [0, 1, 0, 0]}}, add | {"tensor": x}],
    }
    assert (report["kernel"] in andesite.names, report["tflops"]) == (True, None)


def test_bench_has_defaults_for_a_convolution(andesite):
    problem = bench(andesite, "conv")["problem"]
    assert problem["y"] == {"type": "bf16", "strides": [9216, 1, 768, 64]}
    problem = bench(andesite, "conv --input 5 --in-channels 3 --dtype i8")["problem"]
    assert (problem["out_channels"], problem["y"]["type"]) == (3, "i32")


def test_same_padding_puts_an_odd_element_after(andesite):
    options = "--input 8x7x6 --filter 3x4x1 --stride 2x1x4 --dilation 1x3x1 --padding same"
    axes = bench(andesite, f"conv --in-channels 1 {options}")["problem"]["axes"]
    found = [(axis["padding_before"], axis["padding_after"], axis["output"]) for axis in axes]
    assert found == [(0, 1, 4), (4, 5, 7), (0, 0, 2)]


def test_wrong_attention_fails_verify_and_is_not_timed(andesite):
    twins = {name for name in andesite.names if ".cache-same." in name}
    for kernel in andesite.manifest["kernels"]:
        if (name := kernel["name"]) in twins:
            old, new = ("-f16.", "-bf16.") if "-f16." in name else ("-bf16.", "-f16.")
            kernel["name"] = name.replace(old, new)
    andesite.keep_only("attention-")

    # The helpers are seen only through one of those.
    errors = {kernel["name"]: kernel["error"] for kernel in andesite.report("verify")["kernels"]}
    helpers = {"attention_schedule.v1", "attention_merge.v1"}
    assert {name for name, error in errors.items() if error} == twins | helpers
    assert {errors[name].partition("; it ran beside ")[2] for name in helpers} <= twins

    report = andesite.report("bench", "attention", "--queries", "9")
    assert ("the result is wrong" in report["error"], report["seconds"]) == (True, [])


def test_bench_runs_the_attention_that_was_asked(andesite):
    sizes = "--queries 7,2x1,0 --keys 40,0,2x17 --heads 6 --kv-heads 2 --head-dim 16 --v-dim 8"
    cache = "--layout vectorized --table indptr --cache-dtype f8_e4m3 --descale page"
    extras = "--mask top_left --window 3 --sink-keys 1 --soft-cap 30 --bias --sinks --lse"
    report = bench(andesite, f"attention {sizes} {cache} {extras} --dtype f16 --out-dtype f32")
    assert (report["queries"], report["keys"]) == ([7, 1, 1, 0], [40, 0, 17, 17])

    def tensor(type_, *strides):
        return {"type": type_, "strides": list(strides)}

    assert report["problem"] == {
        "batch": 4,
        "tokens": 9,
        "heads": 6,
        "q": tensor("f16", 96, 16, 1),
        "out": tensor("f32", 48, 8, 1),
        "cache": {
            "layout": "vectorized",
            "pages": 7,
            "page_size": 16,
            "heads": 2,
            "k_dim": 16,
            "v_dim": 8,
            "k": tensor("f8_e4m3", 512, 256, 256, 16, 1),
            "v": tensor("f8_e4m3", 256, 128, 128, 16, 1),
            "k_descale": tensor("f32", 2, 1),
            "v_descale": tensor("f32", 2, 1),
        },
        "table": {"kind": "indptr", "entries": 7, "row_stride": 0},
        "mask": {"diagonal": "top_left", "left": 3, "right": 0, "sink_keys": 1},
        "scale": 0.25,
        "soft_cap": 30,
        "q_descale": None,
        "bias": tensor("f16", 360, 40, 1),
        "bias_keys": 40,
        "sinks": tensor("f32", 1),
        "lse": tensor("f32", 9, 1),
    }


@pytest.mark.parametrize(
    ("options", "batch_and_heads"),
    [
        ("--head-dim 8", (1, 4, 1)),
        ("--batch 3 --queries 2 --heads 2 --dtype f8_e5m2 --mask none", (3, 2, 2)),
        ("--queries 1 --keys 0 --kv-heads 3", (1, 3, 3)),
    ],
)
def test_bench_has_defaults_for_attention(andesite, options, batch_and_heads):
    problem = bench(andesite, f"attention {options}")["problem"]
    assert (problem["batch"], problem["heads"], problem["cache"]["heads"]) == batch_and_heads


def test_bench_appends_to_a_cache(andesite):
    report = bench(andesite, "append_kv --tokens 9 --page-size 4 --dtype f32 --cache-dtype f8_e5m2")
    problem = report["problem"]
    assert (report["kernel"], problem["new_k"]["type"]) == ("append_kv.v1", "f32")
    descale = {"type": "f32", "strides": [0, 0]}
    assert (problem["cache"]["pages"], problem["cache"]["v_descale"]) == (6, descale)


def test_describe_knows_the_finishing_and_table_kernels(andesite):
    # Never edit these names: users may have stored them.
    stored = {f"finish.v1.sums-{sums}": {"sums": sums} for sums in ("f32", "f64", "i32")}
    stored["table.v1"] = {}
    for name, fields in stored.items():
        report = andesite.report("describe", name, "--target", DEVICE, gpu=None)
        assert (report["ok"], report["fields"], len(report["builds"])) == (True, fields, 1)
    halves = andesite.report("describe", "finish.v1.sums-f16", "--target", DEVICE)
    assert "must be f32, f64 or i32" in halves["error"]


def test_describe_knows_the_primitives(andesite):
    name = next(name for name in andesite.names if name.startswith("primitive."))
    report = andesite.report("describe", name, "--target", DEVICE, gpu=None)
    assert (report["ok"], report["operation"], len(report["builds"])) == (True, "primitive", 1)
    unbuilt = "primitive.v1.step-scan.keys-b8.op-sum"
    assert "precompiled set" in andesite.report("describe", unbuilt, "--target", DEVICE)["error"]


def test_bench_runs_the_primitive_that_was_asked(andesite):
    options = ["--count", "999", "--dtype", "bf16", "--value-dtype", "i64", "--descending"]
    report = andesite.report("bench", "sort", *options)
    assert (report["ok"], report["items_per_second"]) == (True, None)
    asked = {"algorithm": "sort", "count": 999, "key_type": "bf16", "value_type": "i64"}
    assert report["problem"].items() >= (asked | {"descending": True}).items()
    assert report["kernel"] in andesite.names


def test_bench_has_defaults_for_every_primitive(andesite):
    header = (Path(__file__).parents[1] / "include/andesite/andesite.h").read_text()
    algorithms = re.findall(r"ANDESITE_ALGORITHM_(\w+) = [1-9]", header)
    assert len(algorithms) >= 22
    for algorithm in map(str.lower, algorithms):
        report = andesite.report("bench", algorithm, "--count", "300")
        assert (report["error"], report["problem"]["algorithm"]) == (None, algorithm)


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
