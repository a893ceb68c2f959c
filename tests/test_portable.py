"""A build with conda-forge's toolchain needs no more of a machine than glibc 2.28."""

from pathlib import Path

from andesite_forge import portability
from support import AMD_TARGET, BUILD, LIBDIR, SIMULATED, run, simulate


def test_no_installed_file_asks_for_more(installed):
    assert portability.check(installed) >= 4  # the library, the stand-in, and a program for each


def test_kernels_run_with_glibc_2_28(installed):
    sysroot = Path(run(BUILD.variable("CMAKE_CXX_COMPILER"), "-print-sysroot").strip())
    # This path takes the place of the one with which andesite-sim leads to its runtime.
    folders = f"{sysroot}/lib64:{installed / LIBDIR}/andesite-sim"
    loader = [sysroot / "lib64/ld-2.28.so", "--inhibit-cache", "--library-path", folders]
    assert f"libc.so.6 => {sysroot}" in run(*loader, "--list", installed / "bin/andesite")
    if SIMULATED:
        simulate(installed, AMD_TARGET, *loader, installed / "bin/andesite", "verify")
