"""What a user pays to compile reduce, scan and sort for int32, host and device code together.

`ctest -V -R compile_time` shows the figure.
"""

import os
import subprocess
from pathlib import Path

MOST_SECONDS = 3.7


def cost_of(command):
    with subprocess.Popen(command) as compiler:
        _, status, usage = os.wait4(compiler.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def test_three_algorithms(tmp_path, capsys):
    command = Path(os.environ["ANDESITE_SINGLE_SOURCE_COMMAND"]).read_text().split(";")
    command += ["-c", Path(__file__).with_name("three_algorithms.hip"), "-o", tmp_path / "three.o"]
    # Other work on the machine can only add to a time.
    for _ in range(4):
        seconds, megabytes = cost_of(command)
        if seconds <= MOST_SECONDS:
            break
    with capsys.disabled():
        print(f"\nreduce, scan and sort: {seconds:.2f} s, {megabytes:.0f} MB")
    assert seconds <= MOST_SECONDS
