"""`andesite describe`, for the kernels of each operation."""

import json
import subprocess

from installation import COMMAND, DEVICE, LIBRARY, SMALL, TARGET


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
