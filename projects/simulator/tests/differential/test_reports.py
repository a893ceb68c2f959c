"""The differential test can fail, and then says where and how to repeat it."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import differential
import pytest

SETUP = os.environ["ANDESITE_TEST_SETUP"]


def misread(monkeypatch, pattern, replacement):
    """Has the simulator run one instruction as another, by changing each before it gets there."""

    def check(case, level):
        case.compile([*case.device_command(level), "-S"], "planted.s")
        file = case.folder / "planted.s"
        text, count = re.subn(pattern, replacement, file.read_text())
        assert count > 0
        file.write_text(text)
        target = ["--target=amdgcn-amd-amdhsa", f"-mcpu={case.setup['processor']}"]
        assemble = [case.setup["compile"][0], *target, "-mcode-object-version=5", "-nostdlib"]
        differential.run(*assemble, "planted.s", "-o", "planted.co", cwd=case.folder)
        case.compare("planted.co")

    monkeypatch.setattr(differential.Case, "check", check)


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [("v_ashrrev_i32", "v_lshrrev_b32"), ("s_cselect_b32", "s_or_b32"), ("v_mul_f32", "v_add_f32")],
)
def test_a_planted_fault_is_found(monkeypatch, capsys, pattern, replacement):
    misread(monkeypatch, pattern, replacement)
    assert differential.main([SETUP, "--seeds", "0"]) == 1
    report = capsys.readouterr().out
    assert re.match(r"Seed 0 fails on gfx\w+ at -O3\.\n", report)
    assert report.endswith("0 of 1 programs agree with the host.\n")


def test_a_report_shows_the_line_and_a_command_that_runs(monkeypatch, capsys):
    misread(monkeypatch, "v_mul_f32", "v_add_f32")
    differential.main([SETUP, "--seeds", "0"])
    report = capsys.readouterr().out
    file, number, line = re.search(r"^(.*program\.hip):(\d+): (.*)", report, re.MULTILINE).groups()
    assert Path(file).read_text().splitlines()[int(number) - 1].strip() == line
    command = shlex.split(re.search(r"To repeat it: (.*)", report)[1])
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == "1 of 1 programs agree with the host.\n"


@pytest.mark.parametrize("seeds", ["3-1", "many"])
def test_no_seeds_are_no_pass(capsys, seeds):
    with pytest.raises(SystemExit):
        differential.main([SETUP, "--seeds", seeds])
    assert "--seeds" in capsys.readouterr().err
