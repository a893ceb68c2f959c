"""The packages of a sanitizer's build, installed and used from another project."""

import json
import re
import shlex

import pytest

from andesite_forge.installing import index
from andesite_forge.machine import SOURCE_DIR
from andesite_targets import VARIANTS, parse_sanitizer
from support import BUILD, LIBDIR, SIMULATED, TARGETS, build_examples, check_example, run

SANITIZER = parse_sanitizer(BUILD.variable("ANDESITE_SANITIZER"))
NAME = f"andesite-{VARIANTS[SANITIZER]}"


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("the packages")
    run("cpack", "-B", folder, "-D", "CPACK_ANDESITE_FORMATS=tar", cwd=BUILD.folder)
    return folder


@pytest.fixture(scope="module")
def home(packages, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    options = ["--sanitizer", SANITIZER, "--targets", ",".join(map(str, TARGETS))]
    run(
        SOURCE_DIR / "build_tools/forge",
        "install",
        "--from",
        packages,
        *options,
        "--prefix",
        prefix,
    )
    return prefix / "lib" / NAME


def test_names_keep_the_sanitizer_and_each_targets_suffix(packages):
    offer = index.read(packages)
    assert {f"{NAME}-device-{target.slug}" for target in TARGETS} <= offer.packages.keys()
    assert all(name.startswith(f"{NAME}-") for name in offer.packages)
    for file in packages.glob("*.tar.gz"):
        assert re.fullmatch(rf"{NAME}-[a-z0-9_.+-]+", file.name)


def test_no_file_could_be_one_of_a_plain_package(packages):
    listings = (run("tar", "-tf", archive).splitlines() for archive in packages.glob("*.tar.gz"))
    files = [name for listing in listings for name in listing if not name.endswith("/")]
    assert f"lib/{NAME}/bin/andesite" in files
    assert [name for name in files if NAME not in name] == []


def test_what_was_asked_for_is_instrumented(home):
    for binary in (home / LIBDIR / "libandesite.so", home / "bin/andesite"):
        assert "__asan_report_" in run("nm", "--dynamic", "--undefined-only", binary)
    for target in TARGETS:
        pack = home / LIBDIR / "andesite" / target.slug
        assert ("sanitizer" in json.loads((pack / "manifest.json").read_text())) == (
            SANITIZER == "ASAN"
        )
        instrumented = {b"__asan_report_" in file.read_bytes() for file in pack.glob("*.co*")}
        assert instrumented <= {SANITIZER == "ASAN"}


def test_no_pack_holds_a_build_path(home):
    for file in (home / LIBDIR / "andesite").glob("*/*"):
        for folder in (SOURCE_DIR, BUILD.folder):
            assert bytes(folder) not in file.read_bytes(), file


def test_a_cmake_project_needs_no_flags_of_its_own(home, tmp_path):
    examples = build_examples(home, tmp_path)
    assert "libasan" in run("readelf", "--dynamic", examples / "gemm")
    for target in SIMULATED:
        check_example(home, examples / "gemm", target)


def test_the_library_reports_a_callers_overflow(home, tmp_path):
    (tmp_path / "short.c").write_text(
        "#include <andesite/andesite.h>\n#include <stdlib.h>\n"
        "int main(void) { return andesite_device_count(malloc(1)); }\n"
    )
    libs = re.search(r"^Libs: (.*)", (home / LIBDIR / "pkgconfig/andesite.pc").read_text(), re.M)[1]
    flags = shlex.split(libs.replace("${libdir}", str(home / LIBDIR)))
    run("gcc", "-c", f"-I{home}/include", "short.c", cwd=tmp_path)
    run("gcc", "short.o", *flags, f"-Wl,-rpath,{home / LIBDIR}", cwd=tmp_path)
    simulator = [home / "bin/andesite-sim", "--target", "gfx906", "--"]
    report = run(*simulator, tmp_path / "a.out", fails=True)
    assert "AddressSanitizer: heap-buffer-overflow" in report
    assert re.search(r"projects/dispatcher/src/device_api\.cpp:\d+", report)
