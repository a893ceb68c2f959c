"""The cache, through `andesite gen --pack`, which shares it with the library."""

import os
import signal
import time

import pytest
from installation import COMPILER, SLUG, TARGET, changed, report_of, succeeded


def packed(andesite, folder="packs"):
    return (andesite.folder / folder / SLUG / "kernel-1.co").read_bytes()


def wait_for_calls(compiler, count):
    deadline = time.monotonic() + 120
    while len(compiler.calls()) < count:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start_packing(andesite, kernel, folder):
    return andesite.start("gen", "--target", TARGET, "--pack", folder, kernel, "--json")


def test_the_cache_lies_where_the_environment_says(andesite, compiler, missing):
    andesite.env["XDG_CACHE_HOME"] = andesite.folder / "xdg"
    for variable, folder in [
        ("ANDESITE_CACHE_DIR", "cache"),
        ("XDG_CACHE_HOME", "xdg/andesite"),
        ("HOME", "home/.cache/andesite"),
    ]:
        assert not (andesite.folder / folder).exists()
        succeeded(andesite.pack(missing))
        assert len(list((andesite.folder / folder).glob("kernels/*/*.co"))) == 1
        andesite.env[variable] = ""


def test_an_entry_serves_until_something_that_it_depends_on_changes(andesite, compiler, missing):
    def compiles():
        before = len(compiler.calls())
        succeeded(andesite.pack(missing))
        return len(compiler.calls()) > before

    assert compiles()
    assert not compiles()
    andesite.move()
    assert not compiles()

    header = andesite.headers / "gemm/portable/loader.hpp"
    text, times = header.read_text(), header.stat()
    header.write_text(text.replace("// ", "//-", 1))
    os.utime(header, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert compiles()
    header.write_text(text)
    assert not compiles()

    compiler.version.write_text("clang version 22.1.1\n")
    assert compiles()
    compiler.first(": rebuilt, with the same version")
    assert compiles()
    andesite.env["CCC_OVERRIDE_OPTIONS"] = "+-O1"
    assert compiles()
    andesite.env["ANDESITE_HIP_FLAGS"] = '-DA=1 "-DB=two words"'
    assert compiles()
    assert " -DA=1 -DB=two words " in compiler.calls()[-1]
    assert not compiles()


def test_another_spec_or_target_id_has_another_entry(andesite, compiler, missing):
    succeeded(andesite.pack(missing))
    assert "not hold this kernel" in andesite.pack(changed(missing, stages=2))["error"]

    andesite.env["ANDESITE_HIP_COMPILER"] = COMPILER
    for count, target in enumerate(["gfx90a:sramecc+", "gfx90a:sramecc-"], start=2):
        succeeded(andesite.pack("table.v1", target=target))
        assert len(andesite.entries()) == count


def test_a_code_object_for_another_target_is_refused(andesite, compiler):
    error = andesite.pack("table.v1", target="gfx906:sramecc-")["error"]
    assert f"it is for {TARGET}" in error
    assert andesite.entries() == []


def test_headers_that_change_during_a_compile_leave_no_entry(andesite, compiler, missing):
    andesite.move()
    andesite.env["HEADER"] = andesite.headers / "gemm/spec.hpp"
    compiler.first('echo >> "$HEADER"')
    assert "changed while it was being compiled" in andesite.pack(missing)["error"]
    assert andesite.entries() == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: b"",
        lambda entry: entry[:-1],
        lambda entry: entry[: len(entry) // 2],
        lambda entry: entry + b"\n",
        lambda entry: entry[:2000] + bytes([entry[2000] ^ 1]) + entry[2001:],
        lambda entry: bytes(len(entry)),
    ],
    ids=["empty", "short", "half", "long", "one bit", "zeros"],
)
def test_a_damaged_entry_is_rebuilt(andesite, compiler, missing, damage):
    succeeded(andesite.pack(missing))
    [entry] = andesite.entries()
    whole = entry.read_bytes()
    entry.write_bytes(damage(whole))
    succeeded(andesite.pack(missing))
    assert len(compiler.calls()) == 2
    assert packed(andesite) == compiler.code_object.read_bytes()
    assert entry.read_bytes() == whole


def test_a_stale_entry_under_the_right_name_is_rebuilt(andesite, compiler, missing):
    succeeded(andesite.pack(missing))
    [stale] = andesite.entries()
    andesite.env["ANDESITE_HIP_FLAGS"] = "-DNEW"
    succeeded(andesite.pack(missing))
    [entry] = set(andesite.entries()) - {stale}
    entry.write_bytes(stale.read_bytes())
    succeeded(andesite.pack(missing))
    assert len(compiler.calls()) == 3


def test_eight_processes_may_race(andesite, compiler, missing):
    compiler.first("until [ -e go ]; do sleep 0.05; done")
    racers = [start_packing(andesite, missing, f"racer{number}") for number in range(8)]
    try:
        wait_for_calls(compiler, 8)
    finally:
        (andesite.folder / "go").touch()
    for number, racer in enumerate(racers):
        succeeded(report_of(racer))
        assert packed(andesite, f"racer{number}") == compiler.code_object.read_bytes()
    assert len(andesite.entries()) == 1
    succeeded(andesite.pack(missing))
    assert len(compiler.calls()) == 8


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "stopped"])
def test_a_process_that_never_finishes_blocks_nobody(andesite, compiler, missing, ending):
    compiler.first('[ -z "$HANG" ] || exec sleep 600')
    andesite.env["HANG"] = "yes"
    victim = start_packing(andesite, missing, "victim")
    del andesite.env["HANG"]
    wait_for_calls(compiler, 1)
    try:
        victim.send_signal(ending)
        succeeded(andesite.pack(missing))
    finally:
        victim.kill()
        victim.communicate()
        os.kill(int(compiler.calls()[0].split()[0]), signal.SIGKILL)
    assert len(andesite.entries()) == 1
    assert not (andesite.folder / "victim").exists()
