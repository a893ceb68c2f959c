// The sentence of each of GEMM's rules, for the compiler's errors and the library's alike.
#pragma once

#include "andesite/gemm/rules.hpp"
#include "andesite/spec/wording.hpp"

#define ANDESITE_GEMM_RULES(RULE)                                                                  \
  RULE(sizes_in_range,                                                                             \
       "each side of the tile and the instruction must be 1 to 1024, and waves, stages and "       \
       "cluster 1 to 64")                                                                          \
  RULE(inputs_match, "A and B must have the same type, or both be fp8")                            \
  RULE(any_fp8_widens_to_bf16, "a kernel that reads any fp8 type must multiply bf16")              \
  RULE(block_scales_are_for_fp8, "only a kernel that reads fp8 takes block scales")                \
  RULE(precision_suits_instruction,                                                                \
       "the precision must be reduced if the instruction is tf32 or xf32, and otherwise full, "    \
       "except for fp8 in the Hopper loop")                                                        \
  RULE(target_has_instruction,                                                                     \
       "the target must have the matrix instruction, for these input types")                       \
  RULE(loop_takes_instruction,                                                                     \
       "the Hopper loop takes only wgmma, and the portable loop any other instruction")            \
  RULE(threads_fit_workgroup, "the waves must make at most 1024 threads")                          \
  RULE(tile_divides_among_waves,                                                                   \
       "each wave's part of the tile must be a whole number of matrix instructions")               \
  RULE(tile_fits_lds, "the stages and the epilogue must fit in the target's LDS")                  \
  RULE(tile_fits_registers, "a lane's accumulators and operands must fit in its registers")        \
  RULE(portable_depth_is_whole_fragments,                                                          \
       "the tile's K must be a power of two, and no less than one fragment's")                     \
  RULE(portable_copies_divide_among_threads,                                                       \
       "the threads must share out whole rows of A and of B, and an mn_major input evenly")        \
  RULE(portable_extra_stages_copy_directly,                                                        \
       "the portable loop has one or two stages, or more where it copies directly to LDS: on "     \
       "Hopper, with A and B both k_major and not widened")                                        \
  RULE(portable_has_no_cluster, "the portable loop does not use clusters")                         \
  RULE(portable_tile_lies_in_one_scale_block,                                                      \
       "with block scales, the N and the K of the portable loop's tile must each divide 128")      \
  RULE(hopper_inputs_are_contiguous,                                                               \
       "the Hopper loop reads A and B as they are: k_major, or with 16 bits mn_major")             \
  RULE(hopper_has_one_or_two_consumers, "the Hopper loop has one or two consumer warp groups")     \
  RULE(hopper_block_is_one_wgmma,                                                                  \
       "each consumer's part of the tile must have the M and N of the wgmma, or a multiple of "    \
       "that N where fp8 has full precision")                                                      \
  RULE(hopper_block_is_whole_lines,                                                                \
       "the tile's K must be a multiple of 128 bytes, and the wgmma's N a multiple of 64, or of "  \
       "16 from 32 up for a k_major B")                                                            \
  RULE(hopper_promotes_each_scale_block,                                                           \
       "for fp8 in full precision the tile's K must be 128, and block scales need that precision " \
       "and a wgmma's N of 32, 64 or 128")                                                         \
  RULE(hopper_has_two_stages_or_more, "the Hopper loop needs at least two stages")                 \
  RULE(hopper_cluster_fits_device, "a cluster must have at most 8 workgroups")                     \
  RULE(hopper_loads_divide_among_cluster,                                                          \
       "workgroups that share a tile of A or B must each get a multiple of 8 of its lines")        \
  RULE(hopper_loads_fit_tma_box,                                                                   \
       "a workgroup's share of a tile of A or B must have at most 256 lines")

namespace andesite::detail::gemm {

constexpr Wording wording(Rule rule) {
  switch (rule) {
    ANDESITE_GEMM_RULES(ANDESITE_WORDING_CASE)
    case Rule::none:
    case Rule::count: break;
  }
  return {"none", "no rule is broken"};
}

}  // namespace andesite::detail::gemm
