"""`forge plan`, and the steps of the workflows, `forge ci ...`."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from andesite_forge import commands, records
from andesite_forge.ci import action, changes, gate, github, jobs, plan, render, report
from andesite_forge.ci.labels import split as split_labels
from andesite_forge.errors import ForgeError
from andesite_forge.packages import packagers, versions
from andesite_forge.steps import say
from andesite_targets import TargetId

# Where the workflows put them.
_ARTIFACTS, _DIST, _REPORT = map(Path, ("artifacts", "dist", "report"))


def run_plan(
    event: str,
    changed: Path | None,
    labels: Sequence[str],
    targets: Sequence[TargetId] | None,
    gpu_runners: str,
) -> None:
    paths = None
    if changed:
        paths = changes.parse(
            sys.stdin.buffer.read() if changed == Path("-") else changed.read_bytes()
        )
    names = [name for text in labels for name in split_labels(text)]
    made = plan.make(event, paths, names, targets, plan.parse_runners(gpu_runners))
    # Any other key would be an axis of the matrix.
    say(json.dumps({"include": records.plain(made.lanes)}, indent=2))
    if not made.lanes:
        print(f"No lane: {made.reason}.", file=sys.stderr)


def _plan() -> None:
    made = github.plan_of_event()
    records.write(_ARTIFACTS / gate.PLAN_FILE, made)
    say(f"{made.event}: {made.reason}.")
    for lane in made.lanes:
        say(f"{lane.name}: {', '.join(lane.targets)}; {lane.tier}, {lane.origin}; {lane.reason}")
    for stage in jobs.STAGES:
        # An empty matrix would fail the run, so the jobs look for an empty output first.
        entries = [records.plain(job) for job in jobs.of(made) if job.stage == stage]
        github.append(
            "GITHUB_OUTPUT", f"{stage}={json.dumps({'include': entries}) if entries else ''}\n"
        )


def _job() -> None:
    jobs.run(records.parse(github.variable("ANDESITE_JOB"), jobs.Job, "ANDESITE_JOB"), _ARTIFACTS)


def _refuse(title: str, faults: Sequence[str]) -> None:
    if faults:
        raise ForgeError("\n    ".join([title, *faults]))


def _publish() -> None:
    run = gate.judge(_ARTIFACTS, [stage for stage in jobs.STAGES if stage != "publish"])
    _refuse("only a run that passed is published:", run.faults)
    packagers.provide(Path(jobs.LOGS), required=run.plan.release != versions.DEVELOPMENT)
    builds = [job.name for job in jobs.of(run.plan) if job.stage in ("host", "families")]
    commands.run_merge([str(_ARTIFACTS / f"packages-{name}") for name in builds], _DIST.resolve())


def _gate() -> None:
    try:
        run = gate.judge(_ARTIFACTS)
    except ForgeError as error:
        failed = report.Report(False, f"{error}.", [("Lanes", "not known")], [], [], [], [])
        _show(failed)
        raise
    # A job can also fail outside forge, as when its packages cannot be uploaded.
    endings = {*os.environ.get("ANDESITE_JOB_RESULTS", "").split()} - {"success", "skipped"}
    if endings and not run.faults:
        run.faults.append(f"GitHub reports a job's result as {' and '.join(sorted(endings))}")
    _show(report.make(run))
    _refuse("the gate is closed:", run.faults)
    passed = ", ".join(lane.name for lane in run.plan.lanes)
    say(f"The gate is open: {f'{passed} passed' if passed else 'no lane was planned'}.")


def _show(made: report.Report) -> None:
    _REPORT.mkdir(exist_ok=True)
    (_REPORT / "index.html").write_text(render.page(made), encoding="utf-8")
    (_REPORT / "summary.md").write_text(render.summary(made), encoding="utf-8")
    github.append("GITHUB_STEP_SUMMARY", render.summary(made))


def _release() -> None:
    github.release(records.read(_ARTIFACTS / gate.PLAN_FILE, plan.Plan), _DIST)


STEPS = {
    "plan": _plan,
    "job": _job,
    "publish": _publish,
    "gate": _gate,
    "release": _release,
    "action": action.run,
}


def run_ci(step: str) -> None:
    STEPS[step]()
