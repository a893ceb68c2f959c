import pytest

pytest.register_assert_rewrite("support")

from support import BUILD, run  # noqa: E402 (after the line above)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The build under test, installed by CMake."""
    prefix = tmp_path_factory.mktemp("installed tree")
    run("cmake", "--install", BUILD.folder, "--prefix", prefix)
    return prefix
