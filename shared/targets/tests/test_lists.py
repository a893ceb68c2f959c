"""Lists, families and `native`, which only the Python module knows."""

import random
import subprocess
import sys

import pytest

import andesite_targets
from andesite_targets import TargetError, families, native_processors, parse_list

# TheRock's families, written out by family so that they check the table, which goes by processor.
FAMILIES = {
    "gfx900-dgpu": "900",
    "gfx906-dgpu": "906",
    "gfx90c-igpu": "90c",
    "gfx908-dcgpu": "908",
    "gfx90a-dcgpu": "90a",
    "gfx94X gfx94X-dcgpu gfx94X-all": "942",
    "gfx950-dcgpu gfx950-all": "950",
    "gfx101X gfx101X-dgpu gfx101X-all": "1010 1011 1012",
    "gfx103X-dgpu": "1030 1031 1032 1034",
    "gfx103X-igpu": "1033 1035 1036",
    "gfx103X gfx103X-all": "1030 1031 1032 1033 1034 1035 1036",
    "gfx110X-dgpu": "1100 1101 1102",
    "gfx110X-igpu": "1103",
    "gfx110X gfx110X-all": "1100 1101 1102 1103",
    "gfx115X gfx115X-igpu gfx115X-all": "1150 1151 1152 1153",
    "gfx120X gfx120X-all": "1200 1201",
    "gfx125X gfx125X-dcgpu gfx125X-all": "1250",
    "dcgpu-all": "908 90a 942 950 1250",
    "dgpu-all": "900 906 1010 1011 1012 1030 1031 1032 1034 1100 1101 1102 1200 1201",
    "igpu-all": "90c 1033 1035 1036 1103 1150 1151 1152 1153",
}


def ids(text, **options):
    return [str(target) for target in parse_list(text, **options)]


@pytest.mark.parametrize(("names", "members"), FAMILIES.items())
def test_family_has_its_members_in_any_letter_case(names, members):
    for name in names.split():
        for spelling in (name, name.lower(), name.upper()):
            assert ids(spelling) == [f"gfx{member}" for member in members.split()]


def test_there_are_no_other_families():
    assert set(families()) == {*" ".join(FAMILIES).split(), "all", "hopper"}


def test_all_is_the_amd_processors():
    assert len(ids("all")) == 28
    assert set(ids("all")) == set(ids("dcgpu-all dgpu-all igpu-all"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("gfx1201;gfx942", "gfx1201 gfx942"),
        (" ;gfx942,, gfx950\tgfx908;\r\n", "gfx942 gfx950 gfx908"),
        ("gfx1201;gfx120X-all;GFX1201", "gfx1201 gfx1200"),
        ("gfx942;gfx942:xnack+;gfx94X:xnack+", "gfx942 gfx942:xnack+"),
        ("gfx942 : xnack- gfx950", "gfx942:xnack- gfx950"),
        ("gfx101X:xnack-", "gfx1010:xnack- gfx1011:xnack- gfx1012:xnack-"),
        ("dcgpu-all:xnack-", "gfx908:xnack- gfx90a:xnack- gfx942:xnack- gfx950:xnack- gfx1250"),
        ("gfx1250:xnack-;gfx1250", "gfx1250"),
        ("hopper,amdgcn-amd-amdhsa--gfx11-generic", "sm_90a gfx11-generic"),
    ],
)
def test_list_is_canonical(text, expected):
    assert ids(text) == expected.split()


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "list of GPU targets is empty"),
        (" ;, ", "list of GPU targets is empty"),
        ("gfx942;gfx9421", "'gfx9421'; the nearest valid name is 'gfx942'"),
        ("gfx94X-dgpu", "'gfx94X-dgpu'; the nearest valid name is 'gfx94X-dcgpu'"),
        ("gfx120X-dgpu:xnack+", "unknown GPU target or family 'gfx120X-dgpu'"),
        ("dcgpu", "the nearest valid name is 'dcgpu-all'"),
        ("natve", "the nearest valid name is 'native'"),
        ("dcgpu-all:xnack+", "gfx1250 has no feature 'xnack\\+', which 'dcgpu-all:xnack\\+'"),
        (":xnack+", "names no GPU target"),
    ],
)
def test_bad_list_is_refused_by_name(text, says):
    with pytest.raises(TargetError, match=says):
        parse_list(text)


def test_list_is_the_union_of_its_entries():
    rng = random.Random(4)
    names = [*families(), *andesite_targets.processors()]
    for _ in range(200):
        entries = rng.choices(names, k=rng.randrange(1, 6))
        expected = list(dict.fromkeys(target for entry in entries for target in ids(entry)))
        text = "".join(entry + rng.choice([";", ",", " ", " ; ", ";;"]) for entry in entries)
        assert ids(text) == expected
        assert ids(";".join(expected)) == expected


@pytest.fixture
def machine(tmp_path):
    """Returns `native` for a machine with these KFD nodes and this answer from nvidia-smi."""

    def build(versions=(), nvidia_smi=None):
        for index, version in enumerate(versions):
            node = tmp_path / "nodes" / str(index)
            node.mkdir(parents=True)
            if version is not None:
                (node / "properties").write_text(f"simd_count 4\ngfx_target_version {version}\n")
        program = tmp_path / "nvidia-smi"
        if nvidia_smi is not None:
            program.write_text(f"#!/bin/sh\n{nvidia_smi}\n")
            program.chmod(0o755)
        return lambda: native_processors(tmp_path / "nodes", str(program))

    return build


def test_native_finds_both_vendors_in_order(machine):
    versions = [0, None, 90010, *[90402] * 7, 110501, 90012, 120500]
    native = machine(versions, "echo 9.0; echo 9.0")
    expected = ["gfx90a", "gfx942", "gfx1151", "gfx90c", "gfx1250", "sm_90a", "gfx906"]
    assert ids("NATIVE;gfx906", native=native) == expected


def test_native_says_what_it_leaves_out(machine, capsys):
    assert ids("native:xnack+", native=machine([80003, 90500], "echo 8.6")) == ["gfx950:xnack+"]
    said = capsys.readouterr().err
    assert "gfx803" in said
    assert "sm_86" in said


@pytest.mark.parametrize("nvidia_smi", [None, "echo No devices were found; exit 6"])
def test_native_without_a_gpu_is_an_error(machine, nvidia_smi):
    with pytest.raises(TargetError, match="'native' found no supported GPU"):
        parse_list("native", native=machine([0], nvidia_smi))


def run_script(*arguments):
    command = [sys.executable, "-I", andesite_targets.__file__, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout, done.stderr


def test_script_prints_ids_or_slugs():
    assert run_script("gfx94X:xnack+;gfx1201") == (0, "gfx942:xnack+\ngfx1201\n", "")
    assert run_script("--slugs", "gfx94X:xnack+", "gfx1201") == (
        0,
        "gfx942-xnack-on\ngfx1201\n",
        "",
    )


def test_script_prints_nothing_but_the_error():
    message = "unknown GPU target or family 'gfx9421'; the nearest valid name is 'gfx942'\n"
    assert run_script("gfx950;gfx9421") == (2, "", message)


def test_script_prints_the_gpus_present_or_nothing():
    status, output, _ = run_script("--native-or-nothing")
    assert (status, output.split()) == (0, [processor.name for processor in native_processors()])


def test_a_slug_means_its_target():
    targets = parse_list("gfx942:xnack+ gfx90a:sramecc+:xnack- gfx908:sramecc-:xnack+ sm_90a")
    assert parse_list(" ".join(target.slug for target in targets)) == targets
