// What the host passes to a kernel of the Hopper loop.
#pragma once

#include <cstdint>

#include "andesite/gemm/schedule.hpp"
#include "andesite/runtime/launch.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::gemm::hopper {

struct Inputs {
  runtime::TensorMap a;
  runtime::TensorMap b;
  // A broadcast operand's map has one batch, which every tile reads.
  bool a_is_batched = false;
  bool b_is_batched = false;
  int stage_bytes = 0;  // what the boxes of one stage add up to
};

struct Output {
  runtime::TensorMap map;
  int mapped_columns = 0;  // how many of C's the map covers; lanes store the rest, by the strides
  DataType type = DataType::f32;
  int rows = 0;
  int columns = 0;
  void* data = nullptr;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  std::int64_t batch_stride = 0;
};

struct Arguments {
  Inputs inputs;
  Output output;
  Schedule schedule;  // of patches (see scheduler.hpp)
  int steps = 0;
};

}  // namespace andesite::detail::gemm::hopper
