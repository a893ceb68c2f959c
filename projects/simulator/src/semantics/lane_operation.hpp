// A vector operation, written as a function of one lane's values.
//
// Its loop over lanes comes from that function's signature. Loops see only 32- and 64-bit values:
// narrower operands are widened before, and narrowed after, by vector_step.cpp, which also
// applies the float mode. A function that needs the mode itself takes a `FloatMode` last.
#pragma once

#include <initializer_list>
#include <type_traits>
#include <utility>

#include "core/host_cpu.hpp"
#include "core/wave.hpp"
#include "semantics/float_mode.hpp"

namespace andesite::detail::sim {

/// A result that comes with a bit for a lane mask.
template <class T>
struct WithCarry {
  T value;
  bool carry;
};

inline constexpr unsigned max_sources = 4;

/// A 64-bit operand takes two rows. A bit is a row of 0 or ~0.
struct LaneRows {
  Row* result = nullptr;
  Row* carry = nullptr;
  std::array<const Row*, max_sources> sources{};
  FloatMode mode;
};

/// The row of `Wave::temporary` that takes the carries.
inline constexpr unsigned carry_row = 14;

/// Its arguments fit in host registers, so a caller can jump to it.
using LaneLoop = void (*)(Wave& wave, Row* result, const Row* a, const Row* b, const Row* c,
                          const Row* d);

struct LaneOperation {
  LaneLoop loop = nullptr;
  Type result = Type::b32;
  bool has_carry = false;
  unsigned arity = 0;
  std::array<Type, max_sources> sources{};
  /// If set, the last source is the value of this modifier.
  const char* immediate = nullptr;
  /// If not f32, `op_sel_hi` turns each source into this type.
  Type mixed = Type::f32;
  bool writes_high_half = false;
  /// On gfx9, the oldest 16-bit instructions clear the other half of their result's register.
  bool keeps_half_on_gfx9 = false;
  /// The bits of MODE that its sources and result do not heed.
  u32 ignored_mode = 0;

  /// The same loop with other types in the registers: first the result, then the sources.
  [[nodiscard]] LaneOperation typed(Type new_result, std::initializer_list<Type> new_sources) const;
  /// The same loop with `type` in place of every 32-bit operand.
  [[nodiscard]] LaneOperation as(Type type) const;
  [[nodiscard]] LaneOperation keeping_half(bool keeps = true) const;
  [[nodiscard]] LaneOperation ignoring(u32 mode_bits) const;
};

namespace lane_loop {

template <class T>
constexpr Type type_of() {
  if constexpr (std::is_same_v<T, bool>) return Type::bit;
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 8 ? Type::f64 : Type::f32;
  if constexpr (sizeof(T) == 8) return std::is_signed_v<T> ? Type::int64 : Type::uint64;
  return Type::b32;
}

template <class T>
T load(const Row* rows, std::size_t lane) {
  if constexpr (std::is_same_v<T, bool>) {
    return rows[0][lane] != 0;
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(join(rows[0][lane], rows[1][lane]));
  } else {
    return std::bit_cast<T>(rows[0][lane]);
  }
}

template <class T, std::size_t Index>
T argument(const LaneRows& rows, std::size_t lane) {
  if constexpr (std::is_same_v<T, FloatMode>) {
    return rows.mode;
  } else {
    return load<T>(rows.sources[Index], lane);
  }
}

template <class T>
void store(Row* rows, std::size_t lane, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    rows[0][lane] = value ? ~0U : 0;
  } else if constexpr (sizeof(T) == 8) {
    rows[0][lane] = low_word(std::bit_cast<u64>(value));
    rows[1][lane] = high_word(std::bit_cast<u64>(value));
  } else {
    rows[0][lane] = std::bit_cast<u32>(value);
  }
}

template <class T>
struct Returned {
  using Value = T;
};

template <class T>
struct Returned<WithCarry<T>> {
  using Value = T;
};

template <class Function, class Result, class... Sources>
struct Loop {
  using Value = typename Returned<Result>::Value;
  static constexpr bool has_carry = !std::is_same_v<Value, Result>;

  static void run(Wave& wave, Row* result, const Row* a, const Row* b, const Row* c, const Row* d) {
    over({result, &wave.temporary[carry_row], {a, b, c, d}, {wave.sgpr[slot::mode]}}, wave.lanes,
         std::index_sequence_for<Sources...>{});
  }

  template <std::size_t... Index>
  static void over(const LaneRows rows, unsigned lanes, std::index_sequence<Index...> /*tag*/) {
    for_all_lanes(lanes, [&](std::size_t lane) {
      const Result result = Function{}(argument<Sources, Index>(rows, lane)...);
      if constexpr (has_carry) {
        store(rows.result, lane, result.value);
        store(rows.carry, lane, result.carry);
      } else {
        store(rows.result, lane, result);
      }
    });
  }
};

template <bool Wide, class Function, class Result, class... Sources>
LaneOperation describe(Result (Function::* /*call*/)(Sources...) const) {
  using Made = Loop<Function, Result, Sources...>;
  LaneOperation operation{.result = type_of<typename Made::Value>(),
                          .has_carry = Made::has_carry,
                          .arity = (unsigned{!std::is_same_v<Sources, FloatMode>} + ...),
                          .sources = {type_of<Sources>()...}};
  if constexpr (Wide) {
    operation.loop = Clones<&Made::run>::best();
  } else {
    operation.loop = &Made::run;
  }
  return operation;
}

}  // namespace lane_loop

/// The operation that applies a lambda without captures to every lane.
template <class Function>
LaneOperation lanewise(Function /*function*/) {
  return lane_loop::describe<true>(&Function::operator());
}

/// The same without a second copy for wide host vectors, where that would gain little.
template <class Function>
LaneOperation lane_by_lane(Function /*function*/) {
  return lane_loop::describe<false>(&Function::operator());
}

}  // namespace andesite::detail::sim
