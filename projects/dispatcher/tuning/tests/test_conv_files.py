"""Convolutions in CSV files, call logs and records. Nothing here needs a GPU."""

import json
import subprocess

import pytest
from tuning_support import (
    CALLS,
    COMMAND,
    SAMPLES,
    WAYS_TO_SAVE,
    complaint,
    explain_with,
    line_of,
    run,
    shapes_in,
)

TABLE = """\
direction,batch,in_channels,out_channels,input,filter,stride,padding,dtype
forward,32,3,64,224x224,7,2,3,f16
backward_weight,8,64,32,28x30,1x3,1,0x1,bf16
"""
LOG = (SAMPLES / "conv_calls_v1.jsonl").read_text()
RECORD = SAMPLES / "conv_tuning_v1.json"
ENTRIES = dict(enumerate(json.loads(RECORD.read_text())["entries"], start=5))  # by line


def shape(batch, channels, image, window, dtype="bf16", **others):
    return {
        "direction": "forward",
        "batch": batch,
        "in_channels": channels[0],
        "out_channels": channels[1],
        "input": image,
        "filter": window,
        "dtype": dtype,
        "out_dtype": dtype,
        "layout": "channels_last",
    } | others


IN_TABLE = [
    shape(32, (3, 64), [224, 224], [7, 7], "f16", stride=[2, 2], padding=[3, 3]),
    shape(8, (64, 32), [28, 30], [1, 3], direction="backward_weight", padding=[0, 1]),
]
IN_LOG = [shape(1, (8, 16), [6], [3], "f16", epilogue=["bias", "clamp"]), ENTRIES[7]["problem"]]


def changed_call(**changes):
    line = json.loads(LOG.splitlines()[0])
    line["problem"] |= changes
    return json.dumps(line) + "\n"


def f16(*strides):
    return {"type": "f16", "strides": strides}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_the_way_a_file_is_saved_changes_nothing(file, way):
    save = WAYS_TO_SAVE[way]
    assert shapes_in(file(save(TABLE)), file(save(LOG), "log")) == IN_TABLE + IN_LOG


@pytest.mark.parametrize(
    "text",
    [
        TABLE.upper(),
        TABLE.replace(",", ";").replace("_", " "),
        TABLE.replace("x", " x ").replace(",7,2,", ",7.0,2.0,"),
        TABLE.replace("filter", "kernel_size").replace("batch", "Batch size"),
        TABLE.replace("1x3", '"(1, 3)"').replace("28x30", '"[28,30]"').replace(",7,", ',"(7,)",'),
        TABLE.replace("0x1", "same").replace("bf16", "torch.bfloat16"),
        "ResNet, 2 layers\n\n" + TABLE,
    ],
)
def test_a_table_from_a_spreadsheet_or_a_script_gives_the_same_shapes(file, text):
    assert shapes_in(file(text)) == IN_TABLE


def test_a_row_and_the_command_line_say_what_the_log_does(file):
    words = CALLS["conv"][1].split()
    names = ",".join(name.removeprefix("--") for name in words[::2])
    table = file(names + "\n" + ",".join(f'"{value}"' for value in words[1::2]))
    assert shapes_in(table) == shapes_in("conv", *words) == IN_LOG[1:]


def test_options_fill_in_what_a_row_leaves_out(file):
    table = file("in_channels,out_channels,input,filter,batch\n8,4,9,3,\n8,4,9,3,2")
    assert shapes_in("conv", table, "--batch", "5", "--dtype", "half", "--stride", "2") == [
        shape(batch, (8, 4), [9], [3], "f16", stride=[2]) for batch in (5, 2)
    ]
    assert complaint(table) == "FILE, line 2: neither the row nor --batch gives a batch"


def test_operations_mix_unless_one_is_named_or_has_options(file):
    products = "M,N,K,dtype\n1,8,8,f16\n"
    table, log = file(products + TABLE), file(LOG + (SAMPLES / "calls_v1.jsonl").read_text(), "log")
    report = run(COMMAND, "tune", "--dry-run", table, log)
    operations = [each["operation"] for each in report["shapes"]]
    assert operations == ["gemm", *["conv"] * 4, "gemm", "gemm"]
    assert shapes_in("conv", log) == IN_LOG
    assert [each["m"] for each in shapes_in("gemm", log)] == [24, 8]
    assert complaint(table, "--dtype", "f16").startswith(
        "FILE, line 3: these shapes are of conv, not gemm. Write `andesite tune conv`"
    )
    assert "are of gemm, not conv" in run(COMMAND, "tune", "conv", table, "--dry-run")["error"]


def test_one_shape_needs_all_its_sizes_and_no_file(file):
    words = CALLS["conv"][0].split()
    for arguments in [[], words[2:], [file(TABLE), *words], [file(TABLE), "--filter", "3"]]:
        command = [COMMAND, "tune", "conv", "--dry-run", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 2
        assert "either files of shapes, or all of --batch" in done.stderr


def test_a_named_kernel_needs_a_shape_of_its_operation(file):
    kernel = ENTRIES[5]["kernel"]
    assert shapes_in(file(TABLE), "--kernel", kernel) == IN_TABLE
    assert complaint(file("M,N,K\n1,2,3"), "--kernel", kernel).endswith("no shape is of conv")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"x": f16(96, 1, 16)}, {}),
        ({"x": f16(7, 1, 8)}, {}),
        ({"x": f16(60, 1, 10)}, {"misaligned": ["x"]}),
        ({"w": f16(48, 6, 2)}, {"layout": ["channels_last", "strided", "channels_last"]}),
        (
            {"groups": 8, "x": f16(48, 6, 1), "w": f16(3, 3, 1), "y": f16(64, 4, 1)},
            {"groups": 8, "layout": "channels_first"},
        ),
        ({"groups": 8, "w": f16(3, 3, 1)}, {"groups": 8}),
    ],
    ids=["slice", "one image", "odd slice", "strided", "depthwise first", "depthwise last"],
)
def test_strides_tell_the_layout(file, changes, expected):
    assert shapes_in(file(changed_call(**changes))) == [IN_LOG[0] | expected]


def test_a_log_of_every_batch_is_thinned_out(file):
    log = file("".join(changed_call(batch=batch) for batch in range(1, 257)))
    kept = [each["batch"] for each in shapes_in(log)]
    assert len(kept) < 40
    assert all(any(batch <= timed <= batch * 8 / 7 for timed in kept) for batch in range(1, 257))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("forward", "fwd"), "line 2: 'direction' is 'fwd', but must be forward,"),
        (TABLE.replace("224x224", ""), "line 2: 'input' is empty"),
        (TABLE.replace("224x224", '"1,500"'), "line 2: 'input' is '1,500', but must be one to"),
        (TABLE.replace("224x224", "224 224"), "line 2: 'input' is '224 224'"),
        (TABLE.replace("224x224", "()"), "line 2: 'input' is '()'"),
        (TABLE.replace("224x224", "9x9x9x9"), "line 2: 'input' is '9x9x9x9'"),
        (TABLE.replace("0x1", "-1"), "line 3: 'padding' is '-1'"),
        (TABLE.replace("1x3", "1x1x3"), "line 3: --filter has 3 axes, but --input has 2"),
        (TABLE.replace("1x3", "1x33"), "line 3: along the width, a filter of 33"),
        (TABLE.replace("bf16", "int8"), "line 3: x is i8 and y is i8"),
        (TABLE.replace(",bf16", ""), "line 3: 'dtype' is empty"),
        (TABLE.replace("stride", "groups"), "line 2: in_channels is 3, which 2 groups do not"),
        (TABLE.replace("stride", "epilogue"), "line 2: 'epilogue' is '2'"),
        (TABLE.replace("stride", "layout"), "line 2: 'layout' is '2'"),
        (changed_call(input=[]), "line 1: 'input' must have a size for each of 1 to 3 axes"),
        (changed_call(stride=[1, 1]), "line 1: 'stride' has 2 items, but must have 1"),
        (changed_call(stride=[0]), "line 1: 'stride' has '0', but must have whole numbers from 1"),
        (changed_call(x=f16(1, 2)), "line 1: 'strides' has 2 items, but must have 3"),
        (changed_call(y=f16(0, 0, 0)), "line 1: "),
        (changed_call(padding=[2**63 - 1]), "line 1: the padding before along the width is"),
        (changed_call(transposed=True), "line 1: the key 'transposed' is unknown"),
    ],
    ids=lambda value: repr(value)[-40:],
)
def test_a_mistake_is_refused_with_its_line_and_cause(file, text, message):
    assert complaint(file(text)).startswith(f"FILE, {message}")


def explain(options="", record=RECORD):
    usual = "--batch 32 --in-channels 64 --out-channels 128 --input 14x14 --padding 1 --dtype f16"
    return explain_with({"ANDESITE_TUNING_RECORD": str(record)}, usual, options, "conv")


@pytest.mark.parametrize(
    ("options", "line"), [("", 5), ("--direction backward_weight", 6), (CALLS["conv"][1], 7)]
)
def test_the_first_version_is_still_followed(options, line):
    report = explain(options)
    assert (report["basis"], line_of(report), report["stderr"]) == ("record", line, "")
    assert all(report["choice"][key] == ENTRIES[line][key] for key in ("kernel", "split_k"))


def test_an_entry_serves_smaller_batches_and_other_epilogues():
    assert [line_of(explain(f"--batch {batch}")) for batch in (23, 24, 33)] == [None, 5, None]
    gradients = [explain(f"--direction backward_weight --batch {batch}") for batch in (16, 17)]
    assert [line_of(report) for report in gradients] == [None, 6]
    assert gradients[1]["record"]["origin"].endswith("line 6 (batch = 32)")
    assert line_of(explain("--epilogue bias")) == 5


@pytest.mark.parametrize(
    "options",
    [
        "--compute-units 303",
        "--direction backward_data",
        "--in-channels 72",
        "--out-channels 64",
        "--groups 2",
        "--input 1x14x14 --filter 1x3x3 --padding 0x1x1",
        "--input 14x15",
        "--filter 3x1",
        "--stride 1x2",
        "--dilation 2x1",
        "--padding 1x1:0",
        "--padding 1x0:1",
        "--dtype bf16 --out-dtype f16",
        "--out-dtype f32",
        "--layout channels_last,channels_last,channels_first",
    ],
)
def test_any_other_difference_rules_an_entry_out(options):
    report = explain(options)
    assert (report["basis"], report["record"]) == ("estimate", None)


def test_a_kernel_whose_name_excludes_the_problem_is_passed_over(file):
    record = file(RECORD.read_text().replace("dims-2", "dims-3"))
    report = explain("--direction backward_weight", record)
    assert report["basis"] == "estimate"
    assert report["record"]["unused"].endswith("it is for 3D problems, not 2D")


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ('"padding": [1, 1]', '"padding": [1]', "'padding' has 1 items, but must have 2"),
        ('"padding"', '"pad"', "the key 'pad' is unknown"),
        ('"channels_last"', '"nhwc"', "'nhwc' is none of: channels_last channels_first strided"),
        ('"least_batch": 24', '"least_batch": 33', "'least_batch' is '33'"),
    ],
)
def test_a_bad_entry_is_reported_and_spoils_no_other(file, right, wrong, cause):
    record = file(RECORD.read_text().replace(right, wrong, 1))
    assert f"line 5: {cause}" in explain(record=record)["record_error"]
    assert line_of(explain("--direction backward_weight", record)) == 6
