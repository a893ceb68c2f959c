// Vector moves, integer arithmetic and bit operations.
#include "semantics/numbers.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

constexpr u32 u24(u32 value) { return value & 0xff'ffff; }
constexpr i64 i24(u32 value) { return sign_extend(value, 24); }
constexpr u32 wrapped(i64 value) { return static_cast<u32>(value); }

constexpr WithCarry<u32> add_carry(u32 a, u32 b, bool carry) {
  const u32 sum = a + b + static_cast<u32>(carry);
  return {sum, ((a & b) | ((a | b) & ~sum)) >> 31 != 0};
}

constexpr WithCarry<u32> subtract_borrow(u32 a, u32 b, bool borrow) {
  const WithCarry<u32> sum = add_carry(a, ~b, !borrow);
  return {sum.value, !sum.carry};
}

/// One byte of `v_perm_b32`.
constexpr u32 permuted_byte(u64 bytes, u32 selector) {
  if (selector < 8) return low_word(bytes >> (8 * selector)) & 0xff;
  if (selector < 12) return has_bit(bytes, (16 * (selector - 8)) + 15) ? 0xff : 0;
  return selector == 12 ? 0 : 0xff;
}

/// The function of three inputs whose truth table is `table`, bit by bit.
constexpr u32 bit_function(u32 a, u32 b, u32 c, u32 table) {
  const auto entry = [&](unsigned index) { return 0 - (table >> index & 1); };
  const auto choose = [](u32 by, u32 one, u32 zero) { return (by & one) | (~by & zero); };
  const auto of_b_and_c = [&](unsigned first) {
    return choose(b, choose(c, entry(first + 3), entry(first + 2)),
                  choose(c, entry(first + 1), entry(first)));
  };
  return choose(a, of_b_and_c(4), of_b_and_c(0));
}

/// Bit 0 of `signs` says that the elements of `a` are signed, and bit 1 those of `b`.
template <unsigned Bits>
i64 dot(u32 a, u32 b, u32 signs) {
  const auto element = [](u32 word, u32 at, bool is_signed) {
    return is_signed ? i64{sign_extend(word >> at, Bits)} : i64{extract_bits(word, at, Bits)};
  };
  i64 sum = 0;
  for (u32 at = 0; at < 32; at += Bits) {
    sum += element(a, at, has_bit(signs, 0)) * element(b, at, has_bit(signs, 1));
  }
  return sum;
}

LaneOperation with_immediate(LaneOperation operation, const char* modifier) {
  operation.immediate = modifier;
  return operation;
}

void add_moves(Table& t) {
  const LaneOperation move = lanewise([](u32 a) { return a; });
  t.add_vector("v_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32", move);
  t.add_vector("v_mov_b16", move.as(Type::uint16));
  t.add_vector("v_mov_b64", lanewise([](u64 a) { return a; }));
  t.add_packed("v_pk_mov_b32", move);
  const LaneOperation select = lanewise([](u32 a, u32 b, bool second) {
    const u32 mask = 0 - static_cast<u32>(second);
    return (b & mask) | (a & ~mask);
  });
  t.add_vector("v_cndmask_b32", select);
  t.add_vector("v_cndmask_b16", select.as(Type::uint16));
}

template <class Narrow>
void add_saturating_16(Table& t, Type type, std::string_view name) {
  const auto saturating = [&](std::string_view stem, const LaneOperation& operation) {
    t.add_vector(concat({"v_", stem, name, ":clamp v_", stem, "nc_", name, ":clamp"}),
                 operation.as(type));
    t.add_packed(concat({"v_pk_", stem, name, ":clamp"}), operation.as(type));
  };
  saturating("add_", lane_by_lane([](i32 a, i32 b) { return i32{saturate<Narrow>(a + b)}; }));
  saturating("sub_", lane_by_lane([](i32 a, i32 b) { return i32{saturate<Narrow>(a - b)}; }));
  saturating("mad_", lane_by_lane([](i32 a, i32 b, i32 c) {
               return i32{saturate<Narrow>((i64{a} * b) + c)};
             }));
}

void add_sums(Table& t) {
  const LaneOperation sum = lanewise([](u32 a, u32 b) { return a + b; });
  const LaneOperation difference = lanewise([](u32 a, u32 b) { return a - b; });
  const LaneOperation reversed = lanewise([](u32 a, u32 b) { return b - a; });
  t.add_vector("v_add_u32 v_add_nc_u32 v_add_i32 v_add_nc_i32", sum);
  t.add_vector("v_sub_u32 v_sub_nc_u32 v_sub_i32 v_sub_nc_i32", difference);
  t.add_vector("v_subrev_u32 v_subrev_nc_u32", reversed);
  t.add_vector("v_add_u16 v_add_nc_u16", sum.as(Type::uint16));
  t.add_vector("v_sub_u16 v_sub_nc_u16", difference.as(Type::uint16));
  t.add_vector("v_subrev_u16", reversed.as(Type::uint16));
  t.add_vector("v_add_i16 v_add_nc_i16", sum.as(Type::int16).keeping_half());
  t.add_vector("v_sub_i16 v_sub_nc_i16", difference.as(Type::int16).keeping_half());
  t.add_packed("v_pk_add_u16 v_pk_add_i16", sum.as(Type::uint16));
  t.add_packed("v_pk_sub_u16 v_pk_sub_i16", difference.as(Type::uint16));
  t.add_vector("v_add_nc_u64", lanewise([](u64 a, u64 b) { return a + b; }));
  t.add_vector("v_sub_nc_u64", lanewise([](u64 a, u64 b) { return a - b; }));

  t.add_vector("v_add_u32:clamp v_add_nc_u32:clamp",
               lane_by_lane([](u32 a, u32 b) { return saturate<u32>(i64{a} + b); }));
  t.add_vector("v_sub_u32:clamp v_sub_nc_u32:clamp",
               lane_by_lane([](u32 a, u32 b) { return saturate<u32>(i64{a} - b); }));
  t.add_vector("v_subrev_u32:clamp v_subrev_nc_u32:clamp",
               lane_by_lane([](u32 a, u32 b) { return saturate<u32>(i64{b} - a); }));
  t.add_vector("v_add_i32:clamp v_add_nc_i32:clamp",
               lane_by_lane([](i32 a, i32 b) { return saturate<i32>(i64{a} + b); }));
  t.add_vector("v_sub_i32:clamp v_sub_nc_i32:clamp",
               lane_by_lane([](i32 a, i32 b) { return saturate<i32>(i64{a} - b); }));
  add_saturating_16<u16>(t, Type::uint16, "u16");
  add_saturating_16<i16>(t, Type::int16, "i16");

  t.add_vector("v_add_co_u32", lanewise([](u32 a, u32 b) { return add_carry(a, b, false); }));
  t.add_vector("v_sub_co_u32", lanewise([](u32 a, u32 b) { return subtract_borrow(a, b, false); }));
  t.add_vector("v_subrev_co_u32",
               lanewise([](u32 a, u32 b) { return subtract_borrow(b, a, false); }));
  t.add_vector("v_addc_co_u32 v_add_co_ci_u32",
               lanewise([](u32 a, u32 b, bool c) { return add_carry(a, b, c); }));
  t.add_vector("v_subb_co_u32 v_sub_co_ci_u32",
               lanewise([](u32 a, u32 b, bool c) { return subtract_borrow(a, b, c); }));
  t.add_vector("v_subbrev_co_u32 v_subrev_co_ci_u32",
               lanewise([](u32 a, u32 b, bool c) { return subtract_borrow(b, a, c); }));

  t.add_vector("v_add3_u32", lanewise([](u32 a, u32 b, u32 c) { return a + b + c; }));
  t.add_vector("v_xad_u32", lanewise([](u32 a, u32 b, u32 c) { return (a ^ b) + c; }));
  t.add_vector("v_lshl_add_u32", lanewise([](u32 a, u32 n, u32 c) { return (a << (n & 31)) + c; }));
  t.add_vector("v_add_lshl_u32", lanewise([](u32 a, u32 b, u32 n) { return (a + b) << (n & 31); }));
  t.add_vector("v_lshl_add_u64", lanewise([](u64 a, u32 n, u64 c) { return (a << (n & 7)) + c; }));
}

template <unsigned Bits>
void add_dot(Table& t, std::string_view stem, std::string_view bits) {
  const auto add = [&](std::string_view names, const LaneOperation& operation) {
    t.add_vector(names,
                 Bits == 16 ? operation.typed(Type::b32, {Type::b16x2, Type::b16x2}) : operation);
  };
  add(concat({stem, "_i32_i", bits, " ", stem, "c_i32_i", bits}),
      lane_by_lane([](u32 a, u32 b, u32 c) { return wrapped(dot<Bits>(a, b, 3)) + c; }));
  add(concat({stem, "_u32_u", bits}),
      lane_by_lane([](u32 a, u32 b, u32 c) { return wrapped(dot<Bits>(a, b, 0)) + c; }));
  add(concat({stem, "_i32_i", bits, ":clamp"}),
      lane_by_lane([](u32 a, u32 b, i32 c) { return saturate<i32>(dot<Bits>(a, b, 3) + c); }));
  add(concat({stem, "_u32_u", bits, ":clamp"}),
      lane_by_lane([](u32 a, u32 b, u32 c) { return saturate<u32>(dot<Bits>(a, b, 0) + c); }));
  if constexpr (Bits < 16) {
    // neg_lo says which of the two factors is signed.
    add(concat({stem, "_i32_iu", bits}),
        with_immediate(lane_by_lane([](u32 a, u32 b, u32 c, u32 signs) {
                         return wrapped(dot<Bits>(a, b, signs)) + c;
                       }),
                       "neg_lo"));
    add(concat({stem, "_i32_iu", bits, ":clamp"}),
        with_immediate(lane_by_lane([](u32 a, u32 b, i32 c, u32 signs) {
                         return saturate<i32>(dot<Bits>(a, b, signs) + c);
                       }),
                       "neg_lo"));
  }
}

void add_products(Table& t) {
  const LaneOperation product = lanewise([](u32 a, u32 b) { return a * b; });
  const LaneOperation multiply_add = lanewise([](u32 a, u32 b, u32 c) { return (a * b) + c; });
  t.add_vector("v_mul_lo_u32 v_mul_lo_i32", product);
  t.add_vector("v_mul_lo_u16", product.as(Type::uint16));
  t.add_packed("v_pk_mul_lo_u16", product.as(Type::uint16));
  t.add_vector("v_mad_u32", multiply_add);
  t.add_vector("v_mad_u16 v_mad_i16", multiply_add.as(Type::uint16));
  t.add_vector("v_mad_legacy_u16 v_mad_legacy_i16",
               multiply_add.as(Type::uint16).keeping_half(false));
  t.add_packed("v_pk_mad_u16 v_pk_mad_i16", multiply_add.as(Type::uint16));
  t.add_vector("v_mad_u32_u16", multiply_add.typed(Type::b32, {Type::uint16, Type::uint16}));
  t.add_vector("v_mad_i32_i16", multiply_add.typed(Type::b32, {Type::int16, Type::int16}));
  t.add_vector("v_mul_hi_u32", lanewise([](u32 a, u32 b) { return high_word(u64{a} * b); }));
  t.add_vector("v_mul_hi_i32", lanewise([](i32 a, i32 b) { return wrapped(i64{a} * b >> 32); }));
  t.add_vector("v_mul_u32_u24", lanewise([](u32 a, u32 b) { return u24(a) * u24(b); }));
  t.add_vector("v_mul_i32_i24", lanewise([](u32 a, u32 b) { return wrapped(i24(a) * i24(b)); }));
  t.add_vector("v_mul_hi_u32_u24",
               lane_by_lane([](u32 a, u32 b) { return high_word(u64{u24(a)} * u24(b)); }));
  t.add_vector("v_mul_hi_i32_i24",
               lane_by_lane([](u32 a, u32 b) { return wrapped(i24(a) * i24(b) >> 32); }));
  t.add_vector("v_mad_u32_u24",
               lanewise([](u32 a, u32 b, u32 c) { return (u24(a) * u24(b)) + c; }));
  t.add_vector("v_mad_i32_i24",
               lanewise([](u32 a, u32 b, u32 c) { return wrapped(i24(a) * i24(b)) + c; }));
  t.add_vector("v_mul_u64", lanewise([](u64 a, u64 b) { return a * b; }));
  t.add_vector("v_mad_nc_u64_u32", lanewise([](u32 a, u32 b, u64 c) { return (u64{a} * b) + c; }));
  t.add_vector("v_mad_nc_i64_i32", lanewise([](i32 a, i32 b, i64 c) {
                 return static_cast<u64>(i64{a} * b) + static_cast<u64>(c);
               }));
  t.add_vector("v_mad_u64_u32 v_mad_co_u64_u32", lanewise([](u32 a, u32 b, u64 c) {
                 const u64 sum = (u64{a} * b) + c;
                 return WithCarry<u64>{sum, sum < c};
               }));
  // The carry is bit 64 of the exact sum, and so its sign.
  t.add_vector("v_mad_i64_i32 v_mad_co_i64_i32", lanewise([](i32 a, i32 b, i64 c) {
                 return WithCarry<u64>{static_cast<u64>(i64{a} * b) + static_cast<u64>(c),
                                       c < -(i64{a} * b)};
               }));

  add_dot<16>(t, "v_dot2", "16");
  add_dot<8>(t, "v_dot4", "8");
  add_dot<4>(t, "v_dot8", "4");
}

template <class Narrow, class T, class Wide>
void add_extrema(Table& t, std::string_view sign, Type half) {
  const auto add = [&](std::string_view stem, const LaneOperation& operation) {
    t.add_vector(concat({"v_", stem, "_", sign, "32"}), operation);
    t.add_vector(concat({"v_", stem, "_", sign, "16"}), operation.as(half));
    t.add_packed(concat({"v_pk_", stem, "_", sign, "16"}), operation.as(half));
  };
  using std::max, std::min;
  add("min", lanewise([](T a, T b) { return min(a, b); }));
  add("max", lanewise([](T a, T b) { return max(a, b); }));
  add("min3", lanewise([](T a, T b, T c) { return min(min(a, b), c); }));
  add("max3", lanewise([](T a, T b, T c) { return max(max(a, b), c); }));
  add("med3", lanewise([](T a, T b, T c) { return max(min(a, b), min(max(a, b), c)); }));
  add("minmax", lane_by_lane([](T a, T b, T c) { return max(min(a, b), c); }));
  add("maxmin", lane_by_lane([](T a, T b, T c) { return min(max(a, b), c); }));
  // The sum saturates, so `clamp` adds nothing.
  const auto of_sum = [&](std::string_view stem, std::string_view bits) {
    return concat({stem, sign, bits, " ", stem, sign, bits, ":clamp"});
  };
  t.add_vector(of_sum("v_add_min_", "32"),
               lane_by_lane([](T a, T b, T c) { return min(saturate<T>(i64{a} + b), c); }));
  t.add_vector(of_sum("v_add_max_", "32"),
               lane_by_lane([](T a, T b, T c) { return max(saturate<T>(i64{a} + b), c); }));
  t.add_packed(of_sum("v_pk_add_min_", "16"), lane_by_lane([](T a, T b, T c) {
                                                return min(T{saturate<Narrow>(a + b)}, c);
                                              }).as(half));
  t.add_packed(of_sum("v_pk_add_max_", "16"), lane_by_lane([](T a, T b, T c) {
                                                return max(T{saturate<Narrow>(a + b)}, c);
                                              }).as(half));
  t.add_vector(concat({"v_min_", sign, "64"}),
               lane_by_lane([](Wide a, Wide b) { return min(a, b); }));
  t.add_vector(concat({"v_max_", sign, "64"}),
               lane_by_lane([](Wide a, Wide b) { return max(a, b); }));
}

void add_shifts(Table& t) {
  t.add_vector("v_lshlrev_b32", lanewise([](u32 n, u32 a) { return a << (n & 31); }));
  t.add_vector("v_lshrrev_b32", lanewise([](u32 n, u32 a) { return a >> (n & 31); }));
  t.add_vector("v_ashrrev_i32", lanewise([](u32 n, i32 a) { return a >> (n & 31); }));
  t.add_vector("v_lshlrev_b64", lanewise([](u32 n, u64 a) { return a << (n & 63); }));
  t.add_vector("v_lshrrev_b64", lanewise([](u32 n, u64 a) { return a >> (n & 63); }));
  t.add_vector("v_ashrrev_i64", lanewise([](u32 n, i64 a) { return a >> (n & 63); }));
  const auto add_16 = [&](std::string_view name, const LaneOperation& operation) {
    t.add_vector(concat({"v_", name}), operation);
    t.add_packed(concat({"v_pk_", name}), operation);
  };
  const LaneOperation right = lanewise([](u32 n, i32 a) { return a >> (n & 15); });
  add_16("lshlrev_b16", lanewise([](u32 n, u32 a) { return a << (n & 15); }).as(Type::uint16));
  add_16("lshrrev_b16", right.as(Type::uint16));
  add_16("ashrrev_i16", right.as(Type::int16));
  t.add_vector("v_alignbit_b32",
               lanewise([](u32 a, u32 b, u32 n) { return low_word(join(b, a) >> (n & 31)); }));
  t.add_vector("v_alignbyte_b32", lane_by_lane([](u32 a, u32 b, u32 n) {
                 return low_word(join(b, a) >> (8 * (n & 3)));
               }));
  t.add_vector("v_ashr_pk_i8_i32", lane_by_lane([](i32 a, i32 b, u32 n) {
                                     return (saturate<i8>(a >> (n & 31)) & 0xff) |
                                            saturate<i8>(b >> (n & 31)) << 8;
                                   })
                                       .typed(Type::uint16, {})
                                       .keeping_half());
  t.add_vector("v_ashr_pk_u8_i32", lane_by_lane([](i32 a, i32 b, u32 n) {
                                     return saturate<u8>(a >> (n & 31)) |
                                            saturate<u8>(b >> (n & 31)) << 8;
                                   })
                                       .typed(Type::uint16, {})
                                       .keeping_half());
}

void add_bit_operations(Table& t) {
  const auto add_both = [&](std::string_view stem, const LaneOperation& operation) {
    t.add_vector(concat({stem, "_b32"}), operation);
    t.add_vector(concat({stem, "_b16"}), operation.as(Type::uint16));
  };
  add_both("v_and", lanewise([](u32 a, u32 b) { return a & b; }));
  add_both("v_or", lanewise([](u32 a, u32 b) { return a | b; }));
  add_both("v_xor", lanewise([](u32 a, u32 b) { return a ^ b; }));
  add_both("v_not", lanewise([](u32 a) { return ~a; }));
  add_both("v_bitop3", with_immediate(lanewise([](u32 a, u32 b, u32 c, u32 table) {
                                        return bit_function(a, b, c, table);
                                      }),
                                      "bitop3"));
  t.add_vector(
      "v_bitop2_b32",
      with_immediate(lanewise([](u32 a, u32 b, u32 table) { return bit_function(a, b, 0, table); }),
                     "bitop3"));
  t.add_vector("v_prng_b32", lane_by_lane([](u32 a) { return next_random(a); }));
  t.add_vector("v_xnor_b32", lanewise([](u32 a, u32 b) { return ~(a ^ b); }));
  t.add_vector("v_or3_b32", lanewise([](u32 a, u32 b, u32 c) { return a | b | c; }));
  t.add_vector("v_xor3_b32", lanewise([](u32 a, u32 b, u32 c) { return a ^ b ^ c; }));
  t.add_vector("v_and_or_b32", lanewise([](u32 a, u32 b, u32 c) { return (a & b) | c; }));
  t.add_vector("v_lshl_or_b32", lanewise([](u32 a, u32 n, u32 c) { return a << (n & 31) | c; }));
  t.add_vector("v_bfi_b32",
               lanewise([](u32 mask, u32 a, u32 b) { return (mask & a) | (~mask & b); }));
  t.add_vector("v_bfm_b32",
               lane_by_lane([](u32 n, u32 at) { return ((1U << (n & 31)) - 1) << (at & 31); }));
  t.add_vector("v_bfe_u32",
               lanewise([](u32 a, u32 at, u32 n) { return extract_bits(a, at & 31, n & 31); }));
  t.add_vector("v_bfe_i32",
               lanewise([](i32 a, u32 at, u32 n) { return extract_bits(a, at & 31, n & 31); }));
  t.add_vector("v_bfrev_b32", lane_by_lane([](u32 a) { return reverse_bits(a); }));
  t.add_vector("v_bcnt_u32_b32",
               lanewise([](u32 a, u32 b) { return static_cast<u32>(std::popcount(a)) + b; }));
  t.add_vector("v_ffbh_u32 v_clz_i32_u32", lane_by_lane([](u32 a) { return leading_zeros(a); }));
  t.add_vector("v_ffbl_b32 v_ctz_i32_b32", lane_by_lane([](u32 a) { return trailing_zeros(a); }));
  t.add_vector("v_ffbh_i32 v_cls_i32", lane_by_lane([](i32 a) { return leading_sign_bits(a); }));
  t.add_vector("v_perm_b32", lanewise([](u32 a, u32 b, u32 selectors) {
                 u32 result = 0;
                 for (u32 at = 0; at < 32; at += 8) {
                   result |= permuted_byte(join(b, a), selectors >> at & 0xff) << at;
                 }
                 return result;
               }));
}

}  // namespace

void add_vector_integer(Table& table) {
  add_moves(table);
  add_sums(table);
  add_products(table);
  add_extrema<u16, u32, u64>(table, "u", Type::uint16);
  add_extrema<i16, i32, i64>(table, "i", Type::int16);
  add_shifts(table);
  add_bit_operations(table);
}

}  // namespace andesite::detail::sim
