"""Installs the packages for real, into roots of their own. It needs root, and apt's mirror."""

import os
import platform
import re
import shutil

import pytest

from andesite_forge.installing import index
from andesite_forge.machine import SOURCE_DIR
from packaged import elfdeps, whole_families
from support import SIMULATED, device_for, files_below, run

SIMULATED_FAMILIES = [each for each in whole_families().items() if each[1][0] in SIMULATED]
FAMILY, TARGETS = (SIMULATED_FAMILIES or [(None, SIMULATED[:1])])[0]
KERNELS = f"andesite-family-{FAMILY}" if FAMILY else f"andesite-device-{TARGETS[0].slug}"


@pytest.fixture
def root(tmp_path):
    """A minimal system of this machine's release, from this machine's mirror."""
    suite = platform.freedesktop_os_release()["VERSION_CODENAME"]
    sources = run("apt-get", "indextargets", "--format", "$(CODENAME) $(ORIGIN) $(REPO_URI)")
    mirror = re.search(rf"^{suite} (?:Debian|Ubuntu) (\S+)$", sources, re.MULTILINE)
    assert mirror, f"apt has no lists of {suite}; run `apt-get update`"
    folder = tmp_path / "root"
    run("unshare", "--mount", "debootstrap", "--variant=minbase", suite, folder, mirror[1])
    shutil.copy("/etc/hosts", folder / "etc")
    yield folder
    shutil.rmtree(folder)


def inside(root, script, **options):
    """The mounts end with the command."""
    enter = ["unshare", "--pid", "--fork", f"--mount-proc={root}/proc", "chroot", root]
    clean = ["env", "-i", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND=noninteractive"]
    clean += [f"{name}={value}" for name, value in os.environ.items() if name.endswith("_proxy")]
    mount = 'mount --bind "$0/proc" "$0/proc" && exec "$@"'
    return run(
        "unshare",
        "--mount",
        "sh",
        "-c",
        mount,
        root,
        *enter,
        *clean,
        "sh",
        "-ec",
        script,
        **options,
    )


def system_libraries():
    """What this machine's C and C++ runtimes and compression libraries provide, in rpm's words."""
    names = r"ld-|lib(?:c|dl|gcc_s|m|pthread|rt|stdc\+\+|z|zstd)\.so"
    paths = re.findall(rf"^\s*(?:{names}).*=> (.*)", run("ldconfig", "--print-cache"), re.MULTILINE)
    return elfdeps("--provides", paths)


def test_debs_install_into_a_fresh_root_and_the_example_runs(packages, root):
    shutil.copytree(packages, root / "srv/packages")
    shutil.copytree(SOURCE_DIR / "examples", root / "srv/examples")
    source = "deb [trusted=yes] file:/srv/packages ./\n"
    (root / "etc/apt/sources.list.d/andesite.list").write_text(source)
    install = "apt-get install --yes --no-install-recommends"
    simulate = f"andesite-sim --target {device_for(TARGETS[0])} --"

    inside(root, f"apt-get update && {install} {KERNELS} andesite-tools andesite-simulator")
    installed = inside(root, "dpkg-query --show --showformat '${Package}\n'").split()
    assert [name for name in installed if re.search(r"llvm|clang|cuda|hip|^g\+\+|^cpp", name)] == []
    libraries = inside(root, "ldconfig --print-cache")
    assert "libandesite.so.1" in libraries
    assert "libamdhip64" not in libraries
    inside(root, f"{simulate} andesite verify")
    assert "libamdhip64" in inside(root, "andesite verify", fails=True)

    inside(root, f"{install} andesite-development g++ cmake make pkgconf")
    inside(root, "cmake -S /srv/examples -B /srv/build && cmake --build /srv/build")
    assert inside(root, f"{simulate} /srv/build/gemm").endswith("\n0 of 27200 elements are wrong\n")
    inside(root, "gcc /srv/examples/gemm.c -o /srv/gemm $(pkg-config --cflags --libs andesite)")
    assert inside(root, f"{simulate} /srv/gemm") == "0 of 4 elements are wrong\n"

    inside(root, f"{install} {' '.join(index.read(packages).packages)}")
    tests = f"ctest --test-dir /usr/libexec/andesite --no-tests=error -L quick -L {TARGETS[0].slug}"
    assert "100% tests passed" in inside(root, tests)
    assert inside(root, "dpkg --verify andesite-runtime andesite-tests") == ""
    shutil.rmtree(root / "usr/libexec/andesite/Testing")
    inside(root, "apt-get purge --yes 'andesite-*'")
    assert list((root / "usr").rglob("*andesite*")) == []


def test_dnf_resolves_a_family_and_rpm_installs_it(packages, tmp_path):
    """This machine's libraries are no rpms, so one package that is made here stands for them."""
    (tmp_path / "system.spec").write_text(
        "Name: system\nVersion: 1\nRelease: 1\nSummary: -\nLicense: -\nProvides: /sbin/ldconfig\n"
        + "".join(f"Provides: {each}\n" for each in system_libraries())
        + "%description\n%files\n"
    )
    run("rpmbuild", "-bb", f"--define=_topdir {tmp_path}", tmp_path / "system.spec")
    root = tmp_path / "root"
    dnf = ["dnf", "--assumeyes", f"--installroot={root}", "--releasever=1", "--repo=andesite"]
    dnf += [
        f"--repofrompath=andesite,{packages.as_uri()}",
        "--nogpgcheck",
        "--setopt=tsflags=noscripts",
    ]
    wanted = [KERNELS, "andesite-tools", "andesite-simulator"]
    run(*dnf, "install", *tmp_path.glob("RPMS/*/*.rpm"), *wanted, env={"HOME": tmp_path})

    assert {path.name for path in root.glob("usr/lib/andesite/*")} == {
        each.slug for each in TARGETS
    }
    programs = root / "usr/bin"
    device = device_for(TARGETS[0])
    run(programs / "andesite-sim", "--target", device, "--", programs / "andesite", "verify")
    run(*dnf, "remove", "andesite-*", env={"HOME": tmp_path})
    assert files_below(root / "usr") == {}
