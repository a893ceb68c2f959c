"""andesite-sim as a command, and the stand-in runtime as a shared library."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

SIMULATOR = Path(os.environ["ANDESITE_TEST_SIMULATOR"])
STAND_IN = Path(os.environ["ANDESITE_TEST_STAND_IN"])
SOURCES = Path(__file__).parents[1] / "src" / "hip"

# Opens the runtime by the given name, and prints a status and the device's target id.
PROBE = """
import ctypes, re, sys
properties = ctypes.create_string_buffer(2048)
status = ctypes.CDLL(sys.argv[1]).hipGetDevicePropertiesR0600(properties, 0)
print(status, properties.raw[1160:].split(bytes(1))[0].decode())
"""


def probe(library="libamdhip64.so"):
    return [sys.executable, "-S", "-c", PROBE, library]


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def simulate(*command, target="gfx942", simulator=SIMULATOR, **options):
    return run(simulator, "--target", target, "--", *command, **options)


@pytest.mark.parametrize("status", [0, 1, 42, 255])
def test_passes_on_the_exit_status(status):
    assert simulate("sh", "-c", f"exit {status}").returncode == status


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_passes_on_a_signal(number):
    assert simulate("sh", "-c", f"kill -{number.value} $$").returncode == -number


def test_leaves_arguments_and_streams_to_the_program():
    arguments = ["--target", "--", "", "two words", "--help"]
    script = 'cat; printf "[%s]" "$@" >&2'
    done = simulate("sh", "-c", script, "sh", *arguments, input="typed")
    assert (done.stdout, done.stderr) == ("typed", "".join(f"[{word}]" for word in arguments))


@pytest.mark.parametrize(
    ("target", "name"),
    [
        ("gfx942", "gfx942:sramecc+:xnack-"),
        ("GFX90A:xnack+", "gfx90a:sramecc+:xnack+"),
        ("gfx906:xnack-:sramecc-", "gfx906:sramecc-:xnack-"),
        ("gfx1010", "gfx1010:xnack-"),
        ("gfx1201", "gfx1201"),
    ],
)
def test_names_the_device_with_every_feature_that_it_has(target, name):
    assert simulate(*probe(), target=target).stdout == f"0 {name}\n"


@pytest.mark.parametrize("version", ["", ".5", ".6", ".7"])
def test_answers_to_every_name_of_the_runtime_also_in_a_child(version):
    done = simulate("sh", "-c", '"$@"; true', "sh", *probe(f"libamdhip64.so{version}"))
    assert done.stdout.startswith("0 gfx942")


def test_has_no_device_without_the_launcher():
    done = run(*probe(STAND_IN))
    assert done.stdout == "100 \n"
    assert "started by andesite-sim" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("-- true", "--target is required"),
        ("--target gfx942", "no program to run"),
        ("--target gfx942 --", "no program to run"),
        ("--target gfx942 true", "Usage: andesite-sim"),
        ("--target gfx9421 -- true", "gfx9421.*gfx942"),
        ("--target gfx1100:xnack+ -- true", "xnack"),
        ("--target gfx94X-dcgpu -- true", "gfx94X-dcgpu"),
        ("--target gfx11-generic -- true", "not a device.*gfx1100"),
        ("--target sm_90a -- true", "sm_90a cannot be simulated"),
        ("--target gfx942 --threads many -- true", "--threads.*'many'"),
        ("--target gfx942 --devices 0 -- true", "--devices.*'0'"),
        ("--target gfx942 --hip-version 6.x -- true", "--hip-version.*'x'"),
        ("--target gfx942, -- true", "--target 'gfx942,' lacks a name"),
        ("--target gfx942,gfx12 -- true", "gfx12"),
        ("--target gfx942,gfx1201 --devices 33 -- true", "66 devices.*64"),
        ("--target gfx942 --compute-units 0 -- true", "--compute-units.*'0'"),
        ("--target gfx942 --resident-workgroups 0 -- true", "--resident-workgroups.*auto.*'0'"),
        ("--target gfx942 --shuffle on -- true", "--shuffle.*off.*'on'"),
        ("--target gfx942 --shuffle 4294967296 -- true", "--shuffle.*4294967295"),
        ("--target gfx942 --instruction-limit 1e9 -- true", "--instruction-limit.*'1e9'"),
        ("--target gfx942 --cross-4gb 300 -- true", "--cross-4gb.*multiple of 256.*'300'"),
        ("--target gfx942 --cross-4gb on -- true", "--cross-4gb.*middle.*'on'"),
        (
            "--target gfx942 --known-race race:scan -- true",
            "--known-race.*'LDS race:'.*'race:scan'",
        ),
        ("--target gfx942 --fast -- true", "--fast"),
    ],
)
def test_refuses_a_bad_command_line(arguments, complaint):
    done = run(SIMULATOR, *arguments.split())
    assert done.returncode == 125
    assert re.search(complaint, done.stderr, re.IGNORECASE), done.stderr


def test_tells_a_missing_program_from_one_that_cannot_run(tmp_path):
    program = tmp_path / "program"
    missing = simulate(program)
    assert missing.returncode == 127
    assert f"cannot run {program}" in missing.stderr
    program.touch()
    assert simulate(program).returncode == 126


def copy_to(prefix):
    """The launcher's new path, and the folder of its runtime."""
    launcher = prefix / "bin" / SIMULATOR.name
    launcher.parent.mkdir(parents=True)
    shutil.copy(SIMULATOR, launcher)
    folder = (launcher.parent / os.path.relpath(STAND_IN.parent, SIMULATOR.parent)).resolve()
    shutil.copytree(STAND_IN.parent, folder, symlinks=True)
    # A portable ASAN build carries its C++ runtime.
    for support in STAND_IN.parent.parent.glob("andesite-support"):
        shutil.copytree(support, folder.with_name(support.name))
    return launcher, folder


def test_works_when_moved_to_a_path_with_spaces_and_through_a_link(tmp_path):
    launcher, folder = copy_to(tmp_path / "a new place")
    link = tmp_path / "link"
    link.symlink_to(launcher)
    assert simulate(*probe(), simulator=link).stdout.startswith("0 gfx942")
    assert str(folder) in simulate("cat", "/proc/self/maps", simulator=link).stdout


def test_never_runs_the_program_without_the_stand_in(tmp_path):
    launcher, folder = copy_to(tmp_path / "plain")
    shutil.rmtree(folder)
    unsearchable, _ = copy_to(tmp_path / "a:b")
    for simulator, complaint in [(launcher, "is missing"), (unsearchable, "has a colon")]:
        done = simulate("echo", "ran", simulator=simulator)
        assert (done.returncode, done.stdout) == (125, "")
        assert complaint in done.stderr


def exports(library):
    """Each defined symbol as NAME@@VERSION, without the entries of the versions themselves."""
    lines = run("nm", "--dynamic", "--defined-only", library).stdout.splitlines()
    return {name for _, kind, name in map(str.split, lines) if kind != "A"}


def test_exports_every_function_of_the_real_runtime_under_its_version():
    ours = {symbol.replace("@@", "@") for symbol in exports(STAND_IN)}
    for library in os.environ["ANDESITE_TEST_HIP_LIBRARIES"].split(os.pathsep):
        theirs = {symbol.replace("@@", "@") for symbol in exports(library)}
        assert "hipModuleLaunchKernel@hip_4.2" in theirs
        assert theirs - ours == set()


def test_exports_the_listed_symbols_and_no_others():
    listed = set()
    for line in (SOURCES / "symbols.txt").read_text().splitlines():
        if line.startswith("hip_"):
            version = line.rstrip(":")
        elif not line.startswith("#"):
            listed |= {f"{name}@{version}" for name in line.split()}
    assert {symbol.replace("@@", "@") for symbol in exports(STAND_IN)} == listed


# Calls each function without arguments, and prints its status and the last error.
CALL = """
import ctypes, sys
hip = ctypes.CDLL("libamdhip64.so")
for name in sys.argv[1:]:
    print(hip[name](), hip.hipGetLastError())
"""


def test_a_function_that_is_lacking_fails_by_name():
    offered = set(re.findall(r"X\((\w+),", (SOURCES / "api.hpp").read_text()))
    names = {symbol.split("@")[0] for symbol in exports(STAND_IN) if "@@" in symbol}
    assert offered <= names
    without_status = {"hipApiName", "hipGetCmdName", "hipRegisterTracerCallback"}
    lacking = sorted(
        name
        for name in names - offered - without_status
        if name.startswith("hip") and name.removesuffix("_spt") not in offered
    )
    assert "hipCreateTextureObject" in lacking
    done = simulate(sys.executable, "-S", "-c", CALL, *lacking)
    assert done.stdout == "801 801\n" * len(lacking)
    assert re.findall(r"(\w+): hipErrorNotSupported: the simulator lacks", done.stderr) == lacking
    for name in without_status:
        done = simulate(sys.executable, "-S", "-c", CALL, name)
        assert done.returncode == -signal.SIGABRT
        assert f"{name}: the simulator lacks" in done.stderr


def test_does_not_hide_a_real_hiprtc():
    script = "import ctypes; print(hasattr(ctypes.CDLL(None), 'hiprtcVersion'))"
    assert simulate(sys.executable, "-S", "-c", script).stdout == "False\n"
