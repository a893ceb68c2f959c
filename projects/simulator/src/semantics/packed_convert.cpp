// The conversions that scale, round stochastically or take many elements at once.
//
// Their names say what they do: v_cvt_[scale_|scalef32_][sr_][pkCOUNT_]TO_FROM. The operands are
// the result, one source or two whose elements alternate, the seed, and the scale.
#include <cmath>

#include "semantics/dpp.hpp"
#include "semantics/narrow_floats.hpp"
#include "semantics/table.hpp"
#include "semantics/tuples.hpp"

namespace andesite::detail::sim {
namespace {

struct Element {
  std::string_view name;
  const FloatFormat* format;
  Type type = Type::b32;
};

constexpr auto wide_elements = std::to_array<Element>(
    {{"f32", &e8m23, Type::f32}, {"f16", &e5m10, Type::f16}, {"bf16", &e8m7, Type::bf16}});
constexpr auto narrow_elements = std::to_array<Element>(
    {{"fp8", &e4m3}, {"bf8", &e5m2}, {"fp6", &e2m3}, {"bf6", &e3m2}, {"fp4", &e2m1}});

enum class Scale : u8 {
  none,
  of_float,  ///< The exponent of an f32.
  shared,    ///< A byte that `scale_sel` chooses, perhaps from the other half of the wave.
};

struct Form {
  std::string_view prefix;
  unsigned count;
  Scale scale = Scale::none;
  bool stochastic = false;
};

/// On gfx1250, `clamp` turns fp8 into a format without a sign.
const FloatFormat* format_of(const Element& element, Assembly& assembly) {
  if (assembly.isa().fnuz_fp8 && element.format == &e4m3) return &e4m3_fnuz;
  if (assembly.isa().fnuz_fp8 && element.format == &e5m2) return &e5m2_fnuz;
  const bool may_differ =
      element.format == &e4m3 && assembly.isa().generation == Generation::gfx1250;
  return may_differ && assembly.flag("clamp") ? &e5m3 : element.format;
}

/// Where the lanes of each half of the wave find a shared scale.
struct ScalePlace {
  unsigned first_lane = 0;
  std::array<unsigned, 2> byte{};
};

ScalePlace shared_scale(unsigned selector, unsigned element_bits) {
  const unsigned first_lane = 16 * (selector & 1);
  const unsigned first = (selector & 2) + (selector >> 2 & 1);
  if (selector >= 8) unsupported("this scale_sel");
  if (element_bits == 8) return {first_lane, {first, first}};
  if (selector < 4) return {first_lane, {first, first + 1}};
  return {first_lane, {selector >> 1 & 1, 2 + (selector >> 1 & 1)}};
}

class Conversion {
 public:
  Conversion(Assembly& assembly, const Form& form, const Element& to, const Element& from)
      : form_(form),
        to_(format_of(to, assembly)),
        from_(format_of(from, assembly)),
        from_type_(from.type),
        result_(assembly, 0),
        dpp_(bind_dpp(assembly)) {
    unsigned end = assembly.operand_count();
    if (form.scale != Scale::none) scale_.emplace(assembly, --end, Type::f32);
    if (form.stochastic) seed_.emplace(assembly, --end);
    if (form.scale == Scale::shared) {
      place_ = shared_scale(static_cast<unsigned>(assembly.number("scale_sel").value_or(0)),
                            from_->bits);
    }

    // An operand of one or two bytes is a part of its register.
    const std::vector<unsigned> op_sel = assembly.list("op_sel");
    const auto selects = [&](std::size_t i) { return i < op_sel.size() ? op_sel[i] : 0; };
    const auto byte_at = [&](unsigned first) {
      if (assembly.isa().generation == Generation::gfx9) {
        return 8 * (selects(first) + (2 * selects(first + 1)));
      }
      return 8 * static_cast<unsigned>(assembly.number("byte_sel").value_or(0));
    };
    const auto half_at = [&](unsigned position, std::size_t i) {
      return assembly.operand(position).is_high_half() || selects(i) != 0 ? 16U : 0U;
    };
    const unsigned result_bits = form.count * to_->bits;
    if (result_bits == 8) result_offset_ = byte_at(2);
    if (result_bits == 16) result_offset_ = half_at(0, op_sel.size() - 1);
    for (unsigned position = 1; position < end; ++position) {
      const unsigned bits = form.count * from_->bits / (end - 1);
      const Operand& operand = assembly.operand(position);
      const unsigned offset = bits == 16 ? half_at(position, position - 1) : 0;
      if ((operand.negate || operand.absolute) && bits != from_->bits) {
        unsupported("neg or abs of several elements");
      }
      sources_.push_back({TupleOperand(assembly, position, from.type),
                          bits == 8 ? byte_at(0) : offset, operand.absolute, operand.negate});
    }
  }

  void operator()(Wave& wave) const {
    const u64 exec = wave.exec();
    // Permuting the numbers of the lanes shows which one each reads. Zero stands for none.
    Row first_lanes{};
    for (unsigned lane = 0; lane < wave.lanes; ++lane) first_lanes[lane] = lane + 1;
    const Row own_lanes = first_lanes;
    const u64 writing = dpp_ ? dpp_->apply(&first_lanes, &own_lanes, 1, exec) : exec;
    result_.update(wave, writing, [&](Tuple& result, unsigned lane) {
      const u32 first = first_lanes[lane];
      convert(wave, lane, result,
              {first == 0 ? Tuple{} : sources_.front().tuple.read(wave, first - 1),
               sources_.size() == 1 ? Tuple{} : sources_.back().tuple.read(wave, lane)});
    });
  }

 private:
  struct Source {
    TupleOperand tuple;
    unsigned offset;
    bool absolute;
    bool negate;
  };

  /// Widening multiplies by the scale, and narrowing divides.
  [[nodiscard]] double factor(const Wave& wave, unsigned lane) const {
    if (!scale_) return 1;
    const u32 exponent = form_.scale == Scale::of_float
                             ? scale_->read(wave, lane).get(23, 8)
                             : scale_->read(wave, place_.first_lane + (lane % 16))
                                   .get(8 * place_.byte[lane / 16], 8);
    const int power = static_cast<int>(exponent) - 127;
    return exponent == 0xff ? NAN : std::ldexp(1.0, to_->bits > from_->bits ? power : -power);
  }

  void convert(const Wave& wave, unsigned lane, Tuple& result,
               const std::array<Tuple, 2>& data) const {
    const FloatMode mode{wave.sgpr[slot::mode]};
    const double scale = factor(wave, lane);
    Narrowing narrowing{.rounding = seed_ ? Rounding::stochastic : Rounding::nearest_even,
                        .saturates = to_->bits < 32 && mode.has(FloatMode::fp16_overflow),
                        .random = seed_ ? seed_->read(wave, lane).get(0, 32) : 0};
    const auto ways = static_cast<unsigned>(sources_.size());
    for (unsigned i = 0; i < form_.count; ++i) {
      const Source& source = sources_[i % ways];
      u32 code = data[i % ways].get(source.offset + (i / ways * from_->bits), from_->bits);
      if (mode.flushes_input(from_type_) && (code & (from_->largest + 1)) == 0) {
        code &= from_->sign_bit();
      }
      if (source.absolute) code &= ~from_->sign_bit();
      if (source.negate) code ^= from_->sign_bit();
      result.set(result_offset_ + (i * to_->bits), to_->bits,
                 encode(scale * decode(code, *from_), *to_, narrowing));
      narrowing.random = next_random(narrowing.random);
    }
  }

  Form form_;
  const FloatFormat* to_;
  const FloatFormat* from_;
  Type from_type_;
  TupleOperand result_;
  unsigned result_offset_ = 0;
  std::vector<Source> sources_;
  std::optional<TupleOperand> seed_;
  std::optional<TupleOperand> scale_;
  ScalePlace place_;
  std::optional<Dpp> dpp_;
};

void add(Table& table, const Form& form, const Element& to, const Element& from) {
  table.add(concat({"v_cvt_", form.prefix, to.name, "_", from.name}),
            [&form, &to, &from](Assembly& assembly) {
              return instruction(Conversion(assembly, form, to, from));
            });
}

constexpr Form single{"", 1};
constexpr Form pair{"pk_", 2};
constexpr Form stochastic{"sr_", 1, Scale::none, true};
constexpr Form stochastic_pair{"sr_pk_", 2, Scale::none, true};

constexpr auto scaled_widenings = std::to_array<Form>({
    {"scalef32_", 1, Scale::of_float},
    {"scalef32_pk_", 2, Scale::of_float},
    {"scalef32_pk32_", 32, Scale::of_float},
    {"scale_pk8_", 8, Scale::shared},
    {"scale_pk16_", 16, Scale::shared},
});

constexpr auto scaled_narrowings = std::to_array<Form>({
    {"scalef32_pk_", 2, Scale::of_float},
    {"scalef32_pk8_", 8, Scale::of_float},
    {"scalef32_pk16_", 16, Scale::of_float},
    {"scalef32_pk32_", 32, Scale::of_float},
    {"scalef32_2xpk16_", 32, Scale::of_float},
    {"scalef32_sr_", 1, Scale::of_float, true},
    {"scalef32_sr_pk_", 2, Scale::of_float, true},
    {"scalef32_sr_pk8_", 8, Scale::of_float, true},
    {"scalef32_sr_pk16_", 16, Scale::of_float, true},
    {"scalef32_sr_pk32_", 32, Scale::of_float, true},
});

}  // namespace

void add_packed_convert(Table& table) {
  const auto& [f32, f16, bf16] = wide_elements;
  for (const Element& narrow : narrow_elements) {
    for (const Element& wide : wide_elements) {
      for (const Form& form : scaled_widenings) add(table, form, wide, narrow);
      for (const Form& form : scaled_narrowings) add(table, form, narrow, wide);
      add(table, stochastic, narrow, wide);
    }
    add(table, single, f16, narrow);
    add(table, pair, f16, narrow);
    add(table, pair, narrow, f16);
  }
  for (const Element* const half : {&f16, &bf16}) {
    add(table, stochastic, *half, f32);
    add(table, stochastic_pair, *half, f32);
  }
}

}  // namespace andesite::detail::sim
