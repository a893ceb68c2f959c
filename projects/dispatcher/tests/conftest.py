import pytest

pytest.register_assert_rewrite("installation")


@pytest.fixture
def andesite(tmp_path):
    # It reads variables that this folder's other suites are not given.
    from installation import Installation

    return Installation(tmp_path / "moved here")
