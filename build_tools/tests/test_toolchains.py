"""The choice of a toolchain, and the environments in the user's cache."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from andesite_forge import apt, conda, environments, setup, steps, toolchains
from andesite_forge.build import BuildTree
from andesite_forge.errors import ForgeError

DEBIAN_12 = "ID=debian\nVERSION_CODENAME=bookworm\n"
UBUNTU = "ID=ubuntu\nID_LIKE=debian\nVERSION_CODENAME=noble\n"


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """An empty cache. Lists the prefixes that conda-forge's installer is asked to fill."""
    prefixes = []

    def run(_title, command, _log, **_options):
        prefixes.append(command[3])
        command[3].mkdir()
        if "CUT_DOWNLOAD" in os.environ:
            (command[3] / "half").touch()
            raise ForgeError("the download was cut")

    monkeypatch.setattr(os, "environ", os.environ | {"XDG_CACHE_HOME": str(tmp_path / "a cache")})
    monkeypatch.setattr(environments, "tools_python", lambda _: "python")
    monkeypatch.setattr(steps, "run", run)
    return prefixes


@pytest.mark.parametrize(
    ("choice", "lacks", "release", "has_root", "expected"),
    [
        ("auto", [], UBUNTU, False, "system"),
        ("auto", ["ccache"], DEBIAN_12, True, "system"),
        ("auto", ["ccache"], DEBIAN_12, False, "conda"),
        ("auto", ["ccache"], UBUNTU, True, "conda"),
        ("system", ["ccache"], UBUNTU, True, "system"),
        ("conda", [], DEBIAN_12, True, "conda"),
    ],
)
def test_choice(installs, tmp_path, monkeypatch, choice, lacks, release, has_root, expected):
    (tmp_path / "os-release").write_text(release)
    monkeypatch.setattr(apt, "_OS_RELEASE", tmp_path / "os-release")
    monkeypatch.setattr(apt, "way_to_root", lambda: [] if has_root else None)
    monkeypatch.setattr(setup, "DOWNLOADING", {})
    from_apt = []
    monkeypatch.setattr(apt, "install", lambda packages, _: from_apt.extend(packages))
    tree = BuildTree(tmp_path / "build")

    toolchains.prepare(choice, dict.fromkeys(lacks, lambda: False), tree)

    if expected == "system":
        assert (from_apt, installs, tree.toolchain) == (lacks, [], {})
    else:
        (prefix,) = installs
        assert not from_apt
        assert prefix.is_relative_to(tmp_path / "a cache")
        assert os.environ["PATH"].startswith(f"{prefix}/bin:")
        assert tree.toolchain["CMAKE_CXX_COMPILER"] == f"{prefix}/bin/g++"
        # Only when it is asked for does it also displace an installed ROCm's compiler.
        assert ("ANDESITE_HIP_COMPILER" in tree.toolchain) == (choice == "conda")


def test_published_packages_get_the_old_glibc_unless_the_user_insists(capsys):
    assert [*map(toolchains.for_publishing, toolchains.CHOICES)] == ["conda", "system", "conda"]
    assert capsys.readouterr().out.count("may need a glibc as new as this one") == 1


def test_half_made_environment_is_made_again(installs, tmp_path):
    os.environ["CUT_DOWNLOAD"] = "yes"
    with pytest.raises(ForgeError, match="was cut"):
        conda.use_toolchain(tmp_path)
    assert not conda.has_toolchain()

    del os.environ["CUT_DOWNLOAD"]
    assert not (conda.use_toolchain(tmp_path) / "half").exists()
    assert conda.has_toolchain()


def test_set_ups_at_once_make_it_once(installs, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        prefixes = set(pool.map(conda.hip_runtime, [tmp_path] * 4))
    assert [*prefixes] == installs
