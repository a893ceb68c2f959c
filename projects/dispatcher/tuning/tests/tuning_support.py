"""What the tests of tuning share."""

import json
import os
import subprocess
from pathlib import Path

COMMAND = Path(os.environ["ANDESITE_TEST_COMMAND"])
SAMPLES = Path(__file__).parent
NO_GPU = {"HIP_VISIBLE_DEVICES": "-1", "CUDA_VISIBLE_DEVICES": "-1"}

# Each takes a file's clean text.
WAYS_TO_SAVE = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
}


def run(*command, env=NO_GPU):
    """Gives the command's report, with its standard error under `stderr`."""
    done = subprocess.run(
        [*command, "--json"], env=env, capture_output=True, text=True, errors="replace", check=False
    )
    assert done.stdout, done.stderr
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["ok"] else 1)
    return report | {"stderr": done.stderr}


def shapes_in(*arguments):
    report = run(COMMAND, "tune", "--dry-run", *arguments)
    assert report["ok"], report["error"]
    return [shape["problem"] for shape in report["shapes"]]
