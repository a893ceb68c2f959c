"""A spec that its target cannot run does not compile, and the one error names the broken rule."""

import os
import re
import subprocess
from pathlib import Path

import pytest

LINES = Path(__file__).with_name("broken_specs.txt").read_text().splitlines()
CASES = [
    pytest.param(rule, name, id=rule)
    for rule, target, name in (line.split() for line in LINES if not line.startswith("#"))
    if target == os.environ["ANDESITE_PROCESSOR"]
]


@pytest.mark.parametrize(("rule", "name"), CASES)
def test_the_compiler_names_the_rule(compile_command, rule, name):
    result = subprocess.run(compile_command(name), capture_output=True, text=True, check=False)
    assert result.returncode != 0
    assert set(re.findall(r"Rule::(\w+)", result.stderr)) - {"none"} == {rule}, result.stderr
    assert len(re.findall(r"\berror:", result.stderr)) == 1, result.stderr
