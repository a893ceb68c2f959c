// The kernel that adds up the pieces of a split K and runs the epilogue, as a value.
#pragma once

#include <cstdint>
#include <string_view>

#include "andesite/spec/field.hpp"
#include "andesite/spec/verdict.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::gemm::finish {

struct Spec {
  static constexpr std::string_view operation = "finish";

  DataType sums = DataType::f32;

  friend constexpr bool operator==(const Spec&, const Spec&) = default;
};

template <class Visit>
constexpr void visit_fields(Spec& spec, Visit visit) {
  visit(Field{"sums", "sums", "type of the sums"}, spec.sums);
}

enum class Rule : std::uint8_t { none, sums_are_f32_f64_or_i32 };

constexpr std::string_view explain(Rule rule) {
  return rule == Rule::none ? "no rule is broken" : "the sums must be f32, f64 or i32";
}

constexpr Rule first_broken_rule(const Spec& spec) {
  return sum_type_of(spec.sums) == spec.sums ? Rule::none : Rule::sums_are_f32_f64_or_i32;
}

}  // namespace andesite::detail::gemm::finish
