"""Has the C compiler hold the package's numbers, offsets and signatures to the header."""

import ctypes
import subprocess
from pathlib import Path

import pytest

from andesite import _abi
from andesite._types import TYPES

INCLUDE = Path(__file__).parents[2] / "dispatcher" / "include"
STRUCTS = {
    "device_info": _abi.DeviceInfo,
    "plan_options": _abi.PlanOptions,
    "matrix": _abi.Matrix,
    "scale": _abi.Scale,
    "epilogue_op": _abi.EpilogueOp,
    "gemm_problem": _abi.GemmProblem,
    "quantize_problem": _abi.QuantizeProblem,
    "conv_axis": _abi.ConvAxis,
    "conv_tensor": _abi.ConvTensor,
    "conv_epilogue_op": _abi.ConvEpilogueOp,
    "conv_problem": _abi.ConvProblem,
    "primitive_problem": _abi.PrimitiveProblem,
}
ENUMS = {
    "ERROR": _abi.Status,
    "PLAN": _abi.PlanFlag,
    "DESCRIPTION": _abi.DescriptionForm,
    "GEMM": _abi.GemmFlag,
    "EPILOGUE": _abi.EpilogueKind,
    "CONV": _abi.ConvDirection,
    "ALGORITHM": _abi.Algorithm,
    "OPERATOR": _abi.Operator,
}
SPELLINGS = {"bool": "u8", "float": "f", "uint": "u", "int": "i", "fnuz": "_fnuz", "3fn": "3"}


def claims():
    yield f"ANDESITE_EPILOGUE_OPS == {_abi.EPILOGUE_OPS}"
    yield f"ANDESITE_CONV_AXES == {_abi.CONV_AXES}"
    for prefix, enum in ENUMS.items():
        yield from (f"ANDESITE_{prefix}_{member.name} == {member.value}" for member in enum)
    for name, dtype in TYPES.items():
        spelt = name
        for long, short in SPELLINGS.items():
            spelt = spelt.replace(long, short)
        yield f"ANDESITE_TYPE_{spelt.upper()} == {dtype.code}"
    for name, struct in STRUCTS.items():
        # A struct with a size may have grown since.
        relation = ">=" if issubclass(struct, _abi.Sized) else "=="
        yield f"sizeof(andesite_{name}) {relation} {ctypes.sizeof(struct)}"
        for member, _ in struct._fields_:
            yield f"offsetof(andesite_{name}, {member}) == {getattr(struct, member).offset}"
            yield f"sizeof(((andesite_{name}*)0)->{member}) == {getattr(struct, member).size}"
    for family, members in _abi.OPERANDS.items():
        for place, member in enumerate(members, start=1):
            yield f"offsetof(andesite_{family}_operands, {member}) == {8 * place}"
    for name, types in _abi.FUNCTIONS.items():
        widths = ", ".join(str(ctypes.sizeof(one) if one else 0) for one in types)
        yield f"has_widths<{widths}>(andesite_{name})"


PREAMBLE = """
#include <andesite/andesite.h>
template <class T> constexpr int width = sizeof(T);
template <> constexpr int width<void> = 0;
template <int result, int... parameters, class Result, class... Parameters>
constexpr bool has_widths(Result (*)(Parameters...)) {
  return width<Result> == result && ((width<Parameters> == parameters) && ...);
}
"""


@pytest.mark.parametrize("wrong", [None, "has_widths<4, 8>(andesite_device_set_current)"])
def test_the_header_agrees(wrong):
    lines = "".join(f"static_assert({claim});\n" for claim in ([wrong] if wrong else claims()))
    command = ["g++", "-std=c++17", "-fsyntax-only", f"-I{INCLUDE}", "-xc++", "-"]
    done = subprocess.run(command, input=PREAMBLE + lines, text=True, check=False)
    assert (done.returncode == 0) == (wrong is None)
