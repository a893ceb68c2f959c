"""Builds as Linux distributions do them: plain CMake, their own flags and folders, and DESTDIR."""

import pytest

from support import AMD_TARGET, build, build_examples, check_example, configure, copy_sources, run

HARDENING = "-O2 -fstack-protector-strong -Wformat -Werror=format-security -D_FORTIFY_SOURCE=2"


@pytest.mark.parametrize(
    ("build_type", "flags", "libdir"),
    [("None", HARDENING, "lib/{multiarch}"), ("Debug", "-D_GLIBCXX_ASSERTIONS", "lib64")],
    ids=["multiarch", "lib64"],
)
def test_source_tarball_builds_into_destdir(tmp_path, build_type, flags, libdir):
    libdir = libdir.format(multiarch=run("g++", "-dumpmachine").strip())
    source, tree, stage = copy_sources(tmp_path / "src"), tmp_path / "obj", tmp_path / "stage"
    sources = set(source.rglob("*"))
    configure(
        source,
        tree,
        env={"CXXFLAGS": flags, "LDFLAGS": "-Wl,-z,relro,-z,now,--as-needed"},
        GPU_TARGETS=AMD_TARGET,
        BUILD_TESTING="OFF",
        CMAKE_BUILD_TYPE=build_type,
        CMAKE_INSTALL_PREFIX="/usr",
        CMAKE_INSTALL_LIBDIR=libdir,
        CMAKE_DISABLE_FIND_PACKAGE_GTest="ON",
        FETCHCONTENT_FULLY_DISCONNECTED="ON",
    )
    build(tree, "install", env={"DESTDIR": stage})

    assert set(source.rglob("*")) == sources
    assert "Total Tests: 0" in run("ctest", "--test-dir", tree, "--show-only")
    prefix = stage / "usr"
    folders = {"bin", "include", "share", libdir.partition("/")[0]}
    assert {path.name for path in prefix.iterdir()} == folders
    assert (prefix / libdir / "andesite" / AMD_TARGET.slug / "manifest.json").is_file()
    assert "BIND_NOW" in run("readelf", "--dynamic", prefix / libdir / "libandesite.so")

    # CMake looks in lib64 only on distributions that use it.
    examples = build_examples(prefix / libdir / "cmake", tmp_path / "examples")
    check_example(prefix, examples / "gemm", AMD_TARGET)
