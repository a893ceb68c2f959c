"""Andesite in PyTorch. Importing this defines torch.ops.andesite."""

import warnings

import torch

from andesite.torch import (  # noqa: F401
    _attention_operators,
    _conv_operators,
    _gemm_operators,
    _primitive_operators,
)

__all__ = ["enable_inductor"]

# Inductor has no public interface for this, and its private one changes between releases.
_KNOWN_RELEASES = ("2.11", "2.12", "2.13")


def enable_inductor() -> bool:
    """Makes Andesite's kernels candidates wherever Inductor autotunes a matrix product.

    Returns whether it did. With a release of PyTorch that it does not know, it warns and changes
    nothing. The operators of torch.ops.andesite work either way.
    """
    if ".".join(torch.__version__.split(".")[:2]) in _KNOWN_RELEASES:
        try:
            from andesite.torch import _inductor
        except (ImportError, AttributeError) as error:
            problem = f"the Inductor of PyTorch {torch.__version__} has changed ({error})"
        else:
            _inductor.install()
            return True
    else:
        problem = f"it knows PyTorch {', '.join(_KNOWN_RELEASES)}, and this is {torch.__version__}"
    warnings.warn(
        f"Andesite offers Inductor no kernels: {problem}. Its functions and torch.ops.andesite"
        " still work, also under torch.compile",
        stacklevel=2,
    )
    return False
