import pytest


@pytest.fixture
def file(tmp_path):
    def write(contents, name="shapes.csv"):
        (tmp_path / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return tmp_path / name

    return write
