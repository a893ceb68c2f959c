// What the host passes to a kernel of the Hopper loop.
#pragma once

#include <cstdint>

#include "andesite/gemm/division.hpp"
#include "andesite/gemm/epilogue/arguments.hpp"
#include "andesite/gemm/groups.hpp"
#include "andesite/gemm/schedule.hpp"
#include "andesite/runtime/launch.hpp"

namespace andesite::detail::gemm::hopper {

struct Inputs {
  runtime::TensorMap a;
  runtime::TensorMap b;
  // A broadcast operand's map has one batch, which every tile reads.
  bool a_is_batched = false;
  bool b_is_batched = false;
  int stage_bytes = 0;  // what the boxes of one stage add up to
};

// What the epilogue has to do besides rounding.
enum class Finish : std::uint8_t {
  nothing,
  factors,  // scales of lines, a bias for each column, or both
  general,  // anything else
};

struct Output {
  runtime::TensorMap map;
  int mapped_columns = 0;  // how many of C's the map covers; lanes store the rest, by the strides
  bool has_uneven_rows = false;  // of whole, aligned chunks, which lanes store where `Rows` says
  Finish finish = Finish::nothing;
  OutputArguments general;
  Partials partials;
};

// Its tiles are patches (see scheduler.hpp). With groups, its rows are an upper bound.
struct Course {
  Schedule schedule;
  Division division;
  Groups groups;
  int rows = 0;  // M
};

struct BlockScales {
  BlockScaleArguments a;
  BlockScaleArguments b;
};

struct Arguments {
  Inputs inputs;
  Output output;
  Course course;
  BlockScales block_scales;
};

}  // namespace andesite::detail::gemm::hopper
