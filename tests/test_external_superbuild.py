"""examples/softmax as an outside subproject, in a second checkout of which no file is edited."""

import json
import re
import shutil

import pytest

import stand_in_actions
from andesite_forge import conda, records
from andesite_forge.installing import index
from andesite_forge.machine import SOURCE_DIR
from andesite_forge.results import Result
from external_project import EXAMPLE, GENERATIONS
from support import configure, copy_sources, files_below, run

# A second one, which needs the first, and has only a plain CTest test.
USER = """
cmake_minimum_required(VERSION 3.25)
project(SomethingElse LANGUAGES CXX)
find_package(softmax 1.0 REQUIRED)
add_test(NAME finds_the_library COMMAND test -f $<TARGET_FILE:softmax>)
"""


class Checkout:
    def __init__(self, top):
        self.top, self.source = top, copy_sources(top / "check out")
        self.library = shutil.copytree(EXAMPLE, top / "their library")
        (top / "user").mkdir()
        (top / "user/CMakeLists.txt").write_text(USER)
        (top / "more.cmake").write_text(
            'andesite_add_subproject(user SOURCE_DIR user DEPENDS softmax LICENSE "MIT OR Zlib")'
        )

    def forge(self, *arguments, fails=False):
        env = {"ANDESITE_EXTERNAL": f"{self.library};../more.cmake"}
        return run(self.source / "build_tools/forge", *arguments, env=env, fails=fails)

    def dist(self, name, *options, fails=False):
        out = ["--out", self.top / name, "--build-dir", self.source / "build"]
        return self.forge("dist", "--projects", "user", *out, *options, fails=fails)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return Checkout(tmp_path_factory.mktemp("outside"))


@pytest.fixture(scope="module")
def dist(checkout):
    checkout.dist("dist", "--targets", *GENERATIONS)
    return checkout.top / "dist"


def passed(logs):
    tests = records.read(logs / "result.json", Result).tests
    return {(test.project, test.name, test.target) for test in tests if test.verdict == "passed"}


class TestDist:
    def test_it_is_tested_on_three_generations(self, checkout, dist):
        assert passed(checkout.source / "build/logs") == {
            ("user", "finds_the_library", ""),
            *(("softmax", f"softmax.rows.{target}", target) for target in GENERATIONS),
        }

    def test_no_file_of_ours_has_changed(self, checkout, dist):
        files = files_below(checkout.source)
        ours = {name: data for name, data in files.items() if not name.startswith("build/")}
        assert "cmake/subprojects.json" in ours
        assert [
            name for name, data in ours.items() if (SOURCE_DIR / name).read_bytes() != data
        ] == []

    def test_it_has_packages_of_its_own_in_each_format(self, dist):
        packages = index.read(dist).packages
        own = "andesite-external-softmax"
        parts = [f"-{kind}-{each}" for kind in ("device", "tests") for each in GENERATIONS]
        expected = {own + part for part in ("", "-tests", *parts)} | {"andesite-external-user"}
        assert {name for name in packages if "external" in name} == expected
        for name in expected:
            assert packages[name].files.keys() == packages["andesite-simulator"].files.keys()
        assert packages[f"{own}-device-gfx942"].requires == (own,)
        assert packages["andesite-external-user"].requires == ("andesite-runtime", own)
        assert ("softmax", "1.0", "MIT") in packages[own].bundles
        assert '"MIT AND (MIT OR Zlib)"' in (dist / "andesite.spdx.json").read_text()

    def test_an_installation_has_the_chosen_targets_alone(self, checkout, dist, tmp_path):
        checkout.forge("install", "--from", dist, "--targets", "gfx1100", "--prefix", tmp_path)
        files = files_below(tmp_path)
        assert {name for name in files if "softmax" in name} == {
            "include/softmax/softmax.hpp",
            "lib/libsoftmax.so",
            "lib/libsoftmax.so.1",
            "lib/andesite-kernels/softmax/gfx1100/softmax.co",
            "lib/andesite-kernels/softmax/gfx1100/target.txt",
            "share/andesite/external/softmax.txt",
            "share/doc/andesite-external-softmax/copyright",
            "share/doc/andesite-external-softmax-device-gfx1100/copyright",
        }
        assert b"softmax's notice:\n\nMIT" in files["share/doc/andesite-external-softmax/copyright"]
        assert str(checkout.top).encode() not in files["lib/libsoftmax.so.1"]

    def test_a_planned_lane_runs_from_the_packages(self, checkout, dist, tmp_path):
        (tmp_path / "changed").write_text(f"{checkout.library}/softmax.hip\n")
        options = ["--event", "push", "--changed", tmp_path / "changed", "--targets", "gfx1201"]
        (lane,) = json.loads(checkout.forge("plan", *options))["include"]
        assert lane["projects"] == ["softmax", "user"]
        options = ["--targets", *lane["targets"], "--projects", ",".join(lane["projects"])]
        checkout.forge("lane", "--from", dist, *options, "--out", tmp_path)
        assert passed(tmp_path) == {("softmax", "softmax.rows.gfx1201", "gfx1201")}

    def test_a_dependency_that_is_not_declared_is_refused(self, checkout, dist, tmp_path):
        (tmp_path / "subproject.cmake").write_text(
            f"andesite_add_subproject(softmax SOURCE_DIR [[{checkout.library}]] LICENSE MIT)"
        )
        variables = {"ANDESITE_EXTERNAL": tmp_path, "ANDESITE_PROJECTS": "softmax"}
        output = configure(checkout.source, checkout.source / "build", fails=True, **variables)
        assert "'softmax' uses 'primitives', which its DEPENDS does not list" in output


class TestPipeline:
    """The jobs of an ASAN lane, as the workflow runs them."""

    @pytest.fixture(scope="class")
    def halves(self, checkout):
        checkout.dist("host", "--host-only", "--sanitizer", "ASAN")
        return [checkout.top / "host", checkout.top / "family"]

    def family(self, checkout, halves, fails=False):
        options = ["--host-from", halves[0], "--targets", "gfx942", "--sanitizer", "ASAN"]
        return checkout.dist("family", *options, fails=fails)

    def test_the_halves_join_in_a_lane(self, checkout, halves, tmp_path):
        self.family(checkout, halves)
        assert set(index.read(halves[1]).packages) == {
            f"andesite-asan-external-softmax-{kind}-gfx942-xnack-on" for kind in ("device", "tests")
        }
        options = ["--from", *halves, "--targets", "gfx942", "--sanitizer", "ASAN"]
        checkout.forge("lane", *options, "--out", tmp_path)
        name = "softmax.rows.gfx942-xnack-on"
        assert passed(tmp_path) == {("softmax", name, "gfx942:xnack+")}

        checkout.forge("install", *options, "--prefix", tmp_path / "prefix")
        library = tmp_path / "prefix/lib/andesite-asan/lib"
        code = library / "andesite-kernels/softmax/gfx942-xnack-on/softmax.co"
        assert b"__asan_report" in code.read_bytes()
        assert b"__asan_init" in (library / "libsoftmax.so.1").read_bytes()

    def test_a_host_part_of_its_other_sources_is_refused(self, checkout, halves):
        with (checkout.library / "softmax.hip").open("a") as file:
            file.write("// Changed.\n")
        assert "The host part is of another build" in self.family(checkout, halves, fails=True)


class TestWorkflow:
    """The example's own workflow, with the real action, and a folder in place of a release."""

    @pytest.fixture
    def repository(self, dist, tmp_path):
        folder = shutil.copytree(EXAMPLE, tmp_path / "softmax")
        workflow = folder / ".github/workflows/ci.yml"
        text, count = re.subn(r"from: https:.*", f"from: {dist}", workflow.read_text())
        assert count == 1
        workflow.write_text(text)
        run("git", "init", "-q", folder)
        return folder

    def run_workflow(self, repository, *options, fails=False):
        workflow = (repository / ".github/workflows/ci.yml").read_text()
        name, tag = re.search(r"uses: (\w+/andesite)/\S+@(\S+)", workflow).groups()
        andesite = copy_sources(repository.with_name("andesite"))
        act = stand_in_actions.act("push", repository.with_name("act"))
        act += [f"--local-repository={name}@{tag}={andesite}", *options]
        return run(*act, cwd=repository, fails=fails)

    def test_every_job_passes(self, repository):
        output = self.run_workflow(repository)
        found = re.findall(r"softmax\.rows\.(\S+) \.+ +Passed", output)
        assert sorted(found) == sorted([*GENERATIONS, "gfx942-xnack-on"])

    def test_a_missing_barrier_fails_it(self, repository):
        kernel = repository / "softmax.hip"
        kernel.write_text(kernel.read_text().replace("  __syncthreads();\n", ""))
        output = self.run_workflow(repository, "--matrix", "target:gfx1100", fails=True)
        assert re.search(r"andesite-sim: .*LDS", output)

    def test_actionlint_holds_the_workflow_to_the_actions_inputs(self, repository):
        conda.provide_program("actionlint", repository.with_name("logs"))
        shutil.copytree(SOURCE_DIR / ".github/actions", repository / ".github/actions")
        workflow = repository / ".github/workflows/ci.yml"
        local = re.sub(r"\w+/andesite/(\S+)@\S+", r"./\1", workflow.read_text())
        lint = ["actionlint", "-shellcheck=", "-pyflakes="]
        workflow.write_text(local)
        run(*lint, cwd=repository)
        workflow.write_text(local.replace("toolchain:", "compilers:"))
        assert 'input "compilers" is not defined' in run(*lint, cwd=repository, fails=True)
