"""examples/softmax against the installed package, and what keeps its tests from a false green."""

import re
import shutil
from xml.etree import ElementTree

import pytest

import external_project
from external_project import GENERATIONS
from support import build, run

FAULTY = """
add_executable(cases)
andesite_add_kernels(cases SOURCES external_cases.hip second.hip TARGETS gfx94X)
function(add_case name)
  andesite_add_kernel_test(${name} TARGETS gfx94X TIER full ${ARGN})
endfunction()
add_case(place COMMAND cases place)
add_case(reverse COMMAND cases reverse)
add_case(race COMMAND cases race)
add_case(overflow COMMAND cases overflow SIMULATOR_OPTIONS --bounds-check off)
add_case(unlaunched COMMAND cases reverse COVERS cases)
add_case(idle COMMAND true)
add_case(status COMMAND sh -c "'$<TARGET_FILE:cases>' && exit 77")
add_case(skipped COMMAND sh -c "'$<TARGET_FILE:cases>' && echo '[  SKIPPED ] 1 test'")
"""


def make(source, name, **variables):
    assert "Warning" not in external_project.configure(source, name, **variables)
    assert "warning" not in build(source / name)
    return source / name


def outcomes(tree, *options, fails=False):
    """Whether each test passed, and its output."""
    run("ctest", "--test-dir", tree, "--output-junit", tree / "junit.xml", *options, fails=fails)
    return {
        case.get("name"): (case.get("status") == "run", case.findtext("system-out"))
        for case in ElementTree.parse(tree / "junit.xml").iter("testcase")
    }


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return external_project.write(tmp_path_factory.mktemp("alone"), FAULTY)


@pytest.fixture(scope="module")
def tree(source):
    return make(source, "build", GPU_TARGETS=";".join(GENERATIONS))


@pytest.fixture(scope="module")
def cases(tree):
    return outcomes(tree, "-LE", "^quick$", fails=True)


def test_the_example_passes_on_three_generations(tree):
    found = outcomes(tree, "-L", "^quick$", "-L", "simulated")
    assert set(found) == {f"softmax.rows.{target}" for target in GENERATIONS}
    for _, output in found.values():
        assert "1000 columns: 0 of 3000 elements are wrong\n" in output
        assert "[ LAUNCHED ] simulated, kernels: 2\n" in output
    assert "no work to do" in build(tree)


def test_targets_narrows_kernels_and_tests(tree, cases):
    assert [each.name for each in tree.glob("lib*/andesite-kernels/cases/*")] == ["gfx942"]
    assert {name.rpartition(".")[2] for name in cases} == {"gfx942"}


@pytest.mark.parametrize(
    ("name", "passes", "says"),
    [
        # The second launch adds the 1 that the first left in a __device__ variable.
        ("place", True, "2 3 4 5 6 7 3 4 5 6 7 8 \n"),
        ("reverse", True, "127 126 125 "),
        ("race", False, "andesite-sim: "),
        (
            "unlaunched",
            False,
            r"2 of the 3 kernels of cases never ran: \S*place\S* in_a_second_source",
        ),
        ("idle", False, "no kernel ran on the simulator"),
        ("status", False, "127 126 125 "),
        ("skipped", False, "SKIPPED"),
    ],
)
def test_green_means_that_it_ran(cases, name, passes, says):
    passed, output = cases[f"softmax.{name}.gfx942"]
    assert passed == passes
    assert re.search(says, output)


def test_asan_finds_an_overflow_that_a_card_would_not_on_a_machine_without_hip(source, cases):
    assert cases["softmax.overflow.gfx942"][0]
    no_hip = {"ANDESITE_HIP_INCLUDE_DIR": "", "ANDESITE_HIP_LIBRARY": ""}
    tree = make(source, "asan", GPU_TARGETS="gfx942", ANDESITE_SANITIZER="ASAN", **no_hip)
    assert "libamdhip64.so.7" in run("readelf", "-d", tree / "bin/cases")
    found = outcomes(tree, "-R", "rows|overflow|place", fails=True)
    assert found["softmax.rows.gfx942-xnack-on"][0]
    assert found["softmax.place.gfx942-xnack-on"][0]
    passed, output = found["softmax.overflow.gfx942-xnack-on"]
    assert not passed
    assert "AddressSanitizer: a 4-byte global store ends 4 bytes past" in output
    assert re.search(r"source: +external_cases\.hip:\d+", output)


def test_an_installed_library_finds_its_kernels_and_names_those_that_it_lacks(
    source, tree, tmp_path
):
    run("cmake", "--install", tree, "--prefix", tmp_path / "prefix")
    prefix = (tmp_path / "prefix").rename(tmp_path / "moved")
    assert not (prefix / "libexec").exists()
    (library,) = prefix.glob("lib*/libsoftmax.so.1")

    def simulate(target, fails=False):
        simulator = [source / "andesite/bin/andesite-sim", "--target", target, "--"]
        program = shutil.copy(tree / "bin/softmax_test", tmp_path)  # away from the build's library
        return run(*simulator, program, env={"LD_LIBRARY_PATH": library.parent}, fails=fails)

    assert "0 of 3000" in simulate("gfx1201")
    assert "is for gfx1100, gfx1201, gfx942, and the device is gfx90a" in simulate("gfx90a", True)
    (library.parent / "andesite-kernels/softmax/gfx1201/softmax.co").unlink()
    assert "andesite: cannot read " in simulate("gfx1201", fails=True)
    shutil.rmtree(library.parent / "andesite-kernels")
    assert "no GPU target has softmax.co in " in simulate("gfx1201", fails=True)


def test_the_library_is_the_same_whatever_the_targets(source, tree):
    (library,) = tree.glob("lib*/libsoftmax.so.1")
    before = library.read_bytes()
    library.unlink()
    make(source, "build", GPU_TARGETS="gfx1201")
    assert library.read_bytes() == before
    assert [file.parent.name for file in library.parent.rglob("*.co")] == ["gfx1201"]
