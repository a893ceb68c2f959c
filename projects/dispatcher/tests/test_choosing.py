"""`andesite explain`, and that a plan does what it says: `bench` shows the plan, and checks it."""

import json
import os
import subprocess

import pytest

DEVICE = os.environ["ANDESITE_TEST_DEVICE"]
TARGET = os.environ["ANDESITE_TEST_TARGET"]
SMALL = "-m 24 -n 40 -k 256"
CONV = "conv --batch 2 --in-channels 32 --input 12x9"
ATTENTION = "attention --queries 5,1 --keys 20,600 --heads 1 --head-dim 64"
NO_COMPILER = {"ANDESITE_HIP_COMPILER": "/nonexistent"}


def run(arguments, gpu=True, **variables):
    simulator = [os.environ["ANDESITE_TEST_SIMULATOR"], "--target", DEVICE, "--"] if gpu else []
    hidden = {} if gpu else {"HIP_VISIBLE_DEVICES": "-1", "CUDA_VISIBLE_DEVICES": "-1"}
    return subprocess.run(
        [*simulator, os.environ["ANDESITE_TEST_COMMAND"], *arguments.split()],
        env=os.environ | hidden | variables,
        capture_output=True,
        text=True,
        check=False,
    )


def report(arguments, **options):
    result = run(f"{arguments} --json", **options)
    parsed = json.loads(result.stdout)
    assert result.returncode == (0 if parsed["ok"] else 1)
    return parsed


def explained_and_run(arguments, **variables):
    explained = report(f"explain {arguments}", **variables)
    ran = report(f"bench {arguments}", **variables)
    assert ran["error"] == explained["error"]
    if ran["ok"]:
        assert ran["kernel"] == explained["choice"]["kernel"]
        assert ran["workspace_bytes"] == explained["workspace_bytes"]
    return explained


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ANDESITE_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def usual():
    return report(f"explain {SMALL}")


@pytest.fixture(scope="module")
def runner_up(usual):
    return usual["ranking"][1]["kernel"]


@pytest.fixture(scope="module")
def unbuilt(usual):
    """A sound kernel that the pack lacks."""
    small = {"tile": "tile-32x32x32", "waves": "waves-1x1", "stages": "stages-1"}
    fields = usual["choice"]["kernel"].split(".")
    return ".".join(small.get(field.split("-")[0], field) for field in fields)


@pytest.fixture
def record(tmp_path, monkeypatch):
    def write(kernel, **members):
        problem = {"m": 24, "n": 40, "k": 256, "dtype": "bf16", "out_dtype": "bf16"}
        problem |= {"layout": "rcr", "flags": members.pop("flags", [])}
        entry = {"target": TARGET, "compute_units": 80, "operation": "gemm", "problem": problem}
        entries = [entry | {"kernel": kernel} | members]
        path = tmp_path / "record.json"
        path.write_text(json.dumps({"format": "andesite-tuning", "version": 1, "entries": entries}))
        monkeypatch.setenv("ANDESITE_TUNING_RECORD", str(path))

    return write


def test_every_gemm_kernel_is_ranked_or_refused_without_a_gpu():
    arguments = f"explain gemm --m 4096 --n 72 --k 4096 --dtype bf16 --target {DEVICE}"
    explained = report(arguments, gpu=False)
    ranking, refused = explained["ranking"], explained["refused"]
    kernels = report(f"list --target {DEVICE}", gpu=False)["kernels"]
    assert sorted(each["kernel"] for each in ranking + refused) == sorted(
        kernel["name"] for kernel in kernels if kernel["operation"] == "gemm"
    )
    assert (explained["basis"], explained["installed"]) == ("estimate", True)
    assert explained["choice"] == ranking[0]
    cycles = [each["cycles"] for each in ranking]
    assert cycles == sorted(cycles)
    assert ".a-bf16." in refused[0]["kernel"]
    assert "it multiplies f16 by f16, not bf16 by bf16" in {each["reason"] for each in refused}

    lines = run(arguments, gpu=False).stdout.splitlines()
    for each in refused:
        above = lines[: lines.index(f"    {each['kernel']}")]
        assert [line for line in above if not line.startswith("    ")][-1] == f"  {each['reason']}"
    assert all(any(line.endswith(each["kernel"]) for line in lines) for each in ranking)


def test_every_convolution_kernel_is_ranked_or_refused_without_a_gpu():
    problem = "--direction backward_weight --in-channels 128 --groups 8 --split-k 4"
    arguments = f"explain conv {problem} --target {DEVICE}"
    explained = report(arguments, gpu=False)
    ranking, refused = explained["ranking"], explained["refused"]
    kernels = report(f"list --target {DEVICE}", gpu=False)["kernels"]
    assert sorted(each["kernel"] for each in ranking + refused) == sorted(
        kernel["name"] for kernel in kernels if kernel["operation"] == "conv"
    )
    assert (explained["problem"]["batch"], explained["choice"]) == (128, ranking[0])
    assert "its direction is forward, not backward_weight" in {each["reason"] for each in refused}

    rows = [line.split() for line in run(arguments, gpu=False).stdout.splitlines()]
    assert ["cycles", "split", "merged", "workspace", "kernel"] in rows
    merging = max(ranking, key=lambda each: each["merged_groups"])
    row = next(row for row in rows if row[-1:] == [merging["kernel"]])
    assert row[1:3] == ["4", str(merging["merged_groups"])]


def test_every_attention_kernel_is_ranked_or_refused_without_a_gpu():
    arguments = f"explain attention --queries 1 --keys 9000 --split-k 4 --target {DEVICE}"
    explained = report(arguments, gpu=False)
    choice, others = explained["choice"], explained["ranking"] + explained["refused"]
    kernels = report(f"list --target {DEVICE}", gpu=False)["kernels"]
    assert sorted(each["kernel"] for each in others) == sorted(
        kernel["name"] for kernel in kernels if kernel["operation"] == "attention"
    )
    assert (explained["problem"]["heads"], explained["problem"]["table"]["entries"]) == (32, 563)

    rows = [line.split() for line in run(arguments, gpu=False).stdout.splitlines()]
    row = rows[rows.index(["cycles", "split", "workspace", "kernel"]) + 1]
    assert (row[1], row[-1]) == ("4", choice["kernel"])


def test_compute_units_are_the_devices_or_those_given_or_a_known_gpus(usual):
    assert (usual["compute_units"], usual["assumed_gpu"]) == (80, None)
    assert report(f"explain {SMALL} --target {DEVICE} --compute-units 80", gpu=False) == usual

    deep = "explain -m 512 -n 512 -k 16384 --target gfx942"
    known, tiny = report(deep, gpu=False), report(f"{deep} --compute-units 1", gpu=False)
    assert (known["compute_units"], known["assumed_gpu"]) == (304, "MI300X")
    assert known["workspace_bytes"] > 0
    assert tiny["workspace_bytes"] == 0


@pytest.mark.parametrize(
    "arguments",
    [
        "-m 19 -n 21 -k 7 --dtype f32 --layout ccc",
        "-m 8 -n 24 -k 4099",
        "-m 8 -n 24 -k 4096 --max-workspace 4KiB",
        "-m 8 -n 24 -k 4099 --max-workspace 0",
        f"{SMALL} --dtype f8_e4m3 --a-scale block --b-scale block --groups 3",
        f"{SMALL} --batch-invariant --unaligned --epilogue bias,gelu",
        f"{SMALL} --stream-k",
        f"{ATTENTION} --cache-dtype f8_e4m3",
        f"{ATTENTION} --split-k 3",
        f"{ATTENTION} --max-workspace 2KiB",
        f"{CONV} --epilogue bias,silu --layout channels_first",
        f"{CONV} --direction backward_data --stride 2 --split-k 2",
        f"{CONV} --direction backward_weight --groups 2",
        f"{CONV} --direction backward_weight --groups 2 --max-workspace 0",
    ],
)
def test_a_plan_does_as_explained(arguments):
    assert explained_and_run(arguments)["ok"]


def test_a_refusal_is_explained_too():
    explained = explained_and_run(f"{SMALL} --split-k 2 --max-workspace 1KiB")
    assert explained["error"].endswith("but the limit is 1024")
    assert (explained["basis"], explained["choice"], explained["ranking"]) == (None, None, [])
    assert explained["refused"][0]["kernel"].startswith("gemm.v1.a-bf16.")
    assert any("the limit is 1024" in each["reason"] for each in explained["refused"])


def test_a_forced_kernel_is_never_replaced(usual, runner_up, record):
    record(usual["choice"]["kernel"])
    explained = explained_and_run(f"{SMALL} --kernel {runner_up}")
    assert (explained["basis"], explained["choice"]["kernel"]) == ("forced", runner_up)
    assert (explained["fallback"], explained["ranking"]) == (None, usual["ranking"])
    error = explained_and_run(f"{SMALL} --dtype f16 --kernel {runner_up}")["error"]
    assert error.startswith(f"{runner_up} refuses the problem: it multiplies bf16")


def test_a_forced_kernel_that_the_pack_lacks_is_compiled_but_not_by_explain(unbuilt, tmp_path):
    arguments = f"{SMALL} --kernel {unbuilt}"
    assert "cannot be compiled" in explained_and_run(arguments, **NO_COMPILER)["error"]
    assert report(f"explain {arguments}")["choice"]["in_pack"] is False
    assert not list(tmp_path.glob("cache/kernels/*"))

    assert explained_and_run(f"{arguments} --split-k 2")["choice"]["split_k"] == 2
    assert report(f"bench {arguments} --array 2", **NO_COMPILER)["kernel"] == unbuilt


def test_a_record_gives_the_kernel_and_its_split_to_its_own_kind_of_gpu(usual, runner_up, record):
    record(runner_up, split_k=2)
    explained = explained_and_run(SMALL)
    choice = explained["choice"]
    assert (explained["basis"], choice["kernel"], choice["split_k"]) == ("record", runner_up, 2)
    assert explained["ranking"] == usual["ranking"]
    assert "record.json" in explained["record"]["origin"]
    assert report(f"explain {SMALL} --compute-units 81")["record"] is None


@pytest.mark.parametrize(
    ("options", "why"),
    [("--max-workspace 0", "but the limit is 0"), ("--split-k 1", "another split")],
)
def test_a_record_yields_to_the_callers_options(runner_up, record, options, why):
    expected = report(f"explain {SMALL} {options}")["choice"]
    record(runner_up, split_k=2)
    explained = explained_and_run(f"{SMALL} {options}")
    assert (explained["basis"], explained["choice"]) == ("estimate", expected)
    assert why in explained["record"]["unused"]


def test_a_record_that_cannot_be_followed_fails_no_call(usual, runner_up, unbuilt, record):
    for kernel, why in [
        ("fastest", "is not a kernel name"),
        (usual["fallback"]["kernel"].replace("bf16", "f16"), "it multiplies f16"),
        (runner_up.replace(".tile-", ".tile-9999"), "cannot run on"),
        (unbuilt, "cannot be compiled"),
    ]:
        record(kernel)
        explained = explained_and_run(SMALL, **NO_COMPILER)
        assert explained["choice"] == usual["choice"]
        assert why in explained["record"]["unused"]
        warnings = run(f"bench {SMALL}", **NO_COMPILER).stderr.count("is not followed: ")
        assert warnings == (0 if why == "it multiplies f16" else 1)
    assert "  Not used: " in run(f"explain {SMALL}", **NO_COMPILER).stdout


def test_a_record_keeps_to_batch_invariance(unbuilt, record):
    expected = report(f"explain {SMALL} --batch-invariant")["choice"]
    other_depth = "x64.waves" if "x32.waves" in expected["kernel"] else "x32.waves"
    other_order = unbuilt.replace("x32.waves", other_depth)
    for kernel, members in [(expected["kernel"], {"split_k": 2}), (other_order, {})]:
        record(kernel, flags=["batch_invariant"], **members)
        explained = explained_and_run(f"{SMALL} --batch-invariant")
        assert explained["choice"] == expected
        assert "invarian" in explained["record"]["unused"]


def test_only_plans_that_choose_are_logged(runner_up, tmp_path, monkeypatch):
    log = tmp_path / "calls.jsonl"
    monkeypatch.setenv("ANDESITE_CALL_LOG", str(log))
    explained_and_run(f"{SMALL} --kernel {runner_up}")
    assert not log.exists()
    explained_and_run(SMALL)
    assert [json.loads(line)["problem"]["k"] for line in log.read_text().splitlines()] == [256]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("", 1, "With --target, `explain` needs no GPU."),
        ("fft --target gfx942", 2, "fft"),
        ("--target gfx9421", 1, "the nearest valid name is 'gfx942'"),
        ("--target gfx942 --device 0", 2, "excludes"),
        ("--target gfx942 --compute-units 0", 2, "'0' is not a whole number"),
        ("--target gfx942 --max-workspace -1", 2, "not a number of bytes"),
        ("--target gfx942 --max-workspace 1.5GiB", 2, "not a number of bytes"),
        ("--target gfx942 --max-workspace 17179869184GiB", 2, "not a number of bytes"),
        ("--target gfx942 --kernel fastest", 1, "'fastest' is not a kernel name"),
        ("--target gfx942 --dtype u8", 1, "A is u8"),
        ("--target gfx942 --split-k 2 --stream-k", 1, "only one of them may be set"),
    ],
)
def test_bad_arguments_are_named(arguments, status, words):
    result = run(f"explain {arguments}", gpu=False)
    assert result.returncode == status
    assert words in result.stderr
