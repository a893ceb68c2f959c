import os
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
    options = ["-D", f"CPACK_ANDESITE_FORMATS={os.environ.get('ANDESITE_TEST_FORMATS', '')}"]
    if BUILD.variable("ANDESITE_EXTERNAL"):
        settings = (BUILD.folder / "CPackConfig.cmake").read_text()
        names = re.search(r'set\(CPACK_COMPONENTS_ALL "(.*)"', settings)[1].split(";")
        ours = (name for name in names if not name.startswith("external-"))
        options += ["-D", f"CPACK_COMPONENTS_ALL={';'.join(ours)}"]
    run("cpack", "-B", folder, *options, cwd=BUILD.folder)
    return folder
