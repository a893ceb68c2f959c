import os
import subprocess

import pytest

from andesite_forge.errors import ForgeError
from andesite_forge.installing.install import install
from andesite_forge.machine import SOURCE_DIR
from releases import publish, snapshot


@pytest.fixture
def forge(tmp_path):
    """Runs the real command, from a folder that is not the checkout."""

    def run(*arguments):
        command = [SOURCE_DIR / "build_tools" / "forge", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


@pytest.fixture
def fake_program(tmp_path, monkeypatch):
    """Puts a shell script in front of the program with that name."""
    folder = tmp_path / "fake programs"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)

    def add(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return add


@pytest.fixture
def source(tmp_path):
    return publish(tmp_path / "the packages")


@pytest.fixture
def prefix(tmp_path):
    return tmp_path / "new parent" / "the prefix"


@pytest.fixture
def refused(tmp_path, prefix):
    """Checks that an install fails with these words, and changes nothing anywhere."""

    def check(source, targets, says, **options):
        before = snapshot(tmp_path)
        with pytest.raises(ForgeError, match=says):
            install([str(source)], prefix, targets=targets, **options)
        assert snapshot(tmp_path) == before

    return check
