"""Which packages of outside subprojects go with ours."""

import pytest

from andesite_forge.errors import ForgeError
from andesite_forge.installing import choice, index
from andesite_forge.installing.sources import Offer
from andesite_forge.packages import external
from andesite_forge.subprojects import Subproject, graph

GRAPH = graph() | {
    "fft": Subproject("/fft", ["dispatcher"], ["simulator"], "MIT"),
    "signal_lib": Subproject("/signal", ["fft", "primitives"], ["simulator"], "MIT"),
}
# Ours has a generic pack that runs on gfx1101, and this has none.
PARTS = {"": "", "tests": ""} | {
    f"{kind}-{target}": target for kind in ("device", "tests") for target in ("gfx942", "gfx1100")
}


@pytest.fixture
def chosen(source):
    offer = Offer([str(source)])
    built = [f"external-fft-{part}".rstrip("-") for part in PARTS]
    packages = []
    for component, (part, target) in zip(built, PARTS.items()):
        needs = external.requirements("fft", part, GRAPH, built)
        names = tuple(index.package_name("", each) for each in needs)
        files = {"tar": index.File(component, 0, "")}
        packages.append(index.Package("", component, target, names, (), files))
    offer.index = offer.index.with_packages(packages)

    def parts(**request):
        held = choice.choose(choice.Request(**request), offer, None).packages.values()
        return {index.part_of(each.component) for each in held if index.external(each.component)}

    return parts


def test_it_is_installed_for_the_targets_that_it_has(chosen):
    assert chosen(targets="") == {""}
    assert chosen(targets="gfx942:xnack+") == {"", "device-gfx942"}
    assert chosen(targets="gfx1101") == {""}
    assert chosen(targets="gfx1100", tests=True) == {"", "device-gfx1100", "tests", "tests-gfx1100"}
    with pytest.raises(ForgeError, match="that runs on gfx950"):
        chosen(targets="gfx950")


def test_a_package_needs_its_dependencies_counterparts():
    built = ["device-gfx942", "external-fft", "external-fft-device-gfx942"]

    def needs(name, part):
        return external.requirements(name, part, GRAPH, built)

    assert needs("signal_lib", "") == ["runtime", "external-fft"]
    assert needs("signal_lib", "device-gfx942") == ["external-signal_lib", built[2]]
    assert needs("fft", "device-gfx942") == ["external-fft", "device-gfx942"]
    assert needs("fft", "tests-gfx942") == ["external-fft-tests", built[2], "device-gfx942"]


def test_a_lane_refuses_packages_that_were_built_without_it(forge, source, monkeypatch):
    monkeypatch.setenv("ANDESITE_EXTERNAL", "examples/softmax")
    done = forge("lane", "--from", source, "--targets", "gfx942", "--out", "out")
    assert done.returncode == 1
    assert "was built without the subproject softmax" in done.stderr
