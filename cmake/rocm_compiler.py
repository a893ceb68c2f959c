"""Finds an installed ROCm's clang++, if it suits. CMake and forge both ask here.

Usage: rocm_compiler.py [TARGET...], by default gfx942
Prints the compiler's path, or nothing; and on standard error, why a ROCm was passed over.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

_PROBE = """
#if __clang_major__ < 22
#error "the kernels need clang 22 or later"
#endif
#include <cstdint>
extern "C" __attribute__((global)) void probe(std::int32_t* out) { *out = 1; }
"""


def _objection(compiler: Path, target: str) -> str | None:
    """Why the compiler cannot compile and link a kernel for the target."""
    command = [str(compiler), "-x", "hip", "-std=c++20", "-nogpuinc", "-nogpulib", "-c"]
    command += ["--offload-device-only", "--no-gpu-bundle-output", f"--offload-arch={target}"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.hip").write_text(_PROBE, encoding="utf-8")
        command += ["probe.hip", "-o", "probe.co"]
        try:
            done = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
            )
        except OSError as error:
            return str(error)
        if done.returncode == 0 and Path(folder, "probe.co").exists():
            return None
    lines = [*done.stderr.splitlines(), "it made no code object"]
    return f"for {target}: {next((line for line in lines if 'error' in line), lines[0])}"


def _compilers() -> Iterator[Path]:
    named = os.environ.get("ROCM_PATH")
    root = Path(named or "/opt/rocm").absolute()
    places = [root / folder / "clang++" for folder in ("llvm/bin", "lib/llvm/bin")]
    if compiler := next(filter(Path.exists, places), None):
        yield compiler
    elif named:
        print(f"Not using ROCM_PATH: there is no {places[0]}", file=sys.stderr)


def main(targets: Sequence[str]) -> None:
    for compiler in _compilers():
        objections = (_objection(compiler, target) for target in targets)
        if objection := next(filter(None, objections), None):
            print(f"Not using {compiler}, which fails {objection}", file=sys.stderr)
        else:
            print(compiler)


if __name__ == "__main__":
    main(sys.argv[1:] or ["gfx942"])
