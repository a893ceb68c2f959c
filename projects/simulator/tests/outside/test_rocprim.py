"""rocPRIM's device algorithms agree with the host, and `--check races` has nothing against them."""

import re
import signal
from functools import cache

import pytest
from simulating import HIPCC_TARGETS, simulate

# Two faults of rocPRIM 5.3, which docs/outside-code.md explains.
OVERRUNS = "merge_in_the_storage_that_it_asks_for"
SEGMENTED_SORT = "segmented_radix_sort_pairs"


@cache
def cases():
    names = simulate(HIPCC_TARGETS[0], "--list").stdout.split()
    assert len(names) == 28
    return [name for name in names if name not in (OVERRUNS, SEGMENTED_SORT)]


# Shuffled workgroups find their predecessors unfinished, and so must look further back.
@pytest.mark.parametrize("order", ["off", "1"])
@pytest.mark.parametrize("target", HIPCC_TARGETS)
def test_every_algorithm_is_right(target, order):
    done = simulate(target, *cases(), options=["--shuffle", order])
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [f"{name} is right" for name in cases()]


@pytest.mark.parametrize("target", HIPCC_TARGETS)
def test_segmented_sort_is_right_but_loads_beyond_lds_in_waves_of_32(target):
    done = simulate(target, SEGMENTED_SORT)
    if target == "gfx1030":
        assert done.returncode == -signal.SIGABRT
        assert re.search(
            r"LDS load ends \d+ bytes past .*block_scan_warp_scan", done.stderr, re.DOTALL
        )
        done = simulate(target, SEGMENTED_SORT, options=["--bounds-check", "off"])
    assert (done.returncode, done.stderr, done.stdout) == (0, "", f"{SEGMENTED_SORT} is right\n")


@pytest.mark.parametrize("target", HIPCC_TARGETS)
def test_merge_stores_beyond_its_temporary_storage(target):
    done = simulate(target, OVERRUNS)
    assert done.returncode == -signal.SIGABRT
    assert "global store ends 4 bytes past the device allocation of 8 bytes" in done.stderr
    assert re.search(r"source: +\S*device_merge.hpp:\d+:\d+ in partition_kernel_impl", done.stderr)
