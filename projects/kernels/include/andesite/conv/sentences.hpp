// The sentence of each of convolution's rules, for the compiler's errors and the library's alike.
#pragma once

#include "andesite/conv/rules.hpp"
#include "andesite/gemm/sentences.hpp"

#define ANDESITE_CONV_RULES(RULE)                                                                  \
  RULE(direction_suits_spec,                                                                       \
       "the signature's direction must be that of the spec's type, and only backward weight has "  \
       "a split and merged groups")                                                                \
  RULE(dimensions_in_range, "a convolution has 1 to 3 dimensions, and 0 stands for any")           \
  RULE(type_suits_direction, "the inputs must be f32, f16 or bf16, or forward also i8")            \
  RULE(result_suits_type,                                                                          \
       "the result must be f32, f16, bf16 or an fp8 type, or for i8 inputs also i32")              \
  RULE(epilogue_fits, "an epilogue has at most 8 operations")                                      \
  RULE(chunks_are_channels_last, "an input that is read in chunks must be channels_last")          \
  RULE(direct_has_one_algorithm,                                                                   \
       "the direct loop has only one algorithm for each direction, the one in the packs")          \
  RULE(hopper_cluster_shares_only_b, "a cluster shares B and not the windows, so its N must be 1") \
  RULE(                                                                                            \
      hopper_step_is_one_line,                                                                     \
      "the tile's K in the Hopper loop must be 128 bytes, or with 64 columns up to 9 times that, " \
      "except for backward weight")                                                                \
  RULE(hopper_narrow_instruction_sums_taps,                                                        \
       "a wgmma for each group of 16 or 32 channels takes f16 or bf16, and not backward weight")   \
  RULE(split_and_merging_in_range, "the split and the merged groups must not be negative")         \
  RULE(merged_groups_are_split,                                                                    \
       "merged groups need matrix instructions, and a sum in at least two parts")

namespace andesite::detail::conv {

constexpr Wording wording(BrokenRule rule) {
  switch (rule.own) {
    ANDESITE_CONV_RULES(ANDESITE_WORDING_CASE)
    case Rule::none:
    case Rule::count: break;
  }
  return gemm::wording(rule.product);
}

}  // namespace andesite::detail::conv
