"""The wheels of the build under test, as pip, auditwheel and the dynamic loader meet them."""

import email
import functools
import http.server
import json
import os
import re
import shutil
import sys
import threading
import zipfile
from pathlib import Path

import pytest
from pip_tools import BUILD, SIMULATED, Venv, run

from andesite_forge.installing import index
from andesite_forge.machine import SOURCE_DIR
from andesite_targets import families, processors

DIST = Path(os.environ["ANDESITE_TEST_WHEELS"])
VERSION = index.read(DIST).release.version
[HOST] = DIST.glob("andesite-*.whl")
SLUGS = {target.slug for target in BUILD.targets()}
EXTRA = f"device-{SIMULATED.slug}"
LOCAL = ["--no-index", "--no-compile", "--find-links"]
PRODUCT = (
    "import andesite, numpy; a = numpy.arange(6, dtype='f4').reshape(2, 3);"
    "print(andesite.gemm(a, a.T).tolist())"
)


def metadata(wheel):
    with zipfile.ZipFile(wheel) as archive:
        [name] = (name for name in archive.namelist() if name.endswith(".dist-info/METADATA"))
        return email.message_from_bytes(archive.read(name))


@pytest.fixture(scope="module")
def server():
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=DIST)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as served:
        threading.Thread(target=served.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{served.server_port}"
        served.shutdown()


@pytest.fixture(scope="module")
def oldest(tmp_path_factory, server):
    """Python 3.10 with NumPy and no PyTorch, and one target from the index."""
    python = BUILD.variable("ANDESITE_TEST_OLDEST_PYTHON")
    venv = Venv(tmp_path_factory.mktemp("the venv"), python, "--system-site-packages")
    venv.pip("install", "--no-compile", "--index-url", f"{server}/simple", f"andesite[{EXTRA}]")
    return venv


def test_the_suites_use_the_installed_wheels_with_every_pack():
    import andesite

    package = Path(andesite.__file__).parent
    assert package.is_relative_to(sys.prefix)
    assert andesite.__version__ == VERSION
    assert {pack.name for pack in (package / "_native/lib/andesite").iterdir()} == SLUGS


def test_an_extra_brings_its_own_pack_and_the_programs_run(oldest):
    assert oldest.packs() == {SIMULATED.slug}
    assert SIMULATED.processor.name in oldest.simulate("andesite", "info")


def test_a_missing_pack_names_its_extra(oldest):
    other = "gfx906" if SIMULATED.processor.name.startswith("gfx1") else "gfx1201"
    command = [oldest.folder / "bin/andesite-sim", "--target", other, "--", oldest.python]
    assert f"andesite[device-{other}]" in run(*command, "-c", PRODUCT, fails=True)


def test_python_3_10_multiplies(oldest):
    assert oldest.simulate("python", "-V").startswith("Python 3.10.")
    assert oldest.simulate("python", "-c", PRODUCT) == "[[5.0, 14.0], [14.0, 50.0]]\n"


def test_kernels_compile_from_the_wheels_own_headers(oldest, tmp_path):
    gen = [oldest.folder / "bin/andesite", "gen", "--target", SIMULATED, "--pack", tmp_path / "out"]
    env = {"ANDESITE_HIP_COMPILER": BUILD.variable("ANDESITE_HIP_COMPILER")}
    run(*gen, "quantize.v1.in-f16", env=env | {"ANDESITE_CACHE_DIR": tmp_path / "cache"})
    assert "quantize.v1.in-f16" in (tmp_path / "out" / SIMULATED.slug / "manifest.json").read_text()


def test_every_name_of_the_stand_in_is_one_runtime(oldest):
    code = (
        "from ctypes import *; names = ['libamdhip64.so' + v for v in ('', '.5', '.6', '.7')];"
        "print(len({cast(CDLL(name).hipMalloc, c_void_p).value for name in names}))"
    )
    assert oldest.simulate("python", "-c", code) == "1\n"


def test_a_program_that_was_linked_with_an_older_runtime_starts_quietly(oldest, tmp_path):
    (tmp_path / "hip.c").write_text("int hipGetDeviceCount(int* count) { return *count = -1; }")
    (tmp_path / "hip.map").write_text("hip_4.2 { global: hip*; };")
    (tmp_path / "main.c").write_text(
        "int hipGetDeviceCount(int*);"
        "int main(void) { int count = 0; return hipGetDeviceCount(&count) || count != 1; }"
    )
    names = "-Wl,-soname,libamdhip64.so.6,--version-script=hip.map"
    run("gcc", "-shared", "hip.c", names, "-o", "hip.so", cwd=tmp_path)
    run("gcc", "main.c", "hip.so", cwd=tmp_path)
    assert oldest.simulate(tmp_path / "a.out") == ""


def test_the_tag_is_what_auditwheel_finds_or_asks_for_more():
    report = " ".join(run(sys.executable, "-m", "auditwheel", "show", HOST).split())
    least = re.search(r'following platform tag: "manylinux_2_(\d+)_(\w+)"', report)
    assert least, report
    minor = max(int(least[1]), 28)
    assert HOST.name == f"andesite-{VERSION}-py3-none-manylinux_2_{minor}_{least[2]}.whl"
    assert minor == 28 or BUILD.variable("ANDESITE_PORTABLE") != "ON"


def test_the_host_wheel_has_the_sources_and_headers_and_no_pack_or_archive():
    def below(top):
        files = (path for path in top.rglob("*") if path.is_file() and path.suffix != ".pyc")
        return {str(path.relative_to(top)) for path in files}

    with zipfile.ZipFile(HOST) as archive:
        names = set(archive.namelist())
        notices = archive.read(f"andesite-{VERSION}.dist-info/licenses/LICENSE").decode()
    assert below(SOURCE_DIR / "projects/python/src") <= names
    for project in ("projects/dispatcher", "projects/kernels", "shared/device"):
        headers = below(SOURCE_DIR / project / "include")
        assert {f"andesite/_native/include/{name}" for name in headers} <= names
    assert [name for name in names if re.search(r"\.(a|co|cmake)$|/lib/andesite/", name)] == []
    assert [name for name in names if "libandesite" in name] == [
        "andesite/_native/lib/libandesite.so.1"
    ]
    assert "LLVM" in notices
    assert "Zverovich" in notices


@pytest.mark.parametrize("target", BUILD.targets(), ids=str)
def test_a_device_wheel_is_the_pack_and_needs_its_own_host(target):
    [wheel] = DIST.glob(f"andesite_device_{target.slug.replace('-', '_')}-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        held = {name: archive.read(name) for name in archive.namelist() if "-info/" not in name}
    pack = f"lib/andesite/{target.slug}"
    files = (BUILD.folder / pack).iterdir()
    assert held == {f"andesite/_native/{pack}/{file.name}": file.read_bytes() for file in files}
    assert metadata(wheel).get_all("Requires-Dist") == [f"andesite=={VERSION}"]


def test_every_target_and_family_is_an_extra_whatever_was_built():
    described = metadata(HOST)
    names = (name.lower().replace("_", "-") for name in [*processors(), *families()])
    assert {f"device-{name}" for name in names} < set(described.get_all("Provides-Extra"))
    requirements = described.get_all("Requires-Dist")
    assert [each for each in requirements if f"=={VERSION}; extra ==" not in each] == []
    assert [each.partition("=")[0] for each in requirements if '"device-gfx120x"' in each] == [
        "andesite-device-gfx1200",
        "andesite-device-gfx1201",
    ]


def test_a_target_that_the_release_lacks_is_named_and_nothing_is_installed(tmp_path):
    venv = Venv(tmp_path)
    output = venv.pip("install", *LOCAL, DIST, "andesite[device-gfx90c-xnack-off]", fails=True)
    assert (
        f"No matching distribution found for andesite-device-gfx90c-xnack-off=={VERSION}" in output
    )
    assert venv.files() == []


def part_of(names, folder):
    """What a run that built only these packages leaves for `forge merge`."""
    whole = index.read(DIST)
    part = whole._replace(packages={name: whole.packages[name] for name in names})
    folder.mkdir()
    (folder / index.FILE_NAME).write_text(json.dumps(part.to_fields()))
    for file in part.files():
        shutil.copy(DIST / file.name, folder)
    return folder


def test_merging_in_steps_gives_the_same_wheels_and_index(tmp_path):
    def for_pip(top):
        files = [*top.glob("*.whl"), *top.glob("simple/**/*.html")]
        return {file.relative_to(top): file.read_bytes() for file in files}

    out, names = tmp_path / "out", sorted(index.read(DIST).packages)
    forge = [BUILD.variable("ANDESITE_WHEEL_PYTHON"), SOURCE_DIR / "build_tools/forge"]
    first = [f"andesite-{EXTRA}"]
    run(*forge, "merge", part_of(first, tmp_path / "first"), "--out", out)
    [everything] = out.glob("andesite_device_all-*.whl")
    assert metadata(everything).get_all("Requires-Dist") == [f"andesite-{EXTRA}=={VERSION}"]

    run(*forge, "merge", part_of({*names} - {*first}, tmp_path / "rest"), "--out", out)
    assert for_pip(out) == for_pip(DIST)
    assert f"{everything.name}: OK" in run("sha256sum", "--check", "SHA256SUMS", cwd=out)
