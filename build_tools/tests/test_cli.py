import sys

import pytest

from andesite_forge import steps
from andesite_forge.errors import ForgeError
from andesite_forge.machine import SOURCE_DIR


def test_targets_prints_canonical_ids(forge):
    done = forge("targets", "GFX94x:xnack+;", "gfx120X-all,gfx1201")
    assert (done.returncode, done.stdout) == (0, "gfx942:xnack+\ngfx1200\ngfx1201\n")


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        ([], 2, "COMMAND"),
        (["targets", "gfx9421"], 2, "'gfx9421'; the nearest valid name is 'gfx942'"),
        (["dist", "--targets", "gfx942", "gfx1100:xnack+"], 2, "gfx1100 has no feature 'xnack+'"),
        (["dist", "--targets", ""], 2, "list of GPU targets is empty"),
        (["dist", "--sanitizer", "UBSAN"], 2, "the choices are ASAN, HOST_ASAN and none"),
        (["dist", "--targets", "gfx1201", "--sanitizer", "ASAN"], 2, "ASAN is for gfx908:xnack+"),
        (["test", "--sanitizer", "ASAN", "--hardware", "gfx942:xnack-"], 2, "turns xnack off"),
        (["dist", "--out", ""], 2, "the path is empty"),
        (["dist", "--out", SOURCE_DIR / "LICENSE"], 1, "LICENSE is not a folder"),
        (["dist", "--build-dir", SOURCE_DIR], 1, "holds the sources"),
        (["test", "--tier", "slow"], 2, "invalid choice: 'slow'"),
        (["test", "--projects", "blas"], 2, "there is no subproject 'blas'"),
        (["test", "--no-gpu-tests", "--hardware", "gfx942"], 2, "nothing to run on --hardware"),
        (["install", "--from", ".", "--targets", "gfx942"], 2, "--prefix"),
        (["install", "--from", "no", "--targets", "gfx942", "--prefix", "p"], 1, "not a folder"),
        (["install", "--from", ".", "--targets", "gfx942", "--prefix", "p"], 1, "no index.json"),
        (["lint", "missing.cpp"], 1, "missing.cpp does not exist"),
    ],
)
def test_bad_input_is_refused_before_anything_happens(forge, tmp_path, arguments, status, says):
    done = forge(*arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert says in done.stderr
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())


def test_failed_pip_shows_that_it_could_not_reach_its_index(tmp_path):
    retry = "WARNING: Retrying (Retry(total={}, connect=None)) after 'SSLError'"
    lines = [retry.format(1), retry.format(0), "ERROR: No matching distribution found for ruff"]
    script = "import sys; sys.exit('\\n'.join(sys.argv[1:]))"
    with pytest.raises(ForgeError) as caught:
        steps.run("Install", [sys.executable, "-c", script, *lines], tmp_path / "pip.log")
    assert f":\n\n{lines[1]}\n{lines[2]}\n" in str(caught.value)


def test_failed_step_shows_its_cause_and_its_log(tmp_path, capsys):
    script = "print('a warning\\nFAILED: x.o\\nx.cpp: error: why' + '\\nnoise' * 99); exit(3)"
    log = tmp_path / "new folder" / "step.log"
    with pytest.raises(ForgeError) as caught:
        steps.run("Build", [sys.executable, "-c", script], log, echo="^a warning")
    assert "'Build' failed with status 3:\n\nFAILED: x.o\nx.cpp: error: why" in str(caught.value)
    assert str(log) in str(caught.value)
    assert log.read_text().count("\nnoise") == 99
    assert capsys.readouterr().out.startswith("==> Build\na warning\n    failed after")
