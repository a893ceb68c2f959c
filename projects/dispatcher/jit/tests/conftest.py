from pathlib import Path

import pytest

pytest.register_assert_rewrite("installation")

from installation import Installation, StandIn, changed, succeeded  # noqa: E402


@pytest.fixture
def andesite(tmp_path):
    return Installation(tmp_path)


@pytest.fixture(scope="session")
def missing(tmp_path_factory):
    """The name of a small f16 kernel that the target can run, and that its pack lacks."""
    shipped = Installation(tmp_path_factory.mktemp("shipped")).shipped()
    start = "gemm.v1.a-f16.b-f16.la-k_major.lb-k_major.loop-portable"
    model = next(name for name in shipped if name.startswith(start))
    name = changed(model, tile="32x32x32", waves="1x1", stages=1)
    assert name not in shipped
    return name


@pytest.fixture(scope="session")
def generated(tmp_path_factory, missing):
    """The folder of a pack that has that kernel, from the real compiler."""
    andesite = Installation(tmp_path_factory.mktemp("generated"))
    return andesite.folder / Path(succeeded(andesite.pack(missing))["output"])


@pytest.fixture
def compiler(andesite, generated):
    stand_in = StandIn(andesite.folder / "tools/clang++", generated / "kernel-1.co")
    andesite.env["ANDESITE_HIP_COMPILER"] = stand_in.path
    return stand_in
