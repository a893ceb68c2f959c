"""`andesite gen` with Composable Kernel's JSON."""

import json

import pytest
from installation import SAMPLES, changed, fields_of, names_in

SAMPLE = SAMPLES / "ck_tile_configs.json"
KEYS = [f"{kind}_{axis}" for kind in ("tile", "warp", "warp_tile") for axis in "mnk"]
MODEL = "gemm.v1.a-f16.b-f16.la-k_major.lb-k_major.loop-portable"


def tile(sizes):
    """From the end of an identifier, such as 128x128x64_2x2x1_32x32x16."""
    return dict(zip(KEYS, map(int, sizes.replace("_", "x").split("x"))))


GOOD = tile("128x64x32_4x1x1_16x16x16")


def gen(andesite, *tiles, target="gfx942", **settings):
    contents = {"dtypes": ["fp16"], **settings, "tile_configs": tiles}
    return andesite.gen(andesite.write(contents), target=target)


def kernel(dtype, sizes, waves, op):
    return changed(MODEL, a=dtype, b=dtype, tile=sizes, waves=waves, op=op, stages=1)


def test_the_default_tiles_on_gfx942(andesite):
    report = andesite.gen(SAMPLE)
    assert names_in(report) == [
        kernel(dtype, sizes, waves, "mfma_16x16x32")
        for sizes, waves in [("128x128x64", "2x2"), ("16x64x256", "1x4")]
        for dtype in ("f8_e4m3_fnuz", "f8_e5m2_fnuz")
    ]
    assert report["refused"] == []
    notes = "\n".join(report["notes"])
    assert "the fp8 warp tile 32x32x16 is made of the instruction mfma_16x16x32" in notes
    meaningless = {note.split("'")[1] for note in report["notes"] if "has no meaning" in note}
    mapped = {"dtypes", "layouts", "pipeline", "tile_configs"}
    assert meaningless == json.loads(SAMPLE.read_text()).keys() - mapped


def test_gfx1250_refuses_the_tile_that_it_has_no_instruction_for(andesite):
    report = andesite.gen(SAMPLE, target="gfx1250")
    assert names_in(report) == [
        kernel(dtype, "16x64x256", "1x4", "wmma_16x16x128") for dtype in ("f8_e4m3", "f8_e5m2")
    ]
    assert [(each["place"], each["asked"], each["rule"]) for each in report["refused"]] == [
        (f"{SAMPLE}, line 14", f"{dtype}_rcr_128x128x64_2x2x1_32x32x16", "target_has_instruction")
        for dtype in ("fp8", "bf8")
    ]


def test_a_target_without_fp8_is_left_no_kernel(andesite):
    error = andesite.gen(SAMPLE, target="gfx90a")["error"]
    assert "leaves no kernel for gfx90a" in error
    assert error.endswith("for fp8 it has none")


def test_a_file_as_people_save_it_gives_the_same_report(andesite):
    clean = andesite.gen(andesite.write(SAMPLE.read_text()))
    text = SAMPLE.read_text().upper().replace("TRUE", "true").replace("FALSE", "false")
    assert andesite.gen(andesite.write(text.replace("\n", "\r\n").encode("utf-8-sig"))) == clean


@pytest.mark.parametrize(
    ("sizes", "rule"),
    [
        ("0x64x32_4x1x1_16x16x16", "sizes_in_range"),
        ("128x64x32_4x1x1_16x16x-16", "sizes_in_range"),
        ("128x64x32_2x1x2_16x16x16", "one_wave_along_k"),
        ("96x64x32_4x1x1_16x16x16", "tile_divides_among_waves"),
        ("128x64x32_2x1x1_64x4x16", "target_has_instruction"),
        ("128x64x48_4x1x1_16x16x16", "portable_depth_is_whole_fragments"),
        ("256x256x128_2x2x1_32x32x8", "tile_fits_lds"),
        ("128x128x32_8x4x1_16x16x16", "threads_fit_workgroup"),
        ("256x256x32_1x1x1_32x32x8", "tile_fits_registers"),
    ],
)
def test_an_invalid_tile_is_refused_with_its_rule(andesite, sizes, rule):
    report = gen(andesite, tile(sizes), GOOD)
    assert names_in(report) == [kernel("f16", "128x64x32", "4x1", "mfma_16x16x16")]
    assert [(each["asked"], each["rule"]) for each in report["refused"]] == [
        (f"fp16_rcr_{sizes}", rule)
    ]


@pytest.mark.parametrize(
    ("settings", "fields"),
    [
        ({"layouts": "rrr"}, {"la": "k_major", "lb": "mn_major"}),
        ({"layouts": "ccr"}, {"la": "mn_major", "lb": "k_major"}),
        ({"layouts": "rrc"}, {"la": "mn_major", "lb": "k_major", "tile": "64x128x64"}),
        ({"pipeline": "compv4"}, {"stages": "2"}),
        ({"double_smem_buffer": True}, {"stages": "2"}),
        ({"dtypes": "int8"}, {"a": "i8", "op": "mfma_16x16x32"}),
        ({"dtypes": "fp8", "quant_groups": [{"quant_group_k": 128}]}, {"scaling": "blocks"}),
    ],
)
def test_settings_that_have_a_meaning(andesite, settings, fields):
    [name] = names_in(gen(andesite, tile("128x64x64_2x2x1_16x16x32"), **settings))
    assert fields.items() <= fields_of(name).items()


def test_a_refusal_names_the_settings_that_tell_it_from_a_valid_tile(andesite):
    report = gen(andesite, tile("128x256x64_2x2x1_16x16x16"), pipeline=["compv3", "compv4"])
    assert [fields_of(name)["stages"] for name in names_in(report)] == ["1"]
    [refused] = report["refused"]
    assert refused["asked"] == "fp16_rcr_128x256x64_2x2x1_16x16x16, with 2 stages"

    groups = [{"quant_group_k": 64}, {"quant_group_k": 128}]
    report = gen(andesite, tile("128x64x64_2x2x1_16x16x32"), dtypes="fp8", quant_groups=groups)
    [refused] = report["refused"]
    assert refused["asked"].endswith(", with quant_group_k 64")


def test_what_is_unknown_or_absent_is_named(andesite):
    report = gen(andesite, GOOD | {"colour": 1}, dtypes=["fp16", "fp4"], pipeline="next", mood=2)
    assert [each["rule"] for each in report["refused"]] == ["type_is_known"]
    assert report["notes"] == [
        "specs.json: the file has no 'layouts', so rcr is used",
        "specs.json: the pipeline 'next' has no meaning here, and is taken as compv3",
        "specs.json: 'mood' has no meaning here",
        "specs.json: 'colour' has no meaning here",
    ]


def test_lists_and_ranges_are_swept(andesite):
    ranges = GOOD | {
        "tile_m": {"min": 64, "max": 256, "step": 64, "exclude": [192]},
        "tile_n": {"values": [32]},
        "warp_m": [2, 4],
    }
    traits = {"pipeline": ["compv3", "mem", "compv4"], "pad_m": [True, False]}
    report = andesite.gen(andesite.write({"tile_config": ranges, "trait_config": traits}))
    assert names_in(report) == [
        changed(kernel("f16", f"{m}x32x32", waves, "mfma_16x16x16"), stages=stages)
        for m in (64, 128, 256)
        for waves in ("2x1", "4x1")
        for stages in (1, 2)
    ]


@pytest.mark.parametrize(
    ("tiles", "settings", "cause"),
    [
        ([], {}, "'tile_configs' is an empty list"),
        ([GOOD], {"dtypes": []}, "'dtypes' is an empty list"),
        ([GOOD], {"dtype": "bf16"}, "'dtype' repeats specs.json, line 2"),
        ([GOOD], {"layouts": ["nt"]}, "'nt' is not a layout"),
        ([GOOD | {"warp_k": None}], {}, "lacks 'warp_k'"),
        ([GOOD | {"tile_m": "big"}], {}, "must be a whole number"),
        ([GOOD | {"tile_m": 2**32 + 128}], {}, "must be a whole number"),
        ([GOOD | {"tile_m": {"min": 64, "max": 32}}], {}, "is an empty range"),
        ([GOOD | {"tile_m": {"min": 32, "max": 64, "step": 0}}], {}, "must be a whole number"),
        ([{key: {"min": 1, "max": 65536} for key in KEYS}], {}, "more than 100000 combinations"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(andesite, tiles, settings, cause):
    error = gen(andesite, *tiles, **settings)["error"]
    assert error.startswith("specs.json, line ")
    assert cause in error
