"""The programs of examples/pytorch. Each fails unless its result matches PyTorch's."""

from pathlib import Path

import pytest
from torch_support import python

EXAMPLES = Path(__file__).parents[4] / "examples" / "pytorch"


def test_chunked_prefill():
    assert "differ from one-shot attention by" in python(EXAMPLES / "chunked_prefill.py")


@pytest.mark.standard
@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("transformer_block.py", "Andesite ran 4 of"),
        ("train.py", "the losses differ by at most"),
        ("mixture_of_experts.py", "relative error"),
    ],
)
def test_example(command, shown):
    assert shown in python(EXAMPLES / command)
