"""The step of .github/actions/setup, as a runner starts it. Under act, see tests/."""

import functools
import http.server
import os
import re
import subprocess
import threading

import pytest

from andesite_forge.machine import SOURCE_DIR
from releases import packs_in, publish

ACTION = SOURCE_DIR / ".github/actions/setup"
FILES = ("GITHUB_PATH", "GITHUB_ENV", "GITHUB_OUTPUT")


@pytest.fixture
def release(tmp_path):
    return publish(tmp_path / "a release", contents=b"#!/bin/sh\n")


@pytest.fixture
def url(release):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=release)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def step(tmp_path):
    """Returns how it ended, and what it told the runner."""
    text = (ACTION / "action.yml").read_text()
    variables = re.findall(r"(\w+): \$\{\{ inputs\.(\w+) \}\}", text)

    def run(**inputs):
        env = {variable: str(inputs.get(name, "")) for variable, name in variables}
        env |= {name: str(tmp_path / name) for name in FILES}
        env |= {"GITHUB_ACTION_PATH": str(ACTION), "RUNNER_TEMP": str(tmp_path / "temp")}
        env |= {"PATH": os.environ["PATH"], "CMAKE_PREFIX_PATH": "/theirs"}
        command = ["bash", "-ec", re.search(r"run: (.*)", text)[1]]
        done = subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, check=False
        )
        return done, [(tmp_path / name).read_text() for name in FILES if (tmp_path / name).exists()]

    return run


def test_it_installs_from_a_url_and_leads_later_steps_there(step, url, tmp_path):
    done, told = step(**{"from": url})
    prefix = tmp_path / "temp/andesite"
    assert done.returncode == 0, done.stderr
    assert told == [
        f"{prefix}/bin\n",
        f"CMAKE_PREFIX_PATH={prefix}:/theirs\n",
        f"prefix={prefix}\nversion=1.0.0\n",
    ]
    assert os.access(prefix / "bin/andesite-sim", os.X_OK)
    assert not (prefix / "lib/andesite").exists()


def test_it_joins_folders_and_adds_packs(step, release, tmp_path):
    publish(tmp_path / "more", ["gfx950"], host=False)
    step(**{"from": "a release\r\n more \n", "targets": "gfx950, gfx1100", "prefix": "here"})
    assert packs_in(tmp_path / "here") == ["gfx1100", "gfx950"]


@pytest.mark.parametrize(
    ("inputs", "says"),
    [
        ({"from": " "}, "the input `from` is empty"),
        ({"from": "$(touch code)"}, "$(touch code) is not a folder"),
        ({"targets": "gfx943"}, "the nearest valid name is 'gfx942'"),
        ({"toolchain": "true"}, "the choices are none, auto, system, conda"),
        ({"prefix": "a\nb"}, "cannot be part of a search path"),
    ],
)
def test_a_bad_input_is_named_and_changes_nothing(step, release, tmp_path, inputs, says):
    done, _ = step(**{"from": release} | inputs)
    assert done.returncode != 0
    assert says in done.stderr
    assert list(tmp_path.iterdir()) == [release]


def test_a_missing_release_is_named(step, url):
    done, told = step(**{"from": f"{url}/v9"})
    assert (done.returncode, told) == (1, [])
    assert f"cannot read {url}/v9/index.json" in done.stderr


def test_a_simulator_that_cannot_start_fails_the_step(step, tmp_path):
    broken = b"#!/bin/sh\necho 'GLIBC_9 not found' >&2; exit 1\n"
    done, told = step(**{"from": publish(tmp_path / "later", contents=broken)})
    assert (done.returncode, told) == (1, [])
    assert "GLIBC_9 not found" in done.stderr
