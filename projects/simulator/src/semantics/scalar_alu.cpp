// Scalar arithmetic, each operation written as a function of SCC and its sources. One that needs
// the float mode takes a `FloatMode` last.
#include <functional>

#include "semantics/extrema.hpp"
#include "semantics/numbers.hpp"
#include "semantics/operands.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

using Scc = u32&;

/// An f16 operand or result.
struct Half {
  float value;
};

/// How an instruction's text lists its operands.
enum class Form : u8 {
  plain,
  updates,       ///< The destination is also the first source.
  short_signed,  ///< The last source is a signed 16-bit immediate.
  updates_by_short,
  exact,  ///< Plain, and its float result does not depend on how the mode rounds.
};

template <class T>
constexpr Type scalar_type = std::is_same_v<T, Half> ? Type::f16 : lane_loop::type_of<T>();

template <class T>
T read(const ScalarSource& source, const Wave& wave) {
  const FloatMode mode{wave.sgpr[slot::mode]};
  if constexpr (std::is_same_v<T, FloatMode>) {
    return mode;
  } else if constexpr (std::is_same_v<T, Half>) {
    return {flushed_input(from_f16(source.read32(wave)), Type::f16, mode)};
  } else if constexpr (std::is_same_v<T, float>) {
    return flushed_input(as_float(source.read32(wave)), Type::f32, mode);
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(source.read64(wave));
  } else {
    return std::bit_cast<T>(source.read32(wave));
  }
}

template <class T>
void write(Wave& wave, unsigned first, T value) {
  const FloatMode mode{wave.sgpr[slot::mode]};
  if constexpr (std::is_same_v<T, Half>) {
    wave.sgpr[first] = to_f16(value.value, mode);
  } else if constexpr (std::is_same_v<T, float>) {
    wave.sgpr[first] = bits_of(mode.flushes_output(Type::f32) ? flush_subnormal(value) : value);
  } else if constexpr (std::is_same_v<T, bool>) {
    wave.sgpr[slot::scc] = value;
  } else if constexpr (sizeof(T) == 8) {
    wave.write64(first, std::bit_cast<u64>(value));
  } else {
    wave.sgpr[first] = std::bit_cast<u32>(value);
  }
}

struct ScalarOperands {
  std::array<ScalarSource, 3> sources;
  unsigned destination = slot::discard;
};

/// All scalar operations are one type of instruction, which keeps this file quick to compile.
struct ScalarInstruction final : Instruction {
  ScalarOperands operands;
};

template <class Function, class Result, class... Sources>
struct ScalarOperation {
  static void run(Wave& wave, const Instruction& self) {
    over(wave, static_cast<const ScalarInstruction&>(self).operands,
         std::index_sequence_for<Sources...>{});
  }

  template <std::size_t... Index>
  static void over(Wave& wave, const ScalarOperands& operands,
                   std::index_sequence<Index...> /*tag*/) {
    write(wave, operands.destination,
          Function{}(wave.sgpr[slot::scc], read<Sources>(operands.sources[Index], wave)...));
  }
};

InstructionPtr rounding_as(Type type, InstructionPtr operation) {
  return instruction([type, operation = std::move(operation)](Wave& wave) {
    const HostRounding rounding(FloatMode{wave.sgpr[slot::mode]}.rounding(type));
    operation->execute(wave, *operation);
  });
}

void add_operation(Table& table, std::string_view names, Form form, Type result,
                   std::span<const Type> source_types, void (*run)(Wave&, const Instruction&)) {
  table.add(names,
            [=, types = std::vector(source_types.begin(), source_types.end())](Assembly& assembly) {
              const bool compares = result == Type::bit;
              const bool updates = form == Form::updates || form == Form::updates_by_short;
              const unsigned first = compares || updates ? 0 : 1;
              if (first + types.size() != assembly.operand_count()) unsupported("these operands");
              auto bound = std::make_unique<ScalarInstruction>();
              bound->execute = run;
              if (!compares) bound->operands.destination = assembly.scalar_destination(0);
              for (unsigned i = 0; i < types.size(); ++i) {
                bound->operands.sources[i] = scalar_source(assembly, first + i, types[i]);
              }
              if (form == Form::short_signed || form == Form::updates_by_short) {
                u64& constant = bound->operands.sources[types.size() - 1].constant;
                constant = static_cast<u32>(sign_extend(low_word(constant), 16));
              }
              const bool rounds = form != Form::exact && FloatMode::rounding_bits(result) != 0;
              return rounds ? rounding_as(result, std::move(bound))
                            : InstructionPtr(std::move(bound));
            });
}

template <class Function, class Result, class... Sources>
void add_call(Table& table, std::string_view names, Form form,
              Result (Function::* /*call*/)(Scc, Sources...) const) {
  static constexpr std::array types = {scalar_type<Sources>...};
  constexpr unsigned count = (unsigned{!std::is_same_v<Sources, FloatMode>} + ...);
  add_operation(table, names, form, scalar_type<Result>, {types.data(), count},
                &ScalarOperation<Function, Result, Sources...>::run);
}

/// A function that returns `bool` is a comparison, and sets SCC.
template <class Function>
void add(Table& table, std::string_view names, Function /*function*/, Form form = Form::plain) {
  add_call(table, names, form, &Function::operator());
}

/// Most operations set SCC to whether their result is nonzero.
template <class T>
T tested(Scc scc, T result) {
  scc = result != 0;
  return result;
}

u32 carried(Scc scc, u64 result) {
  scc = high_word(result) != 0;
  return low_word(result);
}

i32 overflowed(Scc scc, i64 result) {
  scc = result != static_cast<i32>(result);
  return static_cast<i32>(result);
}

template <class T>
T chosen(Scc scc, bool first, T a, T b) {
  scc = first;
  return first ? a : b;
}

/// Bit i says whether any of the four bits from 4i on is set.
u64 occupied_quads(u64 mask) {
  u64 quads = 0;
  for_each_lane(mask, [&](unsigned lane) { quads |= u64{1} << (lane / 4); });
  return quads;
}

u64 repeat_bits(u64 bits, unsigned times) {
  u64 repeated = 0;
  for_each_lane(bits, [&](unsigned bit) { repeated |= low_bits(times) << (bit * times); });
  return repeated;
}

void add_arithmetic(Table& t) {
  add(t, "s_add_u32 s_add_co_u32", [](Scc s, u32 a, u32 b) { return carried(s, u64{a} + b); });
  add(t, "s_sub_u32 s_sub_co_u32", [](Scc s, u32 a, u32 b) { return carried(s, u64{a} - b); });
  add(t, "s_addc_u32 s_add_co_ci_u32",
      [](Scc s, u32 a, u32 b) { return carried(s, u64{a} + b + s); });
  add(t, "s_subb_u32 s_sub_co_ci_u32",
      [](Scc s, u32 a, u32 b) { return carried(s, u64{a} - b - s); });
  const auto add_signed = [](Scc s, i32 a, i32 b) { return overflowed(s, i64{a} + b); };
  add(t, "s_add_i32 s_add_co_i32", add_signed);
  add(t, "s_addk_i32 s_addk_co_i32", add_signed, Form::updates_by_short);
  add(t, "s_sub_i32 s_sub_co_i32", [](Scc s, i32 a, i32 b) { return overflowed(s, i64{a} - b); });
  add(t, "s_add_nc_u64", [](Scc, u64 a, u64 b) { return a + b; });
  add(t, "s_sub_nc_u64", [](Scc, u64 a, u64 b) { return a - b; });
  add(t, "s_lshl1_add_u32", [](Scc s, u32 a, u32 b) { return carried(s, (u64{a} << 1) + b); });
  add(t, "s_lshl2_add_u32", [](Scc s, u32 a, u32 b) { return carried(s, (u64{a} << 2) + b); });
  add(t, "s_lshl3_add_u32", [](Scc s, u32 a, u32 b) { return carried(s, (u64{a} << 3) + b); });
  add(t, "s_lshl4_add_u32", [](Scc s, u32 a, u32 b) { return carried(s, (u64{a} << 4) + b); });
  const auto multiply = [](Scc, u32 a, u32 b) { return a * b; };
  add(t, "s_mul_i32", multiply);
  add(t, "s_mulk_i32", multiply, Form::updates_by_short);
  add(t, "s_mul_u64", [](Scc, u64 a, u64 b) { return a * b; });
  add(t, "s_mul_hi_u32", [](Scc, u32 a, u32 b) { return high_word(u64{a} * b); });
  add(t, "s_mul_hi_i32", [](Scc, i32 a, i32 b) { return static_cast<i32>(i64{a} * b >> 32); });
  add(t, "s_min_i32", [](Scc s, i32 a, i32 b) { return chosen(s, a < b, a, b); });
  add(t, "s_min_u32", [](Scc s, u32 a, u32 b) { return chosen(s, a < b, a, b); });
  add(t, "s_max_i32", [](Scc s, i32 a, i32 b) { return chosen(s, a > b, a, b); });
  add(t, "s_max_u32", [](Scc s, u32 a, u32 b) { return chosen(s, a > b, a, b); });
  add(t, "s_abs_i32", [](Scc s, u32 a) { return tested(s, has_bit(a, 31) ? 0 - a : a); });
  add(t, "s_absdiff_i32",
      [](Scc s, u32 a, u32 b) { return tested(s, has_bit(a - b, 31) ? b - a : a - b); });
  add(t, "s_sext_i32_i8", [](Scc, u32 a) { return sign_extend(a, 8); });
  add(t, "s_sext_i32_i16", [](Scc, u32 a) { return sign_extend(a, 16); });
  add(t, "s_movk_i32", [](Scc, u32 a) { return a; }, Form::short_signed);
  add(t, "s_cmovk_i32", [](Scc s, u32 a, u32 b) { return s != 0 ? b : a; }, Form::updates_by_short);
  add(t, "s_pack_ll_b32_b16", [](Scc, u32 a, u32 b) { return (a & 0xffff) | b << 16; });
  add(t, "s_pack_lh_b32_b16", [](Scc, u32 a, u32 b) { return (a & 0xffff) | (b & 0xffff'0000); });
  add(t, "s_pack_hl_b32_b16", [](Scc, u32 a, u32 b) { return a >> 16 | b << 16; });
  add(t, "s_pack_hh_b32_b16", [](Scc, u32 a, u32 b) { return a >> 16 | (b & 0xffff'0000); });
  add(t, "s_brev_b32", [](Scc, u32 a) { return reverse_bits(a); });
  add(t, "s_brev_b64",
      [](Scc, u64 a) { return join(reverse_bits(high_word(a)), reverse_bits(low_word(a))); });
  add(t, "s_bitreplicate_b64_b32", [](Scc, u32 a) { return repeat_bits(a, 2); });
  add(t, "s_flbit_i32 s_cls_i32", [](Scc, i32 a) { return leading_sign_bits(a); });
  add(t, "s_flbit_i32_i64 s_cls_i32_i64", [](Scc, i64 a) { return leading_sign_bits(a); });
}

/// `s_and_saveexec_b64` and its kin: EXEC becomes `combine(source, EXEC)`.
template <class T>
Binder exec_operation(T (*combine)(T, T), bool saves_old) {
  return [=](Assembly& assembly) {
    return instruction([=, to = assembly.scalar_destination(0),
                        source = scalar_source(assembly, 1, scalar_type<T>)](Wave& wave) {
      const T old = read<T>({.first = slot::exec}, wave);
      const T exec = tested(wave.sgpr[slot::scc], combine(read<T>(source, wave), old));
      write(wave, to, saves_old ? old : exec);
      write(wave, slot::exec, exec);
    });
  };
}

/// The operations that exist for 32 and for 64 bits.
template <class T>
void add_bitwise(Table& t) {
  using Signed = std::make_signed_t<T>;
  constexpr u32 last = (8 * sizeof(T)) - 1;
  const auto sized = [](std::initializer_list<std::string_view> stems,
                        std::string_view middle = "") {
    std::string names;
    for (const std::string_view stem : stems) {
      names += concat({names.empty() ? "" : " ", stem, middle, last == 31 ? "32" : "64"});
    }
    return names;
  };
  const auto logic = [&]<class Combine>(std::initializer_list<std::string_view> stems, Combine) {
    add(t, sized(stems, "_b"), [](Scc s, T a, T b) { return tested(s, Combine{}(a, b)); });
    t.add(sized(stems, "_saveexec_b"), exec_operation<T>(Combine{}, true));
  };
  logic({"s_and"}, [](T a, T b) { return a & b; });
  logic({"s_or"}, [](T a, T b) { return a | b; });
  logic({"s_xor"}, [](T a, T b) { return a ^ b; });
  logic({"s_nand"}, [](T a, T b) { return ~(a & b); });
  logic({"s_nor"}, [](T a, T b) { return ~(a | b); });
  logic({"s_xnor"}, [](T a, T b) { return ~(a ^ b); });
  const auto and_not_second = [](T a, T b) { return a & ~b; };
  const auto and_not_first = [](T a, T b) { return ~a & b; };
  logic({"s_andn2", "s_and_not1"}, and_not_second);
  logic({"s_orn2", "s_or_not1"}, [](T a, T b) { return a | ~b; });
  t.add(sized({"s_andn1", "s_and_not0"}, "_saveexec_b"), exec_operation<T>(and_not_first, true));
  t.add(sized({"s_orn1", "s_or_not0"}, "_saveexec_b"),
        exec_operation<T>([](T a, T b) { return ~a | b; }, true));
  t.add(sized({"s_andn1", "s_and_not0"}, "_wrexec_b"), exec_operation<T>(and_not_first, false));
  t.add(sized({"s_andn2", "s_and_not1"}, "_wrexec_b"), exec_operation<T>(and_not_second, false));

  add(t, sized({"s_mov_b"}), [](Scc, T a) { return a; });
  add(t, sized({"s_cmov_b"}), [](Scc s, T a, T b) { return s != 0 ? b : a; }, Form::updates);
  add(t, sized({"s_cselect_b"}), [](Scc s, T a, T b) { return s != 0 ? a : b; });
  add(t, sized({"s_not_b"}), [](Scc s, T a) { return tested(s, ~a); });
  add(t, sized({"s_quadmask_b"}),
      [](Scc s, T a) { return tested(s, static_cast<T>(occupied_quads(a))); });
  add(t, sized({"s_wqm_b"}),
      [](Scc s, T a) { return tested(s, static_cast<T>(repeat_bits(occupied_quads(a), 4))); });
  add(t, sized({"s_lshl_b"}), [](Scc s, T a, u32 n) { return tested(s, a << (n & last)); });
  add(t, sized({"s_lshr_b"}), [](Scc s, T a, u32 n) { return tested(s, a >> (n & last)); });
  add(t, sized({"s_ashr_i"}), [](Scc s, Signed a, u32 n) { return tested(s, a >> (n & last)); });
  add(t, sized({"s_bfm_b"}),
      [](Scc, u32 n, u32 at) { return ((T{1} << (n & last)) - 1) << (at & last); });
  add(t, sized({"s_bfe_u"}),
      [](Scc s, T a, u32 f) { return tested(s, extract_bits(a, f & last, f >> 16 & 127)); });
  add(t, sized({"s_bfe_i"}),
      [](Scc s, Signed a, u32 f) { return tested(s, extract_bits(a, f & last, f >> 16 & 127)); });
  add(t, sized({"s_bcnt0_i32_b"}), [](Scc s, T a) { return tested(s, std::popcount(~a)); });
  add(t, sized({"s_bcnt1_i32_b"}), [](Scc s, T a) { return tested(s, std::popcount(a)); });
  add(t, sized({"s_ff0_i32_b"}), [](Scc, T a) { return trailing_zeros(~a); });
  add(t, sized({"s_ff1_i32_b", "s_ctz_i32_b"}), [](Scc, T a) { return trailing_zeros(a); });
  add(t, sized({"s_flbit_i32_b", "s_clz_i32_u"}), [](Scc, T a) { return leading_zeros(a); });
  add(
      t, sized({"s_bitset0_b"}), [](Scc, T a, u32 n) { return a & ~(T{1} << (n & last)); },
      Form::updates);
  add(
      t, sized({"s_bitset1_b"}), [](Scc, T a, u32 n) { return a | T{1} << (n & last); },
      Form::updates);
  add(t, sized({"s_bitcmp0_b"}), [](Scc, T a, u32 n) { return !has_bit(a, n & last); });
  add(t, sized({"s_bitcmp1_b"}), [](Scc, T a, u32 n) { return has_bit(a, n & last); });
}

template <class Compare>
void add_integer_comparison(Table& t, std::string_view name) {
  const auto with_sign = [](Scc, i32 a, i32 b) { return Compare{}(a, b); };
  const auto without = [](Scc, u32 a, u32 b) { return Compare{}(a, b); };
  add(t, concat({"s_cmp_", name, "_i32"}), with_sign);
  add(t, concat({"s_cmpk_", name, "_i32"}), with_sign, Form::short_signed);
  add(t, concat({"s_cmp_", name, "_u32 s_cmpk_", name, "_u32"}), without);
}

void add_comparisons(Table& t) {
  add_integer_comparison<std::equal_to<>>(t, "eq");
  add_integer_comparison<std::not_equal_to<>>(t, "lg");
  add_integer_comparison<std::less<>>(t, "lt");
  add_integer_comparison<std::less_equal<>>(t, "le");
  add_integer_comparison<std::greater<>>(t, "gt");
  add_integer_comparison<std::greater_equal<>>(t, "ge");
  add(t, "s_cmp_eq_u64", [](Scc, u64 a, u64 b) { return a == b; });
  add(t, "s_cmp_lg_u64", [](Scc, u64 a, u64 b) { return a != b; });
  for_each_float_comparison([&]<class Compare>(std::string_view name, Compare) {
    add(t, concat({"s_cmp_", name, "_f32"}), [](Scc, float a, float b) { return Compare{}(a, b); });
    add(t, concat({"s_cmp_", name, "_f16"}),
        [](Scc, Half a, Half b) { return Compare{}(a.value, b.value); });
  });
}

template <class Function>
void add_unary_float(Table& t, std::string_view stem, Function /*function*/) {
  add(t, concat({stem, "_f32"}), [](Scc, float a) { return Function{}(a); }, Form::exact);
  add(
      t, concat({stem, "_f16"}), [](Scc, Half a) { return Half{Function{}(a.value)}; },
      Form::exact);
}

template <class Function>
void add_binary_float(Table& t, std::string_view stem, Function /*function*/) {
  add(t, concat({stem, "_f32"}), [](Scc, float a, float b) { return Function{}(a, b); });
  add(t, concat({stem, "_f16"}),
      [](Scc, Half a, Half b) { return Half{Function{}(a.value, b.value)}; });
}

template <class Choose>
void add_extremum(Table& t, std::string_view stem) {
  add(t, concat({stem, "_f32"}),
      [](Scc, float a, float b, FloatMode mode) { return Choose{}(a, b, mode); });
  add(t, concat({stem, "_f16"}),
      [](Scc, Half a, Half b, FloatMode mode) { return Half{Choose{}(a.value, b.value, mode)}; });
}

void add_float(Table& t) {
  add_binary_float(t, "s_add", std::plus{});
  add_binary_float(t, "s_sub", std::minus{});
  add_binary_float(t, "s_mul", std::multiplies{});
  add_extremum<OldMin>(t, "s_min");
  add_extremum<OldMax>(t, "s_max");
  add_extremum<MinNum>(t, "s_min_num");
  add_extremum<MaxNum>(t, "s_max_num");
  add_extremum<Minimum>(t, "s_minimum");
  add_extremum<Maximum>(t, "s_maximum");
  add_unary_float(t, "s_ceil", [](float a) { return std::ceil(a); });
  add_unary_float(t, "s_floor", [](float a) { return std::floor(a); });
  add_unary_float(t, "s_trunc", [](float a) { return std::trunc(a); });
  add_unary_float(t, "s_rndne", [](float a) { return std::nearbyint(a); });
  add(t, "s_fmaak_f32 s_fmamk_f32",
      [](Scc, float a, float b, float c) { return std::fma(a, b, c); });
  add(
      t, "s_fmac_f32", [](Scc, float c, float a, float b) { return std::fma(a, b, c); },
      Form::updates);
  add(
      t, "s_fmac_f16",
      [](Scc, Half c, Half a, Half b) { return Half{narrow_fma(a.value, b.value, c.value)}; },
      Form::updates);
  add(t, "s_cvt_f32_i32", [](Scc, i32 a) { return static_cast<float>(a); });
  add(t, "s_cvt_f32_u32", [](Scc, u32 a) { return static_cast<float>(a); });
  add(t, "s_cvt_i32_f32", [](Scc, float a) { return saturate<i32>(a); });
  add(t, "s_cvt_u32_f32", [](Scc, float a) { return saturate<u32>(a); });
  add(t, "s_cvt_f16_f32", [](Scc, float a) { return Half{a}; });
  add(t, "s_cvt_f32_f16", [](Scc, Half a) { return quieted(a.value); });
  add(t, "s_cvt_hi_f32_f16", [](Scc, u32 a, FloatMode mode) {
    return quieted(flushed_input(from_f16(a >> 16), Type::f16, mode));
  });
  add(t, "s_cvt_pk_rtz_f16_f32", [](Scc, float a, float b, FloatMode mode) {
    return to_f16_toward_zero(a, mode) | to_f16_toward_zero(b, mode) << 16;
  });
}

}  // namespace

void add_scalar_alu(Table& table) {
  add_arithmetic(table);
  add_bitwise<u32>(table);
  add_bitwise<u64>(table);
  add_comparisons(table);
  add_float(table);
}

}  // namespace andesite::detail::sim
