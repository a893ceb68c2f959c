"""`forge plan`, against lanes and subprojects that are worked out by hand."""

import json
import re
import subprocess

import pytest

from andesite_forge import subprojects
from andesite_forge.ci import changes, labels, plan
from andesite_forge.errors import ForgeError, UsageError
from andesite_forge.machine import SOURCE_DIR
from andesite_targets import TargetError, TargetId, parse_list, processors

KERNELS_AND_ABOVE = ["kernels", "dispatcher", "python"]
EVERYTHING = ["targets", "simulator", "runtime", "device", "primitives", *KERNELS_AND_ABOVE]
COMMON = ["gfx94X-dcgpu", "gfx110X-dgpu", "gfx125X-dcgpu"]
ASAN = ["gfx908:xnack+", "gfx90a:xnack+", "gfx942:xnack+", "gfx950:xnack+"]
KERNEL = "projects/kernels/src/gemm/portable.cpp"


def lanes(label_names=(), changed=(KERNEL,), event="pull_request", **more):
    return plan.make(event, changed, label_names, **more).lanes


def targets_of(chosen, sanitizer=""):
    return [target for lane in chosen if lane.sanitizer == sanitizer for target in lane.targets]


def selected(text):
    return changes.select(changes.parse(text if isinstance(text, bytes) else text.encode()))[0]


def test_the_output_is_a_matrix_and_nothing_else(forge, tmp_path):
    (tmp_path / "changed files").write_text(f"{KERNEL}\n")
    options = ["--changed", "changed files", "--labels", "good first issue,gfx950", "ci:asan"]
    done = forge("plan", "--event", "pull_request", *options)
    matrix = json.loads(done.stdout)
    assert list(matrix) == ["include"]
    assert matrix["include"][3] == {
        "name": "gfx950-dcgpu",
        "family": "gfx950-dcgpu",
        "targets": ["gfx950"],
        "sanitizer": "",
        "projects": KERNELS_AND_ABOVE,
        "tier": "quick",
        "origin": "simulated",
        "runner": "",
        "shards": 2,
        "reason": "label gfx950; kernels changed",
    }
    assert [lane["targets"][0] for lane in matrix["include"][4:]] == ASAN


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        (["--event", "comment"], 2, "invalid choice: 'comment'"),
        (["--event", "push", "--changed", "absent"], 1, "No such file or directory: 'absent'"),
        (["--event", "pull_request", "--labels", "test_filter:fast"], 2, "there is no tier 'fast'"),
        (["--event", "pull_request", "--labels", "test_filter:"], 2, "there is no tier ''"),
        (["--event", "pull_request", "--labels", "test:kernals"], 2, "no subproject 'kernals'"),
        (["--event", "pull_request", "--labels", "gfx943"], 2, "nearest valid name is 'gfx942'"),
        (["--event", "pull_request", "--labels", "[1]"], 2, "must hold only their names"),
        (["--event", "push", "--gpu-runners", "gfx942"], 2, "FAMILY=LABEL, not 'gfx942'"),
    ],
)
def test_bad_input_is_named(forge, arguments, status, says):
    done = forge("plan", *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert says in done.stderr


@pytest.mark.parametrize(
    ("path", "projects"),
    [
        ("projects/dispatcher/src/plan.cpp", ["dispatcher", "python"]),
        ("projects/python/src/andesite/__init__.py", ["python"]),
        (KERNEL, KERNELS_AND_ABOVE),
        ("shared/device/CMakeLists.txt", ["device", "primitives", *KERNELS_AND_ABOVE]),
        (
            "projects/primitives/include/andesite/primitives.hpp",
            ["primitives", "dispatcher", "python"],
        ),
        ("shared/runtime/src/pack.cpp", EVERYTHING[2:]),
        ("projects/simulator/src/core/wave.hpp", EVERYTHING[1:]),
        ("shared/targets/targets.json", EVERYTHING),
        ("docs/ci.md", []),
        ("docs/figures/plan.svg", []),
        ("README.md", []),
        ("projects/kernels/README.md", []),
        ("docs/../cmake/AndesiteHost.cmake", EVERYTHING),
        ("docs.py", EVERYTHING),
        ("projects/kernels-extra/a.cpp", EVERYTHING),
        ("projects/kernels", EVERYTHING),
        (".github/workflows/ci.yml", EVERYTHING),
        ("LICENSE", EVERYTHING),
    ],
)
def test_a_change_selects_what_depends_on_it(path, projects):
    assert set(selected(f"docs/targets.md\n{path}\n")) == set(projects)


@pytest.mark.parametrize(
    ("path", "suite"),
    [
        (KERNEL, "kernels"),
        ("build_tools/forge", "forge"),
        (".github/workflows/ci.yml", "forge"),
        ("examples/gemm.cpp", "distribution"),
    ],
)
def test_a_changed_file_is_linted_with_a_suite_that_it_selects(path, suite):
    assert subprojects.suite(SOURCE_DIR / path) == suite
    assert suite in plan.make("push", [path]).suites


def test_a_test_dependency_selects_tests_but_rebuilds_nothing(monkeypatch):
    rows = {"a": ([], []), "b": (["a"], []), "c": ([], ["b"]), "d": (["c"], [])}
    graph = {name: subprojects.Subproject(name, *row) for name, row in rows.items()}
    monkeypatch.setattr(subprojects, "graph", lambda: graph)
    assert selected("a/file") == ["a", "b", "c"]


@pytest.mark.parametrize(
    "data",
    [
        KERNEL,
        f"\ufeff{KERNEL}\r\n\r\ndocs/a.md\r\n",
        f"\n  \n ./{KERNEL} \t\n\n",
        f"docs/a.md\r{KERNEL}\r",
        f"docs/a.md\0{KERNEL}\0",
        f"docs/a.md\r\n{KERNEL}\r\n".encode("utf-16"),
        b"projects/kernels/caf\xe9.cpp\n",
        '"projects/kernels/caf\\303\\251 \\"x\\".cpp"\n"docs/caf\\303\\251.txt"',
        f"D\t{KERNEL}\nM\tdocs/a.md",
        f"R100\t{KERNEL}\tdocs/portable.md",
        f"R087\tdocs/portable.md\t{KERNEL}",
        f"{KERNEL} -> docs/portable.md",
        f"docs/portable.md => {KERNEL}",
        "{projects/kernels => docs}/notes.txt",
    ],
)
def test_every_spelling_of_the_list_means_the_same(data):
    assert selected(data) == KERNELS_AND_ABOVE


@pytest.mark.parametrize("option", ["--name-status", "--name-only --no-renames"])
def test_git_itself_lists_renamed_and_deleted_files(tmp_path, option):
    script = f"""
        git init -q; mkdir -p docs shared/device projects/dispatcher
        echo text > 'shared/device/é "q".hpp'; echo other > projects/dispatcher/gone.cpp
        git add .; git -c user.name=a -c user.email=a@example.com commit -qm one
        git mv shared/device/* docs/moved.md; git rm -q projects/dispatcher/gone.cpp
        git diff --cached {option}"""
    listing = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path)
    expected = ["docs/moved.md", "projects/dispatcher/gone.cpp", 'shared/device/é "q".hpp']
    assert sorted(changes.parse(listing)) == expected


@pytest.mark.parametrize("event", ["pull_request", "merge_group", "push"])
def test_documentation_selects_nothing_and_no_list_everything(event):
    assert lanes(["gfx950", "ci:asan"], ["docs/ci.md"], event) == []
    assert lanes([], [], event) == []
    assert set(lanes([], None, event)[0].projects) == set(subprojects.graph())


def test_each_event_has_its_families():
    assert [lane.family for lane in lanes()] == COMMON
    assert [lane.family for lane in lanes(event="workflow_dispatch")] == COMMON
    for event in ("merge_group", "push"):
        assert {*COMMON, "gfx950-dcgpu"} < {lane.family for lane in lanes(event=event)}


@pytest.mark.parametrize(("event", "kind"), [("schedule", "nightly"), ("release", "release")])
def test_nightlies_and_releases_have_every_target_once_whatever_changed(event, kind):
    made = plan.make(event, ["README.md"], ["ci:skip"])
    assert made.release == kind
    assert len(targets_of(made.lanes)) == len(set(targets_of(made.lanes))) == 29
    assert targets_of(made.lanes, "ASAN") == ASAN
    assert {lane.tier for lane in made.lanes} == {"comprehensive"}
    built = [(lane.targets, lane.shards) for lane in made.lanes if lane.origin == "built"]
    assert built == [(["sm_90a"], 1)]


def test_a_manual_run_has_only_what_was_chosen():
    chosen = lanes(["ci:asan"], None, "workflow_dispatch", targets=parse_list("gfx942 gfx1201"))
    assert [lane.name for lane in chosen] == [
        "gfx94X-dcgpu",
        "gfx1201",
        "gfx94X-dcgpu-xnack-on-asan",
    ]
    assert targets_of(lanes(["gfx120X"], None, "workflow_dispatch")) == ["gfx1200", "gfx1201"]
    with pytest.raises(TargetError, match="'gfx1201' has no device ASAN"):
        lanes(["ci:asan"], None, "workflow_dispatch", targets=parse_list("gfx1201"))


@pytest.mark.parametrize(
    ("label", "added"),
    [
        ("gfx120X", ["gfx120X-all"]),
        ("GFX120x-ALL", ["gfx120X-all"]),
        ("gfx950", ["gfx950-dcgpu"]),
        ("gfx1151", ["gfx1151"]),
        ("gfx110X", ["gfx110X-igpu"]),
        ("gfx942", []),
        ("gfx942:xnack-", ["gfx94X-dcgpu-xnack-off"]),
        ("gfx11-generic", ["gfx11-generic"]),
        ("sm_90a", ["hopper"]),
    ],
)
def test_a_label_adds_a_family(label, added):
    assert [lane.name for lane in lanes([label])] == COMMON + added


def test_the_labels_of_ci():
    assert lanes(["ci:run-all-archs", "test:kernels", "CI:Skip"]) == []
    assert len(targets_of(lanes(["ci:run-all-archs"]))) == 29
    assert targets_of(lanes(["ci:asan"]), "ASAN") == ASAN
    both = lanes(["ci:host-asan", "sm_90a"])
    assert targets_of(both, "HOST_ASAN") == targets_of(lanes())


@pytest.mark.parametrize(
    ("names", "projects", "tier"),
    [
        (["test:device"], ["device"], "full"),
        (["test:kernels", "test: Runtime"], ["runtime", "kernels"], "full"),
        (["test_filter:comprehensive", "test:device"], ["device"], "comprehensive"),
        (["test:device", "test_filter:quick"], ["device"], "quick"),
        (["test:device", "test_filter:standard", "test_filter:quick"], ["device"], "standard"),
    ],
)
def test_labels_choose_projects_and_tier_even_for_documentation(names, projects, tier):
    made = plan.make("pull_request", ["README.md"], names)
    assert [(lane.projects, lane.tier) for lane in made.lanes] == [(projects, tier)] * 3
    assert made.suites == projects


def test_labels_that_are_not_ours_change_nothing():
    foreign = [
        "bug",
        "test:flaky",
        "do not ci:skip",
        "needs gfx950",
        "ci:other",
        "all",
        "native",
        "test",
        "gfx11",
    ]
    foreign += ["gfx942-regression", "$(touch x)", "'; exit 1 #", "a,ci:skip", "${{ x }}", "é\n"]
    made = plan.make("pull_request", [KERNEL], labels.split(json.dumps(foreign)))
    assert made.lanes == lanes()
    assert made.ignored_labels == [name.strip() for name in foreign]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("", []),
        ("ci:asan  gfx950\n", ["ci:asan", "gfx950"]),
        ("do not ci:skip, ci:asan;;", ["do not ci:skip", "ci:asan"]),
        ("help wanted\r\nci:asan", ["help wanted", "ci:asan"]),
        ('["a, b", "ci:asan"]', ["a, b", "ci:asan"]),
        ("[WIP],42", ["[WIP]", "42"]),
    ],
)
def test_lists_of_labels(text, names):
    assert labels.split(text) == names


def test_a_runner_adds_a_lane_on_hardware():
    runners = plan.parse_runners("gfx110X = radeon; sm_90a=h100, gfx950=unused")
    chosen = lanes(["sm_90a", "ci:host-asan"], runners=runners)
    assert [(lane.runner, lane.targets) for lane in chosen if lane.origin == "hardware"] == [
        ("radeon", ["gfx1100", "gfx1101", "gfx1102"]),
        ("h100", ["sm_90a"]),
    ]
    assert [lane for lane in chosen if not lane.runner] == lanes(["sm_90a", "ci:host-asan"])


def test_the_largest_plans_fit_a_matrix_and_have_names_for_artifacts():
    signs = {True: ("", "+", "-"), False: ("",)}
    every_id = [
        TargetId(processor, sramecc, xnack)
        for processor in processors().values()
        for sramecc in signs["sramecc" in processor.features]
        for xnack in signs["xnack" in processor.features]
    ]
    chosen = lanes(["ci:host-asan", "test_filter:full"], targets=every_id)
    assert 4 * len(chosen) > 256 >= sum(lane.shards for lane in chosen)
    assert len({lane.name.lower() for lane in chosen}) == len(chosen)
    assert all(re.fullmatch(r"[\w.-]+", lane.name) for lane in chosen)


def test_more_lanes_than_a_matrix_holds_are_refused(monkeypatch):
    monkeypatch.setattr(plan, "MAX_JOBS", 3)
    assert [lane.shards for lane in lanes()] == [1, 1, 1]
    with pytest.raises(UsageError, match="the plan has 4 lanes, and a matrix holds 3 jobs"):
        lanes(["gfx950"])


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('"quick"', '"fast"', "the tier of pull_request is none of"),
        ('"merge_group"', '"pull_request"', "has 2 entries for pull_request"),
        ('"gfx94X gfx110X-dgpu gfx125X"', '""', "gives pull_request no targets"),
        ('"gfx94X gfx110X-dgpu gfx125X"', '["gfx942"]', r"\.events\[0\]\.targets is \["),
        ('"asan"', '"ASAN"', r"lacks \.events\[0\]\.asan"),
        ('"format": 1', '"format": 2', "has format 2"),
    ],
)
def test_a_mistake_in_the_table_of_events_is_named(monkeypatch, tmp_path, old, new, says):
    (tmp_path / "events.json").write_text(plan.EVENTS_FILE.read_text().replace(old, new))
    monkeypatch.setattr(plan, "EVENTS_FILE", tmp_path / "events.json")
    with pytest.raises(ForgeError, match=says):
        lanes()
