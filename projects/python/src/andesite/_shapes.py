"""The shapes and types that each function takes and gives.

Only `.shape` and `.dtype` of an operand are read, and sizes are only compared, so these rules
serve fake tensors with symbolic sizes too. Which types have kernels is for the library to say.
"""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple

from andesite._abi import Operator
from andesite._types import TYPES, DataType, DTypeLike, Shape, data_type
from andesite.epilogue import Op

SCALE_BLOCK = 128
LARGEST_INT = 2**63 - 1
NUMBERS = (float, int, numbers.Real)
OPERATORS = {
    "sum": Operator.SUM,
    "prod": Operator.PRODUCT,
    "product": Operator.PRODUCT,
    "min": Operator.MIN,
    "max": Operator.MAX,
}


class Result(NamedTuple):
    shape: Shape
    dtype: DataType


def is_number(scale: object) -> bool:
    if isinstance(scale, (float, int)):  # or torch.compile's symbol for one, which has no `hasattr`
        return True
    # It is slow to ask an abstract class about an array.
    return scale is not None and not hasattr(scale, "__dlpack__") and isinstance(scale, NUMBERS)


def whole(value: Any, name: str, least: int) -> int:
    if type(value).__name__ == "SymInt":
        return value  # type: ignore[no-any-return]
    if isinstance(value, bool) or not isinstance(value, (int, numbers.Integral)):
        raise TypeError(f"`{name}` must be made of whole numbers, but has {value!r}")
    number = value if isinstance(value, int) else int(value)
    if not least <= number <= LARGEST_INT:
        raise ValueError(f"`{name}` has {number}, but must be from {least} to {LARGEST_INT}")
    return number


def type_of(array: Any, name: str) -> DataType:
    return data_type(array.dtype, f"the type of `{name}`")


def _blocks(size: int) -> int:
    return (size + SCALE_BLOCK - 1) // SCALE_BLOCK


def wrong_shape(array: Any, name: str, rule: str) -> ValueError:
    return ValueError(f"`{name}` has the shape {list(array.shape)}, but must {rule}")


def is_plainly(size: Any, number: int) -> bool:
    """False for a symbol, which cannot be compared with a number if it depends on data."""
    return isinstance(size, int) and size == number


def fits(size: Any, goal: Any) -> bool:
    """Whether an axis broadcasts to another."""
    return bool(is_plainly(size, 1) or size == goal or size == 1)


def has_one_element(array: Any) -> bool:
    return all(is_plainly(size, 1) for size in array.shape)


def _broadcasts(shape: Shape, target: Shape) -> bool:
    pairs = zip(reversed(shape), reversed(target), strict=False)
    return len(shape) <= len(target) and all(fits(size, goal) for size, goal in pairs)


def expect_broadcast(array: Any, name: str, target: Shape) -> None:
    if not _broadcasts(array.shape, target):
        raise wrong_shape(array, name, f"broadcast to {list(target)}")


def _batch_of(a: Any, b: Any) -> Shape:
    longer, shorter = sorted((a.shape[:-2], b.shape[:-2]), key=len, reverse=True)
    batch = list(longer)
    for axis in range(-len(shorter), 0):
        if batch[axis] == shorter[axis] or shorter[axis] == 1:
            continue
        if batch[axis] != 1:
            raise ValueError(
                f"the batches of `a` {list(a.shape)} and `b` {list(b.shape)} do not broadcast"
            )
        batch[axis] = shorter[axis]
    return tuple(batch)


def _sizes_of(a: Any, b: Any) -> tuple[int, int, int]:
    (m, k), (b_rows, n) = a.shape[-2:], b.shape[-2:]
    if k != b_rows:
        raise ValueError(
            f"`a` {list(a.shape)} and `b` {list(b.shape)} cannot be multiplied:"
            f" K is {k} in one and {b_rows} in the other"
        )
    return m, n, k


def _check_scale(
    scale: Any, name: str, batch: Shape, forms: Sequence[Shape], whole_forms: Sequence[Shape] = ()
) -> None:
    """One of `forms` follows axes that broadcast to `batch`, unless the scale is a whole form."""
    if scale is None or isinstance(scale, NUMBERS):
        return
    if (dtype := type_of(scale, name)).name != "float32":
        raise TypeError(f"`{name}` must be of float32, but it is of {dtype.name}")
    if has_one_element(scale):
        return
    shape = tuple(scale.shape)
    if any(len(shape) == len(form) and shape == form for form in whole_forms):
        return
    if len(shape) >= 2 and shape[-2:] in forms and _broadcasts(shape[:-2], batch):
        return
    choices = dict.fromkeys(
        str(list(form)) for form in (*whole_forms, *((*batch, *form) for form in forms))
    )
    raise wrong_shape(scale, name, f"be one element or {' or '.join(choices)}")


def _product_type(a: Any, b: Any, scaled: bool, out_dtype: DTypeLike) -> DataType:
    a_type, b_type = type_of(a, "a"), type_of(b, "b")
    if a_type != b_type and not (a_type.is_fp8 and b_type.is_fp8):
        raise TypeError(
            f"`a` is of {a_type.name} and `b` of {b_type.name}, but only fp8 types may differ"
        )
    if out_dtype is not None:
        return data_type(out_dtype, "`out_dtype`")
    if a_type.is_float:
        return TYPES["bfloat16"] if a_type.is_fp8 else a_type
    return TYPES["float32" if scaled else "int32"]


def tensors_of(epilogue: Sequence[Op]) -> list[tuple[str, Any]]:
    return [
        (f"epilogue[{index}]", op.tensor)
        for index, op in enumerate(epilogue)
        if op.tensor is not None
    ]


def gemm(
    a: Any,
    b: Any,
    *,
    bias: Any = None,
    scale_a: Any = None,
    scale_b: Any = None,
    out_dtype: DTypeLike = None,
    epilogue: Sequence[Op] = (),
) -> Result:
    for name, array, form in (("a", a, "[..., M, K]"), ("b", b, "[..., K, N]")):
        if len(array.shape) < 2:
            raise wrong_shape(array, name, f"be {form}")
    m, n, k = _sizes_of(a, b)
    batch = _batch_of(a, b)
    _check_scale(scale_a, "scale_a", batch, [(m, 1), (m, _blocks(k)), (1, 1)])
    _check_scale(scale_b, "scale_b", batch, [(1, n), (_blocks(k), _blocks(n)), (1, 1)])
    for name, tensor in [("bias", bias), *tensors_of(epilogue)]:
        if tensor is not None:
            expect_broadcast(tensor, name, (*batch, m, n))
    scaled = scale_a is not None or scale_b is not None
    return Result((*batch, m, n), _product_type(a, b, scaled, out_dtype))


def grouped_gemm(
    a: Any,
    b: Any,
    offsets: Any,
    *,
    bias: Any = None,
    scale_a: Any = None,
    scale_b: Any = None,
    out_dtype: DTypeLike = None,
    epilogue: Sequence[Op] = (),
) -> Result:
    if len(a.shape) != 2:
        raise wrong_shape(a, "a", "be [rows, K]")
    if len(b.shape) != 3:
        raise wrong_shape(b, "b", "be [G, K, N]")
    rows, n, k = _sizes_of(a, b)
    groups = b.shape[0]
    if (dtype := type_of(offsets, "offsets")).name != "int32":
        raise TypeError(f"`offsets` must be of int32, but it is of {dtype.name}")
    if len(offsets.shape) != 1 or offsets.shape[0] != groups:
        raise wrong_shape(offsets, "offsets", f"be [{groups}]: the end of each group of `b`")
    _check_scale(scale_a, "scale_a", (), [(rows, 1), (rows, _blocks(k))], [(rows,)])
    if scale_b is not None and not isinstance(scale_b, NUMBERS) and len(scale_b.shape) < 3:
        _check_scale(scale_b, "scale_b", (), [], [(groups, n), (groups, 1), (groups,)])
    else:
        _check_scale(scale_b, "scale_b", (groups,), [(1, n), (_blocks(k), _blocks(n)), (1, 1)])
    if bias is not None:
        expect_broadcast(bias, "bias", (groups, n))
    for name, tensor in tensors_of(epilogue):
        expect_broadcast(tensor, name, (groups, rows, n) if len(tensor.shape) > 2 else (rows, n))
    scaled = scale_a is not None or scale_b is not None
    return Result((rows, n), _product_type(a, b, scaled, out_dtype))


def quantize(x: Any, dtype: DTypeLike, block: Sequence[int] | None = None) -> tuple[Result, Result]:
    if len(x.shape) < 2:
        raise wrong_shape(x, "x", "be [..., rows, columns]")
    *batch, rows, columns = x.shape
    form = tuple(block) if isinstance(block, list) else block
    if form is None:
        factors = (rows, 1)
    elif form == (1, SCALE_BLOCK):
        factors = (rows, _blocks(columns))
    elif form == (SCALE_BLOCK, SCALE_BLOCK):
        factors = (_blocks(rows), _blocks(columns))
    else:
        raise ValueError(f"`block` is {block!r}, but must be None, (1, 128) or (128, 128)")
    return (
        Result(tuple(x.shape), data_type(dtype, "`dtype`")),
        Result((*batch, *factors), TYPES["float32"]),
    )


def _combined_type(x: Any, op: str, dtype: DTypeLike) -> DataType:
    if not isinstance(op, str) or op not in OPERATORS:
        raise ValueError(f"`op` is {op!r}, but must be 'sum', 'prod', 'min' or 'max'")
    own = type_of(x, "x")
    wanted = None if dtype is None else data_type(dtype, "`dtype`")
    if op in ("min", "max"):
        if wanted is not None and wanted != own:
            raise TypeError(f"`dtype` is {wanted.name}, but a {op} keeps the type {own.name}")
        return own
    if wanted is None:
        return own if own.is_float or own.name == "uint64" else TYPES["int64"]
    if wanted.name == "bool":
        raise TypeError(f"`dtype` is bool, which cannot hold a {op}")
    return wanted


def reduce(x: Any, op: str = "sum", dtype: DTypeLike = None) -> Result:
    result = Result((), _combined_type(x, op, dtype))
    if op in ("min", "max") and any(is_plainly(size, 0) for size in x.shape):
        raise wrong_shape(x, "x", f"have an element to take the {op} of")
    return result


def scan(x: Any, op: str = "sum", dtype: DTypeLike = None) -> Result:
    return Result(tuple(x.shape), _combined_type(x, op, dtype))


def sort(keys: Any, values: Any = None) -> tuple[Result, ...]:
    shape = tuple(keys.shape)
    if values is None:
        return (Result(shape, type_of(keys, "keys")),)
    if len(values.shape) != len(shape) or tuple(values.shape) != shape:
        raise wrong_shape(values, "values", f"have that of `keys`, {list(shape)}")
    return Result(shape, type_of(keys, "keys")), Result(shape, type_of(values, "values"))
