"""Each wrong argument is refused with its reason, whatever the kind of the arrays."""

import math
import re

import numpy as np
import pytest
import torch

import andesite
from andesite import epilogue, gemm, grouped_gemm, quantize, reduce, scan, sort
from arrays import DLPack, GpuTensors, NumPy, for_kinds
from values import expect_equal

ones = torch.ones
A, B, EXPERTS = ones(4, 8), ones(8, 6), ones(2, 8, 6)
ENDS = torch.tensor([1, 4], dtype=torch.int32)
INTEGERS = ones(4, 4, dtype=torch.int8)


def case(error, reason, function, *arguments, **keywords):
    return pytest.param(error, reason, function, arguments, keywords, id=reason)


def of_gemm(error, reason, **keywords):
    return case(error, reason, gemm, A, B, **keywords)


def of_groups(error, reason, **keywords):
    return case(error, reason, grouped_gemm, A, EXPERTS, ENDS, **keywords)


CASES = [
    case(TypeError, "`a` and `b` must be arrays", gemm, A, None),
    case(TypeError, "`b` is of the type list", gemm, A, [[1.0]]),
    case(ValueError, "`a` has the shape [8], but must be [..., M, K]", gemm, ones(8), B),
    case(ValueError, "K is 8 in one and 4 in the other", gemm, A, A),
    case(ValueError, "do not broadcast", gemm, ones(3, 4, 8), EXPERTS),
    case(TypeError, "`a` is of float16 and `b` of float32", gemm, A.half(), B),
    case(TypeError, "the type of `a` is", gemm, A.cfloat(), B.cfloat()),
    case(andesite.UnsupportedError, "A is i64 and B is i64", gemm, A.long(), B.long()),
    of_gemm(ValueError, "`bias` has the shape [4], but must broadcast to [4, 6]", bias=ones(4)),
    of_gemm(ValueError, "`bias` has the shape [2, 4, 6]", bias=ones(2, 4, 6)),
    of_gemm(TypeError, "`bias` is of the type float", bias=1.0),
    of_gemm(andesite.UnsupportedError, "`bias` is f64", bias=ones(6).double()),
    of_gemm(ValueError, "`scale_a` has the shape [4], but must be", scale_a=ones(4)),
    of_gemm(ValueError, "`scale_b` has the shape [6, 1]", scale_b=ones(6, 1)),
    of_gemm(TypeError, "`scale_a` must be of float32", scale_a=ones(1).half()),
    of_gemm(TypeError, "`scale_a` is of the type str", scale_a="2"),
    of_gemm(ValueError, "of `scale_b` is NaN", scale_b=math.nan),
    of_gemm(ValueError, "`scale_a` is too large", scale_a=10**400),
    of_gemm(TypeError, "`out_dtype` is float128", out_dtype="float128"),
    of_gemm(TypeError, "`out_dtype` is ['float32']", out_dtype=["float32"]),
    of_gemm(andesite.UnsupportedError, "C is i32", out_dtype="int32"),
    of_gemm(ValueError, "`out` has the shape [6, 4], but the result [4, 6]", out=ones(6, 4)),
    of_gemm(TypeError, "but `out_dtype` is float16", out=ones(4, 6), out_dtype="float16"),
    of_gemm(ValueError, "`out` is broadcast", out=ones(6).expand(4, 6)),
    of_gemm(ValueError, "`epilogue[0]` has the shape [5]", epilogue=[epilogue.add(ones(5))]),
    of_gemm(TypeError, "`epilogue[0]` takes a tensor", epilogue=[epilogue.multiply(None)]),
    of_gemm(TypeError, "of `epilogue[0]` must be a number", epilogue=[epilogue.scale([2])]),
    of_gemm(ValueError, "the kind 'tanh'", epilogue=[epilogue.Op("tanh")]),
    of_gemm(ValueError, "`epilogue[0]` clamps", bias=ones(6), epilogue=[epilogue.clamp(2, 1)]),
    of_gemm(ValueError, "has 9 operations", bias=ones(6), epilogue=[epilogue.relu()] * 8),
    of_gemm(ValueError, "has 10 operations", epilogue=[epilogue.add(ones(6))] * 10),
    of_gemm(TypeError, "`kernel` must be a string", kernel=3),
    of_gemm(ValueError, "`kernel` has a null character", kernel="gemm\0"),
    of_gemm(ValueError, "fastest", kernel="fastest"),
    of_gemm(ValueError, "`split_k` is 0", split_k=0),
    of_gemm(ValueError, "`split_k` is 4294967297", split_k=2**32 + 1),
    of_gemm(TypeError, "`split_k` must be a whole number", split_k=1.5),
    of_gemm(ValueError, "`max_workspace` is -1", max_workspace=-1),
    of_gemm(ValueError, "cannot be batch-invariant", split_k=2, batch_invariant=True),
    case(TypeError, "`offsets` must be an array", grouped_gemm, A, EXPERTS, None),
    case(ValueError, "must be [G, K, N]", grouped_gemm, A, B, ENDS),
    case(ValueError, "must be [rows, K]", grouped_gemm, A[None], EXPERTS, ENDS),
    case(TypeError, "`offsets` must be of int32", grouped_gemm, A, EXPERTS, ENDS.long()),
    case(ValueError, "`offsets` has the shape [1]", grouped_gemm, A, EXPERTS, ENDS[1:]),
    of_groups(ValueError, "`scale_a` has the shape [2]", scale_a=ones(2)),
    of_groups(ValueError, "`scale_b` has the shape [6]", scale_b=ones(6)),
    of_groups(ValueError, "must broadcast to [2, 6]", bias=ones(4, 6)),
    case(ValueError, "must be [..., rows, columns]", quantize, ones(4), "int8"),
    case(ValueError, "`block` is (1, 64)", quantize, A, "int8", block=(1, 64)),
    case(TypeError, "`dtype` is None", quantize, A, None),
    case(ValueError, "f16", quantize, A, "float16"),
    case(TypeError, "`x` must be an array", reduce, None),
    case(ValueError, "`op` is 'mean'", reduce, A, "mean"),
    case(ValueError, "`op` is ['sum']", scan, A, ["sum"]),
    case(ValueError, "have an element to take the max of", reduce, ones(0), "max"),
    case(TypeError, "a min keeps the type float32", reduce, A, "min", dtype="float64"),
    case(TypeError, "`dtype` is bool", reduce, INTEGERS, dtype=bool),
    case(ValueError, "f16", scan, A, dtype="float16"),
    case(TypeError, "does not take bool", scan, A.bool(), "min", exclusive=True),
    case(ValueError, "must have that of `keys`, [4, 8]", sort, A, B),
]


@for_kinds(NumPy, GpuTensors, DLPack)
@pytest.mark.parametrize(("error", "reason", "function", "arguments", "keywords"), CASES)
def test_refusal(kind, error, reason, function, arguments, keywords):
    with pytest.raises(error, match=re.escape(reason)):
        kind.call(function, *arguments, **keywords)


@pytest.mark.parametrize("given", ["relu", epilogue.relu(), [epilogue.relu], None])
def test_an_epilogue_is_a_list_of_operations(given):
    with pytest.raises(TypeError, match="`epilogue` must"):
        gemm(A.numpy(), B.numpy(), epilogue=given)


@pytest.mark.parametrize(
    ("array", "reason"),
    [
        (np.ma.masked_equal([1, 2], 1), "`x` is a masked array"),
        (np.ones(2, ">f4"), "the type of `x` is >f4"),
        (np.array(["a"]), "the type of `x` is <U1"),
        (torch.eye(2).to_sparse(), "`x` is sparse"),
    ],
)
def test_arrays_that_would_be_misread(array, reason):
    with pytest.raises(TypeError, match=reason):
        reduce(array)


def test_a_read_only_out():
    out = np.zeros((4, 6), np.float32)
    out.flags.writeable = False
    with pytest.raises(ValueError, match="`out` is read-only"):
        gemm(A.numpy(), B.numpy(), out=out)


@for_kinds(GpuTensors, DLPack)
def test_an_out_that_overlaps_an_input_is_left_alone(kind):
    a = kind.put(ones(4, 4))
    with pytest.raises(ValueError, match="overlaps"):
        gemm(a, a, out=a)
    expect_equal(kind.get(a), ones(4, 4))
