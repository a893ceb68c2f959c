"""A copy of the build that has one pack and may be damaged, for the tests of the command."""

import json
import os
import shutil
import subprocess
from pathlib import Path

COMMAND = Path(os.environ["ANDESITE_TEST_COMMAND"])
LIBRARY = Path(os.environ["ANDESITE_TEST_LIBRARY"])
TARGET = os.environ["ANDESITE_TEST_TARGET"]
DEVICE = os.environ["ANDESITE_TEST_DEVICE"]
OTHER_DEVICE = "gfx1030" if DEVICE.startswith("gfx9") else "gfx906"
SLUG = os.environ["ANDESITE_TEST_SLUG"]
SMALL = ["--m", "24", "--n", "40", "--k", "16"]


class Installation:
    def __init__(self, prefix):
        self.command = prefix / "bin/andesite"
        self.command.parent.mkdir(parents=True)
        shutil.copy(COMMAND, self.command)
        self.libdir = (
            self.command.parent / os.path.relpath(LIBRARY.parent, COMMAND.parent)
        ).resolve()
        self.pack = self.libdir / "andesite" / SLUG
        shutil.copytree(LIBRARY.parent / "andesite" / SLUG, self.pack)
        self.library = Path(shutil.copy(LIBRARY, self.libdir / "libandesite.so.1"))
        # Where a portable build keeps the sanitizer's runtime.
        (self.libdir / "andesite-support").symlink_to(LIBRARY.parent / "andesite-support")
        self.manifest = json.loads((self.pack / "manifest.json").read_text())
        self.names = [kernel["name"] for kernel in self.manifest["kernels"]]

    def run(self, *arguments, gpu=DEVICE, simulator_options=(), stdout=subprocess.PIPE):
        simulator = [
            os.environ["ANDESITE_TEST_SIMULATOR"],
            "--target",
            gpu,
            *simulator_options,
            "--",
        ]
        return subprocess.run(
            [*(simulator if gpu else []), self.command, *arguments],
            env={"HIP_VISIBLE_DEVICES": "-1", "CUDA_VISIBLE_DEVICES": "-1"} if gpu is None else {},
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            check=False,
        )

    def report(self, *arguments, **options):
        result = self.run(*arguments, "--json", **options)
        report = json.loads(result.stdout)
        assert result.returncode == (0 if report["ok"] else 1)
        assert result.stderr == ("" if report["ok"] else f"andesite: {report['error']}\n")
        return report

    def repack(self, build_id=None, kernels=None):
        scratch = self.command.parent
        (scratch / "id").write_text(build_id or self.manifest["build_id"])
        (scratch / "index").write_text(json.dumps(kernels or self.manifest["kernels"]))
        options = ["--target", TARGET, "--build-id", "id", "--index", "index", "--out", self.pack]
        subprocess.run(
            [os.environ["ANDESITE_TEST_PACK_TOOL"], *options, *self.pack.glob("*.co")],
            cwd=scratch,
            check=True,
        )

    def keep_only(self, *starts):
        """Cuts the pack down to the code objects whose names start so."""
        for path in self.pack.glob("*.co"):
            if not path.name.startswith(starts):
                path.unlink()
        self.repack(kernels=[k for k in self.manifest["kernels"] if k["object"].startswith(starts)])
