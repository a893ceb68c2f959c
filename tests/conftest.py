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
    """The build under test, as plain cpack packages it."""
    folder = tmp_path_factory.mktemp("the packages")
    run("cpack", "-B", folder, cwd=BUILD.folder)
    return folder
