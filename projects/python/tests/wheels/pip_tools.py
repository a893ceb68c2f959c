"""Fresh environments, which no setting of the user's pip reaches."""

import os
import subprocess
import sys
from pathlib import Path

from install import PIP

from andesite_forge.build import BuildTree
from andesite_targets import processors

BUILD = BuildTree(Path(os.environ["ANDESITE_TEST_BUILD_DIR"]))
SIMULATED = next(target for target in BUILD.targets() if target.processor.vendor == "amd")


def run(*command, env=None, fails=False, **options):
    """Returns stdout and stderr together, having checked the exit status."""
    done = subprocess.run(
        [str(word) for word in command],
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        **options,
    )
    assert (done.returncode != 0) == fails, f"{command}: {done.returncode}\n{done.stdout[-6000:]}"
    return done.stdout


class Venv:
    def __init__(self, folder, python=sys.executable, *options):
        run(python, "-m", "venv", "--without-pip", *options, folder)
        self.folder, self.python = folder, folder / "bin/python"

    def pip(self, *arguments, env=None, **options):
        env = {"PIP_CONFIG_FILE": os.devnull, "no_proxy": "127.0.0.1"} | (env or {})
        return run(sys.executable, *PIP, "--python", self.python, *arguments, env=env, **options)

    def files(self):
        return [path for path in self.folder.glob("lib/*/site-packages/**/*") if path.is_file()]

    def packs(self):
        return {path.parent.name for path in self.files() if path.name == "manifest.json"}

    def simulate(self, *command):
        """With only this environment's programs on the path."""
        members = (
            each for each in processors().values() if each.generic == SIMULATED.processor.name
        )
        device = SIMULATED._replace(processor=next(members, SIMULATED.processor))
        env = {"PATH": self.folder / "bin"}
        return run("andesite-sim", "--target", device, "--", *command, env=env, cwd=self.folder)
