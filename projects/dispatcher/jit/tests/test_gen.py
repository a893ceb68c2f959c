"""`andesite gen` with names and our JSON, as far as it needs no compiler."""

import json
import time

import pytest
from installation import SAMPLES, changed, fields_of, names_in, succeeded

SAMPLE = SAMPLES / "specs_v1.json"
SMALL = (
    "gemm.v1.a-f16.b-f16.la-k_major.lb-k_major.loop-portable"
    ".tile-64x64x32.waves-2x2.op-mfma_32x32x8.stages-1"
)
BYTES = changed(SMALL, a="i8", b="i8", tile="32x64x128", waves="1x4", op="mfma_16x16x32")
GRADIENT = (
    "conv.v1.dir-backward_weight.type-f16.loop-portable"
    ".tile-32x32x32.waves-2x2.op-mfma_16x16x16.stages-1.ta-elements.tb-elements"
)
IN_SAMPLE = [
    "quantize.v1.in-f16",
    "finish.v1.sums-f32",
    SMALL,
    changed(SMALL, a="bf16", b="bf16"),
    BYTES,
    changed(BYTES, stages=2),
]


def file_of(*kernels):
    return {"version": 1, "kernels": kernels}


def test_version_1_keeps_its_meaning(andesite):
    report = andesite.gen(SAMPLE)
    assert names_in(report) == IN_SAMPLE
    assert [(each["place"], each["kernel"], each["rule"]) for each in report["refused"]] == [
        (f"{SAMPLE}, line 6", changed(name, tile="512x512x64"), "tile_fits_lds")
        for name in IN_SAMPLE[2:4]
    ]
    assert (report["origin"], report["output"]) == ("built", None)


def test_a_sweep_of_convolutions_keeps_its_meaning_and_names_each_rule(andesite):
    report = succeeded(andesite.gen(SAMPLES / "conv_specs_v1.json"))
    chosen = [fields_of(name) for name in names_in(report)]
    assert [(each["dir"], each["type"], each.get("split")) for each in chosen] == [
        ("forward", "f16", None),
        ("backward_data", "f16", None),
        ("backward_weight", "f16", "4"),
    ]
    assert (chosen[2]["merge"], chosen[2]["epilogue"]) == ("2", "scale+add")
    assert [each["rule"] for each in report["refused"]] == [
        "target_has_instruction",
        "type_suits_direction",
        "merged_groups_are_split",
        "chunks_are_channels_last",
        "chunks_are_channels_last",
    ]
    assert names_in(andesite.gen(andesite.write(report))) == names_in(report)


def test_a_model_serves_for_another_direction(andesite):
    directions = ["forward", "backward_data", "backward_weight"]
    sweep = andesite.write(file_of({"like": GRADIENT, "fields": {"dir": directions}}))
    assert names_in(andesite.gen(sweep)) == [changed(GRADIENT, dir=each) for each in directions]


def test_names_that_share_their_code_share_their_source(andesite):
    names = [changed(GRADIENT, split=parts) for parts in (2, 3)]
    output, _ = andesite.start("gen", "--target", "gfx942", *names, "--source", "k").communicate()
    assert output.startswith("".join(f"{name}\n  has the code of {GRADIENT}\n" for name in names))
    assert (andesite.folder / "k").read_text() == andesite.report("describe", GRADIENT)["source"]


def test_the_text_has_the_kernels_and_the_rules(andesite):
    output, _ = andesite.start("gen", "--target", "gfx942", SAMPLE).communicate()
    lines = output.splitlines()
    assert lines[:6] == IN_SAMPLE
    assert lines[6].startswith("Refused by tile_fits_lds: the stages and the epilogue must fit")
    assert lines[-1] == "6 kernels for gfx942, 2 refused. Nothing was written."


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.upper(),
        lambda text: "// My kernels\n\n" + text.replace("\n", "\n\n"),
        lambda text: text.replace('"stages": 1', '"stages": " 1 "').replace("a,b", "a, b"),
    ],
    ids=["mark", "utf-16", "crlf", "capitals", "comment", "spaces"],
)
def test_a_file_as_people_save_it_gives_the_same_kernels(andesite, save):
    assert names_in(andesite.gen(andesite.write(save(SAMPLE.read_text())))) == IN_SAMPLE


def test_its_own_report_is_a_file_of_specs(andesite):
    listing = andesite.write(andesite.gen(SAMPLE))
    assert names_in(andesite.gen(listing, SMALL.upper(), SAMPLE)) == IN_SAMPLE


def test_the_source_is_that_of_each_kernel(andesite):
    assert succeeded(andesite.gen(SAMPLE, "--source", "new/k.hip"))["output"] == "new/k.hip"
    sources = [andesite.report("describe", name)["source"] for name in IN_SAMPLE]
    assert (andesite.folder / "new/k.hip").read_text() == "\n".join(sources)


def test_a_file_is_replaced_only_by_force_and_an_input_never(andesite):
    mine = andesite.write(file_of(SMALL))
    assert "exists already" in andesite.gen(SMALL, "--source", mine)["error"]
    assert "is also an input" in andesite.gen(mine, "--source", f"./{mine}", "--force")["error"]
    assert json.loads((andesite.folder / mine).read_text())["kernels"] == [SMALL]
    succeeded(andesite.gen(SMALL, "--source", mine, "--force"))
    assert (andesite.folder / mine).read_text().startswith(f"// {SMALL}\n")


@pytest.mark.parametrize("output", ["--source", "--pack"])
def test_an_argument_that_leaves_no_kernel_is_an_error(andesite, output):
    sweep = andesite.write(file_of({"like": SMALL, "fields": {"waves": ["3x1", "1x3"]}}))
    report = andesite.gen(SMALL, sweep, output, "out")
    assert report["error"].startswith(f"{sweep} leaves no kernel for gfx942: the first of 2 is")
    assert [each["rule"] for each in report["refused"]] == ["tile_divides_among_waves"] * 2
    assert not (andesite.folder / "out").exists()


def test_rules_are_those_of_the_target(andesite):
    assert "target_has_instruction" in andesite.gen(SMALL, target="gfx1250")["error"]
    assert "gfx999" in andesite.gen(SMALL, target="gfx999")["error"]


@pytest.mark.parametrize(
    ("contents", "line", "cause"),
    [
        ('My kernels\n{"version": 1}', 1, "not valid JSON"),
        ('{"version": 1,\n"kernels": ["table.v1"; "table.v1"]}', 2, "not valid JSON"),
        ('{"version": 1,\n"kernels": [\n"table.v1"', 3, "not valid JSON"),
        ([SMALL], 1, "must be an object with 'kernels'"),
        ({"kernels": [SMALL]}, 1, "lacks 'version'"),
        (file_of(SMALL) | {"version": 2}, 2, "has version 2, and this release reads version 1"),
        (file_of(SMALL) | {"target": "gfx90a"}, 6, "the key 'target' is unknown"),
        (file_of(), 3, "is an empty list"),
        (file_of("pooling.v1"), 4, "names no kernel or operation; the operations are gemm"),
        (file_of("table.v1\0"), 4, "is not printable ASCII"),
        (file_of(SMALL, changed(SMALL, tile=64)), 5, "must be like 128x128x64"),
        (file_of({"like": SMALL, "fields": {"tiles": "8x8x8"}}), 6, "has no field 'tiles'"),
        (file_of({"like": SMALL, "fields": {"stages": []}}), 7, "is an empty list"),
        (file_of({"like": SMALL, "fields": {"stages": 1.5}}), 7, "must be a whole number"),
        (file_of({"like": SMALL, "fields": {"a": "i8.b-i8"}}), 7, "cannot be part of"),
        (file_of({"like": SMALL, "fields": {"a": "i8", "a,b": "i8"}}), 8, "is given twice"),
        (file_of({"like": SMALL, "field": {"stages": 2}}), 6, "the key 'field' is unknown"),
        (file_of({"name": SMALL, "fields": {"stages": 2}}), 4, "'name' and 'fields' differ"),
        (file_of({"operation": "gemm", "fields": {"a": "f16"}}), 6, "lacks the field 'b'"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(andesite, contents, line, cause):
    error = andesite.gen(andesite.write(contents), "--source", "out")["error"]
    assert error.startswith(f"specs.json, line {line}: ")
    assert cause in error
    assert not (andesite.folder / "out").exists()


@pytest.mark.parametrize("name", ["absent.json", "tmp"])
def test_what_is_no_file_is_refused(andesite, name):
    assert f"cannot read {name}" in andesite.gen(name)["error"]


def test_a_misspelled_file_is_not_just_a_bad_name(andesite):
    assert "no such file, and 'specs.jsn' names no kernel" in andesite.gen("specs.jsn")["error"]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (" " * (4 << 20) + "{}", "the limit is 4194304"),
        ('{"kernels": ' + "[" * 100_000, "nests more than 32 levels"),
        (
            file_of({"like": SMALL, "fields": dict.fromkeys("abcdefghijklmnop", [1] * 256)}),
            "more than 100000 combinations",
        ),
    ],
    ids=["size", "depth", "combinations"],
)
def test_a_file_past_a_limit_is_refused_quickly(andesite, contents, cause):
    name = andesite.write(contents)
    start = time.monotonic()
    assert cause in andesite.gen(name)["error"]
    assert time.monotonic() - start < 10


def test_a_pack_has_a_limit_too(andesite):
    tiles = [f"{m}x{n}x32" for m in range(16, 161, 16) for n in range(16, 161, 16)]
    fields = {
        "a,b": ["f16", "bf16"],
        "la": ["k_major", "strided"],
        "lb": ["k_major", "strided"],
        "tile": tiles,
        "waves": "1x1",
        "op": "mfma_16x16x16",
        "stages": [1, 2],
    }
    sweep = andesite.write(file_of({"like": SMALL, "fields": fields}))
    andesite.env["ANDESITE_HIP_COMPILER"] = "/nonexistent"
    assert "a pack may have 1000 kernels" in andesite.gen(sweep, "--pack", "out")["error"]
