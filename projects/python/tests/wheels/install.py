"""Makes a build's wheels, and installs them beside the packages of the Python that runs this.

Usage: install.py BUILD FOLDER TARGET...    It fills FOLDER/dist and FOLDER/venv.
"""

import shutil
import subprocess
import sys
from pathlib import Path

PIP = ["-m", "pip", "--isolated", "--no-cache-dir", "--disable-pip-version-check"]


def main(build, folder, *slugs):
    dist, venv = Path(folder, "dist"), Path(folder, "venv")
    shutil.rmtree(folder, ignore_errors=True)
    # The tests' own packages would take most of the time.
    components = ["python", "runtime", "tools", "simulator", "development"]
    components += [f"device-{slug}" for slug in slugs]
    cpack = ["cpack", "-B", dist, "-D", "CPACK_ANDESITE_FORMATS=whl"]
    cpack += ["-D", f"CPACK_COMPONENTS_ALL={';'.join(components)}"]
    subprocess.run(cpack, cwd=build, check=True)

    create = [sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", venv]
    subprocess.run(create, check=True)
    install = [venv / "bin/python", "-I", *PIP, "install", "--no-index", "--find-links", dist]
    subprocess.run([*install, "andesite[device-all]"], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
