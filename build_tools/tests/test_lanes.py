"""Runs the real ctest over made-up tests, to see that no lane is green without having run."""

import pytest

from andesite_forge import lanes
from andesite_forge.errors import ForgeError
from andesite_targets import parse_list

HOST = ("host", "quick", "echo '=== 7 passed in 0.1s ==='")
GFX942 = ("gemm", "quick;gfx942;simulated", "seq 9999; echo '[  PASSED  ] 12 tests.'")


@pytest.fixture
def run_tier(tmp_path):
    def run(tests, targets, host_may_suffice=False):
        lines = [
            f"add_test({name} sh -c [=[{script}]=])\n"
            f'set_tests_properties({name} PROPERTIES LABELS "{labels}" SKIP_RETURN_CODE 77)\n'
            for name, labels, script in tests
        ]
        (tmp_path / "CTestTestfile.cmake").write_text("".join(lines))
        lanes.run_tier(
            tmp_path, tmp_path, "quick", parse_list(targets), host_may_suffice=host_may_suffice
        )

    return run


def test_table_says_where_each_result_came_from(run_tier, capsys):
    on_card = ("card", "quick;gfx942-xnack-on;hardware", "true")
    later_tier = ("slow", "full;gfx942;simulated", "false")
    run_tier([HOST, GFX942, on_card, later_tier], "gfx942 gfx942:xnack+ sm_90a")
    output = capsys.readouterr().out
    assert "100% tests passed, 0 tests failed out of 3" in output
    assert "\n=== 7 passed in 0.1s ===\n" in output
    assert [line.split() for line in output.strip().splitlines()[-4:]] == [
        ["host", "host", "1", "1", "7"],
        ["gfx942", "simulated", "1", "1", "12"],
        ["gfx942:xnack+", "hardware", "1", "1", "1"],
        ["sm_90a", "built", "0", "0", "0"],
    ]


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
def test_anything_but_a_pass_fails(run_tier, script, says):
    with pytest.raises(ForgeError, match=says):
        run_tier([HOST, GFX942, ("odd", "quick;gfx942;simulated", script)], "gfx942")


@pytest.mark.parametrize(
    ("tests", "targets", "host_may_suffice", "says"),
    [
        ([HOST, GFX942], "gfx942 gfx942:xnack+", False, r"gfx942:xnack\+ ran no quick test"),
        ([HOST, GFX942], "gfx942 gfx950", True, "gfx950 ran no quick test"),
        ([HOST], "gfx942", False, "gfx942 ran no quick test"),
        ([], "sm_90a", True, "host ran no quick test"),
    ],
)
def test_lane_without_tests_fails(run_tier, tests, targets, host_may_suffice, says):
    with pytest.raises(ForgeError, match=says):
        run_tier(tests, targets, host_may_suffice)


def test_subset_without_gpu_tests_claims_no_lane(run_tier, capsys):
    run_tier([HOST], "gfx942", host_may_suffice=True)
    assert "gfx942" not in capsys.readouterr().out
