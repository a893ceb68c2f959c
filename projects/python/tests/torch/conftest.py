"""These tests take a GPU's tensors if PyTorch has one, and CPU tensors under andesite-sim."""

import os
import tempfile

import pytest
import torch

# What needs streams, graphs or a card's speed is left out, and not skipped, without a GPU.
collect_ignore_glob = [] if torch.cuda.is_available() else ["test_capture.py", "test_*_at_scale.py"]


@pytest.fixture(scope="session", autouse=True)
def _private_compiler_cache():
    """Code that an earlier run compiled would be loaded without asking today's sources."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = folder
        yield


@pytest.fixture(autouse=True)
def _fresh_start():
    torch.manual_seed(0)
    yield
    torch.compiler.reset()
