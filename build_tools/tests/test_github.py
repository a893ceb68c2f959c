"""The steps of the workflows, given GitHub's files and variables, and the workflows' own rules."""

import hashlib
import json
import re
import shlex
import subprocess
import tarfile

import pytest

from andesite_forge import apt, cli, records
from andesite_forge.ci import gate, github, jobs, plan
from andesite_forge.errors import ForgeError
from andesite_forge.machine import SOURCE_DIR

WORKFLOWS = sorted((SOURCE_DIR / ".github/workflows").iterdir())
VERSION = (SOURCE_DIR / "VERSION").read_text().strip()
KERNELS_AND_ABOVE = ["kernels", "dispatcher", "python"]
EVERYTHING = ["targets", "simulator", "runtime", "device", "primitives", *KERNELS_AND_ABOVE]


@pytest.fixture
def event(tmp_path, monkeypatch):
    def happen(name, payload, ref="refs/heads/main"):
        (tmp_path / "event.json").write_text(json.dumps(payload))
        monkeypatch.setenv("GITHUB_EVENT_NAME", name)
        monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
        monkeypatch.setenv("GITHUB_REF", ref)
        return github.plan_of_event()

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ANDESITE_GPU_RUNNERS", raising=False)
    return happen


@pytest.fixture
def commits(tmp_path):
    """The branch moves a file of the kernels into docs/; main meanwhile changes the targets."""
    script = """
        commit() { git add .; git -c user.name=a -c user.email=a@example.com commit -qm c; }
        git init -qb main; mkdir -p docs projects/kernels shared/targets
        seq 99 > projects/kernels/a.hpp; commit; git rev-parse HEAD; git branch topic
        echo text > shared/targets/b; commit; git rev-parse HEAD
        git checkout -q topic; git mv projects/kernels/a.hpp docs/a.md; commit"""
    return subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, text=True).split()


def request(base="", labels=(), head="a/andesite"):
    return {
        "pull_request": {
            "base": {"sha": base, "repo": {"full_name": "a/andesite"}},
            "head": {"repo": head and {"full_name": head}},
            "labels": [{"name": name} for name in labels],
        }
    }


def test_each_event_finds_its_own_changes(event, commits):
    fork_point, main = commits
    for made in (
        event("pull_request", request(main)),
        event("merge_group", {"merge_group": {"base_sha": fork_point}}),
        event("push", {"before": fork_point}),
    ):
        assert made.lanes[0].projects == KERNELS_AND_ABOVE
    forced = event("push", {"before": main})
    assert forced.reason == "targets, kernels changed"


@pytest.mark.parametrize("before", ["0" * 40, "f" * 40, "--output=x", None])
def test_unknown_changes_select_everything(event, commits, before):
    made = event("push", {"before": before})
    assert (made.lanes[0].projects, made.reason) == (EVERYTHING, "what changed is not known")


@pytest.mark.parametrize(("head", "count"), [("a/andesite", 1), ("b/andesite", 0), (None, 0)])
def test_a_fork_gets_no_gpu_runner(event, monkeypatch, head, count):
    monkeypatch.setenv("ANDESITE_GPU_RUNNERS", "gfx94X=mi300")
    runners = [job.runner for job in jobs.of(event("pull_request", request(head=head)))]
    assert runners.count(["self-hosted", "mi300"]) == count


def test_a_manual_run_takes_its_inputs(event):
    inputs = {"targets": " gfx950 ", "tier": "standard", "sanitizer": "ASAN", "projects": "device"}
    made = event("workflow_dispatch", {"inputs": inputs})
    assert [(lane.targets, lane.sanitizer, lane.tier, lane.projects) for lane in made.lanes] == [
        (["gfx950"], "", "standard", ["device"]),
        (["gfx950:xnack+"], "ASAN", "standard", ["device"]),
    ]
    untouched = {"targets": "", "tier": "quick", "sanitizer": "none", "projects": ""}
    for inputs in (untouched, None):
        assert event("workflow_dispatch", {"inputs": inputs}) == plan.make("workflow_dispatch")


def test_only_the_tag_of_this_version_is_a_release(event):
    assert event("push", {}, f"refs/tags/v{VERSION}").release == "release"
    with pytest.raises(ForgeError, match=f"'v99.0', but VERSION makes this release v{VERSION}"):
        event("push", {}, "refs/tags/v99.0")
    with pytest.raises(ForgeError, match="no plan for the event 'pull_request_target'"):
        event("pull_request_target", {})


@pytest.mark.parametrize("labels", [["ci:skip"], ["a\nhost=b"]])
def test_a_matrix_is_one_line_and_never_empty(event, forge, tmp_path, monkeypatch, labels):
    made = event("pull_request", request(labels=labels))
    monkeypatch.setenv("GITHUB_OUTPUT", str(tmp_path / "output"))
    assert forge("ci", "plan").returncode == 0
    lines = [line.split("=", 1) for line in (tmp_path / "output").read_text().splitlines()]
    assert [name for name, _ in lines] == list(jobs.STAGES)
    sizes = [text and len(json.loads(text)["include"]) for _, text in lines]
    assert sizes == ([1, 1, 3, 6, 1] if made.lanes else [""] * 5)
    assert records.read(tmp_path / "artifacts" / gate.PLAN_FILE, plan.Plan) == made


@pytest.mark.parametrize("name", plan.EVENTS)
def test_forge_accepts_every_command_of_a_plan(name):
    runners = plan.parse_runners("gfx120X=radeon")
    every = jobs.of(plan.make(name, None, ["ci:asan", "ci:host-asan"], None, runners))
    names, parser = [job.name for job in every], cli.parser()
    assert len(set(names)) == len(names)
    for job in every:
        assert re.fullmatch(r"[\w.-]+", job.name)
        assert {job.host, job.family} <= {"", *names}
        options = parser.parse_args(job.command)
        parser.parse_args(shlex.split(job.rerun)[1:])
        if job.command[0] == "dist" and name in ("schedule", "release"):
            assert options.toolchain == "conda"


def test_a_job_that_fails_says_how_to_rerun_it(forge, tmp_path, monkeypatch):
    job = jobs.Job("one", "tests", ["targets", "gfx9421"], "./build_tools/forge again", [])
    monkeypatch.setenv("ANDESITE_JOB", json.dumps(records.plain(job)))
    done = forge("ci", "job")
    assert done.returncode == 1
    assert done.stderr.endswith("in your own checkout:\n\n    ./build_tools/forge again\n")
    record = records.read(tmp_path / "artifacts/results-one/job.json", jobs.Record)
    assert record.status == 2
    assert "'gfx9421'" in record.error
    assert done.stderr.startswith(record.error)


@pytest.mark.parametrize(
    ("name", "earlier", "expected"),
    [
        ("release", "", "v1.2.3 --title v1.2.3 --verify-tag"),
        ("schedule", "v1.2.2", "nightly-0123456789ab --title nightly-0123456789ab --prerelease"),
        ("schedule", "nightly-0123456789ab", None),
    ],
)
def test_a_release_gets_the_packages(
    forge, fake_program, tmp_path, monkeypatch, name, earlier, expected
):
    listing = json.dumps([{"tagName": earlier}])
    fake_program("gh", f"""if [ $2 = list ]; then echo '{listing}'; else echo "$*" > made; fi""")
    monkeypatch.setenv("GITHUB_SHA", "0123456789abcdef")
    monkeypatch.setenv("GITHUB_REF", "refs/tags/v1.2.3")
    records.write(tmp_path / "artifacts" / gate.PLAN_FILE, plan.make(name))
    (tmp_path / "dist/repodata").mkdir(parents=True)
    for file in ("index.json", "repodata/repomd.xml"):
        (tmp_path / "dist" / file).touch()
    assert forge("ci", "release").returncode == 0
    if expected:
        made = (tmp_path / "made").read_text()
        assert made.startswith(f"release create {expected}")
        assert made.endswith(" dist/index.json dist/repodata.tar.gz\n")
        held = subprocess.check_output(["tar", "tf", tmp_path / "dist/repodata.tar.gz"], text=True)
        assert "repodata/repomd.xml" in held.split()
    else:
        assert not (tmp_path / "made").exists()


def test_a_release_gets_a_pip_index_that_leads_to_its_wheels(
    forge, fake_program, tmp_path, monkeypatch
):
    fake_program("gh", 'echo "$*" > made')
    monkeypatch.setenv("GITHUB_SHA", "0123456789abcdef")
    monkeypatch.setenv("GITHUB_REF", "refs/tags/v1.2.3")
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://example.org")
    monkeypatch.setenv("GH_REPO", "a/andesite")
    records.write(tmp_path / "artifacts" / gate.PLAN_FILE, plan.make("release"))
    wheel = "andesite_device_sm_90a-1.2.3-py3-none-any.whl"
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist" / wheel).write_bytes(b"kernels")
    assert forge("ci", "release").returncode == 0
    assert (tmp_path / "made").read_text().endswith(f" dist/{wheel} dist/simple.tar.gz\n")
    with tarfile.open(tmp_path / "dist/simple.tar.gz") as tar:
        assert b'href="andesite-device-sm-90a/"' in tar.extractfile("simple/index.html").read()
        page = tar.extractfile("simple/andesite-device-sm-90a/index.html").read().decode()
    digest = hashlib.sha256(b"kernels").hexdigest()
    address = f"https://example.org/a/andesite/releases/download/v1.2.3/{wheel}"
    assert f'href="{address}#sha256={digest}"' in page


@pytest.mark.parametrize("file", WORKFLOWS, ids=lambda file: file.name)
def test_a_workflow_runs_only_forge_and_with_least_permissions(file):
    text = re.sub(r"#.*", "", file.read_text())
    assert all(
        re.fullmatch(r"\./build_tools/forge ci \w+", run)
        for run in re.findall(r"\brun: (.*)", text)
    )
    assert "\npermissions:\n  contents: read\n\n" in text
    assert text.count("write\n") == (file.name == "release.yml")
    assert text.count("actions/checkout@") == text.count("persist-credentials: false")
    assert not re.search(
        r"pull_request_target|workflow_run|secrets: inherit|\bpaths(-ignore)?:", text
    )


def test_the_checks_run_on_the_system_that_has_the_outside_code(monkeypatch, tmp_path):
    text = (SOURCE_DIR / ".github/workflows/pipeline.yml").read_text()
    job = re.search(r"^  checks:\n(    .*\n)+", text, re.MULTILINE)[0]
    suite = re.search(r"\n    container:\n      image: buildpack-deps:(\w+)-scm\n", job)[1]
    (tmp_path / "os-release").write_text(f"ID=debian\nVERSION_CODENAME={suite}\n")
    monkeypatch.setattr(apt, "_OS_RELEASE", tmp_path / "os-release")
    assert apt.is_tested_release()


def test_the_gate_waits_for_every_job():
    text = (SOURCE_DIR / ".github/workflows/pipeline.yml").read_text().partition("\njobs:")[2]
    names = ["plan", *jobs.STAGES]
    assert re.findall(r"^  (\w+):$", text, re.MULTILINE) == [*names, "gate"]
    assert f"  gate:\n    needs: [{', '.join(names)}]\n    if: always()\n" in text
