"""What the tests of tuning share."""

import json
import os
import re
import subprocess
from pathlib import Path

COMMAND = Path(os.environ["ANDESITE_TEST_COMMAND"])
SAMPLES = Path(__file__).parent
NO_GPU = {"HIP_VISIBLE_DEVICES": "-1", "CUDA_VISIBLE_DEVICES": "-1"}

# The options of the problems in each OPERATION_calls_v1.jsonl.
CALLS = {
    "conv": [
        "--batch 1 --in-channels 8 --out-channels 16 --input 6 --filter 3 --dtype f16 "
        "--epilogue bias,clamp",
        "--direction backward_data --batch 2 --in-channels 6 --out-channels 4 --groups 2 "
        "--input 4x5x9 --filter 1x2x3 --stride 1x1x2 --dilation 1x2x1 --padding 0x1x0:2 "
        "--dtype bf16 --out-dtype f32 --layout channels_first,channels_last,channels_first "
        "--epilogue residual,relu",
    ],
    "attention": [
        "--queries 20,2x1 --keys 40 --heads 4 --kv-heads 2 --head-dim 64 --dtype f16",
        "--queries 5 --keys 20 --heads 2 --kv-heads 1 --head-dim 32 --v-dim 16 --layout vectorized "
        "--table indptr --dtype f8_e4m3 --descale page --mask top_left --window 7 --sink-keys 2 "
        "--soft-cap 30 --bias --sinks --lse",
    ],
}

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
    report = run(COMMAND, "tune", *arguments, "--dry-run")
    assert report["ok"], report["error"]
    return [shape["problem"] for shape in report["shapes"]]


def complaint(path, *options):
    report = run(COMMAND, "tune", "--dry-run", path, *options)
    assert not report["ok"]
    return report["error"].replace(str(path), "FILE")


def explain_with(env, usual, options, operation="gemm"):
    """`usual` has options with their values, for those that `options` leaves out."""
    words = options.split()
    pairs = re.findall(r"(\S+) (\S+)", f"{usual} --target gfx942 --compute-units 304")
    words += [word for pair in pairs if pair[0] not in words for word in pair]
    report = run(COMMAND, "explain", operation, *words, env=NO_GPU | env)
    assert report["ok"], report["error"]
    return report


def line_of(report):
    return report["record"] and int(re.search(r", line (\d+)", report["record"]["origin"])[1])
