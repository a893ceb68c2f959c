"""Versions, dependencies and missing programs, without a build."""

import os
import re
import shutil
from pathlib import Path

import pytest

from andesite_forge import apt
from andesite_forge.errors import ForgeError
from andesite_forge.installing.index import Bundled, Package, Release, package_name
from andesite_forge.packages import components, deb, formats, manylinux, packagers, versions, wheels
from andesite_forge.packages.payload import Payload
from andesite_targets import parse_list

NEW_YEAR = 1767225600


@pytest.mark.parametrize(
    ("kind", "pip", "system"),
    [
        ("development", "1.2.0.dev20260101000000", "1.2.0~dev20260101000000"),
        ("nightly", "1.2.0a20260101000000", "1.2.0~nightly20260101000000"),
        ("release", "1.2.0", "1.2.0"),
    ],
)
def test_spelling_of_versions(kind, pip, system):
    assert versions.for_pip("1.2.0", kind, NEW_YEAR) == pip
    assert versions.for_system(pip) == system


def test_time_of_a_source_tarball(tmp_path, monkeypatch):
    (tmp_path / "VERSION").touch()
    os.utime(tmp_path / "VERSION", (0, NEW_YEAR))
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    assert versions.commit_time(tmp_path) == NEW_YEAR
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "7")
    assert versions.commit_time(tmp_path) == 7
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "today")
    with pytest.raises(ForgeError, match="SOURCE_DATE_EPOCH is 'today'"):
        versions.commit_time(tmp_path)


@pytest.mark.parametrize(
    ("needs", "depends"),
    [
        (
            {"libc.so.6": ["GLIBC_2.2.5", "GLIBC_2.9"], "libm.so.6": ["GLIBC_2.27"]},
            ["libc6 (>= 2.27)"],
        ),
        ({"libstdc++.so.6": ["CXXABI_1.3.9", "GLIBCXX_3.4.30"]}, ["libstdc++6 (>= 12)"]),
        ({"libasan.so.8": [], "libz.so.1": []}, ["libasan8", "zlib1g"]),
    ],
)
def test_debian_dependencies_follow_the_symbols_in_use(needs, depends):
    assert deb.system_dependencies(Payload(None, None, "", needs=needs)) == depends


def test_every_targets_name_is_one_that_debian_allows():
    targets = [*parse_list("all sm_90a gfx11-generic gfx942:sramecc+:xnack-")]
    names = {package_name("host-asan", f"device-{target.slug}") for target in targets}
    assert len(names) == len(targets)
    assert [name for name in names if not re.fullmatch("[a-z0-9][a-z0-9.-]+", name)] == []


def test_unknown_component_is_refused():
    with pytest.raises(ForgeError, match="component 'Unspecified' is none of: runtime"):
        components.role("Unspecified", "")


def test_only_a_development_build_does_without_a_format(monkeypatch, capsys):
    monkeypatch.setattr(shutil, "which", lambda program: program != "rpmbuild")
    development = Release("1.2.0.dev20260101000000", "b1", "x86_64", NEW_YEAR)
    assert formats.choose("", development) == ["tar", "deb"]
    assert "Leaving out .rpm packages: there is no rpmbuild" in capsys.readouterr().out
    for text, release in (("RPM", development), ("", development._replace(version="1.2.0"))):
        with pytest.raises(ForgeError, match="there is no rpmbuild"):
            formats.choose(text, release)


@pytest.mark.parametrize(
    ("layout", "says"),
    [
        (wheels.LAYOUT, "there is no Python with scikit-build-core"),
        ("bin lib64 include share", "this build's are bin lib64 include share"),
    ],
)
def test_only_a_development_build_does_without_wheels(capsys, layout, says):
    development = Release("1.2.0.dev20260101000000", "b1", "x86_64", NEW_YEAR)
    official, python = development._replace(version="1.2.0"), Path(shutil.which("false"))
    assert not formats.has_wheels("", development, python, layout)
    assert re.match(f"Leaving out wheels: .*{says}", capsys.readouterr().out)
    assert not formats.has_wheels("deb", official, python, layout)
    for text, release in (("WHL", development), ("", official)):
        with pytest.raises(ForgeError, match=says):
            formats.has_wheels(text, release, python, layout)


@pytest.mark.parametrize(
    ("needs", "tag"),
    [
        (
            {"libc.so.6": ["GLIBC_2.2.5", "GLIBC_2.17"], "ld-linux-x86-64.so.2": []},
            "manylinux_2_28",
        ),
        ({"libc.so.6": ["GLIBC_2.9", "GLIBC_2.34"], "libz.so.1": []}, "manylinux_2_34"),
        ({"libc.so.6": ["GLIBC_ABI_DT_RELR"]}, "manylinux_2_36"),
        ({"libc.so.6": ["GLIBC_2.28"], "libstdc++.so.6": ["GLIBCXX_3.4.30"]}, "manylinux_2_35"),
        ({"libstdc++.so.6": ["GLIBCXX_3.4.99"]}, "linux"),
        ({"libc.so.6": ["GLIBC_PRIVATE"]}, "linux"),
        ({"libc.so.6": ["GLIBC_2.28"], "libzstd.so.1": []}, "linux"),
    ],
)
def test_a_wheels_tag_follows_the_symbols_in_use(needs, tag):
    assert manylinux.tag(needs, "x86_64") == f"{tag}_x86_64"


@pytest.mark.parametrize(("way", "installed"), [(["sudo"], ["createrepo-c"]), (None, [])])
def test_set_up_installs_missing_packagers_if_it_can(monkeypatch, tmp_path, way, installed):
    asked = []
    monkeypatch.setattr(shutil, "which", lambda program: program != "createrepo_c")
    monkeypatch.setattr(apt, "way_to_root", lambda may_ask: way)
    monkeypatch.setattr(apt, "install", lambda packages, logs: asked.extend(packages))
    packagers.provide(tmp_path, required=True)
    assert asked == installed


def test_a_copyright_file_has_the_notice_of_each_project_that_asks_for_one():
    bundles = tuple(Bundled(name, "1", license) for name, license in components.LICENSES.items())
    package = Package("", "runtime", "", requires=(), bundles=bundles, files={})
    text = components.copyright_text(package, "Ours.\n")
    for holder in ("Cincinnati", "Zverovich", "Google", "Lohmann", "Collet", "Meta Platforms"):
        assert holder in text
