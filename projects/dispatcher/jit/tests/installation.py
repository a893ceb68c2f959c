"""A copy of the build that a test may damage, and a compiler that it may watch."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

COMMAND = Path(os.environ["ANDESITE_TEST_COMMAND"])
LIBRARY = Path(os.environ["ANDESITE_TEST_LIBRARY"])
HEADERS = Path(os.environ["ANDESITE_TEST_HEADERS"])
SAMPLES = Path(__file__).with_name("samples")

# The tests that compile nothing have none of these.
TARGET, SLUG, DEVICE, COMPILER, SIMULATOR = (
    os.environ.get(f"ANDESITE_TEST_{name}", "")
    for name in ("TARGET", "SLUG", "DEVICE", "COMPILER", "SIMULATOR")
)

# Whole loads of any type, and whole tiles of few kernels.
SIZES = ["-m", "80", "-n", "112", "-k", "144"]


def fields_of(name):
    return dict(part.split("-") for part in name.split(".")[2:])


def changed(name, **fields):
    parts = (f"{tag}-{value}" for tag, value in (fields_of(name) | fields).items())
    return ".".join([*name.split(".")[:2], *parts])


class Installation:
    """The build tree itself, until move() is called. Its home, cache and /tmp are in `folder`."""

    def __init__(self, folder):
        self.folder = folder
        self.prefix = COMMAND.parents[1]
        self.cache = folder / "cache"
        self.scratch = folder / "tmp"
        self.scratch.mkdir()
        kept = ("PATH", "ASAN_OPTIONS", "CUDA_PATH", "ANDESITE_HIP_FLAGS", "ANDESITE_CUDA_FLAGS")
        self.env = {name: os.environ[name] for name in kept if name in os.environ} | {
            "ANDESITE_CACHE_DIR": self.cache,
            "ANDESITE_CUDA_COMPILER": COMPILER,
            "ANDESITE_HIP_COMPILER": COMPILER,
            "ANDESITE_TUNING_RECORD": "none",
            "HOME": folder / "home",
            "TMPDIR": self.scratch,
        }

    def own(self, built):
        return self.prefix / built.relative_to(COMMAND.parents[1])

    @property
    def headers(self):
        return self.own(HEADERS) / "andesite"

    @property
    def packs(self):
        return self.own(LIBRARY.parent) / "andesite"

    def move(self):
        self.prefix = self.folder / "moved 'here' $now"
        shutil.copytree(HEADERS / "andesite", self.headers)
        self.packs.mkdir(parents=True)
        (self.packs / SLUG).symlink_to(LIBRARY.parent / "andesite" / SLUG)
        self.packs.with_name("andesite-support").symlink_to(LIBRARY.parent / "andesite-support")
        shutil.copy(LIBRARY, self.packs.with_name("libandesite.so.1"))
        self.own(COMMAND).parent.mkdir()
        shutil.copy(COMMAND, self.own(COMMAND))

    def shipped(self):
        kernels = json.loads((self.packs / SLUG / "manifest.json").read_text())["kernels"]
        return {kernel["name"]: kernel for kernel in kernels}

    def entries(self):
        return sorted(path for path in self.cache.rglob("*") if path.is_file())

    def start(self, *arguments, simulator=None, **options):
        if simulator is None:
            launcher, hidden = [], {"HIP_VISIBLE_DEVICES": "-1", "CUDA_VISIBLE_DEVICES": "-1"}
        else:
            launcher, hidden = [SIMULATOR, "--target", DEVICE, *simulator, "--"], {}
        return subprocess.Popen(
            [*launcher, self.own(COMMAND), *arguments],
            cwd=self.folder,
            env=self.env | hidden,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def report(self, *arguments, **options):
        return report_of(self.start(*arguments, "--json", **options))

    def gen(self, *arguments, target="gfx942"):
        return self.report("gen", "--target", target, *arguments)

    def pack(self, *specs, target=TARGET):
        return self.gen("--pack", "packs", "--force", *specs, target=target)

    def bench(self, *arguments, simulator=(), **options):
        """It succeeds only if the product matches the host's reference."""
        return self.report("bench", *SIZES, *arguments, simulator=simulator, **options)

    def write(self, contents, name="specs.json"):
        if not isinstance(contents, bytes):
            text = contents if isinstance(contents, str) else json.dumps(contents, indent=1)
            contents = text.encode()
        (self.folder / name).write_bytes(contents)
        return name


def report_of(process):
    output, errors = process.communicate(timeout=1200)
    assert output, errors
    report = json.loads(output)
    assert process.returncode == (0 if report["ok"] else 1)
    assert errors == ("" if report["ok"] else f"andesite: {report['error']}\n")
    return report


def succeeded(report):
    assert report["error"] is None
    return report


def names_in(report):
    return [kernel["name"] for kernel in succeeded(report)["kernels"]]


class StandIn:
    """A compiler that takes no time: whatever it is given, it delivers one code object."""

    def __init__(self, path, code_object):
        self.path = path
        self.code_object = code_object
        self.log = path.with_name(f"{path.name}.log")
        self.version = path.with_name(f"{path.name}.version")
        path.parent.mkdir(parents=True, exist_ok=True)
        self.log.touch()
        self.version.write_text("clang version 22.1.0\n")
        self.first("")

    def first(self, commands):
        """They run before it delivers, with the output's name in $out."""
        log, version, code_object = map(
            shlex.quote, map(str, (self.log, self.version, self.code_object))
        )
        self.path.write_text(f"""#!/bin/sh
            PATH=/usr/bin:/bin
            [ "$1" = --version ] && exec cat {version}
            for out; do :; done
            echo "$$ $*" >> {log}
            {commands}
            cp {code_object} "$out"
        """)
        self.path.chmod(0o755)

    def calls(self):
        """Each is its process id, and then its arguments."""
        return self.log.read_text().splitlines()
