import re

import pytest

pytest.register_assert_rewrite("support")

from support import BUILD, run  # noqa: E402 (after the line above)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The build under test, installed by CMake."""
    prefix = tmp_path_factory.mktemp("installed tree")
    run("cmake", "--install", BUILD.folder, "--prefix", prefix)
    return prefix


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    """The build under test, as plain cpack packages it, without any outside subproject."""
    folder = tmp_path_factory.mktemp("the packages")
    only_ours = []
    if BUILD.variable("ANDESITE_EXTERNAL"):
        settings = (BUILD.folder / "CPackConfig.cmake").read_text()
        names = re.search(r'set\(CPACK_COMPONENTS_ALL "(.*)"', settings)[1].split(";")
        ours = (name for name in names if not name.startswith("external-"))
        only_ours = ["-D", f"CPACK_COMPONENTS_ALL={';'.join(ours)}"]
    run("cpack", "-B", folder, *only_ours, cwd=BUILD.folder)
    return folder
