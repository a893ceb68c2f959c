"""A call in the library's terms, and the plan that launches it."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import operator
import re
import struct
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from ctypes import byref, c_size_t, c_void_p
from typing import Any

from andesite import _abi, _library
from andesite._layout import Axis, Layout

# What a recipe calls the array of the places where its segments meet.
BOUNDARIES = "boundaries"


@dataclasses.dataclass(frozen=True)
class Recipe:
    """Everything about a call but its pointers. It is made without a GPU."""

    family: str  # a key of _abi.OPERANDS
    problem: _abi.Sized
    # The operands that were given, in their order, and the arrays to make for the results.
    operands: Mapping[str, Layout]
    results: Mapping[str, Layout]
    # For each member of the C struct that is not null, the array that it points to.
    members: Mapping[str, str]
    options: _abi.PlanOptions = dataclasses.field(default_factory=_abi.PlanOptions)
    loops: Sequence[Axis] = ()
    boundaries: range | None = None
    # For a name in the library's errors, the argument that it came from.
    origins: Mapping[str, str] = dataclasses.field(default_factory=dict)
    # Before each launch, the library waits for the stream and checks what the arrays hold.
    checked: bool = False


@dataclasses.dataclass(frozen=True, eq=False)
class Operation:
    """A public function. `describe` takes the layouts of the operands that were given, by name,
    and a hashable tuple of its other arguments."""

    describe: Callable[[Mapping[str, Layout], Any], Recipe]
    names: Sequence[str]
    # Arrays whose strides the library cannot follow, so that they may have to be copied first.
    needs_packed: Sequence[str] = ()
    # Those that may still have gaps between their rows.
    strided_rows: Sequence[str] = ()
    writes: Sequence[str] = ("out",)
    writes_all: bool = True  # of their elements

    def must_pack(self, name: str, layout: Layout) -> bool:
        if name in self.strided_rows:
            layout = layout._replace(shape=layout.shape[-1:], strides=layout.strides[-1:])
        return name in self.needs_packed and not layout.is_packed


def plan_options(
    kernel: str | None,
    max_workspace: int | None,
    split_k: int | None = None,
    stream_k: bool = False,
) -> _abi.PlanOptions:
    options = _abi.PlanOptions(kernel=_library.c_string(kernel, "kernel"), stream_k=bool(stream_k))
    if split_k is not None:
        options.split_k = _library.c_count(split_k, "split_k")
    if max_workspace is not None:
        options.max_workspace_bytes = _library.c_count(max_workspace, "max_workspace", 0, 2**64 - 1)
        options.flags = _abi.PlanFlag.LIMIT_WORKSPACE
    return options


class Plan:
    """The kernels for a recipe, loaded on the current device. Threads may share it."""

    def __init__(self, recipe: Recipe, *, may_compile: bool = True) -> None:
        options = _abi.PlanOptions.from_buffer_copy(recipe.options)
        if not may_compile:
            options.flags |= _abi.PlanFlag.NO_COMPILE
        handle, size = c_void_p(), c_size_t()
        create = _library.function(f"{recipe.family}_plan_create")
        if status := create(byref(recipe.problem), byref(options), byref(handle)):
            raise failure(status, recipe.origins)
        weakref.finalize(self, _library.function("plan_destroy"), handle).atexit = False
        _library.call("plan_workspace_size", handle, byref(size))
        self.workspace_bytes = size.value

        self._handle, self._workspace_size = handle, size
        self._origins = recipe.origins
        self._launch = _library.unchecked(f"{recipe.family}_launch")
        if recipe.checked:
            self._launch = functools.partial(_checked_launch, recipe, self._launch)
        layouts = {**recipe.operands, **recipe.results}
        names = [*layouts, *([] if recipe.boundaries is None else [BOUNDARIES])]
        members = _abi.OPERANDS[recipe.family]
        # Padding is filled with zeros, which makes the absent members null.
        packing = struct.Struct(
            "N" + "".join("P" if m in recipe.members else "8x" for m in members)
        )
        self._pack = functools.partial(packing.pack, packing.size)
        self._arrange = operator.itemgetter(
            *(names.index(recipe.members[m]) for m in members if m in recipe.members)
        )
        self._loops = [
            (axis.size, [axis.strides.get(name, 0) * layouts[name].dtype.size for name in names])
            for axis in recipe.loops
        ]

    def launch(self, pointers: Sequence[int], workspace: int, stream: int) -> None:
        """`pointers` are those of the operands, the results and the boundaries, in that order."""
        for moved in self._steps(pointers) if self._loops else (pointers,):
            # Converting them here is faster than by a signature.
            if status := self._launch(
                self._handle,
                self._pack(*self._arrange(moved)),
                c_void_p(workspace) if workspace else None,
                self._workspace_size,
                c_void_p(stream) if stream else None,
            ):
                raise failure(status, self._origins)

    def _steps(self, pointers: Sequence[int]) -> Iterator[Sequence[int]]:
        sizes, strides = zip(*self._loops, strict=True)
        for indices in itertools.product(*map(range, sizes)):
            yield [
                pointer + sum(map(operator.mul, indices, own))
                for pointer, *own in zip(pointers, *strides, strict=True)
            ]


def _checked_launch(
    recipe: Recipe, launch: Callable[..., int], handle: Any, operands: bytes, *others: Any
) -> int:
    check, stream = _library.function(f"{recipe.family}_check"), others[-1]
    return int(check(byref(recipe.problem), operands, stream)) or launch(handle, operands, *others)


def failure(status: int, origins: Mapping[str, str] | None) -> Exception:
    """The library's error, in the caller's names."""
    error = _library.failure(status)
    if origins:
        names = "|".join(map(re.escape, origins))
        error.args = (re.sub(rf"(?<!\w)({names})(?!\w)", lambda at: origins[at[1]], str(error)),)
    return error
