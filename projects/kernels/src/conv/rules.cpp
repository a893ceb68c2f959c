#include "andesite/conv/rules.hpp"

namespace andesite::detail::conv {
namespace {

struct Wording {
  std::string_view name;
  std::string_view sentence;
};

#define ANDESITE_RULE(rule, sentence)       \
  case Rule::rule: return { #rule, sentence \
    }

Wording wording(BrokenRule rule) {
  switch (rule.own) {
    ANDESITE_RULE(direction_suits_spec,
                  "the signature's direction must be that of the spec's type");
    ANDESITE_RULE(dimensions_in_range, "a convolution has 1 to 3 dimensions, and 0 stands for any");
    ANDESITE_RULE(type_suits_direction, "the inputs must be f32, f16 or bf16, or forward also i8");
    ANDESITE_RULE(result_suits_type,
                  "the result must be f32, f16, bf16 or an fp8 type, or for i8 inputs also i32");
    ANDESITE_RULE(epilogue_fits, "an epilogue has at most 8 operations");
    ANDESITE_RULE(chunks_are_channels_last,
                  "an input that is read in chunks must be channels_last");
    ANDESITE_RULE(
        direct_has_one_algorithm,
        "the direct loop has only one algorithm for each direction, the one in the packs");
    ANDESITE_RULE(hopper_cluster_shares_only_b,
                  "a cluster shares B and not the windows, so its N must be 1");
    ANDESITE_RULE(hopper_step_is_one_line,
                  "the tile's K in the Hopper loop must be 128 bytes, except for backward weight");
    ANDESITE_RULE(split_and_merging_in_range,
                  "the split and the merged groups must not be negative");
    ANDESITE_RULE(merged_groups_are_split,
                  "merged groups need matrix instructions, and a sum in at least two parts");

    case Rule::none:
    case Rule::count: break;
  }
  return {spelling(rule.product), explain(rule.product)};
}

}  // namespace

std::string_view spelling(BrokenRule rule) { return wording(rule).name; }

std::string_view explain(BrokenRule rule) { return wording(rule).sentence; }

}  // namespace andesite::detail::conv
