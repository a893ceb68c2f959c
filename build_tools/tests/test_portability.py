"""The check for glibc 2.28, on real binaries that are linked against a made-up C library."""

import subprocess

import pytest

from andesite_forge import portability
from andesite_forge.errors import ForgeError

VERSIONS = {"old": "2.2.5", "limit": "2.28", "later": "2.29", "nine": "2.9", "relr": "ABI_DT_RELR"}


def link(output, code, *options):
    output.parent.mkdir(parents=True, exist_ok=True)
    command = ["gcc", "-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,{output.name}", "-o", output]
    subprocess.run([*command, *options, "-xc", "-"], input=code, text=True, check=True)
    return output


def calling(name):
    return f"void {name}(void); void user(void) {{ {name}(); }}"


@pytest.fixture(scope="module")
def libc(tmp_path_factory):
    script = tmp_path_factory.mktemp("glibc") / "versions"
    script.write_text("".join(f"GLIBC_{v} {{ {name}; }};" for name, v in VERSIONS.items()))
    code = "".join(f"void {name}(void) {{}}" for name in VERSIONS)
    library = link(script.with_name("libc.so.6"), code, f"-Wl,--version-script={script}")
    return ["-Wl,--no-as-needed", library]


def test_versions_up_to_the_limit_pass(libc, tmp_path):
    for name in ("old", "limit", "nine"):
        link(tmp_path / f"lib/lib{name}.so", calling(name), *libc)
    (tmp_path / "lib/link.so").symlink_to("libold.so")
    (tmp_path / "notes.txt").write_text("GLIBC_2.99")
    assert portability.check(tmp_path) == 3


@pytest.mark.parametrize("name", ["later", "relr"])
def test_later_version_is_named(libc, tmp_path, name):
    link(tmp_path / "lib/libnew.so", calling(name), *libc)
    with pytest.raises(ForgeError, match=f"lib/libnew.so needs GLIBC_{VERSIONS[name]}$"):
        portability.check(tmp_path)


@pytest.mark.parametrize(
    ("rpath", "fault"),
    [
        ("$ORIGIN/../lib", None),
        ("$ORIGIN", "needs libhelp.so"),
        ("$ORIGIN/../lib:/opt/tools/lib", "looks for libraries in '/opt/tools/lib'"),
        ("$ORIGIN/../lib:$ORIGIN/../..", "looks for libraries in"),
    ],
)
def test_other_library_must_be_carried(tmp_path, rpath, fault):
    library = link(tmp_path / "lib/libhelp.so", "void help(void) {}")
    options = ["-Wl,--no-as-needed", library, f"-Wl,-rpath,{rpath}"]
    link(tmp_path / "bin/tool", calling("help"), *options)
    if fault:
        with pytest.raises(ForgeError, match=f"bin/tool {fault}"):
            portability.check(tmp_path)
    else:
        assert portability.check(tmp_path) == 2


def test_static_cxx_runtime_must_be_hidden(tmp_path):
    link(tmp_path / "lib/libleaky.so", "void __cxa_throw(void) {}")
    with pytest.raises(ForgeError, match=r"exports the C\+\+ runtime's __cxa_throw"):
        portability.check(tmp_path)
