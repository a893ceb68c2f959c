"""Installs packages of conda-forge into a prefix. forge runs it in the Python that has py-rattler.

Usage: conda_install.py CACHE PREFIX SPEC...
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(cache: Path, prefix: str, specs: list[str]) -> None:
    print("choosing versions", flush=True)
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "lists"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    for record in records:
        print(record.file_name)
    megabytes = sum(record.size or 0 for record in records) / 1e6
    print(f"fetching and unpacking {len(records)} packages, {megabytes:.0f} MB", flush=True)
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)


def main() -> int:
    try:
        asyncio.run(install(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
    except Exception as error:  # rattler's errors have no base of their own
        print(f"ERROR: {type(error).__name__}: {error}", flush=True)
        return 1
    return 0


if __name__ == "__main__":
    # A thread of rattler's may still be leaving Python, and aborts the process if Python has ended.
    os._exit(main())
