"""The main() of GPU tests is green only if tests ran and passed on the right device."""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("target", "tests", "status", "words"),
    [
        ("gfx942", "*Passes", 0, "[  DEVICE  ] simulated: "),
        ("gfx942", "*Passes:*Fails", 1, "1 FAILED TEST"),
        ("gfx942", "*Passes:*Skips", 1, "a skipped test is not a pass"),
        ("gfx942", "Misspelt", 1, "no test ran"),
        ("gfx950", "*Passes", 1, "the tests are for gfx950, but the GPU is gfx942:"),
        ("gfx942:xnack+", "*Passes", 1, "the tests are for gfx942:xnack+, but"),
        (None, "*Passes", 1, "set ANDESITE_TEST_TARGET"),
    ],
)
def test_outcome(target, tests, status, words):
    program = Path(os.environ["ANDESITE_TEST_PROGRAMS"]) / "runtime_outcomes"
    result = subprocess.run(
        [os.environ["ANDESITE_TEST_SIMULATOR"], "--target", "gfx942", "--", program],
        env={"GTEST_FILTER": tests} | ({"ANDESITE_TEST_TARGET": target} if target else {}),
        capture_output=True,
        text=True,
        check=False,
    )
    assert words in result.stdout
    assert result.returncode == status
