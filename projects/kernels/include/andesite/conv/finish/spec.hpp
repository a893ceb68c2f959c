// The kernels that write what a convolution's main kernel leaves, as values.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "andesite/spec/field.hpp"
#include "andesite/spec/verdict.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::conv::finish {

// Add up the slots of a split; do so for merged groups; or write the elements that have no terms.
enum class Job : std::uint8_t { slots, merged_slots, empty_sums };

constexpr auto enumerator_names(Job /*tag*/) {
  return std::to_array<std::string_view>({"slots", "merged_slots", "empty_sums"});
}

struct Spec {
  static constexpr std::string_view operation = "conv_finish";

  Job job = Job::slots;
  DataType sums = DataType::f32;

  friend constexpr bool operator==(const Spec&, const Spec&) = default;
};

template <class Visit>
constexpr void visit_fields(Spec& spec, Visit visit) {
  visit(Field{"job", "job", "job"}, spec.job);
  visit(Field{"sums", "sums", "type of the sums"}, spec.sums);
}

enum class Rule : std::uint8_t { none, sums_suit_job };

constexpr std::string_view explain(Rule rule) {
  return rule == Rule::none ? "no rule is broken"
                            : "the sums must be f32, or unless groups are merged also i32";
}

constexpr Rule first_broken_rule(const Spec& spec) {
  const bool suits =
      spec.sums == DataType::f32 || (spec.sums == DataType::i32 && spec.job != Job::merged_slots);
  return suits ? Rule::none : Rule::sums_suit_job;
}

}  // namespace andesite::detail::conv::finish
