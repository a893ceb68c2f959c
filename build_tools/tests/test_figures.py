import json
import os
import subprocess
import sys

import pytest

from andesite_forge.errors import ForgeError
from andesite_forge.figures import amd, command, distribution, programs
from andesite_forge.figures.table import Bar, Figure


@pytest.mark.parametrize(
    ("bar", "values"), [(Bar(10, 4), (4, 4.1, 10, 10.1)), (Bar(30, 120), (120, 119, 30, 29))]
)
def test_a_verdict_knows_which_way_is_better(bar, values):
    verdicts = ["at the goal", "within the floor", "within the floor", "misses the floor"]
    assert list(map(bar.verdict, values)) == verdicts


def test_a_number_that_is_not_printed_is_an_error():
    assert programs.number("loop: NUMBER million", "GEMM: 3 ms\nloop: 99.5 million") == 99.5
    with pytest.raises(ForgeError, match=r"no figure matches .*\n.*lost"):
        programs.number("loop: NUMBER million", "an item was lost")


def test_hits_are_counted_for_each_compile():
    log = "# a\ndirect_cache_hit\n# b\ndirect_cache_miss\npreprocessed_cache_hit\n"
    assert distribution.share_of_hits(log + "# c\ncache_miss\n# d\nunsupported_option\n") == 50
    assert distribution.share_of_hits("") == 0


def test_the_watcher_keeps_a_compilers_status_and_notes_its_memory(tmp_path):
    hungry = [sys.executable, "-c", "held = b'x' * 200_000_000; raise SystemExit(3)"]
    done = subprocess.run([distribution._memory_watcher(tmp_path), *hungry], check=False)
    assert done.returncode == 3
    assert 190_000 < int((tmp_path / "peaks").read_text()) < 260_000


def test_cold_caches_keep_the_tools_and_no_verdict(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for name in ("clang-tidy", "toolchain-1"):
        (tmp_path / "andesite" / name).mkdir(parents=True)
    before = dict(os.environ)
    with distribution._cold_caches() as scratch:
        assert [entry.name for entry in distribution.cache_dir().iterdir()] == ["toolchain-1"]
        assert os.environ["CCACHE_DIR"] == str(scratch / "ccache")
    assert dict(os.environ) == before
    assert (tmp_path / "andesite" / "toolchain-1").is_dir()


def test_only_the_peers_loops_have_bars():
    loop = {"tile": "128x128x64", "layouts": "K, K", "others_per_matrix_instruction": 1.7}
    assert [figure.bar for figure in amd.figures_of("gfx942", loop)] == [Bar(2.25, 1.6)]
    assert [figure.bar for figure in amd.figures_of("gfx1201", loop)] == [None]


def test_what_was_measured_outlasts_a_later_failure(tmp_path, monkeypatch, capsys):
    def measure(toolchain, tree):
        yield Figure("A build", 463.6, "s", "built", Bar(600, 240))

    def fail(toolchain, tree):
        raise ForgeError("a test failed")

    monkeypatch.setattr(command, "TABLES", {"good": ("Good", measure), "bad": ("Bad", fail)})
    monkeypatch.setattr(command.steps, "output_of", lambda *_: "abc\n")
    with pytest.raises(ForgeError):
        command.run(["good", "bad"], "auto", tmp_path / "build", tmp_path)
    [table] = json.loads((tmp_path / "figures.json").read_text())["tables"]
    assert table["figures"][0]["bar"] == {"floor": 600, "goal": 240}

    command.run(["good"], "auto", tmp_path / "build", tmp_path)
    assert (
        "| A build | 464 s | built | 600 s | 240 s | within the floor |" in capsys.readouterr().out
    )
