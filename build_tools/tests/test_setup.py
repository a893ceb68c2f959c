"""Set-up, against stand-ins for apt and sudo."""

import os

import pytest

from andesite_forge import apt, commands, setup
from andesite_forge.build import BuildTree
from andesite_forge.errors import ForgeError

MIRROR = "http://mirror.example/debian"
SECURITY_LINE = "deb http://mirror.example/debian-security bookworm-security main"
INSTALL = "apt-get install --yes --no-install-recommends"


@pytest.fixture
def debian(tmp_path, fake_program, monkeypatch):
    """A Debian 12 as debootstrap leaves it. Returns a function that sets up and lists the calls."""
    calls, security_list = tmp_path / "calls", tmp_path / "security.list"
    calls.touch()
    monkeypatch.setattr(apt, "_SECURITY_LIST", str(security_list))
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    fake_program(
        "apt-get",
        f"""if [ $1 = indextargets ]; then echo 'bookworm {MIRROR}/'; exit; fi
            echo apt-get "$@" >> '{calls}'
            [ $1 != update ] || exit ${{UPDATE_STATUS:-0}}""",
    )
    fake_program(
        "apt-cache",
        f"""shift; for package; do case $package in
              nowhere) continue;; clang-22) [ -f '{security_list}' ] || continue;; esac
              printf '%s:\\n  Installed: (none)\\n  Candidate: 1\\n' $package; done""",
    )

    def provide(*missing):
        needs = {"present": lambda: True} | dict.fromkeys(missing, lambda: False)
        setup.provide(needs, tmp_path / "logs")
        return calls.read_text().splitlines()

    return provide


def test_nothing_happens_when_nothing_is_missing(debian, capsys):
    assert debian() == []
    assert capsys.readouterr().out == ""


def test_only_what_is_missing_is_installed(debian, tmp_path, capsys):
    assert debian("ccache") == ["apt-get update", f"{INSTALL} ccache"]
    assert "This machine lacks: ccache" in capsys.readouterr().out
    assert not (tmp_path / "security.list").exists()


def test_security_suite_is_added_for_the_compiler(debian, tmp_path):
    assert debian("ccache", "clang-22")[-1] == f"{INSTALL} ccache clang-22"
    assert (tmp_path / "security.list").read_text() == SECURITY_LINE + "\n"


def test_source_that_does_not_help_is_taken_out_again(debian, tmp_path):
    with pytest.raises(ForgeError, match=r"do not offer nowhere\."):
        debian("ccache", "nowhere")
    assert not (tmp_path / "security.list").exists()


def test_one_broken_source_does_not_stop_the_install(debian, monkeypatch):
    monkeypatch.setenv("UPDATE_STATUS", "100")
    assert debian("ccache")[-1] == f"{INSTALL} ccache"


@pytest.mark.parametrize(
    ("is_debian_12", "toolchain"), [(True, {}), (False, {}), (True, {"A": "B"})]
)
def test_outside_code_is_required_where_its_versions_are_known(
    debian, monkeypatch, tmp_path, is_debian_12, toolchain
):
    monkeypatch.setattr(apt, "is_tested_release", lambda: is_debian_12)
    monkeypatch.setattr(setup, "OUTSIDE", {"hipcc": lambda: False})
    tree = BuildTree(tmp_path / "build")
    tree.toolchain = toolchain
    variables = commands._set_up_outside_code(tree)
    if is_debian_12 and not toolchain:
        assert (variables, debian()[-1]) == ({"ANDESITE_OUTSIDE_TESTS": "ON"}, f"{INSTALL} hipcc")
    else:
        assert (variables, debian()) == ({}, [])


def test_user_goes_through_sudo(debian, fake_program, monkeypatch, tmp_path):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    fake_program("sudo", f"[ $1 = -n ] && exit; echo sudo >> '{tmp_path}/calls'; exec \"$@\"")
    assert debian("ccache") == ["sudo", "apt-get update", "sudo", f"{INSTALL} ccache"]


def test_user_without_sudo_is_told_what_to_run(debian, fake_program, monkeypatch, tmp_path):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    fake_program("sudo", "exit 1")
    with pytest.raises(ForgeError) as caught:
        debian("clang-22")
    assert [line.strip() for line in str(caught.value).splitlines()[-3:]] == [
        f"echo '{SECURITY_LINE}' > {tmp_path}/security.list",
        "apt-get update",
        f"{INSTALL} clang-22",
    ]
    assert (tmp_path / "calls").read_text() == ""


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        (f"bookworm {MIRROR}/", SECURITY_LINE),
        (f"bookworm https://vendor.example/linux/debian/\nbookworm {MIRROR}", SECURITY_LINE),
        (
            f"bookworm {MIRROR}/20260101T000000Z/",
            f"deb {MIRROR}-security/20260101T000000Z bookworm-security main",
        ),
        (f"bookworm {MIRROR}/\nbookworm-security {MIRROR}-security/", None),
        (f"trixie {MIRROR}/", None),
        ("", None),
    ],
)
def test_security_suite_comes_from_the_mirror_in_use(sources, expected):
    assert apt.security_source(sources) == expected
