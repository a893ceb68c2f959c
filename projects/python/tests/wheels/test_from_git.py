"""`pip install` of a git URL. ccache has what it compiles, and nothing is downloaded."""

import shutil
from pathlib import Path

import pytest
from pip_tools import BUILD, SIMULATED, Venv, run

from andesite_forge.machine import SOURCE_DIR


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """Of a repository with the sources as they are now."""

    def left_out(parent, names):
        made = {name for name in names if Path(parent, name, "CMakeCache.txt").exists()}
        return made | {".git", ".cache", ".venv", "__pycache__", "dist"}

    source = shutil.copytree(
        SOURCE_DIR, tmp_path_factory.mktemp("git") / "andesite", ignore=left_out
    )
    git = ["git", "-C", source, "-c", "user.name=-", "-c", "user.email=a@example.org"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=-"]):
        run(*git, *command, env={"GIT_COMMITTER_DATE": "1767225600 +0000"})
    return f"git+{source.as_uri()}"


def install(venv, url, *options, targets, fails=False):
    [builder] = Path(BUILD.variable("ANDESITE_WHEEL_PYTHON")).parents[1].glob("lib/*/site-packages")
    env = {"PYTHONPATH": builder, "GPU_TARGETS": targets}
    same = ["CMAKE_CXX_COMPILER", "ANDESITE_HIP_COMPILER", "ANDESITE_PORTABLE"]
    options += tuple(f"-Ccmake.define.{name}={BUILD.variable(name)}" for name in same)
    arguments = ["install", "--no-index", "--no-build-isolation", *options, url]
    return venv.pip(*arguments, env=env, fails=fails, cwd=venv.folder)


def test_the_environment_chooses_the_targets(url, tmp_path):
    venv = Venv(tmp_path)
    assert ".dev20260101000000" in install(venv, url, targets=SIMULATED)
    assert venv.packs() == {SIMULATED.slug}
    assert "kernels match the host reference" in venv.simulate("andesite", "verify")
    venv.simulate("python", "-c", "import andesite; assert andesite.kernels()")
    venv.pip("uninstall", "--yes", "andesite")
    assert venv.files() == []


def test_a_setting_comes_before_the_environment(url, tmp_path):
    setting = "-Ccmake.define.GPU_TARGETS=gfx9421"
    output = install(Venv(tmp_path), url, setting, targets=SIMULATED, fails=True)
    assert "the nearest valid name is 'gfx942'" in " ".join(output.split())


def test_an_editable_install_says_what_to_do_instead(url, tmp_path):
    folder = url.removeprefix("git+")
    output = install(Venv(tmp_path), f"--editable={folder}", targets=SIMULATED, fails=True)
    assert "Andesite has no editable install" in output
