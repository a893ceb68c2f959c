"""Defines the operators of a function that has a bias and an epilogue.

A list of tensors can have no default in a schema, and an optional one is hidden from the
dispatcher. So each function has two operators, one with an epilogue and one without.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import torch

from andesite._fusion import KINDS_WITH_TENSOR
from andesite.epilogue import Op
from andesite.torch._definition import define

# A call's arguments, by the names that the public function has for them.
Given: TypeAlias = dict[str, Any]

# Inductor cannot lower an operator that has an argument called `kernel`.
PLAN_SETTINGS = "str? kernel_name=None, int? max_workspace=None"
SPLIT_SETTINGS = "int? split_k=None, bool stream_k=False"


def encode(epilogue: Sequence[Op]) -> tuple[list[torch.Tensor], list[str], list[float]]:
    """The arguments `tensors`, `kinds` and `numbers`."""
    return (
        [op.tensor for op in epilogue if op.tensor is not None],
        [op.kind for op in epilogue],
        [float(number) for op in epilogue for number in (op.factor, op.low, op.high)],
    )


def _decode(tensors: Sequence[Any], kinds: Sequence[str], numbers: Sequence[float]) -> list[Op]:
    if len(numbers) != 3 * len(kinds):
        raise ValueError(f"`numbers` has {len(numbers)} items, but `kinds` needs {3 * len(kinds)}")
    takes_tensor = [kind in KINDS_WITH_TENSOR for kind in kinds]
    if len(tensors) != sum(takes_tensor):
        raise ValueError(
            f"`tensors` has {len(tensors)} items, but `kinds` needs {sum(takes_tensor)}"
        )
    unused = iter(tensors)
    return [
        Op(kind, next(unused) if takes_tensor[index] else None, *numbers[3 * index : 3 * index + 3])
        for index, kind in enumerate(kinds)
    ]


def _save(ctx: Any, given: Given) -> None:
    ops = given.pop("epilogue")
    ctx.names = [name for name, value in given.items() if isinstance(value, torch.Tensor)]
    ctx.save_for_backward(*map(given.pop, ctx.names), *(op.tensor for op in ops))
    ctx.others, ctx.ops = given, [op._replace(tensor=None) for op in ops]


def _saved(ctx: Any) -> Given:
    tensors = ctx.saved_tensors
    of_ops = zip(ctx.ops, tensors[len(ctx.names) :], strict=True)
    epilogue = [op._replace(tensor=tensor) for op, tensor in of_ops]
    return {**dict(zip(ctx.names, tensors, strict=False)), **ctx.others, "epilogue": epilogue}


@dataclasses.dataclass(frozen=True)
class Fused:
    function: Callable[..., Any]
    required: Mapping[str, str]  # each positional argument's type in the schema
    optional: Sequence[str]  # tensors
    settings: str
    # Changes, in place, the arguments whose form a schema forces.
    translate: Callable[[Given], None]
    fake: Callable[[Given, Sequence[Any]], torch.Tensor]
    # What `gradients` is given. It also takes, and answers by, the operator's names.
    worth_saving: Callable[[Given], Given]
    gradients: Callable[[torch.Tensor, Given, Mapping[str, Any]], Mapping[str, Any]]

    def define(self) -> None:
        name = self.function.__name__
        self._define(name, self.required, self.settings)
        self._define(
            f"{name}_epilogue",
            {**self.required, "tensors": "Tensor[]"},
            f"str[] kinds, float[] numbers, {self.settings}",
        )

    def _define(self, name: str, required: Mapping[str, str], settings: str) -> None:
        names = (*required, *self.optional)
        positional = [
            *(f"{kind} {own}" for own, kind in required.items()),
            *(f"Tensor? {own}=None" for own in self.optional),
        ]

        def keywords(inputs: Sequence[Any], settings: Mapping[str, Any]) -> Given:
            given = {**dict(zip(names, inputs, strict=False)), **settings}
            parts = (given.pop(part, ()) for part in ("tensors", "kinds", "numbers"))
            given["epilogue"] = _decode(*parts)
            given["kernel"] = given.pop("kernel_name", None)
            self.translate(given)
            return given

        def kernel(*inputs: Any, **settings: Any) -> Any:
            return self.function(**keywords(inputs, settings))

        def fake(*inputs: Any, **settings: Any) -> Any:
            return self.fake(keywords(inputs, settings), inputs)

        def setup_context(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
            _save(ctx, self.worth_saving(keywords(inputs, keyword_only_inputs)))

        def backward(ctx: Any, gradient: torch.Tensor) -> tuple[Any, ...]:
            # The dispatcher drops the last arguments where they have their defaults.
            needs = dict(zip(names, ctx.needs_input_grad, strict=False))
            found = self.gradients(gradient, _saved(ctx), needs)
            return tuple(found.get(own) for own in needs)

        schema = f"({', '.join(positional)}, *, {settings}) -> Tensor"
        define(name, schema, kernel, fake, setup_context, backward)
