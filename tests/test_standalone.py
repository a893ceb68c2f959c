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
    # All is compiled anew here, so this is also the test of another build type and layout.
    common |= {"CMAKE_BUILD_TYPE": "Debug", "CMAKE_CXX_FLAGS": "-D_GLIBCXX_ASSERTIONS"}
    common |= {"CMAKE_INSTALL_LIBDIR": "lib64"}
    package = prefix / "lib64/cmake"  # CMake looks in lib64 only on distributions that use it

    # The superbuild installs the package's frame, which the subprojects then fill.
    configure(SOURCE_DIR, tmp_path / "frame", ANDESITE_PROJECTS="targets", **common)
    build(tmp_path / "frame", "install")
    for name, subproject in SUBPROJECTS.items():
        source = shutil.copytree(SOURCE_DIR / subproject["path"], tmp_path / name)
        configure(source, source / "build", CMAKE_PREFIX_PATH=package, **common)
        build(source / "build", "install")
        shutil.rmtree(source)

    check_example(prefix, build_examples(package, tmp_path / "examples") / "gemm", AMD_TARGET)
