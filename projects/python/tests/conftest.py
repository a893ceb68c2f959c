"""The folders below load this file too, some of them without PyTorch or a GPU."""

import pytest


@pytest.fixture
def gpu():
    import gpus
    import values

    values.reseed()
    with gpus.opened() as opened:
        yield opened


@pytest.fixture
def kind(request, gpu):
    """One of the classes of arrays.py, which `arrays.for_kinds` names."""
    return request.param(gpu)
