"""Adds candidates to Inductor's autotuning. No other module imports from torch._inductor."""

from __future__ import annotations

import copy
import dataclasses
import warnings
import weakref
from collections.abc import Callable
from typing import Any

import torch
from torch._inductor import config
from torch._inductor.choices import InductorChoices
from torch._inductor.select_algorithm import ExternKernelChoice
from torch._inductor.utils import has_free_symbols
from torch._inductor.virtualized import V

import andesite
from andesite import _runtime, _tensors
from andesite.torch import _extern

# Beside the library's own choice, so many kernels race, if their estimates are within the factor.
RUNNERS_UP = 3
RUNNER_UP_FACTOR = 2

# Code from Inductor's cache finds these by name, in a process that has compiled nothing.
_EXTERNS = {
    product: ExternKernelChoice(_extern.function_for(product), name=f"andesite_{product}")
    for product in _extern.GEMM_ARGUMENTS
}
# For each graph under lowering, the name of the latest addmm that got candidates.
_latest_addmm: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()
_inductors_own = InductorChoices.get_template_configs


def _warn(problem: str) -> None:
    warnings.warn(f"Andesite offers Inductor no kernels: {problem}", stacklevel=1)


def _example(node: Any) -> torch.Tensor:
    """A meta tensor with the sizes for which Inductor tunes."""
    sizes = V.graph.sizevars.optimization_hints(node.get_size())
    strides = V.graph.sizevars.optimization_hints(node.get_stride())
    return torch.empty_strided(sizes, strides, dtype=node.get_dtype(), device="meta")


def _scaled_settings() -> dict[str, Any] | None:
    """Inductor tells only its own kernels of these, so they are read from the graph."""
    node = V.graph.current_node
    if getattr(node.target, "__name__", "").split(".")[0] not in ("_scaled_mm", "_scaled_mm_v2"):
        return None
    names = [argument.name for argument in node.target._schema.arguments]
    given = dict(zip(names, node.args, strict=False), **node.kwargs)
    # The second version lays its block scales out in other ways, and can have two levels.
    plain = [[int(torch._C._ScalingType.TensorWise)], [int(torch._C._ScalingType.RowWise)]]
    recipes = [list(given[name]) for name in ("recipe_a", "recipe_b") if name in given]
    if given.get("contraction_dim") or any(recipe not in plain for recipe in recipes):
        return None
    return {"fast_accumulation": True} if given.get("use_fast_accum") else {}


def _settings(product: str, inputs: Any) -> dict[str, Any] | None:
    """The arguments that are not tensors, or None if ours would not mean the same."""
    if product == "scaled_mm":
        return _scaled_settings()
    settings = {}
    if product in ("addmm", "baddbmm"):
        settings = {name: inputs.get_scalar(name) for name in ("alpha", "beta")}
        # With an alpha of 0, PyTorch does not read the matrices, nor their NaNs.
        if not all(isinstance(x, (int, float)) for x in settings.values()) or not settings["alpha"]:
            return None
    is_float32 = inputs.dtype(-1) == torch.float32
    if is_float32 and torch.backends.cuda.matmul.fp32_precision == "tf32":
        settings["allow_tf32"] = True
    return settings


def _report(arguments: dict[str, Any], device: torch.device) -> dict[str, Any] | None:
    """What `explain` says, if the library takes the product."""
    if device.type != "cuda" and not (device.type == "cpu" and _runtime.is_simulated()):
        return None
    try:
        if device.type == "cuda":
            _tensors.expect_runtime("a")
        with _runtime.on_device(device.index):
            report = andesite.explain(**arguments)
    except (TypeError, ValueError):
        return None
    except andesite.Error as error:
        _warn(str(error))
        return None
    return None if report["refusal"] else report


def _runners_up(report: dict[str, Any]) -> list[str]:
    if (choice := report["choice"]) is None:
        return []
    limit = RUNNER_UP_FACTOR * choice["cycles"]
    names = (route["kernel"] for route in report["ranking"] if route["cycles"] <= limit)
    return [name for name in names if name != choice["kernel"]][:RUNNERS_UP]


def _candidates(product: str, inputs: Any) -> list[Any]:
    if (settings := _settings(product, inputs)) is None:
        return []
    nodes, layout = inputs.nodes(), inputs.output_layout(flexible=False)
    arguments = _extern.GEMM_ARGUMENTS[product](*map(_example, nodes), **settings)
    report = _report({**arguments, "out_dtype": layout.dtype}, layout.device)
    if report is None:
        return []
    candidates = [_EXTERNS[product].bind(nodes, layout, **settings)]
    # With dynamic shapes, a choice for each shape is worth more than the winner at the first.
    if not any(has_free_symbols(node.get_size()) for node in nodes):
        for kernel in _runners_up(report):
            candidates.append(_EXTERNS[product].bind(nodes, layout, kernel=kernel, **settings))
            candidates[-1].description = kernel
    return candidates


def _takes_part(product: str, inputs: Any) -> bool:
    # The setting is in the key of the compiled code, so it alone decides.
    if product not in _EXTERNS or not isinstance(config.inductor_choices_class, _Factory):
        return False
    # A C++ wrapper cannot call Python.
    if not (config.max_autotune or config.max_autotune_gemm) or V.graph.cpp_wrapper:
        return False
    if product != "addmm":
        return True
    # Inductor asks up to three times for one addmm. It times the expanded form of the bias.
    is_expanded = list(inputs.nodes()[0].get_size()) == list(inputs.output_layout().size)
    if not is_expanded or _latest_addmm.get(V.graph) == V.graph.current_node.name:
        return False
    _latest_addmm[V.graph] = V.graph.current_node.name
    return True


def _template_configs(
    handler: Any, kernel_inputs: Any, templates: Any, op_name: str, *more: Any, **named: Any
) -> list[Any]:
    choices = list(_inductors_own(handler, kernel_inputs, templates, op_name, *more, **named))
    try:
        if _takes_part(op_name, kernel_inputs):
            choices += _candidates(op_name, kernel_inputs)
    except (AttributeError, TypeError) as error:
        # Nightly builds and vendors' forks carry the number of a release that they differ from.
        _warn(f"the Inductor of PyTorch {torch.__version__} has changed ({error})")
    return choices


@dataclasses.dataclass(frozen=True)
class _Factory:
    """Makes the handlers that the program would have had, but changes the key of compiled code.
    Inductor pickles it into that, or asks a handler for `uuid`."""

    previous: Callable[[], Any]
    library: str

    def __call__(self) -> Any:
        original = self.previous()
        handler = copy.copy(original)
        handler.uuid = lambda: [self.library, getattr(original, "uuid", lambda: None)()]
        return handler


def install() -> None:
    # A handler of our own would not do. Each thread keeps the one that it first compiled with, and
    # a GPU's backward passes are compiled on autograd's threads, which no caller can reach.
    InductorChoices.get_template_configs = _template_configs
    factory = config.inductor_choices_class
    if not isinstance(factory, _Factory):
        # Code that was compiled for CPU tensors under the simulator cannot run outside it.
        library = f"andesite {andesite.__version__}" + " simulated" * _runtime.is_simulated()
        config.inductor_choices_class = _Factory(factory or InductorChoices, library)
