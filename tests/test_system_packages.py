"""The .deb and .rpm packages, held to the tarballs and to their own systems' tools."""

import gzip
import re
from itertools import product
from xml.etree import ElementTree

import pytest
from packaging.version import Version

from andesite_forge.installing import index
from andesite_forge.packages import versions
from packaged import (
    COMPONENTS,
    HOST,
    STEM,
    VARIANT,
    elfdeps,
    file_of,
    host_binaries,
    name_of,
    unpack,
    whole_families,
)
from support import TARGETS, files_below, run

FAMILIES = whole_families()
SLUG_BY_VENDOR = {target.processor.vendor: target.slug for target in TARGETS}
ONE_OF_EACH_KIND = [
    *HOST,
    *(f"{kind}-{slug}" for slug in SLUG_BY_VENDOR.values() for kind in ("device", "tests")),
    *(f"family-{name}" for name in list(FAMILIES)[:1]),
]


def ask_rpm(packages, component, question):
    return set(run("rpm", "-qp", question, file_of(packages, component, "rpm")).splitlines())


def depends(packages, component):
    field = run("dpkg-deb", "--field", file_of(packages, component, "deb"), "Depends")
    return set(field.strip().split(", "))


def apt_get(packages, state, *arguments):
    """On a system that has this machine's packages, and no source but the folder."""
    (state / "lists/partial").mkdir(parents=True, exist_ok=True)
    (state / "sources.list").write_text(f"deb [trusted=yes] {packages.as_uri()} ./\n")
    (state / "apt.conf").write_text(
        f'Dir::Etc "{state}"; Dir::Cache "{state}"; Dir::State::lists "{state}/lists";'
        ' APT::Sandbox::User "root";\n'
    )
    return run("apt-get", *arguments, env={"APT_CONFIG": state / "apt.conf", "LC_ALL": "C"})


@pytest.mark.parametrize("kind", ["deb", "rpm"])
def test_every_format_has_the_same_files(packages, tmp_path, kind):
    ours = files_below(unpack(packages, COMPONENTS, tmp_path / kind, kind))
    expected = files_below(unpack(packages, COMPONENTS, tmp_path / "tar"))
    debians = re.compile(r"share/(lintian/.*|doc/.*/changelog\.gz)")
    ours = {
        name.replace("share/pkgconfig", "lib/pkgconfig"): data
        for name, data in ours.items()
        if not debians.fullmatch(name)
    }
    assert [name for name in ours | expected if ours.get(name) != expected.get(name)] == []


def test_lintian_finds_no_error(packages):
    debs = [file_of(packages, component, "deb") for component in ONE_OF_EACH_KIND]
    run("lintian", "--no-cfg", "--allow-root", "--fail-on=error", *debs)


def test_each_whole_family_is_a_metapackage_of_its_targets(packages):
    offer = index.read(packages)
    made = {name for name in offer.packages if "-family-" in name}
    assert made == {f"{STEM}-family-{family}" for family in FAMILIES}
    version = versions.for_system(offer.release.version)
    for family, targets in FAMILIES.items():
        names = [name_of(f"device-{target.slug}") for target in targets]
        assert depends(packages, f"family-{family}") == {f"{each} (= {version})" for each in names}
        requires = ask_rpm(packages, f"family-{family}", "--requires")
        assert {each for each in requires if "rpmlib" not in each} == {
            f"{each} = {version}-1" for each in names
        }


@pytest.mark.parametrize("component", [each for each in HOST if each != "debug"])
def test_package_declares_the_libraries_that_it_loads(packages, tmp_path, component):
    binaries = host_binaries(unpack(packages, [component], tmp_path))
    below = ["runtime", "simulator"] if component == "tests" else ["runtime"]
    carried = tuple(path.name for path in unpack(packages, below, tmp_path).rglob("*.so.*"))
    needed = elfdeps("--requires", binaries) - {"rtld(GNU_HASH)"}
    needed = {each for each in needed if not each.startswith(carried)}
    assert "libc.so.6()(64bit)" in needed
    assert needed <= ask_rpm(packages, component, "--requires")

    declared = " ".join(depends(packages, component)).split()
    for soname in {each.partition("(")[0] for each in needed}:
        owners = re.findall(r"^([^:]+):", run("dpkg", "--search", f"*/{soname}"), re.MULTILINE)
        assert set(owners) & set(declared), soname
    glibc = max(map(Version, re.findall(r"\(GLIBC_([\d.]+)\)", " ".join(needed))))
    assert f"libc6 (>= {glibc})" in depends(packages, component)


def test_only_the_library_is_offered_to_other_packages(packages):
    offered = {
        (component, each.partition("(")[0])
        for component in HOST
        for each in ask_rpm(packages, component, "--provides")
        if ".so" in each
    }
    assert offered == (set() if VARIANT else {("runtime", "libandesite.so.1")})


def test_apt_installs_what_a_package_needs_and_no_more(packages, tmp_path):
    apt_get(packages, tmp_path, "update", "--error-on=any")
    slug = TARGETS[0].slug
    for wanted, brought in (
        (f"device-{slug}", ["runtime"]),
        ("development", ["runtime", "tools"]),
        (f"tests-{slug}", [f"device-{slug}", "runtime", "simulator", "tests", "tools"]),
    ):
        plan = apt_get(packages, tmp_path, "install", "--simulate", name_of(wanted))
        assert {*re.findall(r"^Inst (\S+)", plan, re.MULTILINE)} == {
            *map(name_of, [wanted, *brought])
        }


def test_rpm_metadata_lists_each_package_with_its_sum(packages):
    listing = ElementTree.fromstring(
        gzip.decompress((packages / "repodata/primary.xml.gz").read_bytes())
    )
    listed = {
        (each.find("{*}location").get("href"), each.find("{*}checksum").text) for each in listing
    }
    files = index.read(packages).files()
    assert listed == {(file.name, file.sha256) for file in files if file.name.endswith(".rpm")}


def test_versions_sort_alike_in_pip_dpkg_and_rpm():
    order = product(("0.9.0", "0.10.0"), ("development", "nightly", "release"), (10**9 - 1, 10**9))
    rising = list(dict.fromkeys(versions.for_pip(*each) for each in order))
    assert len(rising) == 10
    for lower, higher in zip(rising, rising[1:]):
        assert Version(lower) < Version(higher)
        assert str(Version(lower)) == lower
        first, second = versions.for_system(lower), versions.for_system(higher)
        run("dpkg", "--compare-versions", first, "lt", second)
        assert run("rpm", "--eval", f"%{{lua:print(rpm.vercmp('{first}', '{second}'))}}") == "-1\n"
