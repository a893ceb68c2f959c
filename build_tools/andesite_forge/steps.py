"""Runs long commands: progress on the screen, everything in a log, and the cause on failure."""

from __future__ import annotations

import re
import shlex
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from andesite_forge.errors import ForgeError

_FIRST_ERROR = re.compile(
    r"FAILED: |CMake Error|CPack Error|E: |ERROR: |The following tests FAILED"
    # When pip cannot reach its index, its error blames the requirement. Its last try says why.
    r"|WARNING: Retrying \(Retry\(total=0,"
)
_CAUSE_LINES = 40
_CAUSE_COLUMNS = 300


def say(text: str) -> None:
    print(text, flush=True)


class Progress:
    """A step's latest news: one line that is redrawn on a terminal, else a line now and then."""

    def __init__(self) -> None:
        self.news = ""
        self._start = time.monotonic()
        self._redraws = sys.stdout.isatty()
        self._screen = threading.Lock()

    def elapsed(self) -> str:
        minutes, seconds = divmod(round(time.monotonic() - self._start), 60)
        return f"{minutes}:{seconds:02}"

    def show(self, text: str, end: str = "\n") -> None:
        with self._screen:
            print("\r\033[K" if self._redraws else "", text, sep="", end=end, flush=True)

    def report_until(self, finished: threading.Event) -> None:
        while not finished.wait(0.25 if self._redraws else 30):
            line = f"    {self.elapsed()} {self.news}"
            if self._redraws:
                self.show(line[: shutil.get_terminal_size().columns - 1], end="")
            else:
                self.show(line)


@contextmanager
def step(title: str) -> Iterator[Progress]:
    say(f"==> {title}")
    progress, finished = Progress(), threading.Event()
    reporter = threading.Thread(target=progress.report_until, args=[finished], daemon=True)
    reporter.start()
    outcome = "failed after"
    try:
        yield progress
        outcome = "done in"
    finally:
        finished.set()
        reporter.join()
        progress.show(f"    {outcome} {progress.elapsed()}")


def _cause(lines: Sequence[str]) -> str:
    starts = (index for index, line in enumerate(lines) if _FIRST_ERROR.match(line))
    start = next(starts, max(0, len(lines) - _CAUSE_LINES))
    return "\n".join(line[:_CAUSE_COLUMNS] for line in lines[start : start + _CAUSE_LINES])


def run(
    title: str,
    command: Sequence[str | Path],
    log: Path,
    *,
    cwd: Path | None = None,
    echo: str | None = None,
    holding: Sequence[int] = (),
) -> None:
    """Runs one command as a step.

    Lines of its output that match `echo` are shown as they come. It inherits the file descriptors
    in `holding`.
    """
    words = [str(word) for word in command]
    log.parent.mkdir(parents=True, exist_ok=True)
    lines = []
    with step(title) as progress, log.open("w", encoding="utf-8", buffering=1) as record:
        record.write(f"$ {shlex.join(words)}\n")
        with subprocess.Popen(
            words,
            cwd=cwd,
            pass_fds=holding,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            try:
                for line in process.stdout or ():
                    record.write(line)
                    lines.append(line.rstrip())
                    progress.news = line.strip() or progress.news
                    if echo is not None and re.search(echo, line):
                        progress.show(line.rstrip())
            except BaseException:
                process.terminate()
                raise
        if process.returncode != 0:
            raise ForgeError(
                f"'{title}' failed with status {process.returncode}:\n\n{_cause(lines)}\n\n"
                f"The command and all its output are in {log}"
            )


def output_of(command: Sequence[str | Path], cwd: Path | None = None) -> str:
    """What a quick command prints."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    if done.returncode != 0:
        raise ForgeError(f"`{shlex.join(words)}` failed:\n{done.stderr.strip() or done.stdout}")
    return done.stdout
