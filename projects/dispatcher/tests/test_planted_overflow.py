"""AddressSanitizer catches an overflow in the GEMM's loader that nothing else would.

Each case builds one shipped kernel into a pack of its own, and runs `andesite verify` on it with
the simulator's bounds check off. The process is instrumented if this build is.
"""

import re

import planting
import pytest
from planting import KERNEL, assert_passed

LOADER = "andesite/gemm/portable/loader.hpp"
# One row too many. The epilogue drops that row's results, so the product is still right.
CLAMP = "last_row = rows - (transposes ? chunk_inputs : 1);"
PLANTED = "last_row = rows;"
LOAD = "device::load<Loaded>(step + offset)"


@pytest.fixture
def verify(tmp_path):
    def run(kind, loader):
        planting.compile_kernel(tmp_path, kind, {LOADER: loader})
        return planting.verify(planting.install_kernel(tmp_path), "--bounds-check", "off")

    return run


@pytest.fixture
def planted():
    return planting.planted_header(LOADER, CLAMP, PLANTED)


def test_the_real_loader_passes(verify):
    assert_passed(verify("ASAN", planting.real_header(LOADER)))


def test_without_instrumentation_the_overflow_goes_unnoticed(verify, planted):
    assert_passed(verify("PLAIN", planted))


def test_the_overflow_is_reported_with_its_kernel_and_source_line(verify, planted):
    result = verify("ASAN", planted)
    line = planted[: planted.index(LOAD)].count("\n") + 1
    assert result.returncode != 0
    assert re.search(
        r"AddressSanitizer: a 16-byte global load ends \d+ bytes past the device allocation",
        result.stderr,
    )
    assert re.search(rf"kernel: +{KERNEL['symbol']}\n", result.stderr)
    assert re.search(rf"{LOADER}:{line}:\d+ in load\n", result.stderr)
