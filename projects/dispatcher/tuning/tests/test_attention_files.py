"""Attention in CSV files, call logs and records. Nothing here needs a GPU."""

import json

import pytest
from tuning_support import (
    CALLS,
    COMMAND,
    SAMPLES,
    complaint,
    explain_with,
    line_of,
    run,
    shapes_in,
)

TABLE = """\
queries,keys,heads,kv_heads,head_dim,window,dtype
500+3x4,4096,32,8,128,,bf16
5x1,100+4x7,4,4,64,0,f16
"""
LOG = (SAMPLES / "attention_calls_v1.jsonl").read_text()
RECORD = SAMPLES / "attention_tuning_v1.json"
ENTRIES = dict(enumerate(json.loads(RECORD.read_text())["entries"], start=5))  # by line
SMALL = ENTRIES[5]["problem"] | {"heads": 4, "head_dim": 64, "dtype": "f16", "out_dtype": "f16"}
IN_TABLE = [ENTRIES[5]["problem"], SMALL | {"tokens": 5, "batch": 8, "kv_heads": 4, "window": 0}]
IN_LOG = [SMALL | {"tokens": 22, "kv_heads": 2}, ENTRIES[6]["problem"]]


def changed_call(**changes):
    line = json.loads(LOG.splitlines()[0])
    for key, value in changes.items():
        old = line["problem"].get(key)
        line["problem"][key] = old | value if isinstance(old, dict) else value
    return json.dumps(line) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.upper().replace(",", ";"),
        TABLE.replace("+", " + ").replace("4096", "4096.0").replace(",0,", ",0.0,"),
        TABLE.replace("500+3x4", '"[500, 4, 4, 4]"').replace("bf16", "torch.bfloat16"),
    ],
)
def test_a_table_from_a_spreadsheet_or_a_script_gives_the_same_shapes(file, text):
    assert shapes_in(file(text)) == IN_TABLE


def test_the_log_a_row_and_the_command_line_say_the_same(file):
    assert shapes_in(file(LOG)) == IN_LOG
    assert [shapes_in("attention", *call.split())[0] for call in CALLS["attention"]] == IN_LOG
    options = [f"{option} yes".split()[:2] for option in CALLS["attention"][1].split("--")[1:]]
    table = "\n".join(",".join(row) for row in zip(*options, strict=True))
    assert shapes_in(file(table)) == IN_LOG[1:]


def test_options_fill_in_what_a_row_leaves_out(file):
    table = file("queries,heads,head_dim\n128,32,128")
    assert shapes_in("attention", table, "--batch", "4", "--kv-heads", "8") == IN_TABLE[:1]


def test_lengths_that_no_plan_can_tell_apart_are_pointed_out(file):
    table = file(TABLE + "4x128,128,32,8,128,,bf16\n" + TABLE.splitlines()[2])
    report = run(COMMAND, "tune", "--dry-run", table)
    assert len(report["shapes"]) == 2
    (note,) = report["notes"]
    assert note.startswith(f"{table}, line 4: a plan cannot tell these lengths from those of")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"batch": 4, "cache": {"pages": 10**6}, "table": {"entries": 99}}, {}),
        ({"batch": 5}, {"batch": 8}),
        ({"q": {"strides": [512, 64, 1]}}, {}),
        ({"q": {"strides": [260, 64, 1]}}, {"misaligned": ["q"]}),
        ({"cache": {"v": {"type": "f16", "strides": [2048, 1, 1024, 16]}}}, {"misaligned": ["v"]}),
        ({"nonpositive_scale": True}, {"features": ["nonpositive_scale"]}),
    ],
)
def test_what_tells_calls_apart(file, changes, expected):
    assert shapes_in(file(changed_call(**changes))) == [IN_LOG[0] | expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("4096", '"4,096"'), "line 2: 'keys' is '4,096', but must be as 1024,"),
        (TABLE.replace("4096", "4 096"), "line 2: 'keys' is '4 096'"),
        (TABLE.replace("4096", "9+9"), "line 2: --keys has 2 lengths, but there are 4 requests"),
        (TABLE.replace("5x1", "5x0"), "line 3: no request has a query"),
        (TABLE.replace(",32,", ",5000,"), "line 2: 'heads' is '5000', but must be a whole number"),
        (TABLE.replace(",0,", ",-1,"), "line 3: 'window' is '-1'"),
        (TABLE.replace(",0,", ",.0,"), "line 3: 'window' is '.0'"),
        (TABLE.replace("window", "mask"), "line 3: 'mask' is '0', but must be causal, top_left or"),
        (TABLE.replace(",8,", ",5,"), "line 2: `heads` is 32, which is not a multiple"),
        (changed_call(q={"strides": [1, 1, 1, 1]}), "line 1: 'strides' has 4 items"),
        (changed_call(cache={"layout": "tiled"}), "line 1: 'tiled' is none of: linear vectorized"),
        (changed_call(cache={"page_size": 2**62}), "line 1: "),
        (changed_call(mask={"dropout": 1}), "line 1: the key 'dropout' is unknown"),
    ],
    ids=lambda value: repr(value)[-40:],
)
def test_a_mistake_is_refused_with_its_line_and_cause(file, text, message):
    assert complaint(file(text)).startswith(f"FILE, {message}")


def explain(options=""):
    usual = "--queries 4x128 --heads 32 --kv-heads 8 --head-dim 128"
    return explain_with({"ANDESITE_TUNING_RECORD": str(RECORD)}, usual, options, "attention")


@pytest.mark.parametrize(("options", "line"), [("", 5), (CALLS["attention"][1], 6)])
def test_the_first_version_is_still_followed(options, line):
    report = explain(options)
    assert (report["basis"], line_of(report), report["stderr"]) == ("record", line, "")
    assert report["choice"]["kernel"] == ENTRIES[line]["kernel"] != report["ranking"][0]["kernel"]


def test_an_entry_serves_other_lengths_and_leaves_their_split_to_the_plan():
    queries = ("383,0,0", "382,1,1", "510,1,1", "511,1,1", "2x256", "5x100")
    lines = [line_of(explain(f"--queries {each}")) for each in queries]
    assert lines == [None, 5, 5, None, None, None]
    long = explain("--queries 509,3x1 --keys 509,3x100000")
    assert (long["basis"], long["choice"]["stream_k"]) == ("record", True)


@pytest.mark.parametrize(
    "options",
    [
        "--heads 16",
        "--kv-heads 4",
        "--head-dim 64 --v-dim 128",
        "--v-dim 64",
        "--page-size 32",
        "--layout vectorized",
        "--table indptr",
        "--dtype f16 --out-dtype bf16",
        "--cache-dtype f8_e4m3 --descale none",
        "--out-dtype f32",
        "--mask none",
        "--mask top_left",
        "--window 64",
        "--soft-cap 30",
        "--bias",
        "--sinks",
        "--lse",
    ],
)
def test_any_other_difference_rules_an_entry_out(options):
    report = explain(options)
    assert (report["basis"], report["record"]) == ("estimate", None)
