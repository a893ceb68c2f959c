"""Compiles and links are bounded by memory, whatever -j is."""

import re
import shutil

import pytest

import small_project
from support import AMD_TARGET, configure, run

GIB = 1 << 30


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return small_project.write(tmp_path_factory.mktemp("pools") / "source")


@pytest.fixture
def depths(source):
    """Configures, and returns how many jobs each pool admits."""

    def read(**variables):
        defaults = {"ANDESITE_MEMORY_MB": "", "ANDESITE_SYSTEM_ROOT": "", "CMAKE_JOB_POOLS": ""}
        configure(source, source / "build", GPU_TARGETS=AMD_TARGET, **defaults | variables)
        rules = (source / "build/CMakeFiles/rules.ninja").read_text()
        return {
            name: int(depth) for name, depth in re.findall(r"pool (\w+)\s+depth = (\d+)", rules)
        }

    return read


@pytest.mark.parametrize(("megabytes", "compiles", "links"), [(16384, 8, 4), (100, 1, 1)])
def test_pools_fit_the_memory(depths, megabytes, compiles, links):
    expected = {"andesite_compile": compiles, "andesite_link": links, "own": 3}
    assert depths(ANDESITE_MEMORY_MB=megabytes, CMAKE_JOB_POOLS="own=3") == expected


@pytest.mark.parametrize(
    ("groups", "limits"),
    [
        ("0::/ci/job", {"ci/memory.max": 2 * GIB, "ci/job/memory.max": "max"}),
        ("0::/", {"memory.max": 2 * GIB}),
        (
            "5:cpu:/other\n4:memory:/job",
            {"memory/memory.limit_in_bytes": 2**63 - 4096, "memory/job/memory.limit_in_bytes": GIB},
        ),
    ],
    ids=["a parent's", "a container's", "version 1"],
)
def test_limit_of_a_cgroup_counts(depths, tmp_path, groups, limits):
    files = {f"sys/fs/cgroup/{name}": limit for name, limit in limits.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert depths(ANDESITE_SYSTEM_ROOT=tmp_path) == {"andesite_compile": 1, "andesite_link": 1}


@pytest.mark.parametrize("size", ["0", "8G"])
def test_bad_size_is_refused(source, size):
    output = configure(source, source / "build", ANDESITE_MEMORY_MB=size, fails=True)
    assert f"ANDESITE_MEMORY_MB is '{size}'" in output


def test_host_and_device_compiles_wait_for_one_another(depths, source, tmp_path):
    launcher = tmp_path / "alone"
    launcher.write_text(
        f"#!/bin/sh -e\nmkdir '{tmp_path}/busy'\necho >> '{tmp_path}/calls'\n"
        f"sleep 0.2\n\"$@\"\nrmdir '{tmp_path}/busy'\n"
    )
    launcher.chmod(0o755)
    shutil.rmtree(source / "build", ignore_errors=True)
    depths(ANDESITE_MEMORY_MB=2048, ANDESITE_CCACHE_PROGRAM=launcher)
    run("ninja", "-C", source / "build", "-j16")
    assert len((tmp_path / "calls").read_text()) == small_project.COMPILES
    assert "pool = andesite_link" in (source / "build/build.ninja").read_text()
