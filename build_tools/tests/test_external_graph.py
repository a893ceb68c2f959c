"""Declarations of outside subprojects, and their place in the CI plan."""

import json

import pytest

from andesite_forge import subprojects
from andesite_forge.ci import changes, jobs, plan
from andesite_forge.errors import ForgeError
from andesite_forge.machine import SOURCE_DIR

KERNEL = "examples/softmax/softmax.hip"


@pytest.fixture
def example(monkeypatch):
    monkeypatch.setenv("ANDESITE_EXTERNAL", "examples/softmax")


@pytest.fixture
def declare(tmp_path, monkeypatch):
    """The folders a, b and c are CMake projects."""
    top = tmp_path / "their [project]"
    for name in "abc":
        (top / name).mkdir(parents=True)
        (top / name / "CMakeLists.txt").touch()
    monkeypatch.setenv("ANDESITE_EXTERNAL", str(top))

    def write(*calls):
        lines = (f"andesite_add_subproject({call})\n" for call in calls)
        (top / "subproject.cmake").write_text("".join(lines))
        return top

    return write


def own(name, more=""):
    return f"{name} SOURCE_DIR {name} LICENSE MIT {more}"


@pytest.mark.parametrize(
    ("path", "projects"),
    [
        (KERNEL, ["softmax"]),
        ("examples/softmax", ["softmax"]),  # as git names a submodule
        ("examples/softmax/README.md", []),
        ("projects/primitives/CMakeLists.txt", ["primitives", "dispatcher", "python", "softmax"]),
        ("projects/kernels/CMakeLists.txt", ["kernels", "dispatcher", "python"]),
    ],
)
def test_a_change_selects_it_through_its_dependencies(example, path, projects):
    assert changes.select([path])[0] == projects


def test_the_simulator_and_the_build_select_it(example):
    for path in ("projects/simulator/src/core/wave.hpp", "cmake/AndesiteHost.cmake"):
        assert "softmax" in changes.select([path])[0]


def test_it_gets_every_lane_and_the_asan_ones(example, forge, tmp_path):
    (tmp_path / "changed").write_text(KERNEL)
    options = ["--event", "pull_request", "--changed", "changed", "--labels", "ci:asan,gfx120X"]
    lanes = json.loads(forge("plan", *options).stdout)["include"]
    assert {tuple(lane["projects"]) for lane in lanes} == {("softmax",)}
    found = {(target, lane["sanitizer"]) for lane in lanes for target in lane["targets"]}
    assert found > {("gfx942", ""), ("gfx1100", ""), ("gfx1201", ""), ("gfx942:xnack+", "ASAN")}


def test_its_label_tests_it_alone(example):
    made = plan.make("pull_request", ["docs/ci.md"], ["test:softmax"])
    assert {(*lane.projects, lane.tier) for lane in made.lanes} == {("softmax", "full")}
    assert made.suites == ["softmax", "forge"]
    reruns = {job.stage: job.rerun for job in jobs.of(made)}
    assert reruns["tests"].startswith("ANDESITE_EXTERNAL=examples/softmax ./build_tools/forge lane")
    assert " --projects softmax " in reruns["tests"]


def test_several_may_need_one_another_in_any_order(declare):
    top = declare(own("c", "TEST_DEPENDS b"), own("b", "DEPENDS a"), own("a", "DEPENDS dispatcher"))
    assert subprojects.graph()["b"] == (str(top / "b"), ["a"], ["simulator"], "MIT")
    assert changes.select([f"{top}/a/x.hip"])[0] == ["a", "b", "c"]
    assert changes.select([f"{top}/c/x.hip"])[0] == ["c"]


def test_a_folder_around_the_checkout_does_not_own_our_files(monkeypatch):
    around = subprojects.Subproject(str(SOURCE_DIR.parent), [], [], "MIT")
    monkeypatch.setattr(subprojects, "graph", lambda: {"theirs": around})
    assert subprojects.owner("../x.hip") == "theirs"
    assert subprojects.owner("cmake/AndesiteHost.cmake") is None


@pytest.mark.parametrize(
    ("calls", "says"),
    [
        ([own("a", "DEPENDS blas")], "'a' depends on 'blas', which is none of: a, device, "),
        ([own("a", "TEST_DEPENDS Primitives")], "'a' depends on 'Primitives', which is none of"),
        ([own("a", "DEPENDS a")], "'a' depends on itself: a -> a."),
        (
            [own("a", "DEPENDS b"), own("b", "DEPENDS c"), own("c", "TEST_DEPENDS b")],
            "'b' depends on itself: b -> c -> b.",
        ),
        ([own("a"), "a SOURCE_DIR b LICENSE MIT"], "'a' is declared already, in "),
        (["kernels SOURCE_DIR a LICENSE MIT"], "'kernels' has a name that Andesite uses itself"),
        (["quick SOURCE_DIR a LICENSE MIT"], "'quick' has a name that Andesite uses itself"),
        (["gfx942 SOURCE_DIR a LICENSE MIT"], "'gfx942' has a name that Andesite uses itself"),
        (["roc-FFT SOURCE_DIR a LICENSE MIT"], "'roc-FFT' needs a name of small letters, digits"),
        ([own("d")], "/d, which is no folder"),
        (["a LICENSE MIT"], "'a' has no CMakeLists.txt in "),
        ([own("a"), "b SOURCE_DIR a/ LICENSE MIT"], "'b' has the folder of 'a'"),
        ([f"a SOURCE_DIR [[{SOURCE_DIR}/shared/device]] LICENSE MIT"], "the folder of 'device'"),
        ([f"a SOURCE_DIR [[{SOURCE_DIR}]] LICENSE MIT"], "'a' has Andesite's own folder"),
        (["a SOURCE_DIR LICENSE MIT"], "'a' has an empty SOURCE_DIR"),
        (["a SOURCE_DIR a"], "'a' needs a LICENSE for its packages"),
        ([own("a", "NEEDS b")], "'a' has the unknown argument 'NEEDS'"),
        ([], "which does not call andesite_add_subproject()"),
        (["("], "Parse error"),
    ],
)
def test_a_bad_declaration_is_named_with_its_file(declare, calls, says):
    top = declare(*calls)
    with pytest.raises(ForgeError) as refusal:
        subprojects.graph()
    assert says in str(refusal.value)
    assert str(top) in str(refusal.value)


def test_a_missing_declaration_fails_the_plan(forge, monkeypatch):
    monkeypatch.setenv("ANDESITE_EXTERNAL", " examples/softmax ;\r\nexamples/builder\n")
    done = forge("plan", "--event", "schedule")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == (
        "forge: ANDESITE_EXTERNAL has 'examples/builder', but there is no"
        f" {SOURCE_DIR}/examples/builder/subproject.cmake.\n"
    )
