"""`andesite tune` and the call log, on the simulator."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from tuning_support import CALLS, COMMAND, SAMPLES, run, shapes_in

LIBRARY = Path(os.environ["ANDESITE_TEST_LIBRARY"])
SIMULATOR = [
    os.environ["ANDESITE_TEST_SIMULATOR"],
    *("--target", os.environ["ANDESITE_TEST_DEVICE"], "--"),
]
SMALL = ["-m", "24", "-n", "40", "-k", "16", "--dtype", "f16"]
SCALED = (
    "-m 8 -n 16 -k 32 --batch 2 --dtype i8 --a-scale line --b-scale tensor --epilogue bias,clamp "
    "--batch-invariant"
)


def simulate(*arguments, command=COMMAND, **env):
    return run(*SIMULATOR, command, *arguments, env=env)


def general_kernel():
    ranking = simulate("explain", *SMALL)["ranking"]
    return next(each["kernel"] for each in ranking if "la-strided" in each["kernel"])


def test_every_candidate_is_checked_and_nothing_is_recorded(tmp_path):
    record = tmp_path / "record.json"
    report = simulate("tune", *SMALL, "--record", record, HOME=str(tmp_path))
    assert (report["ok"], report["origin"], report["record"]) == (True, "simulated", None)
    assert list(tmp_path.iterdir()) == []

    (shape,) = report["shapes"]
    tried = [each["kernel"] for each in shape["candidates"]]
    assert tried == [each["kernel"] for each in simulate("explain", *SMALL)["ranking"]]
    assert all(each["seconds"] > 0 and not each["fault"] for each in shape["candidates"])
    assert shape["winner"] in shape["candidates"]
    assert report["stderr"] == f"[1/1] 24x40x16 f16->f16 rcr: {len(tried)} checked, all right\n"


def test_a_logged_run_can_be_tuned(tmp_path):
    log = tmp_path / "calls"
    for problem in [SMALL, SCALED.split()]:
        assert simulate("bench", *problem, ANDESITE_CALL_LOG=str(log))["ok"]
    assert log.read_text() == (SAMPLES / "calls_v1.jsonl").read_text()

    record = Path(shutil.copy(SAMPLES / "tuning_v1.json", tmp_path))
    report = simulate("tune", log, ANDESITE_CALL_LOG=str(log), ANDESITE_TUNING_RECORD=str(record))
    assert [(shape["source"], shape["status"]) for shape in report["shapes"]] == [
        (f"{log}, line 1", "tuned"),
        (f"{log}, line 2", "tuned"),
    ]
    assert log.read_text() == (SAMPLES / "calls_v1.jsonl").read_text()
    assert record.read_text() == (SAMPLES / "tuning_v1.json").read_text()


@pytest.mark.parametrize("operation", CALLS)
def test_each_operations_calls_can_be_tuned_and_a_plan_follows_the_winner(tmp_path, operation):
    log = tmp_path / "calls"
    for problem in CALLS[operation]:
        assert simulate("bench", operation, *problem.split(), ANDESITE_CALL_LOG=str(log))["ok"]
    assert log.read_text() == (SAMPLES / f"{operation}_calls_v1.jsonl").read_text()

    report = simulate("tune", log)
    assert report["ok"], report["error"]
    gpu = {key: report[key] for key in ("target", "compute_units")}
    for shape, options in zip(report["shapes"], CALLS[operation], strict=True):
        problem = [operation, *options.split()]
        ranking = [each["kernel"] for each in simulate("explain", *problem)["ranking"]]
        assert [each["kernel"] for each in shape["candidates"][: len(ranking)]] == ranking
        assert all(each["seconds"] > 0 and not each["fault"] for each in shape["candidates"])

        # As if the estimate's last choice had won.
        entry = {key: shape[key] for key in ("operation", "problem")} | {"kernel": ranking[-1]}
        record = {"format": "andesite-tuning", "version": 1, "entries": [gpu | entry]}
        (tmp_path / "record").write_text(json.dumps(record))
        tuned = simulate("bench", *problem, ANDESITE_TUNING_RECORD=str(tmp_path / "record"))
        assert (tuned["ok"], tuned["kernel"]) == (True, ranking[-1])
        assert ranking[-1] != ranking[0]


def test_attention_is_tuned_on_its_lengths_and_keeps_the_plans_split():
    sizes = ["--queries", "3,0,1", "--keys", "2,0,300", "--heads", "1", "--head-dim", "256"]
    (shape,) = simulate("tune", "attention", *sizes)["shapes"]
    assert shape["status"] == "tuned"
    assert simulate("explain", "attention", *sizes)["choice"]["stream_k"]
    assert {(each["split_k"], each["stream_k"]) for each in shape["candidates"]} == {(0, False)}


def test_a_cache_that_the_host_cannot_hold_leaves_the_other_shapes_to_be_tuned(tmp_path):
    table = tmp_path / "shapes.csv"
    table.write_text("queries,keys,heads,head_dim\n1,2000000000,4096,256\n1,8,1,64\n")
    report = simulate("tune", table)
    assert [shape["status"] for shape in report["shapes"]] == ["failed", "tuned"]
    assert "of the host's memory" in report["error"]


def test_processes_share_a_log(tmp_path):
    sizes = range(1, 9)
    programs = [
        subprocess.Popen(
            [*SIMULATOR, COMMAND, "bench", "-m", "1", "-n", str(n), "-k", "8"],
            env={"ANDESITE_CALL_LOG": tmp_path / "calls"},
            stdout=subprocess.DEVNULL,
        )
        for n in sizes
    ]
    assert [program.wait() for program in programs] == [0] * len(sizes)
    assert sorted(shape["n"] for shape in shapes_in(tmp_path / "calls")) == list(sizes)


def test_a_log_that_cannot_be_written_fails_no_call(tmp_path):
    os.mkfifo(tmp_path / "unread pipe")
    for log in [tmp_path, tmp_path / "no folder/calls", tmp_path / "unread pipe"]:
        report = simulate("bench", *SMALL, ANDESITE_CALL_LOG=str(log))
        assert report["ok"]
        assert f"ANDESITE_CALL_LOG gets no more calls: cannot write {log}" in report["stderr"]


def test_an_interrupted_run_still_reports(tmp_path):
    table = tmp_path / "shapes.csv"
    table.write_text("M,N,K,dtype\n" + "".join(f"{m},16,16,bf16\n" for m in range(1, 2001)))
    with subprocess.Popen(
        [*SIMULATOR, COMMAND, "tune", table, "--json"],
        env={},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as program:
        assert program.stderr.readline().startswith(b"[1/2000] 1x16x16 bf16->bf16 rcr: ")
        program.send_signal(signal.SIGTERM)
        report = json.loads(program.communicate()[0])
    assert program.returncode == 1
    assert report["error"].startswith("interrupted after")
    assert (report["shapes"][0]["status"], report["shapes"][-1]["status"]) == ("tuned", "pending")


def test_a_named_kernel_joins_in_or_says_why_not(tmp_path):
    shipped = general_kernel()
    fields = [field for field in shipped.split(".") if not field.startswith(("tile-", "waves-"))]
    new = ".".join([*fields[:-2], "tile-32x32x32", "waves-1x1", *fields[-2:]])
    env = os.environ | {"ANDESITE_CACHE_DIR": str(tmp_path)}

    no_compiler = env | {"ANDESITE_HIP_COMPILER": "/nonexistent"}
    report = simulate("tune", *SMALL, "--kernel", new, **no_compiler)
    assert "ran for no shape" in report["error"]
    assert "/nonexistent" in report["error"]
    assert "shapes" not in simulate("tune", *SMALL, "--kernel", "gemm.v1.tile-fast")

    report = simulate("tune", *SMALL, "--kernel", new, **env)
    assert report["ok"], report["error"]
    assert report["shapes"][0]["candidates"][-1]["kernel"] == new


def test_a_wrong_kernel_is_caught_before_it_is_timed(tmp_path):
    """The pack swaps two kernels' names, so one takes f16 for bf16."""
    (tmp_path / "bin").mkdir()
    command = shutil.copy(COMMAND, tmp_path / "bin")
    libdir = tmp_path / "bin" / os.path.relpath(LIBRARY.parent, COMMAND.parent)
    shipped = LIBRARY.parent / "andesite" / os.environ["ANDESITE_TEST_SLUG"]
    manifest = json.loads((shipped / "manifest.json").read_text())
    wrong = general_kernel()
    start = wrong.split(".op-")[0].replace("-f16", "-bf16")
    twin = next(each["name"] for each in manifest["kernels"] if each["name"].startswith(start))
    swap = {wrong: twin, twin: wrong}
    index = [each | {"name": swap.get(each["name"], each["name"])} for each in manifest["kernels"]]
    (tmp_path / "index").write_text(json.dumps(index))
    (tmp_path / "id").write_text(manifest["build_id"])
    pack = [os.environ["ANDESITE_TEST_PACK_TOOL"], "--target", os.environ["ANDESITE_TEST_TARGET"]]
    pack += ["--build-id", "id", "--index", "index", "--out", libdir / "andesite" / shipped.name]
    subprocess.run([*pack, *shipped.glob("*.co")], cwd=tmp_path, check=True)
    shutil.copy(LIBRARY, libdir / "libandesite.so.1")
    (libdir / "andesite-support").symlink_to(LIBRARY.parent / "andesite-support")

    report = simulate("tune", *SMALL, command=command)
    assert f"{wrong} gives a wrong result: C[0][0, " in report["error"]
    assert "1 WRONG" in report["stderr"]
    (shape,) = report["shapes"]
    assert [each["kernel"] for each in shape["candidates"] if each["seconds"] is None] == [wrong]
    assert shape["winner"]["kernel"] != wrong


def test_without_a_gpu_nothing_is_tuned(tmp_path):
    report = run(COMMAND, "tune", *SMALL, "--record", tmp_path / "record")
    assert "Tried:" in report["error"]
    assert list(tmp_path.iterdir()) == []
