"""What the superbuild makes of its options. Nothing is compiled here."""

import re
import shutil
import subprocess

import pytest

from andesite_forge import units
from andesite_forge.build import BuildTree
from andesite_forge.machine import SOURCE_DIR
from andesite_targets import native_processors, parse_list, processors
from support import HIP_COMPILER, SUBPROJECTS, configure

DEFAULTS = {
    "GPU_TARGETS": "",
    "AMDGPU_TARGETS": "",
    "CMAKE_HIP_ARCHITECTURES": "",
    "ANDESITE_PROJECTS": "targets",
    "BUILD_TESTING": "OFF",
}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    return BuildTree(tmp_path_factory.mktemp("build"))


@pytest.fixture
def superbuild(tree):
    """Configures one tree again and again, which saves detecting the compiler."""
    return lambda **options: configure(SOURCE_DIR, tree.folder, **DEFAULTS | options)


def test_without_a_list_it_builds_for_the_gpus_present_or_gfx942(superbuild, tree):
    present = [processor.name for processor in native_processors()]
    assert ("No GPU was found" in superbuild()) == (not present)
    assert tree.targets() == parse_list(" ".join(present) or "gfx942")


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"GPU_TARGETS": " GFX120x-all;;gfx94X:xnack+,gfx1201"}, "gfx1200;gfx1201;gfx942:xnack+"),
        ({"GPU_TARGETS": "gfx906\\;gfx90a"}, "gfx906;gfx90a"),
        ({"AMDGPU_TARGETS": "gfx906;gfx90a"}, "gfx906;gfx90a"),
        ({"CMAKE_HIP_ARCHITECTURES": "gfx1100"}, "gfx1100"),
        ({"GPU_TARGETS": "gfx950", "AMDGPU_TARGETS": "gfx906"}, "gfx950"),
    ],
)
def test_each_customary_variable_names_the_targets(superbuild, variables, expected):
    assert f"-- GPU targets: {expected} --" in superbuild(**variables)


@pytest.mark.parametrize(
    ("variables", "says"),
    [
        ({"GPU_TARGETS": "gfx942;gfx9421"}, "GPU_TARGETS: unknown GPU target or family 'gfx9421'"),
        ({"AMDGPU_TARGETS": "gfx1100:xnack+"}, "AMDGPU_TARGETS: gfx1100 has no feature 'xnack+'"),
        ({"GPU_TARGETS": "--slugs"}, "unknown GPU target or family '--slugs'"),
        ({"GPU_TARGETS": "--help"}, "unknown GPU target or family '--help'"),
        ({"ANDESITE_PROJECTS": "kernel"}, "no subproject 'kernel'"),
    ],
)
def test_bad_choice_fails_by_name(superbuild, variables, says):
    assert says in superbuild(fails=True, **variables)


def test_compiler_that_cannot_build_a_target_fails_by_name(tmp_path):
    output = configure(
        SOURCE_DIR,
        tmp_path,
        GPU_TARGETS="gfx1250",
        BUILD_TESTING="OFF",
        ANDESITE_PROJECTS="kernels",
        ANDESITE_HIP_COMPILER=shutil.which("false"),
        fails=True,
    )
    assert "false cannot build gfx1250" in output


@pytest.mark.parametrize(
    ("wanted", "testing", "expected"),
    [
        ("simulator", "OFF", "targets simulator"),
        ("device", "OFF", "targets device"),
        ("device", "ON", "targets simulator runtime device"),
        ("Kernels, runtime", "OFF", "targets runtime device primitives kernels dispatcher"),
        ("primitives", "OFF", "targets device primitives"),
    ],
)
def test_subset_pulls_in_what_it_needs(superbuild, wanted, testing, expected):
    output = superbuild(ANDESITE_PROJECTS=wanted, BUILD_TESTING=testing, GPU_TARGETS="gfx942")
    assert set(re.search(r"-- Subprojects: (\S+)", output)[1].split(";")) == set(expected.split())


def test_host_flags_stay_off_device_compiles(tmp_path):
    configure(
        SOURCE_DIR,
        tmp_path,
        env={"CXXFLAGS": "-DHOST_ONLY -fcf-protection"},
        CMAKE_BUILD_TYPE="Debug",
        GPU_TARGETS="gfx942",
        BUILD_TESTING="OFF",
        ANDESITE_PROJECTS="kernels",
    )
    found = units.all_units(tmp_path)
    assert {unit.target for unit in found} == {"", "gfx942"}
    sources = {unit.source for unit in found}  # whether or not they compile in batches
    assert {*(SOURCE_DIR / "projects/kernels/src").rglob("*.cpp")} < sources
    for unit in found:
        host_flags = {"-DHOST_ONLY", "-fcf-protection", "-g"}
        assert host_flags & set(unit.flags) == (set() if unit.target else host_flags)
        assert ("-O3" in unit.flags) >= bool(unit.target)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name == "dispatcher" else pytest.mark.standard)
        for name in SUBPROJECTS
    ],
)
def test_subproject_configures_alone(installed, tmp_path, name):
    source = SOURCE_DIR / SUBPROJECTS[name]["path"]
    configure(source, tmp_path, CMAKE_PREFIX_PATH=installed, GPU_TARGETS="gfx942")
    assert BuildTree(tmp_path).variable("andesite_DIR").startswith(str(installed))


@pytest.mark.parametrize("feature", ["sramecc", "xnack"])
def test_table_grants_the_features_that_the_compiler_does(feature):
    amd = [processor for processor in processors().values() if processor.vendor == "amd"]
    for processor in amd:
        command = [HIP_COMPILER, "-###", "-x", "hip", "-nogpuinc", "-nogpulib", "-c", "/dev/null"]
        command += [f"--offload-arch={processor.name}:{feature}+"]
        accepted = subprocess.run(command, capture_output=True, check=False).returncode == 0
        assert accepted == (feature in processor.features), processor.name
