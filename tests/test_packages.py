"""The tarballs, as a user meets them: unpacked, moved, and used from another project."""

import os
import re
import shutil

import pytest

from andesite_forge.installing import index, receipt
from andesite_forge.machine import SOURCE_DIR
from support import (
    BUILD,
    LIBDIR,
    ON_HARDWARE,
    SIMULATED,
    TARGETS,
    build_examples,
    check_example,
    configure,
    files_below,
    run,
    simulate,
)

FORGE = SOURCE_DIR / "build_tools" / "forge"


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("the packages")
    run("cpack", "-B", folder, "-D", "CPACK_ANDESITE_FORMATS=tar", cwd=BUILD.folder)
    return folder


@pytest.fixture(scope="module")
def prefix(packages, tmp_path_factory):
    unpacked = tmp_path_factory.mktemp("unpacked")
    for archive in packages.glob("*.tar.gz"):
        run("tar", "-xf", archive, "-C", unpacked)
    return unpacked.rename(unpacked.with_name("moved elsewhere"))


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    return build_examples(prefix, tmp_path_factory.mktemp("examples"))


def test_there_is_a_host_package_and_one_for_each_target(packages):
    offer = index.read(packages / "index.json")
    assert list(offer.packages) == ["host", *map(str, TARGETS)]
    assert run("sha256sum", "--check", "SHA256SUMS", cwd=packages).count(": OK") == len(TARGETS) + 1
    assert f"{LIBDIR}/andesite/" not in run("tar", "-tf", packages / offer.packages["host"].file)
    for target in TARGETS:
        names = run("tar", "-tf", packages / offer.packages[str(target)].file).split()
        folders = {os.path.dirname(name) for name in names if not name.endswith("/")}
        assert folders == {f"{LIBDIR}/andesite/{target.slug}"}


@pytest.mark.parametrize("target", dict.fromkeys([*SIMULATED, *ON_HARDWARE]) or [None], ids=str)
def test_one_binary_serves_every_target(prefix, examples, target):
    if target in ON_HARDWARE:
        assert ", hardware\n" in run(examples / "gemm")
    elif target:
        check_example(prefix, examples / "gemm", target)
        assert simulate(prefix, target, examples / "gemm_c") == "0 of 4 elements are wrong\n"
    else:
        assert (examples / "gemm").exists(), "a target that is only built must still link"


def test_programs_use_the_moved_library(prefix, examples):
    for program in (examples / "gemm", prefix / "bin/andesite"):
        found = re.search(r"libandesite\.so\S* => (.*) \(0x", run("ldd", program))
        assert os.path.samefile(found[1], prefix / LIBDIR / "libandesite.so")


def test_forge_installs_what_tar_unpacks_one_target_at_a_time(packages, prefix, tmp_path):
    for target in TARGETS:
        run(FORGE, "install", "--from", packages, "--targets", target, "--prefix", tmp_path)
    (tmp_path / RECEIPT).unlink()
    assert files_below(tmp_path) == files_below(prefix)
    assert index.read(packages / "index.json").release.version in run(
        tmp_path / "bin/andesite", "--version"
    )


def test_missing_pack_is_named(prefix, examples, tmp_path):
    bare = shutil.copytree(prefix, tmp_path / "bare", symlinks=True)
    shutil.rmtree(bare / LIBDIR / "andesite")
    command = [bare / "bin/andesite-sim", "--target", "gfx906", "--", examples / "gemm"]
    output = run(*command, env={"LD_LIBRARY_PATH": bare / LIBDIR}, fails=True)
    assert "gfx906" in output.partition("gemm: ")[2]
    assert str(bare / LIBDIR / "andesite") in output


def test_nothing_holds_a_build_path(prefix):
    for name, contents in files_below(prefix).items():
        for folder in (SOURCE_DIR, BUILD.folder):
            assert os.fsencode(f"{folder}/") not in os.fsencode(contents), name


def test_library_exports_the_c_header_and_nothing_else(prefix):
    symbols = run("nm", "--dynamic", "--defined-only", prefix / LIBDIR / "libandesite.so")
    rows = [line.split() for line in symbols.splitlines()]
    exported = {name.partition("@")[0] for _, kind, name in rows if kind != "A"}
    header = (prefix / "include/andesite/andesite.h").read_text()
    assert exported == set(
        re.findall(r"^ANDESITE_API [^(]*\b(andesite_\w+)\(", header, re.MULTILINE)
    )


def test_library_needs_no_gpu_runtime_and_holds_no_device_code(prefix):
    library = prefix / LIBDIR / "libandesite.so"
    needed = re.findall(r"\(NEEDED\).*\[(.*?)\.so", run("readelf", "--dynamic", library))
    system = re.compile(r"ld-linux.*|lib(c|m|dl|pthread|gcc_s|stdc\+\+)")
    assert "libc" in needed
    assert [name for name in needed if not system.fullmatch(name)] == []
    assert library.read_bytes().count(b"\x7fELF\x02\x01\x01") == 1


@pytest.mark.parametrize(
    ("request_", "says"),
    [
        ("COMPONENTS plasma", "no component 'plasma'"),
        ("999", 'compatible with requested version "999"'),
    ],
)
def test_find_package_refuses_what_is_not_there(prefix, tmp_path, request_, says):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(user LANGUAGES CXX)\n"
        f"find_package(andesite {request_} REQUIRED)\n"
    )
    assert says in configure(tmp_path, tmp_path / "build", CMAKE_PREFIX_PATH=prefix, fails=True)
