// The kernel that copies a GEMM's inputs into a layout that wide loads can read, as a value.
#pragma once

#include <cstdint>
#include <string_view>

#include "andesite/spec/field.hpp"
#include "andesite/spec/verdict.hpp"

namespace andesite::detail::gemm::repack {

struct Spec {
  static constexpr std::string_view operation = "repack";

  int bits = 16;

  friend constexpr bool operator==(const Spec&, const Spec&) = default;
};

template <class Visit>
constexpr void visit_fields(Spec& spec, Visit visit) {
  visit(Field{"bits", "bits", "bits of an element"}, spec.bits);
}

enum class Rule : std::uint8_t { none, elements_have_8_to_64_bits };

constexpr std::string_view explain(Rule rule) {
  return rule == Rule::none ? "no rule is broken" : "an element must have 8, 16, 32 or 64 bits";
}

constexpr Rule first_broken_rule(const Spec& spec) {
  const bool fits = spec.bits == 8 || spec.bits == 16 || spec.bits == 32 || spec.bits == 64;
  return fits ? Rule::none : Rule::elements_have_8_to_64_bits;
}

}  // namespace andesite::detail::gemm::repack
