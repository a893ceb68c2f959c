"""A spec that its target cannot run does not compile, and the one error names the broken rule."""

import os
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest

LINES = Path(__file__).with_name("broken_specs.txt").read_text().splitlines()
PROCESSOR = os.environ["ANDESITE_PROCESSOR"]


def batches():
    """Specs share a compile, which is mostly headers. A compile tells of each rule only once."""
    seen, found = Counter(), defaultdict(dict)
    for rule, target, name in (line.split() for line in LINES if not line.startswith("#")):
        if target == PROCESSOR:
            found[seen[rule]][rule] = name
            seen[rule] += 1
    return list(found.values())


def line_in_source(error):
    """Where the instantiation began, in clang's words or nvcc's."""
    places = re.findall(r"kernel\.hip:(\d+):\d+: note|line (\d+) of \S*kernel\.hip", error)
    return int("".join(places[-1]))


@pytest.mark.parametrize("names", batches())
def test_the_compiler_names_the_rule(compile_command, names):
    command = compile_command(*names.values())
    command += [] if PROCESSOR.startswith("sm_") else ["-ferror-limit=0"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode != 0
    errors = sorted(re.split(r"\berror:", result.stderr)[1:], key=line_in_source)
    named = [set(re.findall(r"Rule::(\w+)", error)) - {"none"} for error in errors]
    assert named == [{rule} for rule in names], result.stderr
