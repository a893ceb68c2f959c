"""What has passed is remembered only for the very files that it passed on."""

import pytest

from andesite_forge import passes

FILES = [
    "bin/andesite",
    "lib/andesite/gfx942/manifest.json",
    "libexec/andesite/gemm_conformance",
    "share/andesite/source-id.txt",
]


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


@pytest.fixture
def recall(tmp_path):
    for name in [*FILES, "libexec/andesite/Testing/cache"]:
        write(tmp_path / name, "built")
    assert passes.Passes(tmp_path, tmp_path / "logs").recall() == []
    passes.Passes(tmp_path, tmp_path / "logs").remember({"two", "one"})
    return lambda: passes.Passes(tmp_path, tmp_path / "logs").recall()


def test_another_target_and_what_tests_write_change_nothing(recall, tmp_path):
    write(tmp_path / "lib/andesite/gfx1201/manifest.json", "built")
    write(tmp_path / "libexec/andesite/Testing/cache", "grown")
    assert recall() == ["one", "two"]


@pytest.mark.parametrize("name", FILES)
def test_a_changed_or_missing_file_voids_every_pass(recall, tmp_path, name):
    write(tmp_path / name, "BUILT")
    assert recall() == []
    (tmp_path / name).unlink()
    assert recall() == []


@pytest.mark.parametrize(
    "damage", ["", "[]", '{"format": 2}', '{"format": 1, "files": [], "tests": ["one"]}']
)
def test_a_damaged_record_holds_no_pass(recall, tmp_path, damage):
    write(tmp_path / "logs" / passes.FILE_NAME, damage)
    assert recall() == []
