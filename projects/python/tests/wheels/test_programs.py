"""The console scripts, over shell scripts that stand in for the programs."""

import shutil
import signal
import subprocess
import sys

import pytest

from andesite_forge.machine import SOURCE_DIR


@pytest.fixture
def script(tmp_path):
    shutil.copy(SOURCE_DIR / "projects/python/src/andesite/_programs.py", tmp_path)
    (tmp_path / "_native/bin").mkdir(parents=True)

    def run(name, text, *arguments):
        if text:
            (tmp_path / "_native/bin" / name).write_text(f"#!/bin/sh\n{text}\n")
            (tmp_path / "_native/bin" / name).chmod(0o755)
        code = f"import _programs; _programs.{name.replace('-', '_')}()"
        command = [sys.executable, "-c", code, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)

    return run


@pytest.mark.parametrize("name", ["andesite", "andesite-sim"])
def test_arguments_and_status_pass_unchanged(script, name):
    done = script(name, "printf '%s|' \"$@\"; exit 7", "--", "a b", "", b"\xff")
    assert (done.returncode, done.stdout) == (7, b"--|a b||\xff|")


def test_a_closed_pipe_ends_the_program(script):
    assert script("andesite", "kill -PIPE $$").returncode == -signal.SIGPIPE


def test_a_missing_program_is_named(script):
    done = script("andesite-sim", None)
    assert done.returncode == 1
    assert b"_native/bin/andesite-sim: No such file or directory" in done.stderr
    assert b"Traceback" not in done.stderr
