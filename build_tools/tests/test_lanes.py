"""Runs the real ctest over made-up tests, to see that no lane is green without having run."""

import json
import re
import shutil
from xml.etree import ElementTree

import pytest

from andesite_forge import lanes, records, verdict
from andesite_forge.errors import ForgeError
from andesite_forge.machine import SOURCE_DIR
from andesite_forge.results import Result, Shard
from andesite_targets import parse_list, parse_target_id

KERNELS = ("small", "large")


def launch(*symbols, on="simulated\tgfx942:sramecc+:xnack-"):
    return "; ".join(f"echo '{on}\t{symbol}' >> \"$ANDESITE_LAUNCH_LOG\"" for symbol in symbols)


def host(name, script, labels="quick"):
    return (
        f"add_test({name} sh -c [=[{script}]=])\n"
        f'set_tests_properties({name} PROPERTIES LABELS "{labels}" SKIP_RETURN_CODE 77)\n'
    )


def gpu(name, script, target="gfx942", labels="quick"):
    slug = parse_target_id(target).slug
    simulator = "SIMULATOR env" if target.startswith("gfx") else ""
    return (
        f"andesite_gpu_test({name}.{slug} TARGET {target} TIMEOUT 60 LABELS {labels} {slug}"
        f" {simulator} COMMAND sh -c [=[{script.replace(';', ' &&')}]=])\n"
    )


HOST = host("forge.commands", "echo '=== 7 passed in 0.1s ==='")
GEMM = gpu("dispatcher.gemm", f"seq 9999; {launch(*KERNELS)}; echo '[  PASSED  ] 12 tests.'")


@pytest.fixture
def run(tmp_path):
    prefix = tmp_path / "a [prefix]"
    folder = prefix / "libexec/andesite"
    (folder / "lists/any").mkdir(parents=True)
    shutil.copy(SOURCE_DIR / "cmake/AndesiteGpuTests.cmake", folder / "CTestTestfile.cmake")

    def run_tests(tests, targets="gfx942", *, packs=True, partial=False, passed=None, **choice):
        targets = parse_list(targets)
        (folder / "lists/any/tests.cmake").write_text("".join(tests))
        resources = {"vector_registers": 64, "scalar_registers": 32, "spills": 0}
        kernels = [{"name": f"gemm {each}", "symbol": each, **resources} for each in KERNELS]
        for target in targets if packs else ():
            pack = prefix / "lib/andesite" / target.slug
            pack.mkdir(parents=True, exist_ok=True)
            (pack / "manifest.json").write_text(json.dumps({"kernels": kernels}))
        out = tmp_path / "out"
        choice = lanes.Choice("quick", targets, **choice)
        before = set(passed or ())
        now = lanes.run(prefix, folder, choice, out, partial=partial, passed=before)
        if passed is not None:
            passed.update(now)
        return records.read(out / "result.json", Result) if now != before else None

    return run_tests


def test_table_says_where_each_result_came_from(run, capsys, tmp_path):
    card = "gfx942:xnack+"
    on_card = gpu("dispatcher.gemm", launch(*KERNELS, on=f"hardware\t{card}"), card)
    later_tier = gpu("dispatcher.slow", "false", labels="full")
    no_simulator = gpu("dispatcher.gemm", "false", "sm_90a")
    other_lane = gpu("dispatcher.gemm", "false", "gfx950")
    tests = [HOST, GEMM, on_card, later_tier, no_simulator, other_lane]
    run(tests, f"gfx942 {card} sm_90a", hardware=parse_list(card))
    output = capsys.readouterr().out
    assert re.search(r"100% tests passed.* out of 3\n", output)
    assert "\n=== 7 passed in 0.1s ===\n" in output
    assert [line.split() for line in output.strip().splitlines()[-4:]] == [
        ["host", "host", "1", "1", "7"],
        ["gfx942", "simulated", "1", "1", "12", "2/2"],
        ["gfx942:xnack+", "hardware", "1", "1", "1", "2/2"],
        ["sm_90a", "built", "0", "0", "0", "0/2"],
    ]
    assert len(list(ElementTree.parse(tmp_path / "out/junit.xml").iter("testcase"))) == 3


@pytest.mark.parametrize(
    ("script", "says"),
    [
        ("exit 1", "odd failed"),
        ("exit 77", "odd was skipped"),
        ("echo '[  SKIPPED ] 1 test, listed below:'", "odd was skipped"),
        ("echo '  YOU HAVE 2 DISABLED TESTS'", "odd was skipped"),
        ("echo '=== 3 passed, 1 skipped in 0.1s ==='", "odd was skipped"),
    ],
)
def test_anything_but_a_pass_fails(run, script, says):
    with pytest.raises(ForgeError, match=says):
        run([HOST, GEMM, host("forge.odd", script)])


@pytest.mark.parametrize(
    ("tests", "targets", "partial", "says"),
    [
        ([HOST, GEMM], "gfx942 gfx942:xnack+", False, r"gfx942:xnack\+ ran no quick test"),
        ([HOST, GEMM], "gfx942 gfx950", True, "gfx950 ran no quick test"),
        ([HOST], "gfx942", False, "gfx942 ran no quick test"),
        ([], "sm_90a", True, "it ran no quick test"),
    ],
)
def test_lane_without_tests_fails(run, tests, targets, partial, says):
    with pytest.raises(ForgeError, match=says):
        run(tests, targets, partial=partial)


def test_a_runner_for_a_target_without_tests_fails(run):
    with pytest.raises(ForgeError, match="sm_90a ran no quick test"):
        run([], "sm_90a", hardware=parse_list("sm_90a"))


def test_subset_without_gpu_tests_claims_no_lane(run, capsys):
    run([HOST], packs=False, partial=True)
    assert "gfx942" not in capsys.readouterr().out


@pytest.mark.parametrize("target", ["gfx942", "sm_90a"])
def test_a_lane_needs_its_pack(run, target):
    with pytest.raises(ForgeError, match=f"{target} has no pack"):
        run([GEMM], target, packs=False)


def test_an_unlaunched_kernel_fails_though_an_earlier_run_launched_it(run):
    run([GEMM])
    with pytest.raises(ForgeError, match="gfx942 left 1 of 2 kernels unlaunched: gemm large\n"):
        run([gpu("dispatcher.gemm", launch("small", "of_a_test"))])


def test_launches_for_another_target_do_not_count(run):
    with pytest.raises(ForgeError, match="gfx950 left 2 of 2 kernels unlaunched"):
        run([GEMM, gpu("dispatcher.gemm", "true", "gfx950")], "gfx942 gfx950")


@pytest.mark.parametrize(
    ("device", "hardware"),
    [
        ("simulated\tgfx950", ""),
        ("simulated\tgfx9421", ""),
        ("hardware\tgfx942", ""),
        ("simulated\tgfx942", "gfx942"),
    ],
)
def test_the_wrong_gpu_fails(run, device, hardware):
    with pytest.raises(ForgeError, match=f"met the wrong GPU: {device.split()[1]} "):
        run(
            [gpu("dispatcher.gemm", launch(*KERNELS, on=device))],
            hardware=parse_list(hardware) if hardware else (),
        )


def test_chosen_projects_run_beside_the_test_of_the_pack(run):
    verify = gpu("dispatcher.verify", launch(*KERNELS), labels="quick pack")
    tests = [HOST, verify, gpu("dispatcher.gemm", "false"), gpu("device.atoms", "true")]
    result = run(tests, projects=["device"])
    assert result.listed == ["device.atoms.gfx942", "dispatcher.verify.gfx942"]


def test_shards_share_out_the_tests_and_are_judged_together(run):
    tests = [gpu("a.one", launch("small")), gpu("a.two", launch("large")), gpu("b.three", "true")]
    first, second = (run(tests, shard=Shard(number, 2)) for number in (1, 2))
    assert [test.name for test in first.tests] == ["a.one.gfx942", "b.three.gfx942"]
    assert [test.name for test in second.tests] == ["a.two.gfx942"]
    assert list(verdict.faults_of_lane([first, second])) == []
    assert list(verdict.faults_of_lane([first])) == [
        "no shard ran a.two.gfx942",
        "gfx942 left 1 of 2 kernels unlaunched: gemm large",
    ]
    with pytest.raises(ForgeError, match="shard 4 of 4 ran no quick test"):
        run(tests, shard=Shard(4, 4))


def test_another_target_runs_only_the_tests_that_it_adds(run, capsys):
    passed = set()
    run([HOST, GEMM], passed=passed)
    other = gpu("dispatcher.gemm", launch(*KERNELS, on="simulated\tgfx1201"), "gfx1201")
    tests = [HOST, GEMM, other, host("kernels.budgets.gfx1201", "true")]
    result = run(tests, "gfx942 gfx1201", passed=passed)
    assert result.listed == ["dispatcher.gemm.gfx1201", "kernels.budgets.gfx1201"]
    assert [target.id for target in result.targets] == ["gfx1201"]
    assert "2 of 4 tests have passed on these very files" in capsys.readouterr().out
    assert run(tests, "gfx942 gfx1201", passed=passed) is None
    assert "4 of 4 tests have passed on these very files" in capsys.readouterr().out


def test_earlier_passes_hide_nothing(run):
    passed = set()
    run([HOST, GEMM], passed=passed)
    with pytest.raises(ForgeError, match=r"forge\.commands failed"):
        run([host("forge.commands", "false"), GEMM], passed=passed)
    with pytest.raises(ForgeError, match="gfx950 ran no quick test"):
        run([HOST, GEMM], "gfx942 gfx950", passed=passed)
    result = run([HOST, GEMM, gpu("dispatcher.more", "true")], passed=passed)
    assert result.listed == ["dispatcher.gemm.gfx942", "dispatcher.more.gfx942"]
