"""The benchmark command, as far as it goes without a Hopper card: all but the peers and clocks."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import torch
from torch_support import DEVICE

import andesite
from andesite.benchmark import _command, _contest, _primitives, _race, _report, _table
from andesite.benchmark._contest import WrongResultError
from andesite.benchmark._shapes import Layer, Product, Requests, in_all_directions

ROWS = {row.name: row for row in _table.chosen_rows(["*"], seed=1)}
SMALL = [
    ("gemm-gelu", Product(16, 32, 64)),
    ("gemm-int8", Product(32, 32, 64)),
    ("gemm-f64", Product(16, 32, 64)),
    ("grouped", Product(8, 32, 64, 7, ragged=True)),
    *(("conv", layer) for layer in in_all_directions(Layer(2, 16, 7, 16, 3, 2, 2))),
    ("attention", Requests(2, 40, 40, 4, 2, 64)),
    ("attention", Requests(2, 1, 40, 4, 2, 64)),
]


class Stopwatch:
    def race(self, contenders):
        return [1.0, 3.0]

    def once(self, contender):
        return 2.0


def contest_of(name, shape):
    with torch.device(DEVICE):
        return _race.make_contest(ROWS[name], shape)


def summary(name, *ratios):
    cases = [{"shape": "s", **({"ratio": one} if one else {"failure": "f"})} for one in ratios]
    return _report.summarized(ROWS[name], cases)


def command(*arguments, cwd):
    words = ["env", "CUDA_VISIBLE_DEVICES=-1", sys.executable, "-m", "andesite.benchmark"]
    return subprocess.run(
        [*words, *arguments], cwd=cwd, capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize(("name", "shape"), SMALL, ids=str)
def test_our_result_passes_and_one_wrong_element_does_not(name, shape):
    contest = contest_of(name, shape)
    contest.check_ours("Andesite", contest.ours)
    contest.out[(-1,) * contest.out.dim()] += (contest.expected.abs().max() / 4).to(
        contest.out.dtype
    )
    with pytest.raises(WrongResultError, match="Andesite has 1 wrong elements"):
        contest.check("Andesite", contest.out)


def test_a_result_is_checked_before_it_is_timed():
    contest = contest_of("gemm-f32", Product(16, 32, 64))
    record = _contest.measure(contest, "PyTorch", Stopwatch(), every_kernel=True)
    assert (record["ratio"], record["flops"]) == (3, 2 * 16 * 32 * 64)
    assert record["bytes"] == 4 * (16 * 64 + 64 * 32 + 16 * 32)
    assert record["kernel"] == record["ranking"][0]["kernel"]

    contest.ours = lambda: None  # The right result of the last call is still there.
    with pytest.raises(WrongResultError, match="Andesite has 512 wrong"):
        _contest.measure(contest, "PyTorch", None, every_kernel=False)
    contest.peer = lambda: contest.expected * 1.01
    with pytest.raises(WrongResultError, match="PyTorch has"):
        _contest.measure(contest, "PyTorch", None, every_kernel=False)


@pytest.mark.parametrize(
    ("name", "ratios", "verdict"),
    [
        ("gemm", (1.2, 0.95), "at the goal"),
        ("gemm", (1.3, 0.94), "over the floor"),
        ("gemm", (1.0, 1.0), "over the floor"),
        ("gemm", (2.0, 0.79), "under the floor"),
        ("gemm", (0.9, 0.9), "under the floor"),
        ("gemm", (2.0, None), "failed"),
        ("conv", (0.3, 4.0), "at the goal"),
        ("gemm-seeded", (0.1,), "measured"),
    ],
)
def test_verdicts(name, ratios, verdict):
    row = summary(name, *ratios)
    assert row["verdict"] == verdict
    assert _report.has_failures({"rows": [row]}) == ("mean" not in row) == (verdict == "failed")


def test_a_seed_decides_the_seeded_shapes():
    def shapes(seed):
        return [row.shapes for row in _table.seeded_rows(seed)]

    assert shapes(5) == shapes(5)
    assert all(one != other for one, other in zip(shapes(5), shapes(6), strict=True))


def test_the_files_have_every_row(tmp_path, capsys):
    rows = [summary("gemm", 1, 4), summary("gemm-seeded", 0.5), summary("scan", 1, None)]
    ceilings = {"launch_seconds": 5e-6, "copy_bytes_per_second": 3e12}
    report = {"origin": "hardware", "card": "A <card>", "versions": {"CUDA": "13.0"}, "rows": rows}
    report |= {"seed": 7, "seconds": 60, "ceilings": ceilings}
    _command.publish(report, tmp_path)

    assert sorted(file.name for file in tmp_path.iterdir()) == ["hopper.json", "hopper.svg"]
    assert json.loads((tmp_path / "hopper.json").read_text()) == report
    words = {
        text.strip() for text in ElementTree.parse(tmp_path / "hopper.svg").getroot().itertext()
    }
    assert {"GEMM, bf16 / cuBLAS", "2.00", "failed", "A <card> (hardware): CUDA 13.0"} <= words
    assert "| GEMM, bf16 | cuBLAS | 2.00 | 1.00 | 4.00 |" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "sees no NVIDIA GPU"),
        (["--rows", "conv", "gem"], "'gem' matches no row. There are: gemm, "),
        (["--out", "/dev/null/results"], "/dev/null/results"),
    ],
)
def test_what_stops_a_run_is_named_at_once(tmp_path, arguments, cause):
    done = command(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_the_package_has_all_that_nvcc_reads():
    folder = Path(_primitives.__file__).parent
    places = folder, andesite._library.path().parent.parent / "include"
    lines = (folder / "primitives.cu").read_text().splitlines()
    names = [line.split('"')[1] for line in lines if line.startswith('#include "')]
    assert len(names) > 2
    assert [name for name in names if not any((one / name).is_file() for one in places)] == []
