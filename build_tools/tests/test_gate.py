"""The gate and the report, over the result files of a made-up run."""

import json
import os
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest

from andesite_forge import records, results, subprojects
from andesite_forge.ci import gate, jobs, plan, render, report
from andesite_forge.errors import ForgeError
from andesite_forge.results import Device, Figures, Kernel, Result, Shard, Target
from andesite_targets import parse_list

KERNELS = [Kernel("gemm small", "small", 96, 40, 0), Kernel("gemm large", "large", 248, 52, 0)]
FIGURES = (Figures("gemm large", 0, 0, 0, 248, 61440, 2, 5000, 900, 70),)
FIRST, SECOND = "test-gfx94X-dcgpu-1-of-2", "test-gfx94X-dcgpu-2-of-2"
ON_CARD = "test-gfx120X-all.on.radeon"
HOSTILE = '</pre></details><script>alert(1)</script><img src=x> | [a](b) `c` &amp; "\x1b[31m\n\n# d'


def passed(name, target=""):
    return results.Test(name, name.partition(".")[0], target, "passed", 12, 1.5, "")


def shard_result(lane, number):
    ids = lane.targets[-1:] if lane.runner else lane.targets
    if lane.origin == "built":
        return Result(lane.tier, Shard(), [], [], [Target(ids[0], "built", 9, KERNELS, [], [])])
    tests = [passed(f"dispatcher.{each.symbol}.{id}", id) for each in KERNELS for id in ids]
    own = [kernel.symbol for kernel in KERNELS][number - 1 :: lane.shards]
    compared = (
        [FIGURES] * 2 if (number, lane.origin, lane.sanitizer) == (1, "simulated", "") else []
    )
    return Result(
        lane.tier,
        Shard(number, lane.shards),
        [test.name for test in tests],
        [test for test in tests if test.name.split(".")[1] in own],
        [
            Target(id, lane.origin, 1_250_000, KERNELS, own, [Device(lane.origin, id)], *compared)
            for id in ids
        ],
    )


def write_run(folder, made):
    records.write(folder / gate.PLAN_FILE, made)
    for job in jobs.of(made):
        own = folder / f"results-{job.name}"
        records.write(
            own / "job.json", jobs.Record(0, 75.0, *((9, 1) if not job.family else (0, 0)))
        )
        if job.stage == "checks":
            host = Result("quick", Shard(), ["forge.cli"], [passed("forge.cli")], [])
            records.write(own / "result.json", host)
    for lane in made.lanes:
        for number in range(1, lane.shards + 1):
            own = folder / f"results-{jobs.shard_name(lane, number)}"
            records.write(own / "result.json", shard_result(lane, number))
    return folder


@pytest.fixture
def artifacts(tmp_path):
    targets, runners = parse_list("gfx942 gfx120X sm_90a"), plan.parse_runners("gfx120X=radeon")
    return write_run(tmp_path / "artifacts", plan.make("pull_request", None, [], targets, runners))


def edit(folder, job, change, name="result.json"):
    file = folder / f"results-{job}" / name
    fields = json.loads(file.read_text())
    change(fields)
    file.write_text(json.dumps(fields))


def test_a_whole_run_passes(forge, artifacts, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    monkeypatch.setenv("ANDESITE_JOB_RESULTS", "success success")
    done = forge("ci", "gate")
    lanes = "gfx94X-dcgpu, gfx120X-all, gfx120X-all.on.radeon, hopper"
    assert (done.returncode, done.stdout) == (0, f"The gate is open: {lanes} passed.\n")
    summary = (tmp_path / "summary").read_text()
    assert summary.startswith("## Passed\n")
    built = "built | " * list(subprojects.graph()).index("dispatcher")
    for row in (
        f"| gfx942<br><sub>gfx94X-dcgpu</sub> | {built}simulated<br><sub>2 tests, 24 cases, 3.0 s<",
        f"| gfx1201<br><sub>gfx120X-all, on radeon</sub> | {built}hardware<br>",
        f"| sm\\_90a<br><sub>hopper</sub> | {'built | ' * len(subprojects.graph())}".strip(),
        "| gfx942<br><sub>simulated</sub> | 2 of 2 | 1.25 MB | 248 | 52 | 0 |",
        "| host | passed | 1 min 15 s | 90% of 10 | ./build\\_tools/forge dist --host-only",
    ):
        assert row in summary
    assert "| 3 of 3 |" in summary
    assert "Changes from the baseline" not in summary
    assert "<h2>Targets</h2>" in (tmp_path / "report/index.html").read_text()


def test_an_empty_plan_passes(forge, tmp_path, monkeypatch):
    monkeypatch.setenv("ANDESITE_JOB_RESULTS", "success skipped skipped")
    write_run(tmp_path / "artifacts", plan.make("pull_request", ["README.md"]))
    assert forge("ci", "gate").returncode == 0
    assert "Nothing ran: nothing but documentation" in (tmp_path / "report/index.html").read_text()


def test_no_plan_fails(forge, tmp_path):
    done = forge("ci", "gate")
    assert done.returncode == 1
    assert "the plan job did not succeed" in done.stderr
    assert (tmp_path / "report/summary.md").read_text().startswith("## Failed\n")


@pytest.mark.parametrize("ending", ["failure", "cancelled"])
def test_a_job_that_fails_after_its_results_fails(forge, artifacts, monkeypatch, ending):
    monkeypatch.setenv("ANDESITE_JOB_RESULTS", f"success {ending}")
    done = forge("ci", "gate")
    assert done.returncode == 1
    assert f"a job's result as {ending}" in done.stderr


def test_every_job_is_missed(artifacts):
    names = [job.name for job in jobs.of(gate.judge(artifacts).plan)]
    assert len(names) == 12
    for name in names:
        away = shutil.move(artifacts / f"results-{name}", artifacts / "away")
        run = gate.judge(artifacts)
        assert run.faults == [f"{name}: it was cancelled, skipped or lost"]
        assert f"| {name} | **missing** |" in render.summary(report.make(run))
        shutil.move(away, artifacts / f"results-{name}")


def test_a_lane_that_lost_a_shard_does_not_look_whole(artifacts):
    shutil.rmtree(artifacts / f"results-{SECOND}")
    summary = render.summary(report.make(gate.judge(artifacts)))
    assert "| **simulated, incomplete**<br><sub>1 test, 12 cases" in summary


def first_target(**fields):
    return lambda result: result["targets"][0].update(fields)


@pytest.mark.parametrize(
    ("job", "change", "says"),
    [
        (SECOND, lambda result: result.update(tests=[]), "shard 2 of 2 ran no quick test"),
        (ON_CARD, lambda result: result.update(tests=[]), "gfx1201 ran no quick test"),
        ("checks", lambda result: result.update(tests=[]), "checks: it ran no quick test"),
        (FIRST, lambda result: result["listed"].append("a.b"), "no shard ran a.b"),
        (FIRST, lambda result: result["tests"][0].update(verdict="skipped"), "gfx942 was skipped"),
        (SECOND, first_target(launched=["small"]), "1 of 2 kernels unlaunched: gemm large"),
        (SECOND, first_target(devices=[{"origin": "simulated", "name": "gfx950"}]), "wrong GPU"),
        (ON_CARD, first_target(devices=[{"origin": "simulated", "name": "gfx1201"}]), "wrong GPU"),
        (ON_CARD, first_target(id="gfx1100"), "for gfx1200, gfx1201, but tested gfx1100"),
        (FIRST, first_target(origin="built"), "planned as simulated, but its result says built"),
        (FIRST, first_target(statistics=[], baseline=[]), "gfx942 was not compared with the"),
        (FIRST, first_target(baseline=[]), "gfx942: gemm large: not in the baseline"),
        ("test-hopper", first_target(kernels=[]), "sm_90a has no pack"),
        ("test-gfx120X-all-1-of-2", lambda result: result["targets"].pop(), "but tested gfx1200"),
        (FIRST, lambda result: result.update(tier="full"), "reports shard 1 of 2 of the full tier"),
        (SECOND, lambda result: result["shard"].update(number=1), "reports shard 1 of 2"),
        (FIRST, lambda result: result.update(tests=None), "is damaged: .tests is null"),
        (FIRST, lambda result: result.update(format=2), "has format 2"),
    ],
)
def test_a_fault_closes_the_gate_though_its_job_passed(artifacts, job, change, says):
    edit(artifacts, job, change)
    run = gate.judge(artifacts)
    assert says in "\n".join(run.faults)
    assert "<title>Andesite CI: failed" in render.page(report.make(run))


def measured(**figures):
    def change(result):
        for target in result["targets"]:
            target["statistics"][0].update(figures)

    return change


def test_the_summary_shows_what_changed_from_the_baseline(forge, artifacts, tmp_path):
    edit(artifacts, FIRST, measured(instructions=5100))
    shown = "| gemm large<br><sub>gfx942</sub> | passed | instructions from 5000 to 5100 |\n"
    assert forge("ci", "gate").returncode == 0
    assert shown in (tmp_path / "report/summary.md").read_text()

    edit(artifacts, "test-gfx120X-all-1-of-2", measured(spills=3, conflicts=64, occupancy=1))
    assert forge("ci", "gate").returncode == 1
    summary = (tmp_path / "report/summary.md").read_text()
    grown = "spills from 0 to 3, conflicts from 0 to 64"
    assert f"- gfx120X-all\\: gfx1201\\: gemm large\\: {grown}\n" in summary
    both = "gemm large<br><sub>gfx1200 gfx1201</sub>"
    assert f"| {both} | **failed** | {grown}, occupancy from 2 to 1 |\n{shown}" in summary
    assert "| 0 of 3 |" in summary
    assert grown in (tmp_path / "report/index.html").read_text()


def test_a_job_needs_both_its_files(artifacts):
    edit(artifacts, "host", lambda record: record.update(status=1, error="no g++"), "job.json")
    (artifacts / f"results-{FIRST}/result.json").unlink()
    assert gate.judge(artifacts).faults == [
        "host: it failed with status 1",
        f"{FIRST}: it left no result.json",
    ]
    assert report.make(gate.judge(artifacts)).logs == [("host: failed", "no g++")]


def test_nothing_is_published_from_a_run_that_failed(forge, artifacts, tmp_path):
    edit(artifacts, SECOND, first_target(launched=[]))
    done = forge("ci", "publish")
    assert done.returncode == 1
    assert "kernels unlaunched" in done.stderr
    assert not (tmp_path / "dist").exists()


def test_results_of_format_1_stay_readable():
    result = records.read(Path(__file__).with_name("result_v1.json"), Result)
    assert result == shard_result(plan.make("push", targets=parse_list("gfx942")).lanes[0], 2)


@pytest.mark.parametrize("text", ["", "[]", "\xff", '{"format": true}', '{"format": 1}'])
def test_a_file_that_is_no_result_is_named(tmp_path, text):
    (tmp_path / "result.json").write_text(text, encoding="latin-1")
    with pytest.raises(ForgeError, match=r"result\.json is damaged"):
        records.read(tmp_path / "result.json", Result)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, attrs))

    def handle_data(self, data):
        self.text += data


def report_with(text, artifacts):
    def spoil(result):
        result["tests"][0].update(name=text, verdict="failed", output=text)
        result["targets"][0]["kernels"][0]["name"] = text

    edit(artifacts, FIRST, spoil)
    edit(
        artifacts, "plan", lambda made: made.update(reason=text, ignored_labels=[text]), "plan.json"
    )
    return report.make(gate.judge(artifacts))


def test_names_and_logs_stay_text_in_the_page(artifacts):
    harmless = Page(render.page(report_with("name", artifacts)))
    hostile = Page(render.page(report_with(HOSTILE + "\ud800", artifacts)))
    assert hostile.tags == harmless.tags
    assert hostile.text.count(HOSTILE.replace("\x1b[31m", "")) == 6


def test_names_and_logs_stay_text_in_the_summary(artifacts):
    def rendered(text):
        summary = render.summary(report_with(text, artifacts))
        github = [os.environ.get("ANDESITE_CMARK", "cmark-gfm"), "--unsafe"]
        github += ["-e", "table", "-e", "strikethrough", "-e", "autolink"]
        return Page(subprocess.check_output(github, input=summary, text=True))

    harmless, hostile = rendered("name"), rendered(HOSTILE)
    assert hostile.tags == harmless.tags
    assert hostile.text.count(HOSTILE.partition("\x1b")[0]) == 5


def test_the_summary_of_a_disaster_is_within_what_github_shows(tmp_path):
    run = gate.judge(write_run(tmp_path, plan.make("schedule")))
    failed = report.Log("a.b: failed", '"' * 8192)
    made = report.make(run)._replace(logs=[failed] * 5000, faults=["x" * 300] * 5000)
    made.tables.append(report.Table("Changes", ["Kernel"], [[report.Cell("x" * 900)]] * 5000))
    assert len(render.summary(made).encode()) < 2**20
