"""Programs that are linked to a real HIP runtime and know nothing of the simulator."""

import os
import signal
import subprocess

import pytest

SIMULATOR = os.environ["ANDESITE_TEST_SIMULATOR"]
PROGRAMS = os.environ["ANDESITE_TEST_PROGRAMS"].split(os.pathsep)
TARGETS = os.environ["ANDESITE_TEST_TARGETS"].split(",")


def run(program, target, *case, options=("--check", "races")):
    options = ["--target", target, "--devices", "2", "--resident-workgroups", "3", *options]
    command = [SIMULATOR, *options, "--", program, *case]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)


def cases():
    for program in PROGRAMS:
        names = run(program, TARGETS[0]).stdout.split()
        assert names, program
        for name in names:
            for target in TARGETS:
                yield pytest.param(program, target, name, id=f"{name}-{target}")


@pytest.mark.parametrize(("program", "target", "case"), list(cases()))
def test_case(program, target, case):
    done = run(program, target, case)
    if case == "cooperative<false>":
        assert "without a device-scope acquire fence" in done.stderr
        done = run(program, target, case, options=())
    assert done.returncode == (-signal.SIGABRT if case == "assertion" else 0), done.stderr
    if case == "assertion":
        assert done.stdout == "the first launch passed\n"
        message, report = done.stderr.split("andesite-sim: the kernel trapped\n")
        assert message.endswith("Device-side assertion `own_index() != forbidden' failed.\n")
        assert "check_index" in report
        assert "(1, 0, 0)" in report
        assert "thread (65, 0, 0)" in report
    if case == "conversions":
        device, host = done.stdout.split("host:\n")
        assert device == host
        assert host.count("\n") == 7
    if case == "many_lines":
        wanted = sorted(f"thread {index}" for index in range(780) if index % 7)
        for output in (done, run(program, target, case, options=("--shuffle", "1"))):
            assert sorted(output.stdout.splitlines()) == wanted
    if case.startswith("cooperative"):
        assert run(program, target, case, options=("--shuffle", "1")).returncode == 0
    if case == "polled_memory":
        assert done.stdout == "the kernel has ended\n"
        assert done.stderr.count("ran a kernel that nothing had waited for") == 1
    if case == "unawaited_work_without_shared_memory":
        assert (done.stdout, done.stderr) == ("", "")
    if case == "lacking":
        assert "hipMallocArray: hipErrorNotSupported: the simulator lacks" in done.stderr
