"""One commit gives the same packages, whoever builds it, where, when and for which targets."""

import os
import re
import shutil
import subprocess

import pytest

from andesite_forge.installing import index
from support import AMD_TARGET, SIMULATED, build_alike, copy_sources, files_below, run


def as_another_user():
    """Where the machine allows user namespaces, the command and its files get other ids too."""
    become = ["unshare", "--map-user=4321", "--map-group=4321"]
    return become if subprocess.run([*become, "true"], check=False).returncode == 0 else []


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A checkout of the sources as they are now, with its packages in dist/."""
    source = copy_sources(tmp_path_factory.mktemp("first") / "andesite")
    git = ["git", "-C", source, "-c", "user.name=-", "-c", "user.email=a@example.org"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=-"]):
        run(*git, *command, env={"GIT_COMMITTER_DATE": "1767225600 +0000"})
    run("cpack", "-B", source / "dist", cwd=build_alike(source, BUILD_TESTING="ON"))
    return source


def test_another_folder_time_and_user_give_the_same_bytes_from_the_cache(first, tmp_path):
    log, source = tmp_path / "ccache.log", tmp_path / "deeper down" / "second"
    env = {"USER": "other", "LOGNAME": "other", "TZ": "ABC-13", "LC_ALL": "C"}
    umask = os.umask(0o077)
    try:
        run("git", "clone", first, source)
        tree = build_alike(source, {"CCACHE_STATSLOG": log}, BUILD_TESTING="ON")
        run(
            *as_another_user(),
            "cpack",
            "-B",
            source / "dist",
            cwd=tree,
            env=env | {"HOME": tmp_path},
        )
    finally:
        os.umask(umask)

    ours, theirs = files_below(first / "dist"), files_below(source / "dist")
    assert index.read(first / "dist").release.version.endswith(".dev20260101000000")
    assert [name for name in ours | theirs if ours.get(name) != theirs.get(name)] == []
    compiles = len(re.findall(r"^# ", log.read_text(), re.MULTILINE))
    hits = len(re.findall(r"^(direct|preprocessed)_cache_hit$", log.read_text(), re.MULTILINE))
    assert hits >= 0.95 * compiles > 0


def test_host_packages_are_the_same_whatever_the_targets(first, tmp_path):
    def host_packages(folder):
        packages = index.read(folder).packages.items()
        return {name: each for name, each in packages if not each.target and "family" not in name}

    others = [str(target) for target in SIMULATED if target != AMD_TARGET]
    other = others[0] if others else "gfx90a" if AMD_TARGET.processor.name == "gfx950" else "gfx950"
    for choice in ({"GPU_TARGETS": other}, {"GPU_TARGETS": "", "ANDESITE_HOST_ONLY": "ON"}):
        tree = build_alike(first, BUILD_TESTING="ON", **choice)
        run("cpack", "-B", tmp_path / "dist", cwd=tree)
        assert len(host_packages(tmp_path / "dist")) >= 5
        assert host_packages(tmp_path / "dist") == host_packages(first / "dist")
        shutil.rmtree(tmp_path / "dist")
