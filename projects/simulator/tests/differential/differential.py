"""Compiles random programs for a GPU and for the host, and compares their results bit for bit."""

import argparse
import fcntl
import itertools
import shlex
import subprocess
import sys
from pathlib import Path

from operands import CELL_BYTES, inputs
from programs import program_of

HERE = Path(__file__).resolve().parent
LEVELS = ("O3", "O0", "O1", "Os", "O2")
BLOCK, GROUPS = 96, 16
COMMON_FLAGS = ["-w", "-ffp-contract=off", "-fno-strict-aliasing", f"-I{HERE}"]
# A trap on the host would show that a program has undefined behaviour after all.
HOST_FLAGS = [
    *("-x", "c++", "-std=c++20", "-O0", "-fPIC", "-fno-math-errno"),
    *("-fsanitize=undefined", "-fno-sanitize=function", "-fsanitize-trap=undefined"),
]
# A kernel that calls through a pointer would ask for host calls, and for too small a stack.
DEVICE_FLAGS = [
    *("-Xclang=-default-function-attr", "-Xclang=amdgpu-no-hostcall-ptr"),
    "-mllvm=-amdgpu-assume-external-call-stack-size=16384",
]

# The ways round two faults of clang that docs/compilers.md lists.
# Only a few seeds meet the second.
UNOPTIMIZED_FLAGS = ["-mllvm=-amdgpu-spill-sgpr-to-vgpr=0"]
WITHOUT_TRUE16 = ["-Xclang=-target-feature", "-Xclang=-real-true16"]
SEEDS_THAT_LOSE_A_HALF = {5}


class Disagreement(Exception):
    pass


def run(*command, cwd):
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=cwd, capture_output=True, check=False)
    if done.returncode != 0:
        errors = done.stderr.decode(errors="replace")[:3000]
        raise Disagreement(f"{shlex.join(words)}\nended with {done.returncode}:\n{errors}")
    return done.stdout


class Case:
    """The program of one seed, with its files and the host's results."""

    def __init__(self, setup, seed):
        self.setup = setup
        self.seed = seed
        self.program = program_of(seed)
        self.folder = Path(setup["folder"]) / str(seed)
        self.folder.mkdir(parents=True, exist_ok=True)
        # The tests of all targets share these files, and may run at the same time.
        with (self.folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.renew("program.hip", self.program.source.encode())
            self.renew("inputs", inputs(self.program.flushes))
            self.compile([setup["compile"][0], *HOST_FLAGS], "host.o")
            run(setup["link"], "-shared", "host.o", "-lm", "-o", "host.so", cwd=self.folder)
            self.wanted = self.launch("./host.so")

    def renew(self, name, contents):
        file = self.folder / name
        if not file.exists() or file.read_bytes() != contents:
            file.write_bytes(contents)

    def compile(self, command, output):
        words = [*self.setup["launcher"], *command, *COMMON_FLAGS]
        run(*words, "-c", "program.hip", "-o", output, cwd=self.folder)

    def launch(self, code, *before):
        script = [sys.executable, "-S", HERE / "launch.py"]
        shape = (self.program.cells, BLOCK, GROUPS)
        return run(*before, *script, code, "inputs", *shape, cwd=self.folder)

    def device_command(self, level):
        flags = [f"-{level}", *DEVICE_FLAGS]
        if level == "O0":
            flags += UNOPTIMIZED_FLAGS
        if self.seed in SEEDS_THAT_LOSE_A_HALF:
            flags += WITHOUT_TRUE16
        if self.program.flushes:
            flags.append("-fgpu-flush-denormals-to-zero")
        if self.setup["architecture"].startswith("rdna") and self.seed % 3 == 2:
            flags.append("-mwavefrontsize64")
        return [*self.setup["compile"], *flags]

    def compare(self, code):
        simulator = [self.setup["simulator"], "--target", self.setup["processor"]]
        got = self.launch(code, *simulator, "--threads", 1, "--instruction-limit", 10**7, "--")
        if got == self.wanted:
            return
        for cell in range(self.program.cells):
            for lane in range(BLOCK * GROUPS):
                start = (lane * self.program.cells + cell) * CELL_BYTES
                ours, theirs = (data[start : start + CELL_BYTES] for data in (got, self.wanted))
                if ours != theirs:
                    raise Disagreement(
                        f"{self.place_of(cell)}\nIn thread {lane}, {code} gives "
                        f"{int.from_bytes(ours, 'little'):#x}, and the host "
                        f"{int.from_bytes(theirs, 'little'):#x}."
                    )
        raise Disagreement(f"{code} gives {len(got)} bytes of results")

    def place_of(self, cell):
        lines = enumerate(self.program.source.splitlines(), 1)
        number, line = next(pair for pair in lines if f"see(out + {cell}," in pair[1])
        return f"{self.folder}/program.hip:{number}: {line.strip()}"

    def check(self, level):
        code = f"{self.setup['name']}-{level}.co"
        self.compile(self.device_command(level), code)
        self.compare(code)


def read_setup(path):
    """CMakeLists.txt writes this file."""
    setup = dict(line.split("=", 1) for line in Path(path).read_text(encoding="utf-8").splitlines())
    lists = {
        key: [word for word in setup[key].split(";") if word] for key in ("launcher", "compile")
    }
    return setup | lists | {"path": Path(path).resolve(), "name": Path(path).stem}


def failures(setup, seed, levels):
    """Yields a report for each level at which the seed fails."""
    case = None
    for level in levels:
        try:
            case = case or Case(setup, seed)
            case.check(level)
        except Disagreement as cause:
            command = [sys.executable, __file__, setup["path"], "--seeds", seed, "--levels", level]
            yield (
                f"Seed {seed} fails on {setup['processor']} at -{level}.\n{cause}\n"
                f"To repeat it: {shlex.join(map(str, command))}\n"
            )


def seed_range(text):
    first, _, last = text.partition("-")
    seeds = range(int(first), int(last or first) + 1)
    if not seeds:
        raise ValueError(text)
    return seeds


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setup", type=read_setup, help="a target's file in the build folder")
    parser.add_argument(
        "--seeds", type=seed_range, nargs="+", required=True, metavar="FIRST[-LAST]"
    )
    parser.add_argument(
        "--levels", nargs="+", choices=LEVELS, help="by default, each seed takes the next in turn"
    )
    options = parser.parse_args(arguments)
    runs = failed = 0
    for seed in itertools.chain(*options.seeds):
        levels = options.levels or [LEVELS[seed % len(LEVELS)]]
        runs += len(levels)
        for report in failures(options.setup, seed, levels):
            failed += 1
            print(report, flush=True)
    print(f"{runs - failed} of {runs} programs agree with the host.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
