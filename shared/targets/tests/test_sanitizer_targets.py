"""Which targets a sanitizer allows."""

import pytest

from andesite_targets import (
    TargetError,
    native_or_nothing,
    parse_list,
    parse_sanitizer,
    processors,
)

FOUR = "gfx908:xnack+ gfx90a:xnack+ gfx942:xnack+ gfx950:xnack+"


def present(*names):
    return lambda: [processors()[name] for name in names]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("gfx942", "gfx942:xnack+"),
        ("gfx942;gfx942:xnack+;GFX94x", "gfx942:xnack+"),
        ("gfx90a:sramecc-", "gfx90a:sramecc-:xnack+"),
        ("gfx908 gfx90a gfx942 gfx950", FOUR),
        ("all", FOUR),
        ("dcgpu-all:xnack+", FOUR),
        ("native", "gfx950:xnack+"),
    ],
)
def test_asan_adds_xnack_and_keeps_the_able_members(text, expected):
    targets = parse_list(text, present("gfx1036", "gfx950"), sanitizer="ASAN")
    assert " ".join(map(str, targets)) == expected


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("gfx942;gfx1201", "'gfx1201' has no device ASAN"),
        ("gfx906:xnack+", "'gfx906:xnack+' has no device ASAN"),
        ("gfx9-4-generic", "'gfx9-4-generic' has no device ASAN"),
        ("sm_90a", "'sm_90a' has no device ASAN"),
        ("all;gfx120X-all", "'gfx120X-all' has no device ASAN"),
        ("native", "'native' has no device ASAN"),
        ("gfx942:xnack-", "'gfx942:xnack-' turns xnack off"),
        ("dcgpu-all:xnack-", "'dcgpu-all:xnack-' turns xnack off"),
    ],
)
def test_asan_refusal_names_the_choices(text, says):
    with pytest.raises(TargetError) as caught:
        parse_list(text, present("gfx1100"), sanitizer="ASAN")
    for part in (says, *FOUR.split(), "HOST_ASAN"):
        assert part in str(caught.value)


def test_host_asan_changes_no_target():
    text = "all;sm_90a;gfx942:xnack-;gfx11-generic"
    assert parse_list(text, sanitizer="HOST_ASAN") == parse_list(text)


def test_default_is_the_gpus_present_that_the_sanitizer_allows():
    machine = present("gfx1036", "gfx90a")
    assert native_or_nothing("ASAN", machine) == parse_list("gfx90a:xnack+")
    assert native_or_nothing("HOST_ASAN", machine) == parse_list("gfx1036 gfx90a")
    assert native_or_nothing("ASAN", present("gfx1036")) == []


def test_sanitizer_names():
    written = ["asan", "Host-Asan", "HOST_ASAN", "", "none", "OFF"]
    assert list(map(parse_sanitizer, written)) == ["ASAN", "HOST_ASAN", "HOST_ASAN", "", "", ""]
    with pytest.raises(TargetError, match="'TSAN'; the choices are ASAN, HOST_ASAN and none"):
        parse_sanitizer("TSAN")
