"""The baseline's file, and what a lane makes of it, with a made-up simulator."""

import json
import shutil
from fnmatch import fnmatchcase

import pytest

from andesite_forge import baseline, lanes, measuring, records
from andesite_forge.baseline import Baseline
from andesite_forge.errors import ForgeError
from andesite_forge.machine import SOURCE_DIR
from andesite_forge.results import Figures, Result, Shard
from andesite_targets import parse_list, processors

SAMPLE = SOURCE_DIR / "projects/simulator/tests/statistics/statistics_v1.json"
MAIN = Figures("gemm main", 0, 0, 1, 2, 512, 8, 10, 0, 1)  # as the sample has them


def test_figures_come_from_the_simulators_file():
    assert measuring.read(SAMPLE, {"lds_store_4": "gemm main", "absent": "other"}) == [MAIN]


def test_the_checked_in_baseline_has_every_amd_target_and_is_as_forge_writes_it(tmp_path):
    known = baseline.read(baseline.SOURCE)
    assert known.follows
    assert {*known.figures} == {name for name, row in processors().items() if row.vendor == "amd"}
    for name, rows in known.figures.items():
        for pattern in known.follows:
            assert any(fnmatchcase(row.kernel, pattern) for row in rows), (name, pattern)
    baseline.write(tmp_path / "again", known)
    assert (tmp_path / "again").read_text() == baseline.SOURCE.read_text()


def test_equal_targets_share_a_row(tmp_path):
    figures = {"gfx900": [MAIN], "gfx942": [MAIN._replace(lines=700)], "gfx1201": [MAIN]}
    baseline.write(tmp_path / "file", Baseline(["gemm*"], figures))
    assert baseline.read(tmp_path / "file") == (["gemm*"], figures)
    assert (
        '  "gemm main": [\n'
        '   [0, 0, 1, 2, 512, 8, 10, 0,   1, "gfx900 gfx1201"],\n'
        '   [0, 0, 1, 2, 512, 8, 10, 0, 700, "gfx942"]\n'
    ) in (tmp_path / "file").read_text()


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('"format": 1', '"format": 2', "has format 2"),
        ('"spills", ', "", "its columns are not spills, "),
        ("[0, 0, ", "[0, ", "gemm main has the row"),
        ("[0, 0, ", '[0, "0", ', "gemm main has the row"),
        ("gfx942", "gfx943", "gfx943"),
        ("gfx942", "gfx942 gfx942", "two rows for gfx942"),
        ('"kernels"', "<<<<<<<", "is damaged"),
    ],
)
def test_a_damaged_baseline_is_named(tmp_path, old, new, says):
    file = tmp_path / "file"
    baseline.write(file, Baseline(["gemm*"], {"gfx942": [MAIN]}))
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(ForgeError, match=says):
        baseline.read(file)


@pytest.mark.parametrize("target", ["sm_90a", "gfx942:xnack+"])
def test_the_command_refuses_a_target_that_has_no_row(forge, target):
    done = forge("baseline", "--targets", target)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"not for {target}" in done.stderr


@pytest.fixture
def lane(tmp_path):
    """Runs one whose simulator gives the sample's statistics."""
    prefix, out = tmp_path / "prefix", tmp_path / "out"
    tests = prefix / "libexec/andesite"
    for folder in (tests / "lists/any", prefix / "bin"):
        folder.mkdir(parents=True)
    shutil.copy(SOURCE_DIR / "cmake/AndesiteGpuTests.cmake", tests / "CTestTestfile.cmake")

    def run(
        rows, target="gfx942", *, device="gfx942", follows="gemm*", status=0, more="", **choice
    ):
        [parsed] = parse_list(target)
        pack = prefix / "lib/andesite" / parsed.slug
        pack.mkdir(parents=True)
        kernel = {"name": "gemm main", "symbol": "lds_store_4", "spills": 0}
        kernel |= {"vector_registers": 2, "scalar_registers": 9}
        (pack / "manifest.json").write_text(json.dumps({"kernels": [kernel]}))
        origin = "hardware" if choice.get("hardware") else "simulated"
        (tests / "lists/any/tests.cmake").write_text(
            "".join(
                f"andesite_gpu_test(a.{name} TARGET {target} TIMEOUT 60 LABELS quick {parsed.slug}"
                f" SIMULATOR env COMMAND sh -c"
                f" [[echo '{origin}\t{device}\tlds_store_4' > \"$ANDESITE_LAUNCH_LOG\"]])\n"
                for name in ("one", "two")
            )
            + more
        )
        simulator = prefix / "bin/andesite-sim"
        script = f'test "$2" = {device} && cp "{SAMPLE}" "$6" && echo its words && exit {status}'
        simulator.write_text(f"#!/bin/sh\n{script}\n")
        simulator.chmod(0o755)
        if rows is not None:
            figures = {parsed.processor.name: rows, "gfx950": [MAIN._replace(conflicts=99)]}
            baseline.write(tests / baseline.FILE_NAME, Baseline([follows], figures))
        lanes.run(prefix, tests, lanes.Choice("quick", [parsed], compares=True, **choice), out)
        return records.read(out / "result.json", Result).targets[0]

    return run


@pytest.mark.parametrize(
    ("target", "device"),
    [("gfx942", "gfx942"), ("gfx942:xnack+", "gfx942:xnack+"), ("gfx11-generic", "gfx1100")],
)
def test_a_lane_records_both_sides(lane, target, device):
    recorded = lane([MAIN], target, device=device)
    assert recorded.statistics == recorded.baseline == (MAIN,)


def test_the_test_that_verifies_the_pack_takes_the_figures_too(lane):
    script = f'test "$*" = "--threads 1 --stats $4 -- verify" && cp "{SAMPLE}" "$4"'
    verify = "andesite_gpu_test(dispatcher.verify.gfx942 TARGET gfx942 TIMEOUT 60"
    verify += f" LABELS quick gfx942 SIMULATOR sh -c [[{script}]] sh -- COMMAND verify)"
    # A run of its own would fail.
    assert lane([MAIN], status=1, more=verify).statistics == (MAIN,)


def test_other_changes_are_only_shown(lane, capsys):
    lane([MAIN._replace(conflicts=5, occupancy=10, instructions=9)])
    shown = "conflicts from 5 to 1, occupancy from 10 to 8, instructions from 9 to 10"
    assert f"\ngfx942: gemm main: {shown}\n" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("rows", "says"),
    [
        ([MAIN._replace(conflicts=0, lines=2)], "gemm main: conflicts from 0 to 1\n"),
        ([MAIN._replace(spills=-1)], "gemm main: spills from -1 to 0\n"),
        ([MAIN._replace(scratch_bytes=-4)], "gemm main: scratch_bytes from -4 to 0\n"),
        ([], "gemm main: not in the baseline\n"),
        ([MAIN, MAIN._replace(kernel="gemm gone")], "gemm gone: in the baseline, but not measured"),
    ],
)
def test_what_fails_a_lane(lane, rows, says):
    with pytest.raises(ForgeError, match=f"gfx942: {says}") as raised:
        lane(rows)
    assert "forge baseline --targets gfx942\n" in str(raised.value)


@pytest.mark.parametrize(
    ("options", "says"),
    [({"status": 1}, "its words"), ({"follows": "sort*"}, "gfx942 has no such kernel")],
)
def test_a_measurement_that_fails_is_a_failed_test(lane, tmp_path, options, says):
    with pytest.raises(ForgeError, match=r"dispatcher\.statistics\.gfx942 failed"):
        lane([MAIN], **options)
    assert says in records.read(tmp_path / "out/result.json", Result).tests[-1].output


@pytest.mark.parametrize(
    ("rows", "choice"),
    [(None, {}), ([], {"shard": Shard(2, 2)}), ([], {"hardware": parse_list("gfx942")})],
    ids=["packages without a baseline", "a later shard", "hardware"],
)
def test_what_is_not_compared(lane, rows, choice):
    assert lane(rows, status=1, **choice).statistics == ()
