"""Which entry of a record serves a problem, as `andesite explain` shows."""

import json
import os
import re

import pytest
from tuning_support import SAMPLES, WAYS_TO_SAVE, explain_with, line_of

SAMPLE = SAMPLES / "tuning_v1.json"
TEXT = SAMPLE.read_text()
ENTRIES = dict(enumerate(json.loads(TEXT)["entries"], start=5))  # by line
GROUPED = (
    "-m 8 -n 255 -k 512 --groups 4 --dtype f8_e4m3 --b-dtype f8_e5m2 "
    "--a-scale block --b-scale tensor --fast-accumulation"
)


def explain(options="", env=None, record=SAMPLE):
    env = {"ANDESITE_TUNING_RECORD": str(record)} if env is None else env
    return explain_with(env, "-m 256 -n 1024 -k 4096", options)


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ("", 5),
        ("-m 160", 6),
        ("--compute-units 80", 7),
        ("--epilogue bias,gelu", 8),
        (GROUPED, 9),
    ],
)
def test_the_first_version_is_still_followed(options, line):
    report = explain(options)
    entry = {"split_k": 0, "stream_k": False} | ENTRIES[line]
    assert (report["basis"], line_of(report), report["stderr"]) == ("record", line, "")
    assert all(report["choice"][key] == entry[key] for key in ("kernel", "split_k", "stream_k"))


@pytest.mark.parametrize(
    ("m", "line"),
    [(80, None), (81, 6), (159, 6), (161, 8), (191, 8), (192, 5), (255, 5), (257, None)],
)
def test_an_entry_serves_nearby_values_of_m(m, line):
    """Line 5 serves no M under 192, which leaves those to line 8, despite its epilogue."""
    assert line_of(explain(f"-m {m}")) == line


def test_an_entry_serves_the_rest_of_its_step_of_16_rows():
    lines = [line_of(explain(GROUPED.replace("-m 8", f"-m {m}"))) for m in (2, 16, 17)]
    assert lines == [9, 9, None]


def test_another_epilogue_serves_where_its_own_has_no_entry():
    assert line_of(explain("-m 160 --epilogue bias,gelu")) == 8
    assert line_of(explain("-m 160 --epilogue relu")) == 6


@pytest.mark.parametrize(
    "options",
    [
        "--target gfx950",
        "--compute-units 303",
        "-n 1032",
        "-k 4104",
        "--batch 2",
        "--dtype f16",
        "--out-dtype f32",
        "--layout rrr",
        "--a-scale line",
        "--batch-invariant",
        "--unaligned",
    ],
)
def test_any_other_difference_rules_an_entry_out(options):
    report = explain(options)
    assert (report["basis"], report["record"]) == ("estimate", None)


@pytest.mark.parametrize(
    "contents",
    [
        *(save(TEXT) for save in WAYS_TO_SAVE.values()),
        re.sub(r'"\w+"', lambda word: word[0].upper(), TEXT).encode(),
        json.dumps(json.loads(TEXT), indent=4, sort_keys=True).encode(),
        TEXT.replace('"gfx942"', '"gfx942:sramecc+:xnack-"').encode(),
    ],
    ids=[*WAYS_TO_SAVE, "capitals", "reformatted", "target id"],
)
def test_the_way_a_record_is_saved_changes_nothing(tmp_path, contents):
    (tmp_path / "record").write_bytes(contents)
    report = explain(record=tmp_path / "record")
    assert (report["choice"], report["stderr"]) == (explain()["choice"], "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT[: TEXT.index("stream_k")], "line 6: this is not valid JSON"),
        ("Tuned in May\n" + TEXT, "line 1: this is not valid JSON"),
        (
            TEXT.replace('"version": 1', '"version": 2'),
            "line 3: this is a tuning record of version 2",
        ),
        ("[]", "line 1: this is not a tuning record"),
        ("[" * 10**6, "line 1: it nests more than 32 levels deep"),
        (
            json.dumps(dict.fromkeys(map(str, range(257)))),
            "line 1: an object has more than 256 keys",
        ),
        (TEXT.replace('"split_k": 5', '"split_k": -5'), "line 5: 'split_k' is '-5'"),
        (TEXT.replace('"kernel"', '"kernal"'), "line 5: the object lacks 'kernel'"),
        (TEXT.replace('"gemm"', '"gemm."'), "line 5: 'gemm.' is not the name of an operation"),
        (TEXT.replace('"rcr"', '"nt"'), "line 5: the layout 'nt'"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_fault_is_reported_once_and_fails_no_plan(tmp_path, text, cause):
    (tmp_path / "record").write_text(text)
    report = explain(record=tmp_path / "record")
    assert f"{tmp_path}/record, {cause}" in report["record_error"]
    assert report["stderr"] == f"andesite: warning: {report['record_error']}\n"
    assert line_of(report) != 5


def test_what_a_later_version_may_add_is_passed_over_in_silence(tmp_path):
    record = json.loads(TEXT)
    gpu = {"target": "gfx942", "compute_units": 304}
    record["entries"][0]["basis"] = {"rounds": 31}
    record["entries"] += [
        gpu | {"operation": "conv2d", "problem": {"filter": [3, 3]}, "kernel": "conv.v1"},
        record["entries"][0] | {"operation": "attention_backward", "kernel": ["one", "two"]},
    ]
    (tmp_path / "record").write_text(json.dumps(record | {"site": None}))
    report = explain(record=tmp_path / "record")
    assert (report["choice"], report["stderr"]) == (explain()["choice"], "")


def test_an_entry_with_an_unknown_condition_serves_nothing(tmp_path):
    (tmp_path / "record").write_text(TEXT.replace('"m": 256,', '"m": 256, "sparse": true,'))
    report = explain(record=tmp_path / "record")
    assert report["basis"] == "estimate"
    assert "line 5: the key 'sparse' is unknown" in report["record_error"]


def test_a_bad_entry_spoils_no_other(tmp_path):
    (tmp_path / "record").write_text(TEXT.replace('"split_k": 5', '"split_k": "five"'))
    assert line_of(explain("-m 160", record=tmp_path / "record")) == 6


def test_a_named_record_that_cannot_be_read_is_reported(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "large").touch()
    os.truncate(tmp_path / "large", 16 * 2**20 + 1)
    for name, cause in [("absent", "no such file"), ("pipe", "a pipe"), ("large", "16777216")]:
        assert cause in explain(record=tmp_path / name)["record_error"]


def test_the_record_is_found_among_the_users_data(tmp_path):
    home = {"HOME": str(tmp_path)}
    assert explain(env=home)["stderr"] == ""
    record = tmp_path / ".local/share/andesite/tuning.json"
    record.parent.mkdir(parents=True)
    record.write_text(TEXT)
    assert line_of(explain(env=home)) == 5
    assert line_of(explain(env={"XDG_DATA_HOME": str(record.parents[1])})) == 5
    assert line_of(explain(env=home | {"XDG_DATA_HOME": str(tmp_path)})) is None
    assert line_of(explain(env=home | {"ANDESITE_TUNING_RECORD": "none"})) is None
