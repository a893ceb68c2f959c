"""Each subproject builds alone, against an installed tree and with no other source in sight."""

import shutil

from andesite_forge.machine import SOURCE_DIR
from support import (
    AMD_TARGET,
    SUBPROJECTS,
    build,
    build_examples,
    check_example,
    configure,
)


def test_subprojects_built_one_by_one_make_a_working_installation(tmp_path):
    prefix = tmp_path / "prefix"
    common = {"GPU_TARGETS": AMD_TARGET, "BUILD_TESTING": "OFF", "CMAKE_INSTALL_PREFIX": prefix}

    # The superbuild installs the package's frame, which the subprojects then fill.
    configure(SOURCE_DIR, tmp_path / "frame", ANDESITE_PROJECTS="targets", **common)
    build(tmp_path / "frame", "install")
    for name, subproject in SUBPROJECTS.items():
        source = shutil.copytree(SOURCE_DIR / subproject["path"], tmp_path / name)
        configure(source, source / "build", CMAKE_PREFIX_PATH=prefix, **common)
        build(source / "build", "install")
        shutil.rmtree(source)

    check_example(prefix, build_examples(prefix, tmp_path / "examples") / "gemm", AMD_TARGET)
