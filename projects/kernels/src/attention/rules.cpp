#include "andesite/attention/rules.hpp"

#include "andesite/spec/wording.hpp"

namespace andesite::detail::attention {
namespace {

Wording wording(Rule rule) {
  switch (rule) {
    ANDESITE_WORDING_CASE(sizes_in_range,
                          "each side of the tile must be 1 to 512, the instruction's N 1 to 256, "
                          "the waves 1 to 64 and the stages 1 to 16")
    ANDESITE_WORDING_CASE(type_is_f16_or_bf16, "the products must be of f16 or bf16")
    ANDESITE_WORDING_CASE(head_sizes_are_64_128_or_256,
                          "each largest head size must be 64, 128 or 256")
    ANDESITE_WORDING_CASE(target_has_instruction,
                          "the target must have the matrix instruction, for this type")
    ANDESITE_WORDING_CASE(
        loop_takes_instruction,
        "the Hopper loop takes only wgmma, and the portable loop any other instruction")
    ANDESITE_WORDING_CASE(threads_fit_workgroup, "the waves must make at most 1024 threads")
    ANDESITE_WORDING_CASE(tile_divides_among_waves,
                          "each wave's share of the tile's rows must be whole instructions")
    ANDESITE_WORDING_CASE(tile_fits_lds, "the tiles of Q, K and V must fit the target's LDS")
    ANDESITE_WORDING_CASE(tile_fits_registers, "a lane's share of the tile must fit its registers")
    ANDESITE_WORDING_CASE(
        portable_step_is_whole_fragments,
        "a step's keys must be a power of two, and fill the instruction's side and depth")
    ANDESITE_WORDING_CASE(portable_copies_divide_among_threads,
                          "the waves must be a power of two, with a thread for each key of a step, "
                          "and each thread must copy at least 8 elements of K and 16 to 64 of V")
    ANDESITE_WORDING_CASE(portable_has_one_stage, "the portable loop has one stage")
    ANDESITE_WORDING_CASE(hopper_copies_inputs_as_they_are,
                          "the Hopper loop takes only the cache `same` and the transfer `runs`")
    ANDESITE_WORDING_CASE(hopper_has_two_or_three_consumers,
                          "the Hopper loop's waves are consumer warp groups, and must be 2 or 3")
    ANDESITE_WORDING_CASE(hopper_step_is_64_or_128_keys,
                          "the Hopper loop's step must be 64 or 128 keys")
    ANDESITE_WORDING_CASE(
        hopper_block_is_one_wgmma,
        "the tile must have 64 rows for each warp group, and the instruction's N of keys")

    case Rule::none:
    case Rule::count: break;
  }
  return {"none", "no rule is broken"};
}

}  // namespace

std::string_view spelling(Rule rule) { return wording(rule).name; }

std::string_view explain(Rule rule) { return wording(rule).sentence; }

}  // namespace andesite::detail::attention
