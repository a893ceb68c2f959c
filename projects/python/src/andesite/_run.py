"""Sends a call down the path that its arrays need."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

from andesite import _blocking
from andesite._plan import Operation


def run(operation: Operation, arrays: Sequence[Any], settings: Any) -> list[Any] | None:
    """Returns the new arrays, or None for a call that must go through `operators()`."""
    if arrays[0] is None:
        raise TypeError(f"`{operation.names[0]}` must be an array, and not None")
    # Nothing can be a tensor until the program has imported PyTorch.
    torch = sys.modules.get("torch")
    if torch is None or not (
        isinstance(arrays[0], torch.Tensor) or any(isinstance(x, torch.Tensor) for x in arrays)
    ):
        return _blocking.run(operation, arrays, settings)
    if torch.compiler.is_dynamo_compiling():
        return None
    return _with_torch()(operation, arrays, settings)


@functools.cache
def _with_torch() -> Callable[[Operation, Sequence[Any], Any], list[Any] | None]:
    from andesite import _tensors

    return _tensors.run


def operators() -> Any:
    """The public functions over torch.ops.andesite, which autograd and the compiler can see."""
    from andesite.torch import _routed

    return _routed
