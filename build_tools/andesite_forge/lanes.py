"""Runs a tier of tests with CTest, in a build tree or an installation, and records what ran."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from andesite_forge import baseline, measuring, packs, records, results, steps, verdict
from andesite_forge.errors import ForgeError
from andesite_forge.installing import index
from andesite_forge.machine import jobs
from andesite_forge.results import Device, Result, Shard, Target, Test
from andesite_targets import TargetId, parse_target_id

_GPU_LABELS = frozenset({"simulated", "hardware"})
_PYTEST_CLOSING_LINE = re.compile(r"^=+ .*?(\d+) passed\b.* =+$", re.MULTILINE)
_GTEST_CLOSING_LINE = re.compile(r"^\[  PASSED  \] (\d+) test", re.MULTILINE)
_LEFT_OUT = re.compile(r"^\[  SKIPPED \]|YOU HAVE \d+ DISABLED|^=+ .*\d+ skipped", re.MULTILINE)
_KEPT_OUTPUT = 8192


class Choice(NamedTuple):
    """Which tests to run."""

    tier: str
    targets: Sequence[TargetId]  # those whose GPU tests run
    hardware: Collection[TargetId] = ()
    projects: Collection[str] = ()  # empty for all
    shard: Shard = Shard()
    compares: bool = False  # the main kernels with the baseline


class _Listed(NamedTuple):
    name: str
    target: str
    number: int  # CTest's
    labels: frozenset[str]
    digest: str  # of its name, command and properties

    @property
    def project(self) -> str:
        # An outside subproject's plain add_test() can have any name.
        owners = (found[0] for label in self.labels if (found := index.external(label)))
        return next(owners, self.name.partition(".")[0])


def _list(folder: Path, choice: Choice) -> list[_Listed]:
    listing = json.loads(steps.output_of(["ctest", "--test-dir", folder, "--show-only=json-v1"]))
    chosen = []
    for number, entry in enumerate(listing["tests"], 1):
        properties = {each["name"]: each["value"] for each in entry.get("properties", ())}
        labels = frozenset(properties.get("LABELS", ()))
        definition = json.dumps([entry["name"], entry.get("command"), properties])
        digest = hashlib.sha256(definition.encode()).hexdigest()
        test = _Listed(entry["name"], "", number, labels, digest)
        if labels & _GPU_LABELS:
            target = next((each for each in choice.targets if each.slug in labels), None)
            if target is None:
                continue
            test = test._replace(target=str(target))
        wanted = not choice.projects or test.project in choice.projects or "pack" in labels
        if wanted and choice.tier in labels:
            chosen.append(test)
    # By name, so that dealing them out spreads the targets of a long test over the shards.
    return sorted(chosen)


def _outcome(test: _Listed, case: ElementTree.Element | None) -> Test:
    if case is None:
        return Test(test.name, test.project, test.target, "lost", 0, 0.0, "")
    output = case.findtext("system-out", "")
    ending = {"run": "passed", "fail": "failed"}.get(case.get("status", ""), "skipped")
    if ending == "passed" and _LEFT_OUT.search(output):
        ending = "skipped"
    if closing_line := _PYTEST_CLOSING_LINE.search(output):
        steps.say(f"{test.name}:\n{closing_line[0]}")
    # A test that does not count its cases is one.
    counts = _PYTEST_CLOSING_LINE.findall(output) or _GTEST_CLOSING_LINE.findall(output)
    cases = int(counts[-1]) if counts else int(ending == "passed")
    kept = "" if ending == "passed" else output[-_KEPT_OUTPUT:]
    seconds = float(case.get("time", 0))
    return Test(test.name, test.project, test.target, ending, cases, seconds, kept)


def _run_ctest(tests: Sequence[_Listed], title: str, out: Path) -> list[Test]:
    junit = out / "junit.xml"
    numbers = ",".join(str(test.number) for test in tests)
    ctest: list[str | Path] = ["ctest", "--test-dir", out / "ctest", "-I", f"0,0,0,{numbers}"]
    ctest += ["--parallel", str(jobs()), "--no-tests=error", "--output-on-failure"]
    # The counts of cases are at the end of a test's output.
    ctest += ["--test-output-size-passed", "8192", "--test-output-truncation", "head"]
    ctest += ["--output-junit", junit, "--no-label-summary"]
    failure = None
    try:
        steps.run(title, ctest, out / "test.log", echo=r"^(?! +Start +\d+: )")
    except ForgeError as error:
        failure = error
    cases = ElementTree.parse(junit).iter("testcase") if junit.exists() else ()
    by_name = {case.get("name"): case for case in cases}
    outcomes = [_outcome(test, by_name.get(test.name)) for test in tests]
    if failure and all(test.verdict == "passed" for test in outcomes):
        raise failure
    return outcomes


def _target(root: Path, target: TargetId, choice: Choice, logs: Iterable[Path]) -> Target:
    # The simulator runs AMD code alone, so only another vendor's lane may be just built.
    without_gpu = "simulated" if target.processor.vendor == "amd" else "built"
    origin = "hardware" if target in choice.hardware else without_gpu
    text = "".join(log.read_text("utf-8", "replace") for log in logs if log.exists())
    launches = re.findall(r"^(\w+)\t(.*)\t(.*)\n", text, re.MULTILINE)
    symbols = sorted({symbol for _, _, symbol in launches})
    devices = sorted({Device(kind, name) for kind, name, _ in launches})
    return Target(str(target), origin, *packs.read(root, target), symbols, devices)


def _verify_test(target: TargetId) -> str:
    return f"dispatcher.verify.{target.slug}"


def _statistics_of(target: TargetId, out: Path) -> Path:
    return out / "ctest" / "launches" / f"{target.slug}.statistics.json"


def _compared(root: Path, file: Path, result: Result, out: Path) -> Result:
    """Adds each simulated target's figures, and those that it should have."""
    simulated = [parse_target_id(each.id) for each in result.targets if each.origin == "simulated"]
    if not simulated:
        return result
    known = baseline.read(file)
    # The test may be another shard's, or from a release whose tests take no further options.
    passed = {test.name for test in result.tests if test.verdict == "passed"}
    files = {each: _statistics_of(each, out) for each in simulated if _verify_test(each) in passed}
    taken = {target: path for target, path in files.items() if path.exists()}
    measured = measuring.measure(root, simulated, known.follows, taken)
    found = {str(target): figures for target, figures in measured.items()}
    targets, failures = [], []
    for target in result.targets:
        figures, parsed = found.get(target.id), parse_target_id(target.id)
        if isinstance(figures, list):
            expected = known.figures.get(parsed.processor.name, [])
            targets.append(target._replace(statistics=figures, baseline=expected))
            continue
        targets.append(target)
        if figures:
            name, output = f"dispatcher.statistics.{parsed.slug}", str(figures)[-_KEPT_OUTPUT:]
            steps.say(f"{name}: {output}")
            failures.append(Test(name, "dispatcher", target.id, "failed", 0, 0.0, output))
    return result._replace(tests=[*result.tests, *failures], targets=targets)


def forget(out: Path) -> None:
    """So that a run which stops early does not leave an earlier one's results as its own."""
    for name in ("junit.xml", results.FILE_NAME):
        (out / name).unlink(missing_ok=True)


def _prepare(tests: Path, choice: Choice, out: Path, measures: bool) -> Path:
    """Gives CTest a folder of its own, since it writes there. Returns that of the launch logs."""
    launches = out / "ctest" / "launches"
    shutil.rmtree(launches, ignore_errors=True)
    launches.mkdir(parents=True)
    forget(out)
    lines = [
        f'set(ANDESITE_HARDWARE_TARGETS "{";".join(map(str, choice.hardware))}")',
        f"set(ANDESITE_LAUNCH_LOGS [==[{launches}]==])",
    ]
    for target in choice.targets if measures else ():
        options = " ".join(f"[==[{w}]==]" for w in measuring.options(_statistics_of(target, out)))
        lines.append(f"set(ANDESITE_MORE_OPTIONS_{_verify_test(target)} {options})")
    lines.append(f"subdirs([==[{tests}]==])\n")
    (out / "ctest" / "CTestTestfile.cmake").write_text("\n".join(lines), encoding="utf-8")
    return launches


def _table(result: Result) -> str:
    rows = [("Target", "Result", "Tests", "Passed", "Cases", "Launched")]
    host = Target("", "host", 0, [], [], [])
    for target in [host, *result.targets]:
        tests = [test for test in result.tests if test.target == target.id]
        passed = sum(test.verdict == "passed" for test in tests)
        cases = sum(test.cases for test in tests)
        total = len(target.kernels)
        launched = f"{total - len(verdict.unlaunched(target))}/{total}" if total else ""
        if tests or target.id:
            name = target.id or "host"
            rows.append((name, target.origin, str(len(tests)), str(passed), str(cases), launched))
    width = max(len(row[0]) for row in rows)
    line = "{:{width}}  {:9}  {:>5}  {:>6}  {:>5}  {:>8}"
    return "\n".join(line.format(*row, width=width).rstrip() for row in rows)


def _not_yet_passed(
    tests: Sequence[_Listed], targets: Sequence[TargetId], passed: Collection[str]
) -> tuple[list[_Listed], list[TargetId]]:
    """A target's tests are judged together, by what they launch, so they all run or none does."""
    due = {test.target for test in tests if test.digest not in passed}
    done = {test.target for test in tests} - due
    left = [t for t in tests if (t.target in due if t.target else t.digest not in passed)]
    return left, [target for target in targets if str(target) not in done]


def run(
    root: Path,
    tests: Path,
    choice: Choice,
    out: Path,
    *,
    partial: bool = False,
    passed: Collection[str] = (),
) -> set[str]:
    """Runs the CTest folder `tests` of the tree `root`, writes the results to `out`, and judges.

    A `partial` build has only some subprojects, and so may lack GPU tests, packs or their test.
    Returns a digest for each test that has passed. Those in `passed` do not run again.
    """
    number, total = choice.shard
    # A sanitizer's build has no baseline, nor have the packages of older releases.
    file = root / "libexec" / "andesite" / baseline.FILE_NAME
    measures = choice.compares and number == 1 and file.exists()
    launches = _prepare(tests, choice, out, measures)
    chosen = _list(out / "ctest", choice)
    judged = () if partial and not any(test.target for test in chosen) else choice.targets
    listed, judged = _not_yet_passed(chosen, judged, passed)
    if len(listed) < len(chosen):
        count = len(chosen) - len(listed)
        steps.say(
            f"{count} of {len(chosen)} tests have passed on these very files, and do not run."
        )
        if not listed and not judged:
            return set(passed)
    own = listed[number - 1 :: total]
    title = f"Run the {choice.tier} tests" + (f", shard {number} of {total}" if total > 1 else "")
    outcomes = _run_ctest(own, title, out) if own else []

    targets = [
        _target(
            root, each, choice, (launches / test.name for test in own if test.target == str(each))
        )
        for each in judged
    ]
    result = Result(choice.tier, choice.shard, [test.name for test in listed], outcomes, targets)
    if measures:
        result = _compared(root, file, result, out)
    records.write(out / results.FILE_NAME, result)
    steps.say(f"\n{_table(result)}\n")
    for target in result.targets:
        for change in baseline.changes(target):
            steps.say(f"{target.id}: {change.kernel}: {change.described()}")

    needs_packs = not partial or any("pack" in test.labels for test in chosen)
    whole = verdict.faults_of_lane([result], needs_packs=needs_packs)
    if faults := list(whole if total == 1 else verdict.faults_of_shard(result)):
        log = f"\nSee {out / 'test.log'}" if own else ""
        raise ForgeError("\n    ".join(["the tests did not pass:", *faults]) + log)
    return {*passed, *(test.digest for test in own)}
