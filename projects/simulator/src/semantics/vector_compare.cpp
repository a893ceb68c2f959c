// Vector comparisons, which give a lane mask.
#include <functional>

#include "semantics/numbers.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

void add(Table& table, std::string_view name, std::string_view type,
         const LaneOperation& operation) {
  table.add_vector(concat({"v_cmp_", name, type, " v_cmpx_", name, type}), operation);
}

template <class Compare>
void add_integer(Table& table, std::string_view name) {
  const LaneOperation with_sign = lanewise([](i32 a, i32 b) { return Compare{}(a, b); });
  const LaneOperation without = lanewise([](u32 a, u32 b) { return Compare{}(a, b); });
  add(table, name, "_i16", with_sign.as(Type::int16));
  add(table, name, "_u16", without.as(Type::uint16));
  add(table, name, "_i32", with_sign);
  add(table, name, "_u32", without);
  add(table, name, "_i64", lanewise([](i64 a, i64 b) { return Compare{}(a, b); }));
  add(table, name, "_u64", lanewise([](u64 a, u64 b) { return Compare{}(a, b); }));
}

void add_constant(Table& table, std::string_view name, const LaneOperation& operation) {
  for_each_name("_f16 _i16 _u16 _f32 _i32 _u32 _f64 _i64 _u64", [&](const std::string& type) {
    const Type narrow = type.ends_with("16") ? Type::uint16 : Type::b32;
    add(table, name, type, operation.as(type.ends_with("64") ? Type::uint64 : narrow));
  });
}

/// Whether the class of a float is in `mask`, whose bits are: signalling and quiet NaN; negative
/// infinity, normal, subnormal and zero; and the same four, positive and in reverse.
template <unsigned Width, unsigned MantissaBits>
bool is_in_class(u64 bits, u32 mask) {
  const u64 magnitude = bits & low_bits(Width - 1);
  const u64 infinity = low_bits(Width - 1) & ~low_bits(MantissaBits);
  if (magnitude > infinity) return has_bit(mask, has_bit(bits, MantissaBits - 1) ? 1 : 0);
  const unsigned rank = static_cast<unsigned>(magnitude != 0) +
                        static_cast<unsigned>(magnitude > low_bits(MantissaBits)) +
                        static_cast<unsigned>(magnitude == infinity);
  return has_bit(mask, has_bit(bits, Width - 1) ? 5 - rank : 6 + rank);
}

}  // namespace

void add_vector_compare(Table& table) {
  add_integer<std::equal_to<>>(table, "eq");
  add_integer<std::not_equal_to<>>(table, "ne");
  add_integer<std::less<>>(table, "lt");
  add_integer<std::less_equal<>>(table, "le");
  add_integer<std::greater<>>(table, "gt");
  add_integer<std::greater_equal<>>(table, "ge");
  for_each_float_comparison([&]<class Compare>(std::string_view name, Compare) {
    const LaneOperation single = lanewise([](float a, float b) { return Compare{}(a, b); });
    add(table, name, "_f16", single.as(Type::f16));
    add(table, name, "_f32", single);
    add(table, name, "_f64", lane_by_lane([](double a, double b) { return Compare{}(a, b); }));
  });
  // These look at the bits, which widening or flushing would change.
  add(table, "class", "_f16",
      lane_by_lane([](u32 a, u32 mask) { return is_in_class<16, 10>(a, mask); }).as(Type::uint16));
  add(table, "class", "_f32", lane_by_lane([](float a, u32 mask) {
                                return is_in_class<32, 23>(bits_of(a), mask);
                              }).ignoring(FloatMode::all_subnormal_inputs));
  add(table, "class", "_f64", lane_by_lane([](double a, u32 mask) {
                                return is_in_class<64, 52>(bits_of(a), mask);
                              }).ignoring(FloatMode::all_subnormal_inputs));
  add_constant(table, "f", lane_by_lane([](u32, u32) { return false; }));
  for (const std::string_view name : {"t", "tru"}) {
    add_constant(table, name, lane_by_lane([](u32, u32) { return true; }));
  }
}

}  // namespace andesite::detail::sim
