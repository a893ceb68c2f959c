"""Runs a test on the simulator, and fails it unless its kernels ran.

Usage: judge_launches.py [FOLDER...] -- SIMULATOR [ARGUMENT...]
The test must launch some kernel, and every kernel of the code objects in the folders.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

# In a code object's metadata, which is MessagePack: the key, the head of a string, and its text.
_SYMBOL = re.compile(rb"\xa7\.symbol(?:[\xa0-\xbf]|\xd9.|\xda..)(.+?)\.kd", re.DOTALL)


def _kernels_in(folder: Path) -> set[str]:
    files = (file.read_bytes() for file in folder.glob("*.co"))
    return {symbol.decode() for data in files for symbol in _SYMBOL.findall(data)}


def _faults(launched: set[str], folders: Sequence[Path]) -> Iterator[str]:
    if not launched:
        yield "no kernel ran on the simulator"
    for folder in folders:
        library, kernels = folder.parent.name, _kernels_in(folder)
        if not kernels:
            yield f"{library} has no kernels in {folder}"
        elif idle := sorted(kernels - launched):
            names = " ".join(idle)
            yield f"{len(idle)} of the {len(kernels)} kernels of {library} never ran: {names}"


def main(arguments: Sequence[str]) -> int:
    split = arguments.index("--")
    simulator, *command = arguments[split + 1 :]
    with tempfile.TemporaryDirectory(prefix="andesite-") as scratch:
        file = Path(scratch, "statistics.json")
        status = subprocess.run([simulator, "--stats", str(file), *command], check=False).returncode
        if status != 0:
            return status if status > 0 else 128 - status
        launched = {kernel["name"] for kernel in json.loads(file.read_bytes())["kernels"]}
    faults = list(_faults(launched, [Path(folder) for folder in arguments[:split]]))
    for fault in faults:
        print(f"[  FAILED  ] {fault}")
    if not faults:
        print(f"[ LAUNCHED ] simulated, kernels: {len(launched)}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
