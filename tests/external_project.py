"""A copy of examples/softmax, with the build under test installed for it."""

import shutil

import support
from andesite_forge.machine import SOURCE_DIR

EXAMPLE = SOURCE_DIR / "examples/softmax"
GENERATIONS = ["gfx942", "gfx1100", "gfx1201"]


def write(folder, more=""):
    """The installation is inside the project, where its paths have no part in ccache's keys."""
    source = shutil.copytree(EXAMPLE, folder / "the library")
    shutil.copy(SOURCE_DIR / "tests/external_cases.hip", source)
    (source / "second.hip").write_text('extern "C" __global__ void in_a_second_source() {}\n')
    with (source / "CMakeLists.txt").open("a") as lists:
        lists.write(more)
    for component in ("development", "simulator"):
        options = ["--prefix", source / "andesite", "--component", component]
        support.run("cmake", "--install", support.BUILD.folder, *options)
    return source


def configure(source, name, **options):
    usual = {
        "CMAKE_PREFIX_PATH": source / "andesite",
        "ANDESITE_HIP_COMPILER": support.HIP_COMPILER,
    }
    return support.configure(source, source / name, **usual | options)
