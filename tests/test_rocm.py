"""An installed ROCm's compiler is taken if it suits, and passed over with the reason if not."""

import pytest

import small_project
from andesite_forge import setup, toolchains
from andesite_forge.build import BuildTree
from andesite_targets import parse_list
from support import HIP_COMPILER, build, configure

OLD = 'set -- -Wno-builtin-macro-redefined -U__clang_major__ -D__clang_major__=19 "$@"'
NO_GFX1250 = "case $* in *gfx1250*) echo 'error: unknown processor' >&2; exit 1; esac"


def install_rocm(root, quirk=""):
    compiler = root / "lib/llvm/bin/clang++"
    compiler.parent.mkdir(parents=True)
    compiler.write_text(f"#!/bin/sh\n{quirk}\nexec '{HIP_COMPILER}' \"$@\"\n")
    compiler.chmod(0o755)
    return compiler


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return small_project.write(tmp_path_factory.mktemp("rocm") / "source")


@pytest.fixture
def choose(source):
    def run(rocm):
        variables = {"GPU_TARGETS": "gfx942;gfx1250", "ANDESITE_HIP_COMPILER": "NOTFOUND"}
        output = configure(source, source / "build", env={"ROCM_PATH": rocm}, **variables)
        return BuildTree(source / "build").variable("ANDESITE_HIP_COMPILER"), output

    return run


def test_compiler_that_suits_builds_the_kernels(choose, source, tmp_path):
    compiler = install_rocm(tmp_path / "my rocm", f"echo \"$@\" >> '{tmp_path}/calls'")
    assert choose(tmp_path / "my rocm")[0] == str(compiler)
    build(source / "build", "left")
    assert "left/gfx1250.co" in (tmp_path / "calls").read_text()


@pytest.mark.parametrize(
    ("quirk", "reason"),
    [
        (OLD, "the kernels need clang 22"),
        (NO_GFX1250, "fails for gfx1250: error: unknown processor"),
        (None, "Not using ROCM_PATH: there is no"),
    ],
    ids=["old", "lacks a target", "absent"],
)
def test_compiler_that_does_not_is_passed_over(choose, tmp_path, quirk, reason):
    if quirk:
        install_rocm(tmp_path, quirk)
    compiler, output = choose(tmp_path)
    assert not compiler.startswith(str(tmp_path))
    assert reason in output


@pytest.mark.parametrize(
    ("targets", "expected"), [("gfx942", ["ccache"]), ("gfx1250", ["ccache", "clang-22", "lld-22"])]
)
def test_set_up_installs_clang_only_if_it_does_not(tmp_path, monkeypatch, targets, expected):
    install_rocm(tmp_path, NO_GFX1250)
    monkeypatch.setenv("ROCM_PATH", str(tmp_path))
    installed = []
    monkeypatch.setattr(setup, "install", lambda packages, _: installed.extend(packages))
    needs = dict.fromkeys(["ccache", *setup.DEVICE_COMPILER], lambda: False)
    toolchains.prepare("system", needs, BuildTree(tmp_path / "build"), parse_list(targets))
    assert installed == expected
