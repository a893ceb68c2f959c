"""Instrumented kernels find their own faults, with the simulator's bounds check off."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SOURCE = (HERE / "kernels.hip").read_text().splitlines()
TARGET = os.environ["ANDESITE_TEST_TARGET"]


def launch(kernel, size, offset, count=0, *more, check="off"):
    simulator = [os.environ["ANDESITE_TEST_SIMULATOR"], "--target", TARGET, "--bounds-check", check]
    program = [sys.executable, "-S", HERE / "launch.py", os.environ["ANDESITE_TEST_KERNELS"]]
    words = [*simulator, "--", *program, kernel, size, offset, count, *more]
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)


def memory_after(*arguments):
    done = launch(*arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return bytes.fromhex(done.stdout)


def report_of(*arguments, **options):
    done = launch(*arguments, **options)
    assert (done.returncode != 0, done.stdout) == (True, "")
    return done.stderr


def place_of(comment):
    (line,) = [number for number, text in enumerate(SOURCE, 1) if text.endswith(f"// {comment}")]
    return rf"(source|called from): +\S*kernels\.hip:{line}:\d+ in {comment}\n"


@pytest.mark.parametrize("kind", ["load", "store"])
@pytest.mark.parametrize("width", [1, 2, 4, 8, 16])
def test_an_access_may_end_with_its_allocation_but_not_one_byte_later(kind, width):
    kernel, offset = f"{kind}{width}", 32 + width
    end = offset + width
    expected = bytes(range(offset)) + bytes(width if kind == "store" else range(offset, end))
    assert memory_after(kernel, end, offset) == expected

    report = report_of(kernel, end - 1, offset)
    assert f"AddressSanitizer: a {width}-byte global {kind} ends 1 byte past the device" in report
    assert re.search(rf"kernel: +{kernel}\n", report)
    assert "6 of wave 1, which is thread (70, 0, 0)" in report
    assert re.search(place_of(kind), report)


def test_an_underflow():
    assert "AddressSanitizer: a 4-byte global load starts 4 bytes before" in report_of(
        "load4", 64, -4
    )


def test_an_atomic():
    assert memory_after("atomic", 8, 4) == bytes([0, 1, 2, 3, 5, 5, 6, 7])
    report = report_of("atomic", 8, 8)
    assert "AddressSanitizer: a 4-byte global store ends 4 bytes past" in report
    assert re.search(place_of("atomic"), report)


def test_a_use_after_free():
    report = report_of("load4", 256, 8, 0, "freed")
    assert (
        "AddressSanitizer: a 4-byte global load starts at byte 8 of the freed allocation" in report
    )


def test_the_end_of_an_allocation_above_4_gib():
    size = (5 << 30) + 3
    assert memory_after("store1", size, size - 1) == bytes(range(256))
    assert "AddressSanitizer: a 1-byte global store ends 1 byte past" in report_of(
        "store1", size, size
    )


@pytest.mark.parametrize("kernel", ["fill", "copy"])
def test_memset_and_memcpy(kernel):
    changed = bytes([7] * 21) if kernel == "fill" else bytes(range(10, 31))
    assert memory_after(kernel, 31, 10, 21) == bytes(range(10)) + changed
    report = report_of(kernel, 31, 10, 22)
    assert "AddressSanitizer: a copy or fill of 22 bytes reaches a byte that ends 1 byte" in report
    assert re.search(place_of(kernel), report)


@pytest.mark.parametrize("distance", [-3, 3])
def test_memmove_in_either_direction(distance):
    expected = bytearray(range(32))
    expected[8 + distance : 28 + distance] = expected[8:28]
    assert memory_after("shift", 32, distance, 20) == expected
    assert "a copy or fill of 25 bytes" in report_of("shift", 32, distance, 25)


def test_with_the_check_off_the_simulator_stops_at_a_page_as_a_card_does():
    page = os.sysconf("SC_PAGESIZE")
    assert memory_after("unchecked", 5, page - 1) == bytes(range(5))
    assert "invalid access: a 1-byte global store" in report_of("unchecked", 5, page)
    assert "invalid access: a 1-byte global store" in report_of("unchecked", 5, 5, check="on")


def test_the_check_is_on_or_off():
    assert "--bounds-check must be on or off, not 'no'" in report_of("load1", 1, 0, check="no")
