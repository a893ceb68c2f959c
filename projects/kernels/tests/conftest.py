import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def compile_command(tmp_path):
    """Gives the command with which the build would compile specs to assembly, in kernel.s."""

    def command_for(*names):
        source, printer = tmp_path / "kernel.hip", os.environ["ANDESITE_PRINT_SOURCE"]
        source.write_bytes(b"".join(subprocess.check_output([printer, name]) for name in names))
        command = Path(os.environ["ANDESITE_DEVICE_COMMAND"]).read_text().split(";")
        mode = "-ptx" if os.environ["ANDESITE_PROCESSOR"].startswith("sm_") else "-S"
        return [*command, mode, source, "-o", tmp_path / "kernel.s"]

    return command_for
