"""Runs the suite's program under the simulator, as its users would."""

import os
import resource
import subprocess

PROGRAM = os.environ["ANDESITE_TEST_PROGRAM"]
HIPCC_TARGETS = os.environ["ANDESITE_TEST_TARGETS"].split(",")

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def simulate(target, *arguments, options=(), text=True):
    """Always with `--check races`."""
    command = [os.environ["ANDESITE_TEST_SIMULATOR"], "--target", target]
    command += ["--check", "races", *options]
    command += ["--", PROGRAM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=text, check=False)
