"""Builds as Linux distributions do them: plain CMake, their own flags and folders, and DESTDIR."""

from support import AMD_TARGET, build, build_examples, check_example, configure, copy_sources, run

HARDENING = "-O2 -fstack-protector-strong -Wformat -Werror=format-security -D_FORTIFY_SOURCE=2"


def test_source_tarball_builds_into_destdir(tmp_path):
    libdir = f"lib/{run('g++', '-dumpmachine').strip()}"
    source, tree, stage = copy_sources(tmp_path / "src"), tmp_path / "obj", tmp_path / "stage"
    sources = set(source.rglob("*"))
    configure(
        source,
        tree,
        env={"CXXFLAGS": HARDENING, "LDFLAGS": "-Wl,-z,relro,-z,now,--as-needed"},
        GPU_TARGETS=AMD_TARGET,
        BUILD_TESTING="OFF",
        CMAKE_BUILD_TYPE="None",
        CMAKE_INSTALL_PREFIX="/usr",
        CMAKE_INSTALL_LIBDIR=libdir,
        CMAKE_DISABLE_FIND_PACKAGE_GTest="ON",
        FETCHCONTENT_FULLY_DISCONNECTED="ON",
    )
    build(tree, "install", env={"DESTDIR": stage})

    assert set(source.rglob("*")) == sources
    assert "Total Tests: 0" in run("ctest", "--test-dir", tree, "--show-only")
    prefix = stage / "usr"
    assert {path.name for path in prefix.iterdir()} == {"bin", "include", "lib", "libexec", "share"}
    assert (prefix / libdir / "andesite" / AMD_TARGET.slug / "manifest.json").is_file()
    assert "BIND_NOW" in run("readelf", "--dynamic", prefix / libdir / "libandesite.so")

    examples = build_examples(prefix / libdir / "cmake", tmp_path / "examples")
    check_example(prefix, examples / "gemm", AMD_TARGET)
