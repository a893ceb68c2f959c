// What the host passes to a kernel of the Hopper loop.
#pragma once

#include <cstdint>

#include "andesite/gemm/division.hpp"
#include "andesite/gemm/epilogue/arguments.hpp"
#include "andesite/gemm/groups.hpp"
#include "andesite/gemm/hopper/patch_order.hpp"
#include "andesite/gemm/schedule.hpp"
#include "andesite/runtime/launch.hpp"

namespace andesite::detail::gemm::hopper {

// TMA is slower at making up a line of zeros than at fetching a real one. So where a k_major
// operand or a group ends, a workgroup fetches a short box or none. Whatever the other lines of the
// stage hold reaches only results outside C.
struct Reading {
  int short_lines = 0;        // of that box, or 0 if there is none
  bool is_batched = false;    // a broadcast operand's map has one batch, which every tile reads
  bool is_read_once = false;  // and is too large to be of use in the cache afterwards
};

struct Inputs {
  runtime::TensorMap a;
  runtime::TensorMap b;
  runtime::TensorMap short_a;
  runtime::TensorMap short_b;
  Reading of_a;
  Reading of_b;
  int columns = 0;  // N
};

// What the epilogue has to do besides rounding.
enum class Finish : std::uint8_t {
  nothing,
  factors,     // scales of lines, a bias for each column, or both
  operations,  // scales, and any operations of which at most one has a tensor, the same in each row
  general,     // anything else
};

struct Output {
  runtime::TensorMap map;
  int mapped_columns = 0;  // how many of C's the map covers; lanes store the rest, by the strides
  bool has_uneven_rows = false;  // of whole, aligned chunks, which lanes store where `Rows` says
  Finish finish = Finish::nothing;
  std::int8_t row_op = -1;  // the operation that has a tensor, for `factors` and `operations`
  OutputArguments general;
  Partials partials;
};

// Its tiles are patches (see scheduler.hpp). With groups, its rows are an upper bound.
struct Course {
  constexpr Course() = default;
  constexpr Course(const Schedule& schedule, const Division& shared, const Groups& of_rows, int m)
      : order(schedule), division(shared), groups(of_rows), rows(m) {}

  PatchOrder order;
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
  Course course;
  Output output;
  BlockScales block_scales;
};

}  // namespace andesite::detail::gemm::hopper
