"""The tarballs, as a user meets them: unpacked, moved, and used from another project."""

import json
import os
import re
import shlex
import tarfile

import pytest

from andesite_forge.installing import index, receipt
from andesite_forge.machine import SOURCE_DIR
from packaged import COMPONENTS, HOME, STEM, VARIANT, file_of, host_binaries, name_of, unpack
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


@pytest.fixture(scope="module")
def top(packages, tmp_path_factory):
    unpacked = unpack(packages, COMPONENTS, tmp_path_factory.mktemp("unpacked"))
    return unpacked.rename(unpacked.with_name("moved elsewhere"))


@pytest.fixture(scope="module")
def prefix(top):
    return top / HOME


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    return build_examples(prefix, tmp_path_factory.mktemp("examples"))


def members(packages, component):
    with tarfile.open(file_of(packages, component)) as tar:
        return [member for member in tar if not member.isdir()]


def exported(binary):
    table = run("readelf", "--dyn-syms", "--wide", binary)
    return set(re.findall(r" (?:GLOBAL|WEAK|UNIQUE) +\w+ +\d+ ([^@\s]+)", table))


def test_each_component_is_a_package_with_its_sum(packages):
    offer = index.read(packages)
    tarballs = [name for name, package in offer.packages.items() if "tar" in package.files]
    assert sorted(tarballs) == sorted(map(name_of, COMPONENTS))
    checked = run("sha256sum", "--check", "SHA256SUMS", cwd=packages).splitlines()
    assert {f"{file.name}: OK" for file in offer.files()} < set(checked)
    sums = (packages / "SHA256SUMS").read_text().splitlines()
    assert {f"{file.sha256}  {file.name}" for file in offer.files()} < set(sums)


def test_no_file_is_in_two_packages_and_no_host_package_has_a_targets_file(packages):
    names = [(each, member.name) for each in COMPONENTS for member in members(packages, each)]
    assert len({name for _, name in names}) == len(names)
    for component, name in names:
        slug = component.partition("-")[2]
        slugs = [each.slug for each in TARGETS if re.search(rf"{each.slug}[/.]", name)]
        if name != f"share/doc/{name_of(component)}/copyright":
            assert slugs == ([slug] if slug else []), name


def test_entries_record_no_user_umask_or_clock(packages):
    seconds = index.read(packages).release.time
    for member in (member for each in COMPONENTS for member in members(packages, each)):
        assert (member.uid, member.gid, member.uname, member.mtime) == (0, 0, "root", seconds)
        assert member.issym() or member.mode in (
            [0o644] if ".so" in member.name else [0o644, 0o755]
        )


def test_packs_are_as_they_were_built(prefix):
    packs = files_below(prefix / LIBDIR / "andesite")
    assert {name.partition("/")[0] for name in packs} == {target.slug for target in TARGETS}
    assert packs == files_below(BUILD.folder / LIBDIR / "andesite")


@pytest.mark.parametrize("target", dict.fromkeys([*SIMULATED, *ON_HARDWARE]) or [None], ids=str)
def test_one_binary_serves_every_target(prefix, examples, target):
    if target in ON_HARDWARE:
        assert ", hardware\n" in run(examples / "gemm")
    elif target:
        check_example(prefix, examples / "gemm", target)
        assert simulate(prefix, target, examples / "gemm_c") == "0 of 4 elements are wrong\n"
        assert simulate(prefix, target, examples / "conv").endswith("three directions agree\n")
        assert simulate(prefix, target, examples / "conv_c") == "0 of 6 elements are wrong\n"
        assert simulate(prefix, target, examples / "attention") == "0 of 1344 elements are wrong\n"
        assert simulate(prefix, target, examples / "attention_c") == "0 of 3 tokens are wrong\n"
    else:
        assert (examples / "gemm").exists(), "a target that is only built must still link"


def test_programs_use_the_moved_library(prefix, examples):
    for program in (examples / "gemm", prefix / "bin/andesite"):
        found = re.search(r"libandesite\.so\.1 => (.*) \(0x", run("ldd", program))
        assert os.path.samefile(found[1], prefix / LIBDIR / "libandesite.so")


def test_pkg_config_leads_to_the_moved_library(prefix, tmp_path):
    def ask(*questions):
        env = {"PKG_CONFIG_PATH": prefix / LIBDIR / "pkgconfig"}
        return shlex.split(run("pkgconf", *questions, "andesite", env=env))

    assert ask("--modversion") == (SOURCE_DIR / "VERSION").read_text().split()
    program = tmp_path / "gemm"
    flags = [*ask("--cflags", "--libs"), f"-Wl,-rpath,{prefix / LIBDIR}"]
    run("gcc", SOURCE_DIR / "examples/gemm.c", "-o", program, *flags)
    for target in SIMULATED[:1]:
        assert simulate(prefix, target, program) == "0 of 4 elements are wrong\n"


def test_installer_adds_targets_to_one_and_gives_what_tar_does(packages, top, tmp_path):
    more = ["--tests"] if VARIANT else ["--tests", "--debug"]
    for targets in filter(None, (TARGETS[-1:], TARGETS[:-1])):
        names = ",".join(map(str, targets))
        run(packages / "andesite-install.py", "--targets", names, "--prefix", tmp_path, *more)
    assert (SOURCE_DIR / "VERSION").read_text() in run(tmp_path / "bin/andesite", "--version")
    for name in (*receipt.read(tmp_path).copies(), receipt.PATH):
        (tmp_path / name).unlink()
    assert files_below(tmp_path) == files_below(top)


@pytest.mark.standard
def test_a_lane_runs_from_the_packages(packages, tmp_path):
    lane = [SOURCE_DIR / "build_tools/forge", "lane", "--from", packages, "--out", tmp_path]
    output = run(*lane, "--targets", (SIMULATED or TARGETS)[0], "--projects", "runtime")
    assert ("simulated" if SIMULATED else "built") in output


def test_missing_pack_is_named(packages, examples, tmp_path):
    bare = unpack(packages, ["runtime", "simulator"], tmp_path) / HOME
    command = [bare / "bin/andesite-sim", "--target", "gfx906", "--", examples / "gemm"]
    output = run(*command, env={"LD_LIBRARY_PATH": bare / LIBDIR}, fails=True)
    assert "gfx906" in output.partition("gemm: ")[2]
    assert str(bare / LIBDIR / "andesite") in output


def test_nothing_holds_a_build_path(packages, top, tmp_path):
    contents = files_below(top) | {
        file.name: file.read_bytes() for file in packages.glob("*") if file.is_file()
    }
    for symbols in top.rglob("*.debug"):
        run("objcopy", "--decompress-debug-sections", symbols, tmp_path / "plain")
        contents[symbols.name] = (tmp_path / "plain").read_bytes()
    for folder in (SOURCE_DIR, BUILD.folder, packages):
        path = re.compile(re.escape(os.fsencode(folder)) + rb"[/\0]")
        assert [name for name, data in contents.items() if path.search(os.fsencode(data))] == []


def test_library_exports_the_c_headers_and_nothing_else(prefix):
    headers = "".join(header.read_text() for header in prefix.glob("include/andesite/*.h"))
    declared = re.findall(r"^ANDESITE_API [^(]*\b(andesite_\w+)\(", headers, re.MULTILINE)
    library = prefix / LIBDIR / "libandesite.so"
    assert exported(library) == set(declared)
    assert "soname: [libandesite.so.1]" in run("readelf", "--dynamic", library)


def test_nothing_exports_the_symbols_of_a_dependency(prefix):
    theirs = re.compile(r"4llvm|3fmt|8nlohmann|3CLI|^(LLVM|XXH|ZSTD_|inflate|deflate)")
    binaries = [each for each in host_binaries(prefix) if each.parent.name != "andesite-support"]
    assert len(binaries) > 5
    for binary in binaries:
        assert list(filter(theirs.search, exported(binary))) == [], binary


def test_stand_in_runtime_is_private_and_exports_only_hip(prefix):
    stand_ins = list(prefix.rglob("libamdhip64*"))
    assert {path.parent for path in stand_ins} == {prefix / LIBDIR / "andesite-sim"}
    names = exported(stand_ins[0])
    assert "hipMalloc" in names
    # HIP's runtime also has a few C++ functions, and some for the compiler and the debugger.
    of_hip = re.compile(r"(__|_ZN?\d+)?hip|__gnu_(f2h|h2f)_ieee$|amd_dbgapi_")
    assert [name for name in names if not of_hip.match(name)] == []


def test_runtime_needs_no_compiler_or_gpu_runtime_and_holds_no_device_code(packages, prefix):
    assert index.read(packages).packages[f"{STEM}-runtime"].requires == ()
    library = prefix / LIBDIR / "libandesite.so"
    needed = re.findall(r"\(NEEDED\).*\[(.*?)\.so", run("readelf", "--dynamic", library))
    system = re.compile(r"ld-linux.*|lib(c|m|dl|pthread|gcc_s|stdc\+\+)")
    assert "libc" in needed
    assert [name for name in needed if not system.fullmatch(name)] == ["libasan"] * bool(VARIANT)
    assert library.read_bytes().count(b"\x7fELF\x02\x01\x01") == 1


def test_debug_package_has_the_symbols_that_were_stripped(prefix):
    for name in ("bin/andesite", f"{LIBDIR}/libandesite.so"):
        sections = run("readelf", "--sections", "--notes", "--wide", prefix / name)
        assert (".symtab" in sections) == bool(VARIANT)
        build_id = re.search(r"Build ID: (\w\w)(\w+)", sections)
        symbols = prefix / f"lib/debug/.build-id/{build_id[1]}/{build_id[2]}.debug"
        lines = run("readelf", "--debug-dump=rawline", prefix / name if VARIANT else symbols)
        assert "projects/dispatcher/" in lines


def test_bill_of_materials_has_each_file_and_what_it_bundles(packages):
    document = json.loads((packages / "andesite.spdx.json").read_text())
    listed = {each["SPDXID"]: each for each in document["packages"]}
    assert len(listed) == len(document["packages"])
    ours = [each for each in listed.values() if "packageFileName" in each]
    assert {(each["packageFileName"], each["checksums"][0]["checksumValue"]) for each in ours} == {
        (file.name, file.sha256) for file in index.read(packages).files()
    }
    related = {
        (listed[each["spdxElementId"]]["name"], listed[each["relatedSpdxElement"]]["name"])
        for each in document["relationships"]
        if each["relationshipType"] != "DESCRIBES"
    }
    assert (f"{STEM}-tools", f"{STEM}-runtime") in related
    assert (f"{STEM}-simulator", "LLVM") in related
    assert (f"{STEM}-runtime", "fmt") in related
    assert (f"{STEM}-runtime", "LLVM") not in related
    assert [each for each in listed.values() if not each["versionInfo"][0].isdigit()] == []


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["-D", "CPACK_ANDESITE_FORMATS=zip"], "'zip' is no package format"),
        (["-D", "CPACK_ANDESITE_RELEASE=weekly"], "'weekly' is no kind of release"),
        (["-G", "DEB"], "cpack -D CPACK_ANDESITE_FORMATS=deb"),
    ],
)
def test_cpack_refuses_what_it_cannot_make(tmp_path, options, says):
    output = run("cpack", "-B", tmp_path, *options, cwd=BUILD.folder, fails=True)
    assert says in " ".join(output.split())
    assert list(tmp_path.iterdir()) == []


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
