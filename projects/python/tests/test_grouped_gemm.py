"""`grouped_gemm` against a loop over the groups."""

import pytest
import torch

import andesite
from andesite import epilogue
from arrays import every_kind, kinds_with_fp8
from values import by_blocks, expect_equal, integers, powers_of_two

ROWS, GROUPS, N, K = 12, 4, 16, 144
ENDS = torch.tensor([3, 3, 4, 10], dtype=torch.int32)


def own_rows(products, ends=ENDS):
    """Takes each row from its group's product of all the rows."""
    result = torch.zeros(products.shape[1:])
    for group, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        result[start:end] = products[group, start:end]
    return result


@every_kind
@pytest.mark.parametrize("ends", [[3, 3, 4, 10], [0, 0, 0, 12], [0, 0, 0, 0], [12], []], ids=str)
def test_groups_of_any_size(kind, ends):
    a, b = integers(ROWS, K, dtype=torch.half), integers(len(ends), K, N, dtype=torch.half)
    offsets = torch.tensor(ends, dtype=torch.int32)
    expected = own_rows(a.double() @ b.double(), ends).half()
    expect_equal(kind.call(andesite.grouped_gemm, a, b, offsets), expected)


@every_kind
def test_strided_offsets_and_out(kind):
    a, b, room = integers(ROWS, 8), integers(GROUPS, 8, N), torch.full((N + 2, ROWS + 2), 77.0)
    offsets, out = ENDS.repeat_interleave(2)[::2], kind.put(room[1:-1, 1:-1].T)
    assert andesite.grouped_gemm(*map(kind.put, (a, b, offsets)), out=out) is out
    room[1:-1, 1:-1] = own_rows(a @ b).T
    expect_equal(kind.memory_of(out), room.flatten())


@kinds_with_fp8
@pytest.mark.parametrize(
    ("shape_a", "spread_a", "shape_b", "spread_b"),
    [
        ((), lambda s: s, (), lambda s: s),
        ((ROWS,), lambda s: s[:, None], (GROUPS, N), lambda s: s[:, None]),
        ((ROWS, 1), lambda s: s, (GROUPS,), lambda s: s[:, None, None]),
        ((1,), lambda s: s, (GROUPS, 1), lambda s: s[:, None]),
        ((1, 1), lambda s: s, (1, 1, N), lambda s: s),
        (
            (ROWS, 2),
            lambda s: by_blocks(s, (ROWS, K), (1, 128)),
            (GROUPS, 2, 1),
            lambda s: by_blocks(s, (K, N), (128, 128)),
        ),
    ],
)
def test_scale_modes(kind, shape_a, spread_a, shape_b, spread_b):
    a = integers(ROWS, K, dtype=torch.float8_e4m3fn)
    b = integers(GROUPS, N, K, dtype=torch.float8_e4m3fn).mT
    scales = {"scale_a": powers_of_two(*shape_a), "scale_b": powers_of_two(*shape_b)}
    actual = kind.call(andesite.grouped_gemm, a, b, ENDS, **scales, out_dtype="float32")
    a, b = a.double() * spread_a(scales["scale_a"]), b.double() * spread_b(scales["scale_b"])
    expect_equal(actual, own_rows(a @ b))


@every_kind
@pytest.mark.parametrize("bias_shape", [(N,), (GROUPS, N)])
def test_bias_and_epilogue(kind, bias_shape):
    a, b, bias = integers(ROWS, 8), integers(GROUPS, 8, N), integers(*bias_shape)
    weights, by_group = integers(ROWS, 1), integers(GROUPS, 1, 1)
    ops = [epilogue.relu(), epilogue.multiply(weights), epilogue.add(by_group)]
    actual = kind.call(andesite.grouped_gemm, a, b, ENDS, scale_b=2, bias=bias, epilogue=ops)
    expect_equal(actual, own_rows((2 * a @ b + bias.unsqueeze(-2)).relu() * weights + by_group))
