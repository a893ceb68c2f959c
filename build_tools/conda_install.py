"""Installs packages of conda-forge into a prefix. forge runs it in the Python that has py-rattler.

Usage: conda_install.py PREFIX SPEC...
"""

import asyncio
import sys

import rattler


async def install(prefix: str, specs: list[str]) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
    print(f"installing {len(records)} packages", flush=True)
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2:]))
