"""The forms of random expressions. Each has a defined value, whatever its operands are.

{a} {b} {c}  expressions of the type           {T}  the type
{k} {m}      constants of the type             {U}  its unsigned form
{p}          a condition                       {W}  an unsigned type that is not promoted
{n}          a shift, less than the width      {D}  the type of twice the width
{s} {t}      constant shifts                   {B}  the width of an element
{i}          an expression of type i32         {<}  a comparison
{w}          an input of type u32              {0} {1}  those numbers, of the type
{x:f16x2}    an expression of another type, here of two f16

A form in a list twice is twice as likely. `elementwise_` stands for clang's builtins of that name.
The forms keep clear of the faults of clang that docs/compilers.md lists.
"""

ANY_INTEGER = [
    "{W}({a}) + {W}({b})",
    "{W}({a}) + {W}({k})",
    "{W}({a}) - {W}({b})",
    "{W}({k}) - {W}({a})",
    "{W}({a}) + {W}({b}) + {W}({c})",
    "{W}({a}) * {W}({b})",
    "{W}({a}) * {W}({k})",
    "{W}({a}) * {W}({b}) + {W}({c})",
    "{W}({a} ^ {b}) + {W}({c})",
    "({W}({a}) << {s}) + {W}({b})",
    "({W}({a}) << ({s} & 3)) + {W}({b})",
    "({W}({a}) + {W}({b})) << {W}({n})",
    "{W}({a}) << {W}({n}) | {W}({b})",
    "{W}({a}) << {W}({n})",
    "{a} >> {n}",
    "{a} >> {s}",
    "{T}({W}({a}) << {s}) >> {t}",
    "{a} & {k}",
    "{a} | {k}",
    "{a} ^ {k}",
    "{a} & ~{b}",
    "{a} | ~{b}",
    "~({a} ^ {b})",
    "~({a} & {b})",
    "({a} & {b}) | {c}",
    "({a} | {b}) ^ {c}",
    "{a} | {b} | {c}",
    "{a} ^ {b} ^ {c}",
    "({a} & {b}) | (~{a} & {c})",
    "({a} & {k}) | ({b} & ~{k})",
    "least({a}, {b})",
    "most({a}, {k})",
    "least(least({a}, {b}), {c})",
    "most(most({a}, {b}), {c})",
    "most(least({a}, {b}), {c})",
    "least(most({a}, {b}), {c})",
    "least(most({a}, least({k}, {m})), most({k}, {m}))",
    "most(least({a}, {b}), least(most({a}, {b}), {c}))",
    "{W}(most({a}, {b})) - {W}(least({a}, {b})) + {W}({c})",
    "most({a}, {T}(-{W}({a})))",
    "elementwise_add_sat({a}, {b})",
    "elementwise_sub_sat({a}, {b})",
    "elementwise_sub_sat({a}, {k})",
    "least(elementwise_add_sat({a}, {b}), {c})",
    "most(elementwise_add_sat({a}, {b}), {c})",
    "elementwise_bitreverse({a})",
    "elementwise_popcount({a})",
    "elementwise_fshl({a}, {b}, {c})",
    "elementwise_fshr({a}, {a}, {b})",
    "elementwise_fshr({a}, {b}, {k})",
    "{a} {<} {b} ? {c} : {k}",
    "{p} ? {a} : {b}",
    "{p} ? {k} : {m}",
]

INTEGER = [
    *ANY_INTEGER,
    "{a} / divisor({b})",
    "{a} >> {n}",
    "{a} % divisor({k})",
    "{a} / divisor({k})",
    "{D}({a}) * {D}({b}) >> {B}",
    "{D}({a}) * {D}({k}) >> {B}",
    "({D}({a}) + {D}({b}) + 1) >> 1",
    "{W}({a}) + {p}",
    "{W}({a}) - {p}",
    "overflows({a}, {b}, {c})",
    "{W}({a}) >> {n} & (({W}(1) << {s}) - 1)",
    "{W}({a}) >> {s} & (({W}(1) << {n}) - 1)",
    "(({W}(1) << {n}) - 1) << {s}",
    "{W}({a}) | {W}(1) << {n}",
    "{W}({a}) & ~({W}(1) << {n})",
    "__builtin_popcountg({U}({a})) + {W}({b})",
    "__builtin_clzg({U}({a}), {B})",
    "__builtin_clzg({w}, -1)",
    "__builtin_ctzg({w}, -1)",
    "__builtin_clrsb({i})",
    "__builtin_bswap32({a})",
    "__builtin_bswap16({a})",
    "u32({a} & 0xffffff) * u32({b} & 0xffffff) + u32({c})",
    "u64({a} & 0xffffff) * u64({b} & 0xffffff) >> 32",
    "i64(i32({a}) >> 8) * (i32({b}) >> 8) + u64({c})",
    "u64(i32({a}) * i64({i})) + u64({b})",
    "u64(u32({a})) * u32({i}) + u64({b})",
    "u32(u16({a})) * u16({b}) + {W}({c})",
    "u32(i16({a}) * i16({b})) + {W}({c})",
    "{W}({a}) + u8({b} >> ({s} & 24))",
    "{W}({a}) * {W}(i8({i} >> ({s} & 24)))",
    "({W}({a}) & 0xffff) | {W}({b}) << 16",
    "({W}({a}) >> 16) | ({W}({b}) & 0xffff0000)",
    "({W}({a}) & 0xff00ff) | ({W}({b}) >> 16 & 0xff00) | {W}({c}) << 24",
]

# The minimum of C leaves open which of two zeros it gives, and adding zero hides that.
ANY_FLOAT = [
    "{a} + {b}",
    "{a} + {k}",
    "{a} - {b}",
    "{k} - {a}",
    "{a} * {b}",
    "{a} * {k}",
    "-{a} * elementwise_abs({b})",
    "rounded({a} * {b}) + {c}",
    "{a} / {b}",
    "-{a}",
    "-elementwise_abs({a})",
    "elementwise_copysign({a}, canonical({b}))",
    "elementwise_floor({a})",
    "elementwise_ceil({a})",
    "elementwise_trunc({a})",
    "elementwise_roundeven({a})",
    "elementwise_round({a})",
    "elementwise_minnum({a}, {b}) + {0}",
    "elementwise_maxnum(elementwise_maxnum({a}, {b}), {c}) + {0}",
    "elementwise_maxnum(elementwise_minnum({a}, {b}), {c}) + {0}",
    "elementwise_minnum(elementwise_maxnum({a}, {k}), {m}) + {0}",
    "elementwise_minnum(elementwise_maxnum(rounded({a} * {b}), {0}), {1}) + {0}",
    "elementwise_minnum(elementwise_minnum({a}, {b}), {c}) + {0}",
    "elementwise_minimum(elementwise_minimum({a}, {b}), {c})",
    "elementwise_minimumnum({a}, -{b})",
    "elementwise_maximumnum({a}, {b})",
    "elementwise_minimum({a}, {b})",
    "elementwise_maximum(elementwise_maximum({a}, {b}), {c})",
    "elementwise_minimum(elementwise_maximum({a}, {b}), {k})",
    "{a} {<} {b} ? {c} : {k}",
    "{p} ? {a} : -{b}",
]

# A processor without bf16 arithmetic rounds these twice.
NOT_BF16 = [
    "fused({a}, {b}, {c})",
    "fused({a}, {b}, {c})",
    "fused({a}, {k}, {b})",
    "fused({a}, {b}, {k})",
    "fused(-{a}, elementwise_abs({b}), -{c})",
    "elementwise_sqrt({a})",
    "{k} / {a}",
]

SCALAR_NOT_BF16 = [
    "elementwise_ldexp({a}, i32(i8({i})))",
    "elementwise_ldexp({a}, {i} >> 20)",
    "mantissa({a})",
]


def dot(widened, factors, count):
    terms = (f"{widened}({{x:{factors}}}[{i}]) * {{y:{factors}}}[{i}]" for i in range(count))
    return " + ".join(["u32({a})", *(f"u32({term})" for term in terms)])


MIXED_FMA = "rounded(fused(f32({x:f16}), f32({y:f16x2}[1]), {z:f32}))"

# What one instruction does, between several types. By the type of the result.
IDIOMS = {
    "u32": [dot("u32", "u8x4", 4), dot("u32", "u16x2", 2), "u32({x:u16}) * {y:u16} + {a}"],
    "i32": [
        dot("i32", "i8x4", 4),
        dot("i32", "i16x2", 2),
        "truncated<i32>(elementwise_floor({x:f32}), -2e9F, 2e9F)",
    ],
    "u16": ["truncated<u16>({x:f16}, f16(-1), f16(6e4))"],
    "i16": ["truncated<i16>({x:f16}, f16(-3e4), f16(3e4))"],
    "i64": ["u64(i64({x:i32}) * {y:i32}) + u64({a})", "{a} >> ({x:u32} & 63)"],
    "f16": [f"f16({MIXED_FMA})", "f16({x:f32})", "f16({x:f64})", "f16({x:i16})", "f16(1) / {a}"],
    "f32": [
        MIXED_FMA,
        "fused(-f32({x:f16}), {a}, elementwise_abs(f32({y:f16})))",
        "f32(u8({x:u32} >> ({s} & 24)))",
        "f32({x:f64})",
        "f32({x:f16x2}[1])",
        "f32({x:i64})",
    ],
    "f16x2": [
        "{T}{{x:f16}, f16(" + MIXED_FMA + ")}",
        "__builtin_convertvector({x:f32x2}, {T})",
    ],
    "i16x2": [
        "{T}{i16(least(most({x:i32}, -32768), 32767)), i16(least(most({i}, -32768), 32767))}"
    ],
}

CONDITIONS = ["{a} {<} {b}", "{a} {<} {b}", "{a} {<} {k}"]
INTEGER_CONDITIONS = [*CONDITIONS, "({a} >> {n} & 1) != 0", "({a} & {k}) == 0"]
FLOAT_CONDITIONS = [
    *CONDITIONS,
    "!({a} {<} {b})",
    "elementwise_abs({a}) {<} -{b}",
    "__builtin_islessgreater({a}, {b}) != 0",
    "__builtin_isunordered({a}, {b}) != 0",
    "__builtin_isfpclass({a}, {class}) != 0",
]


def forms_of(type_):
    if not type_.is_float:
        return INTEGER if type_.count == 1 else ANY_INTEGER
    if type_.kind == "bf":
        return ANY_FLOAT
    return ANY_FLOAT + NOT_BF16 + (SCALAR_NOT_BF16 if type_.count == 1 else [])
