"""What `forge lane` refuses. tests/test_workflows.py and test_packages.py run real lanes."""

import pytest

from andesite_forge.ci import lane
from andesite_forge.errors import ForgeError
from andesite_targets import parse_list


@pytest.mark.parametrize(
    ("options", "variables", "status", "says"),
    [
        (["--shard", "0/2"], {}, 2, "--shard is '0/2', but shards go from 1/N to N/N"),
        (["--shard", "3/2"], {}, 2, "--shard is '3/2'"),
        (["--shard", ""], {}, 2, "--shard is ''"),
        ([], {"TOTAL_SHARDS": "2"}, 2, "SHARD_INDEX/TOTAL_SHARDS is '/2'"),
        ([], {"SHARD_INDEX": "0", "TOTAL_SHARDS": "2"}, 2, "SHARD_INDEX/TOTAL_SHARDS is '0/2'"),
        ([], {"TEST_TYPE": "smoke"}, 2, "TEST_TYPE is 'smoke', and the tiers are: quick,"),
        (["--projects", "blas"], {}, 2, "there is no subproject 'blas'"),
        (["--projects", ""], {}, 2, "there is no subproject ''"),
        (["--targets", "gfx1201", "--sanitizer", "ASAN"], {}, 2, "has no device ASAN"),
        (["--tier", "quick"], {"TEST_TYPE": "smoke"}, 1, "index.json"),
    ],
)
def test_bad_input_is_named(forge, monkeypatch, options, variables, status, says):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    done = forge("lane", "--targets", "gfx942", "--from", ".", "--out", "out", *options)
    assert done.returncode == status
    assert says in done.stderr


def test_a_lane_that_cannot_start_leaves_no_earlier_result(forge, tmp_path):
    for name in ("result.json", "junit.xml"):
        (tmp_path / name).touch()
    assert forge("lane", "--targets", "gfx942", "--from", "absent", "--out", ".").returncode == 1
    assert not list(tmp_path.iterdir())


def test_a_runner_with_none_of_the_family_has_the_wrong_gpu(monkeypatch):
    family, other = parse_list("gfx120X"), parse_list("gfx1100")[0]
    monkeypatch.setattr(lane, "native_processors", lambda: [family[1].processor, other.processor])
    assert lane.present(family) == [family[1]]
    monkeypatch.setattr(lane, "native_processors", lambda: [other.processor])
    with pytest.raises(ForgeError, match="for gfx1200, gfx1201, and this machine has gfx1100"):
        lane.present(family)
