"""The library, when a plan names a kernel that the pack lacks."""

import shutil
import signal
import time
from pathlib import Path

import pytest
from installation import SLUG, TARGET, StandIn, changed, succeeded


def run(andesite, kernel, **options):
    return andesite.bench("--dtype", "f16", "--kernel", kernel, **options)


def test_a_moved_installation_compiles_a_kernel_that_gives_the_right_product(andesite, missing):
    andesite.move()
    # As if ours were in /usr/include, and another release's in /usr/local/include.
    (andesite.folder / "other/andesite/gemm").mkdir(parents=True)
    andesite.write("#error another installation\n", "other/andesite/gemm/spec.hpp")
    andesite.env["CPLUS_INCLUDE_PATH"] = f"other:{andesite.headers.parent}"
    assert succeeded(run(andesite, missing, simulator=["--check", "races"]))["kernel"] == missing
    assert len(andesite.entries()) == 1
    assert list(andesite.scratch.iterdir()) == []
    assert (andesite.headers / "gemm/spec.hpp").exists()


def test_any_spelling_of_a_name_is_compiled_once(andesite, compiler, missing):
    operation, version, *fields = missing.split(".")
    for name in (missing, ".".join([operation, version, "cluster-1x1", *reversed(fields)])):
        assert succeeded(run(andesite, name))["kernel"] == missing
    [call] = compiler.calls()
    assert f"--offload-arch={TARGET} " in call


def test_nothing_else_starts_the_compiler(andesite, compiler, missing):
    shipped = succeeded(andesite.bench("--dtype", "f16"))["kernel"]
    succeeded(run(andesite, shipped))
    assert "whole number of matrix" in run(andesite, changed(missing, waves="3x1"))["error"]
    assert not andesite.bench("--dtype", "bf16", "--kernel", missing)["ok"]
    assert compiler.calls() == []
    assert not andesite.cache.exists()


def test_without_a_compiler_shipped_and_cached_kernels_work(andesite, compiler, missing):
    succeeded(run(andesite, missing))
    compiler.path.unlink()
    succeeded(andesite.bench("--dtype", "f16"))
    succeeded(run(andesite, missing))

    other = changed(missing, stages=2)
    error = run(andesite, other)["error"]
    assert other in error
    assert f"ANDESITE_HIP_COMPILER is {compiler.path}, and there is no such program" in error


def test_without_a_cache_all_kernels_work(andesite, compiler, missing):
    andesite.cache.write_text("a file, which stops even root from making a folder here")
    succeeded(andesite.bench("--dtype", "f16"))
    succeeded(run(andesite, missing))
    del andesite.env["ANDESITE_CACHE_DIR"], andesite.env["HOME"]
    succeeded(run(andesite, missing))
    assert len(compiler.calls()) == 2


def test_the_headers_must_be_those_of_the_library(andesite, compiler, missing):
    andesite.move()
    (andesite.headers / "jit/build_id.txt").write_text("0123\n")
    assert "belong to build 0123, and this library is build" in run(andesite, missing)["error"]
    shutil.rmtree(andesite.headers)
    assert f"headers are not in {andesite.headers.parent}" in run(andesite, missing)["error"]
    succeeded(andesite.bench("--dtype", "f16"))
    assert compiler.calls() == []


@pytest.mark.parametrize(
    ("commands", "cause"),
    [
        ("echo no linker >&2; exit 3", "exited with status 3. It said:\nno linker"),
        ("kill -KILL $$", "was killed by signal 9"),
        ("exit 0", "made no usable code object: cannot read"),
        ('echo text > "$out"; exit', "made no usable code object"),
        ('cp "$PACK"/quantize-1.co "$out"; exit', "it does not hold this kernel alone"),
    ],
)
def test_a_failed_compile_is_explained_and_not_kept(andesite, compiler, missing, commands, cause):
    andesite.env["PACK"] = andesite.packs / SLUG
    compiler.first(commands)
    error = run(andesite, missing)["error"]
    assert f"{compiler.path} " in error
    assert cause in error
    assert andesite.entries() == []
    assert list(andesite.scratch.iterdir()) == []


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_compiler_that_hangs_is_stopped_with_its_children(andesite, compiler, missing):
    compiler.first("sleep 600 & echo $! > child; wait")
    andesite.env["ANDESITE_COMPILE_TIMEOUT"] = "1"
    assert "did not finish in 1 s" in run(andesite, missing)["error"]
    deadline = time.monotonic() + 60
    while is_running(int((andesite.folder / "child").read_text())):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("limit", ["0", "5m", "1.5"])
def test_a_bad_time_limit_is_refused(andesite, compiler, missing, limit):
    andesite.env["ANDESITE_COMPILE_TIMEOUT"] = limit
    assert f"ANDESITE_COMPILE_TIMEOUT is '{limit}'" in run(andesite, missing)["error"]


def test_a_host_may_ignore_its_children(andesite, compiler, missing):
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    succeeded(run(andesite, missing, preexec_fn=ignore))
    compiler.first("exit 1")
    assert "made no usable code object" in run(andesite, missing, preexec_fn=ignore)["error"]


def test_the_simulator_is_not_loaded_into_the_compiler(andesite, compiler, missing):
    compiler.first('[ -z "$LD_PRELOAD" ] || exit 1')
    succeeded(run(andesite, missing))


def test_the_first_compiler_that_is_new_enough_is_used(andesite, compiler, missing):
    rocm = StandIn(andesite.folder / "rocm/llvm/bin/clang++", compiler.code_object)
    StandIn(andesite.folder / "clang++-22", compiler.code_object)
    andesite.env |= {"ROCM_PATH": andesite.folder / "rocm", "PATH": f".:{compiler.path.parent}"}
    del andesite.env["ANDESITE_HIP_COMPILER"]

    rocm.version.write_text("AMD clang version 19.0.0git\n")
    compiler.version.write_text("Debian clang version 15.0.7\n")
    assert run(andesite, missing)["error"].endswith(
        "no compiler was found. Install clang and lld 22 or later, or set ANDESITE_HIP_COMPILER."
        f"\n  {rocm.path} is of version 19\n  {compiler.path} is of version 15"
    )
    compiler.version.write_text("Debian clang version 23.1.0\n")
    succeeded(run(andesite, missing))
    rocm.version.write_text("AMD clang version 22.0.0git\n")
    succeeded(run(andesite, missing))
    assert (len(compiler.calls()), len(rocm.calls())) == (1, 1)
