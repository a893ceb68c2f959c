"""Runs a tier of tests, and judges each target's lane by what really ran."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from andesite_forge import steps
from andesite_forge.errors import ForgeError
from andesite_forge.machine import jobs
from andesite_targets import TargetId

TIERS = ("quick", "standard", "full")
_GPU_ORIGINS = frozenset({"simulated", "hardware"})
_PYTEST_CLOSING_LINE = re.compile(r"^=+ .*?(\d+) passed\b.* =+$", re.MULTILINE)
_GTEST_CLOSING_LINE = re.compile(r"^\[  PASSED  \] (\d+) test", re.MULTILINE)
_LEFT_OUT = re.compile(r"^\[  SKIPPED \]|YOU HAVE \d+ DISABLED|^=+ .*\d+ skipped", re.MULTILINE)


class Outcome(NamedTuple):
    """How one CTest test ended."""

    name: str
    labels: frozenset[str]
    verdict: str  # passed, failed, skipped or lost
    output: str

    @property
    def cases(self) -> int:
        """The cases that passed inside it. A test that does not count its cases is one."""
        counts = _PYTEST_CLOSING_LINE.findall(self.output) or _GTEST_CLOSING_LINE.findall(
            self.output
        )
        return int(counts[-1]) if counts else int(self.verdict == "passed")


class Lane(NamedTuple):
    name: str
    origin: str  # host, built, simulated, hardware or untested
    outcomes: list[Outcome]


def _read_outcomes(plan: str, junit: Path) -> list[Outcome]:
    cases = ElementTree.parse(junit).iter("testcase") if junit.exists() else ()
    by_name = {case.get("name"): case for case in cases}
    outcomes = []
    for test in json.loads(plan)["tests"]:
        properties = {entry["name"]: entry["value"] for entry in test.get("properties", ())}
        verdict, output = "lost", ""
        if (case := by_name.get(test["name"])) is not None:
            output = case.findtext("system-out", "")
            verdict = {"run": "passed", "fail": "failed"}.get(case.get("status", ""), "skipped")
        if verdict == "passed" and _LEFT_OUT.search(output):
            verdict = "skipped"
        labels = frozenset(properties.get("LABELS", ()))
        outcomes.append(Outcome(test["name"], labels, verdict, output))
    return outcomes


def _lanes(outcomes: Sequence[Outcome], targets: Sequence[TargetId]) -> list[Lane]:
    lanes = [Lane("host", "host", [test for test in outcomes if not test.labels & _GPU_ORIGINS])]
    for target in targets:
        own = [
            test for test in outcomes if target.slug in test.labels and test.labels & _GPU_ORIGINS
        ]
        origins = sorted({origin for test in own for origin in test.labels & _GPU_ORIGINS})
        # The simulator runs AMD code alone, so only another vendor's lane may be just built.
        idle = "untested" if target.processor.vendor == "amd" else "built"
        lanes.append(Lane(str(target), " and ".join(origins) or idle, own))
    return lanes


def _faults(lanes: Sequence[Lane], tier: str) -> list[str]:
    faults = [
        f"{test.name} {'failed' if test.verdict == 'failed' else f'was {test.verdict}'}"
        for lane in lanes
        for test in lane.outcomes
        if test.verdict != "passed"
    ]
    idle = [lane.name for lane in lanes if not lane.outcomes and lane.origin != "built"]
    return faults + [f"{name} ran no {tier} test" for name in idle]


def _table(lanes: Sequence[Lane]) -> str:
    width = max(len("Target"), *(len(lane.name) for lane in lanes))
    rows = [f"{'Target':{width}}  {'Result':9}  Tests  Passed  Cases"]
    for lane in lanes:
        passed = sum(test.verdict == "passed" for test in lane.outcomes)
        cases = sum(test.cases for test in lane.outcomes)
        counts = f"{len(lane.outcomes):5}  {passed:6}  {cases:5}"
        rows.append(f"{lane.name:{width}}  {lane.origin:9}  {counts}")
    return "\n".join(rows)


def run_tier(
    build: Path, logs: Path, tier: str, targets: Sequence[TargetId], *, host_may_suffice: bool
) -> None:
    """`host_may_suffice` is for a subset of the subprojects, which may have no GPU test at all."""
    ctest: list[str | Path] = ["ctest", "--test-dir", build, "--label-regex", f"^{tier}$"]
    plan = steps.output_of([*ctest, "--show-only=json-v1"])
    junit, log = logs / "junit.xml", logs / "test.log"
    junit.unlink(missing_ok=True)
    ctest += ["--parallel", str(jobs()), "--no-tests=error", "--output-on-failure"]
    # The counts of cases are at the end of a test's output.
    ctest += ["--test-output-size-passed", "8192", "--test-output-truncation", "head"]
    ctest += ["--output-junit", junit, "--no-label-summary"]
    ctest_failure = None
    try:
        steps.run(f"Run the {tier} tests", ctest, log, echo=r"^(?! +Start +\d+: )")
    except ForgeError as error:
        ctest_failure = error

    outcomes = _read_outcomes(plan, junit)
    for test in outcomes:
        if closing_line := _PYTEST_CLOSING_LINE.search(test.output):
            steps.say(f"{test.name}:\n{closing_line[0]}")
    if host_may_suffice and not any(test.labels & _GPU_ORIGINS for test in outcomes):
        targets = []
    lanes = _lanes(outcomes, targets)
    steps.say(f"\n{_table(lanes)}\n")

    if faults := _faults(lanes, tier):
        raise ForgeError("\n    ".join(["the tests did not pass:", *faults]) + f"\nSee {log}")
    if ctest_failure:
        raise ctest_failure
