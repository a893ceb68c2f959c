"""ANDESITE_LAUNCH_LOG records the kernels that were launched, and no others."""

import os
import subprocess
from pathlib import Path


def run_driver_tests(log, tests):
    program = Path(os.environ["ANDESITE_TEST_PROGRAMS"]) / "runtime_driver"
    return subprocess.run(
        [os.environ["ANDESITE_TEST_SIMULATOR"], "--target", "gfx942", "--", program],
        env={"GTEST_FILTER": tests, "ANDESITE_TEST_TARGET": "gfx942", "ANDESITE_LAUNCH_LOG": log},
        capture_output=True,
        text=True,
        check=False,
    )


def test_each_process_adds_what_it_launched(tmp_path):
    for tests in ("*LaunchesEveryWorkgroup*", "*ReportsFailures*", "*ServesAThread*"):
        assert run_driver_tests(tmp_path / "log", tests).returncode == 0
    assert (tmp_path / "log").read_text().splitlines() == [
        "simulated\tgfx942:sramecc+:xnack-\tcount_from",
        "simulated\tgfx942:sramecc+:xnack-\treverse",
    ]


def test_a_log_that_cannot_be_written_is_an_error(tmp_path):
    done = run_driver_tests(tmp_path / "no folder" / "log", "*LaunchesEveryWorkgroup*")
    assert done.returncode == 1
    assert f"ANDESITE_LAUNCH_LOG: cannot write to {tmp_path}/no folder/log: No such" in done.stdout
