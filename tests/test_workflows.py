"""Runs the pull-request workflow under `act`, on a fork of this checkout, with no network.

To be cheap, the fork plans one target, and labels narrow the tests. The first run compiles through
a remote store that this build's cache has filled. The later ones get no secret, like a fork's, and
so have only the caches that earlier runs saved.
"""

import itertools
import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

import stand_in_actions
from andesite_forge import records
from andesite_forge.ci import jobs, plan
from support import AMD_TARGET, BUILD, build, configure, copy_sources, run

LANE = plan.make("pull_request", targets=[AMD_TARGET]).lanes[0].name
NARROW = ["test:targets", "test_filter:quick"]
GIT = ["git", "-c", "user.name=Tester", "-c", "user.email=tester@example.com"]


class Outcome(NamedTuple):
    log: str
    summary: str
    artifacts: Path

    def cache_hit_rate(self, job):
        record = records.read(self.artifacts / f"results-{job}/job.json", jobs.Record)
        return record.cache_hits / (record.cache_hits + record.cache_misses)


def replace(file, pattern, new):
    text, count = re.subn(pattern, new, file.read_text())
    assert count, f"{file} has no {pattern}"
    file.write_text(text)


class Fork:
    def __init__(self, folder):
        self.folder, self.numbers = folder, itertools.count(1)
        self.source = copy_sources(folder / "fork")
        self.actions = stand_in_actions.write_actions(folder / "actions", folder / "store")
        events = self.source / ".github/events.json"
        replace(events, r'"targets": "[^"]*"', f'"targets": "{AMD_TARGET}"')
        # act would need Docker, so this machine stands in for the container too.
        pipeline = self.source / ".github/workflows/pipeline.yml"
        replace(pipeline, r"    container:\n(      .*\n)+", "")
        self.git("init", "-q")
        self.base = self.commit()

    def git(self, *arguments):
        return run(*GIT, *arguments, cwd=self.source).strip()

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "-qm", "A change", "--allow-empty")
        return self.git("rev-parse", "HEAD")

    def fill_remote_store(self):
        address = f"file:{self.folder / 'remote'}"
        compiler = BUILD.variable("CMAKE_CXX_COMPILER")
        tree = self.source / "build"
        configure(self.source, tree, GPU_TARGETS=AMD_TARGET, CMAKE_CXX_COMPILER=compiler)
        build(tree, env={"CCACHE_REMOTE_STORAGE": address, "CCACHE_RESHARE": "1"})
        shutil.rmtree(tree)
        return address

    def pull_request(self, labels, *options, fails=False):
        """Of the changes in the working tree, which it then takes back."""
        number, marker = next(self.numbers), self.folder / "ran as code"
        code = f"$(touch '{marker}')`touch '{marker}'`\"; touch '{marker}'; '"
        request = {
            "number": number,
            "title": code,
            "labels": [{"name": name} for name in [*labels, code]],
            "base": {"sha": self.base, "ref": "main", "repo": {"full_name": "a/andesite"}},
            "head": {"sha": self.commit(), "ref": code, "repo": {"full_name": "b/andesite"}},
        }
        event = self.folder / "event.json"
        event.write_text(json.dumps({"action": "labeled", "pull_request": request}))
        act = stand_in_actions.act("pull_request", self.folder / "act")
        act += [*self.actions, "--eventpath", event, "--env", f"GITHUB_RUN_ID={number}", *options]
        done = subprocess.run(act, cwd=self.source, capture_output=True, check=False)
        self.git("reset", "--hard", self.base)
        # What the steps printed, without act's own chatter and the lines that were drawn over.
        screen = re.sub(r"(?<=\| ).*\r\x1b\[K", "", done.stdout.decode(errors="replace"))
        log = "\n".join(re.findall(r"^\[.*?\] +\| .*", screen, re.MULTILINE))
        print(log, done.stderr.decode(errors="replace"), sep="\n")
        artifacts = (self.folder / "store/artifacts").rename(self.folder / f"run-{number}")
        assert (done.returncode != 0) == fails
        assert not marker.exists()
        return Outcome(log, (artifacts / "report/summary.md").read_text(), artifacts)


@pytest.fixture(scope="module")
def fork(tmp_path_factory):
    return Fork(tmp_path_factory.mktemp("workflows"))


@pytest.fixture(scope="module")
def green(fork):
    return fork.pull_request(
        NARROW, "--secret", f"CCACHE_REMOTE_STORAGE={fork.fill_remote_store()}"
    )


def test_a_change_to_the_docs_passes_with_no_lane(fork):
    (fork.source / "docs/new.md").write_text("# New\n")
    done = fork.pull_request([])
    assert done.summary.startswith("## Passed\n\nNothing ran")
    assert sorted(each.name for each in done.artifacts.glob("*/")) == ["report", "results-plan"]


def test_a_plan_that_fails_closes_the_gate(fork):
    done = fork.pull_request(["test_filter:fast"], fails=True)
    assert "there is no tier 'fast'" in done.log
    assert "the plan job did not succeed" in done.summary


def test_a_sound_change_passes_and_is_published(fork, green, tmp_path):
    assert f"The gate is open: {LANE} passed." in green.log
    assert re.search(r"\| simulated<br><sub>1 test, ", green.summary)
    assert "| Kernels as in the baseline |" in green.summary
    assert "<testcase " in (green.artifacts / f"results-test-{LANE}/junit.xml").read_text()
    assert green.cache_hit_rate("host") > 0.9

    options = [
        "--from",
        green.artifacts / "packages",
        "--targets",
        AMD_TARGET,
        "--prefix",
        tmp_path,
    ]
    run(fork.source / "build_tools/forge", "install", *options)
    assert (tmp_path / "lib/andesite" / AMD_TARGET.slug / "manifest.json").exists()


def test_a_broken_kernel_closes_the_gate(fork, green):
    epilogue = fork.source / "projects/kernels/include/andesite/gemm/portable/epilogue.hpp"
    replace(epilogue, r"if \(row >= rows_", "if (row + 1 >= rows_")
    done = fork.pull_request(NARROW, fails=True)
    assert f"{LANE}: dispatcher.verify.{AMD_TARGET.slug} failed" in done.log
    assert done.summary.startswith("## Failed\n")
    assert "**simulated, failed**" in done.summary
    assert not (done.artifacts / "packages").exists()
    assert f"./build_tools/forge lane --targets {AMD_TARGET} --projects targets " in done.log


def test_new_bank_conflicts_close_the_gate(fork, green):
    tile = fork.source / "shared/device/include/andesite/device/lds_tile.hpp"
    replace(tile, r"\(chunk \^ key\)", "(chunk ^ key / 2)")
    done = fork.pull_request(NARROW, fails=True)
    assert re.search(r"\| gemm\.v1\..* \| \*\*failed\*\* \| conflicts from 0 to \d+", done.summary)


def test_a_lane_with_no_tests_closes_the_gate(fork, green):
    tests = fork.source / "projects/dispatcher/tests/CMakeLists.txt"
    replace(tests, r"andesite_add_gpu_test\(verify ", r"\g<0>TIER full ")
    done = fork.pull_request(NARROW, fails=True)
    assert f"{LANE}: {AMD_TARGET} ran no quick test" in done.log
    assert done.summary.startswith("## Failed\n")
    for job in ("host", "checks", f"build-{LANE}"):
        assert done.cache_hit_rate(job) > 0.9
