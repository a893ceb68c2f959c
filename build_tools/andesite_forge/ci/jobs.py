"""The jobs of a plan. Each is one forge command, and leaves a folder of results."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from andesite_forge import records, steps, subprojects
from andesite_forge.ci.plan import Lane, Plan
from andesite_forge.commands import DEFAULT_TEST_TARGETS
from andesite_forge.errors import ForgeError
from andesite_forge.machine import SOURCE_DIR
from andesite_forge.packages import versions
from andesite_targets import VARIANTS, parse_list, parse_target_id

FORGE = SOURCE_DIR / "build_tools" / "forge"
RECORD_NAME = "job.json"
STAGES = ("host", "checks", "families", "tests", "publish")
_HOSTED_RUNNER = "ubuntu-latest"
_BUILD, LOGS = "build", "build/logs"
_KEPT_ERROR = 8192
_CCACHE = Path(".cache", "ccache")  # which the workflow keeps between runs


class Job(NamedTuple):
    """An entry of a matrix."""

    name: str
    stage: str
    command: list[str]  # forge's arguments
    rerun: str  # does the same in a checkout
    runner: list[str]
    host: str = ""  # the job whose host packages it needs
    family: str = ""  # the same for its targets' packages
    tier: str = ""
    shard: int = 1
    shards: int = 1


class Record(NamedTuple):
    """How a job ended."""

    status: int
    seconds: float
    cache_hits: int
    cache_misses: int
    error: str = ""  # what forge said of its failure


def _job(
    name: str,
    stage: str,
    command: Sequence[str],
    only_in_ci: Sequence[str],
    only_here: Sequence[str] = (),
) -> Job:
    rerun = shlex.join(["./build_tools/forge", *command, *only_here])
    if external := subprojects.declarations():
        rerun = f"{subprojects.EXTERNAL}={shlex.quote(external)} {rerun}"
    return Job(name, stage, [*command, *only_in_ci], rerun, [_HOSTED_RUNNER])


def _named(stage: str, sanitizer: str) -> str:
    return f"{stage}-{VARIANTS[sanitizer]}" if sanitizer else stage


def _sanitizer(name: str) -> list[str]:
    return ["--sanitizer", name] if name else []


def _projects(chosen: Sequence[str], every: Collection[str]) -> list[str]:
    return [] if {*chosen} == {*every} else ["--projects", ",".join(chosen)]


def _release(plan: Plan) -> list[str]:
    # What users install needs no more than the glibc of conda-forge's toolchain.
    if plan.release == versions.DEVELOPMENT:
        return []
    return ["--release", plan.release, "--toolchain", "conda"]


def checks_name(sanitizer: str) -> str:
    return _named("checks", sanitizer)


def family_name(lane: Lane) -> str:
    return f"build-{lane.name.partition('.on.')[0]}"


def shard_name(lane: Lane, number: int) -> str:
    return f"test-{lane.name}" + (f"-{number}-of-{lane.shards}" if lane.shards > 1 else "")


def _checks(plan: Plan, sanitizer: str) -> Job:
    # Some of these tests exist only in a build for one of the usual targets of `forge test`.
    usual = {target.processor for target in parse_list(f"{DEFAULT_TEST_TARGETS};sm_90a")}
    lanes = [lane for lane in plan.lanes if lane.sanitizer == sanitizer and not lane.runner]
    planned = [target for lane in lanes for target in lane.targets]
    targets = [each for each in planned if parse_target_id(each).processor in usual] or planned[:1]
    command = ["test", "--no-gpu-tests", "--targets", ",".join(targets), *_sanitizer(sanitizer)]
    command += _projects(plan.suites, [*subprojects.graph(), *subprojects.WHOLE_SUITES])
    command += ["--tier", lanes[0].tier]
    return _job(checks_name(sanitizer), "checks", command, ["--build-dir", _BUILD])


def _lane_jobs(plan: Plan, lane: Lane) -> Iterator[Job]:
    host = _named("host", lane.sanitizer)
    what = ["--targets", ",".join(lane.targets), *_sanitizer(lane.sanitizer)]
    if not lane.runner:
        only_in_ci = ["--host-from", f"artifacts/packages-{host}", "--build-dir", _BUILD]
        command = ["dist", *what, *_release(plan)]
        yield _job(family_name(lane), "families", command, only_in_ci)._replace(host=host)

    command = ["lane", *what, *_projects(lane.projects, subprojects.graph())]
    command += ["--hardware"] if lane.runner else []
    only_in_ci = [
        "--from",
        f"artifacts/packages-{host}",
        f"artifacts/packages-{family_name(lane)}",
        "--out",
        LOGS,
    ]
    for number in range(1, lane.shards + 1):
        # The workflow passes these as TEST_TYPE, SHARD_INDEX and TOTAL_SHARDS.
        part = ["--tier", lane.tier]
        part += ["--shard", f"{number}/{lane.shards}"] if lane.shards > 1 else []
        yield _job(shard_name(lane, number), "tests", command, only_in_ci, part)._replace(
            runner=["self-hosted", lane.runner] if lane.runner else [_HOSTED_RUNNER],
            host=host,
            family=family_name(lane),
            tier=lane.tier,
            shard=number,
            shards=lane.shards,
        )


def of(plan: Plan) -> list[Job]:
    """In the order of their stages."""
    jobs = [job for lane in plan.lanes for job in _lane_jobs(plan, lane)]
    for sanitizer in dict.fromkeys(lane.sanitizer for lane in plan.lanes):
        command = ["dist", "--host-only", *_sanitizer(sanitizer), *_release(plan)]
        jobs.append(_job(_named("host", sanitizer), "host", command, ["--build-dir", _BUILD]))
        jobs.append(_checks(plan, sanitizer))
    if jobs:
        jobs.append(_job("publish", "publish", ["ci", "publish"], []))
    return sorted(jobs, key=lambda job: STAGES.index(job.stage))


def run(job: Job, artifacts: Path) -> None:
    """Works in the current folder, as the job's relative paths expect."""
    steps.say(f"To run this in your own checkout:\n\n    {job.rerun}\n")
    start = time.monotonic()
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as counters:
        environment = os.environ | {
            "CCACHE_DIR": str(_CCACHE.resolve()),
            "CCACHE_MAXSIZE": "100M" if job.host else "500M",  # all jobs share GitHub's 10 GB
            "CCACHE_STATSLOG": counters.name,
        }
        command = [sys.executable, str(FORGE), *job.command]
        done = subprocess.run(command, env=environment, stderr=subprocess.PIPE, check=False)
        counted = counters.read()

    status, error = done.returncode, done.stderr.decode("utf-8", "replace")
    sys.stderr.write(error)

    own = artifacts / f"results-{job.name}"
    shutil.rmtree(own, ignore_errors=True)
    if Path(LOGS).is_dir():
        shutil.copytree(LOGS, own, ignore=shutil.ignore_patterns("ctest"))
    hits = len(re.findall(r"^(direct|preprocessed)_cache_hit$", counted, re.MULTILINE))
    misses = len(re.findall(r"^cache_miss$", counted, re.MULTILINE))
    record = Record(status, time.monotonic() - start, hits, misses, error[:_KEPT_ERROR])
    records.write(own / RECORD_NAME, record)
    if status != 0:
        raise ForgeError(f"{job.name} failed. To run it in your own checkout:\n\n    {job.rerun}")
