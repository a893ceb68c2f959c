"""`andesite survey` on the simulator, beside stand-ins for hipBLASLt."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from installation import DEVICE, OTHER_DEVICE, TARGET, Installation

SAMPLE = json.loads((Path(__file__).parent / "survey_v1.json").read_text())
OWNER = "Ada Byron"
GEMM = "gemm bf16 12x40x24"


class Home:
    """A person's folder, with an installation and a ROCm that has only what a test puts there."""

    def __init__(self, folder):
        self.folder = folder / OWNER
        self.andesite = Installation(self.folder / "andesite")
        self.out = self.folder / "andesite-survey.json"

    def install_peer(self, kind="WHOLE", name="libhipblaslt.so.1"):
        path = self.folder / "rocm/lib" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return shutil.copy(os.environ[f"ANDESITE_TEST_PEER_{kind}"], path)

    def start(self, *arguments, gpu=DEVICE, **env):
        simulator = [os.environ["ANDESITE_TEST_SIMULATOR"], "--target", gpu, "--"] if gpu else []
        return subprocess.Popen(
            [*simulator, self.andesite.command, "survey", *arguments],
            cwd=self.folder,
            env={"HOME": str(self.folder), "ROCM_PATH": str(self.folder / "rocm")} | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def survey(self, *arguments, **options):
        """Gives the file's contents, and what was printed."""
        process = self.start(*arguments, **options)
        printed, errors = process.communicate()
        assert self.out.exists(), errors
        text = self.out.read_text()
        assert not any(word in text for word in [*OWNER.split(), self.folder.parent.name])
        found = json.loads(text)
        assert process.returncode == (0 if found["ok"] else 1)
        assert found["ok"] or errors.endswith(f"andesite: {found['error']}\n")
        return found, printed

    def bench(self, *arguments, **env):
        found, printed = self.survey("--steps", "bench", *arguments, **env)
        # Whatever the peer does, our side is measured.
        assert all(case["error"] is None for case in found["bench"])
        assert found["bench"][-1]["seconds"]
        return found, printed


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def keys_in(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_in(item, path)}
    if not isinstance(value, dict):
        return {path}
    return {path} | {key for name in value for key in keys_in(value[name], f"{path}.{name}")}


def test_a_whole_survey(home):
    home.install_peer()
    record, log = home.folder / "tuning.json", home.folder / "calls.jsonl"
    record.write_text("not even a record")
    before = set(home.folder.iterdir())
    found, printed = home.survey(
        "--json", ANDESITE_TUNING_RECORD=str(record), ANDESITE_CALL_LOG=str(log), STAND_IN="uneven"
    )
    assert json.loads(printed) == found
    assert set(home.folder.iterdir()) == before | {home.out}
    assert record.read_text() == "not even a record"
    assert (found["error"], found["version"], found["origin"]) == (None, 1, "simulated")
    assert keys_in(SAMPLE) <= keys_in(found)

    assert found["build_id"] == home.andesite.manifest["build_id"]
    assert found["pack"]["target"] == TARGET
    assert [kernel["name"] for kernel in found["verify"]] == home.andesite.names
    assert min(kernel["launches"] for kernel in found["verify"]) > 0

    assert (found["peer"]["version"], found["peer"]["path"]) == ("1.2.3", ".../libhipblaslt.so.1")
    gemm, *others = found["bench"]
    peer = gemm["peer"]
    assert (gemm["name"], peer["proposals"], peer["algorithm"]) == (GEMM, 4, 4), peer
    assert peer["faults"][0] == "algorithm 2: hipblasLtMatmul failed with status 7"
    assert not any("peer" in case for case in others)
    timed = [case for case in found["bench"] if "skipped" not in case]
    assert {case["name"].split()[0] for case in timed} == {"gemm", "conv", "attention", "reduce"}
    for case in timed:
        assert case["median_seconds"] > 0
        assert [case.get(key) for key in ("tflops", "bytes_per_second", "ratio")] == [None] * 3

    tuned = [case for case in found["tune"] if "skipped" not in case]
    assert [case["name"] for case in tuned] == [case["name"] for case in timed[:-1]]
    for case in tuned:
        assert case["winner"] in case["candidates"]
        assert "gain" not in case


def test_it_goes_on_past_wrong_kernels_and_failed_cases(home):
    twins = [f"primitive.v1.step-scan.values-{type_}.op-sum" for type_ in ("f32", "b32")]
    kernels = [kernel for kernel in home.andesite.manifest["kernels"] if kernel["name"] in twins]
    kernels[0]["name"], kernels[1]["name"] = kernels[1]["name"], kernels[0]["name"]
    home.andesite.keep_only("primitive-")
    home.install_peer()

    found, printed = home.survey()
    assert {kernel["name"] for kernel in found["verify"] if kernel["error"]} == set(twins)
    assert "failures. The first: verifying primitive.v1.step-scan" in found["error"]
    assert f"{len(found['verify']) - 2} of {len(found['verify'])} kernels match" in printed
    gemm, *_, reduction = found["bench"]
    assert gemm["error"]
    assert "peer" not in gemm
    assert reduction["seconds"]
    assert found["tune"][0]["error"]


def test_without_a_peer_it_says_where_it_looked(home):
    found, printed = home.bench()
    assert (found["ok"], found["peer"]["version"], found["verify"]) == (True, None, None)
    assert "peer" not in found["bench"][0]
    assert "hipBLASLt was not found, so nothing is compared." in printed
    assert f"  {home.folder}/rocm/lib/libhipblaslt.so*: not found\n" in printed
    assert found["peer"]["tried"][1:] == [
        ".../libhipblaslt.so*: not found",
        "libhipblaslt.so*: not on the loader's path",
    ]
    assert "so there are no rates" in printed


def test_the_peer_may_be_named_or_left_out(home):
    path = home.install_peer(name="elsewhere.so")
    found, printed = home.bench("--peer", path.relative_to(home.folder))
    assert f"Peer: hipBLASLt 1.2.3, from {path}\n" in printed
    assert "right; the peer: right" in printed

    home.install_peer()
    found, _ = home.bench("--peer", "none")
    assert (found["ok"], found["peer"]) == (True, None)


def test_the_peer_of_another_runtime_is_passed_over(home):
    home.install_peer("FOREIGN")
    home.install_peer(name="libhipblaslt.so.0")
    found, _ = home.bench(STAND_IN="empty")
    assert (found["ok"], found["peer"]["path"]) == (True, ".../libhipblaslt.so.0")
    assert "so.1: it belongs to another HIP runtime" in found["peer"]["tried"][-1]


@pytest.mark.parametrize(
    ("kind", "mode", "cause"),
    [
        ("LACKING", "", "it lacks the function hipblasLtMatmul"),
        ("WHOLE", "old", "its version is 0.6.0, and 0.7.0 or later is needed"),
        ("WHOLE", "hang", "it was stopped after 3 s, the --time-limit"),
        (None, "", "could not be opened: "),
    ],
)
def test_an_unusable_peer_is_a_failure(home, kind, mode, cause):
    path = home.install_peer(kind or "WHOLE")
    if not kind:
        path.write_text("no library")
    found, printed = home.bench("--time-limit", "3" if mode == "hang" else "60", STAND_IN=mode)
    assert cause in found["peer"]["error"]
    assert found["error"] == f"opening hipBLASLt: {found['peer']['error']}"
    assert "hipBLASLt cannot be used, so nothing is compared" in printed
    assert "peer" not in found["bench"][0]


@pytest.mark.parametrize(
    ("mode", "cause"),
    [
        ("wrong", "none of its algorithms gives the right result"),
        ("crash", "the process was ended by signal 9"),
    ],
)
def test_a_peer_that_fails_is_not_timed(home, mode, cause):
    home.install_peer()
    found, printed = home.bench(STAND_IN=mode)
    assert found["error"].startswith(f"timing {GEMM} beside hipBLASLt: {cause}")
    gemm = found["bench"][0]
    assert gemm["seconds"]
    assert "seconds" not in gemm["peer"]
    assert f"the peer: FAILED: {cause}" in printed
    if mode == "wrong":
        faults = dict(fault.split(": ", 1) for fault in gemm["peer"]["faults"])
        assert sorted(faults) == [f"algorithm {rank}" for rank in (0, 2, 3, 4)]
        assert "not written" in faults["algorithm 3"]


@pytest.mark.parametrize("mode", ["empty", "unsupported"])
def test_a_peer_may_have_no_algorithm(home, mode):
    home.install_peer()
    found, printed = home.bench(STAND_IN=mode)
    assert (found["ok"], found["bench"][0]["peer"]["proposals"]) == (True, 0)
    assert "the peer: skipped: it proposes no algorithm" in printed


def test_what_does_not_fit_is_skipped(home):
    home.install_peer()
    found, printed = home.bench(STAND_IN="greedy")
    assert found["ok"]
    assert found["bench"][0].keys() == {"name", "error", "skipped"}
    assert "skipped: it does not fit in memory: HIP reported hipErrorOutOfMemory" in printed


def test_a_survey_that_is_cut_short_says_where(home):
    home.install_peer()
    with home.start("--steps", "bench", STAND_IN="hang") as process:
        assert "chatter" in process.stderr.readline()
        process.kill()
        began = time.monotonic()
        process.communicate()  # which ends when the worker does
    assert time.monotonic() - began < 60
    found = json.loads(home.out.read_text())
    assert (found["ok"], found["pack"]["target"]) == (False, TARGET)
    assert found["error"] == "the survey was cut short while opening hipBLASLt"


def test_a_missing_gpu_or_pack_is_in_the_file(home):
    found, _ = home.survey(gpu=None, HIP_VISIBLE_DEVICES="-1", CUDA_VISIBLE_DEVICES="-1")
    assert found["error"].startswith("opening the GPU: no GPU")
    assert (found["origin"], found["device"]) == (None, None)

    found, _ = home.survey("--device", "1")
    assert found["error"].startswith("opening the GPU: ")

    found, _ = home.survey(gpu=OTHER_DEVICE)
    assert found["error"].startswith("opening the pack: ")
    assert found["device"]["target"].startswith(OTHER_DEVICE)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--out", "andesite"], 1, "cannot write andesite: it is not a regular file"),
        (["--out", "andesite/bin/andesite/x.json"], 1, "cannot write andesite/bin/andesite/x.json"),
        (["--peer", "absent.so"], 1, "--peer names absent.so, which is no file"),
        (["--out", ""], 2, "the path is empty"),
        (["--steps", "verify,fly"], 2, "fly"),
        (["--time-limit", "0"], 2, "not a whole number from 1"),
    ],
)
def test_a_mistake_is_refused_at_once(home, arguments, status, cause):
    process = home.start(*arguments)
    printed, errors = process.communicate()
    assert (process.returncode, printed) == (status, "")
    assert cause in errors.splitlines()[0]
    assert not home.out.exists()
