"""`andesite bench` runs the problem that its options describe."""

import re
from pathlib import Path

import pytest
from installation import SMALL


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
