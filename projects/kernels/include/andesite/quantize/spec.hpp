// A quantizing kernel as a value. The output's type, the strides and what a factor covers are
// arguments of every one.
#pragma once

#include <cstdint>
#include <string_view>

#include "andesite/spec/field.hpp"
#include "andesite/spec/verdict.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::quantize {

struct Spec {
  static constexpr std::string_view operation = "quantize";

  DataType input = DataType::f16;

  friend constexpr bool operator==(const Spec&, const Spec&) = default;
};

template <class Visit>
constexpr void visit_fields(Spec& spec, Visit visit) {
  visit(Field{"in", "input", "type of the input"}, spec.input);
}

enum class Rule : std::uint8_t { none, input_is_f16_bf16_or_f32 };

constexpr std::string_view explain(Rule rule) {
  return rule == Rule::none ? "no rule is broken" : "the input must be f16, bf16 or f32";
}

constexpr Rule first_broken_rule(const Spec& spec) {
  const bool fits =
      spec.input == DataType::f16 || spec.input == DataType::bf16 || spec.input == DataType::f32;
  return fits ? Rule::none : Rule::input_is_f16_bf16_or_f32;
}

}  // namespace andesite::detail::quantize
