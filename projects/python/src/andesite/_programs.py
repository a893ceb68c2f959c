"""The console scripts. Each becomes the program of its name that the wheel carries."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def _become(name: str) -> NoReturn:
    program = Path(__file__).parent / "_native" / "bin" / name
    # Python ignores these, and so would the program: `andesite list | head` would not end it.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execv(program, [str(program), *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"{name}: cannot run {program}: {error.strerror}. Install the wheel again.")


def andesite() -> NoReturn:
    _become("andesite")


def andesite_sim() -> NoReturn:
    _become("andesite-sim")
