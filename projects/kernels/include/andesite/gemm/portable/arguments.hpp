// What the host passes to a kernel of the portable loop. Strides are in bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/gemm/epilogue/arguments.hpp"
#include "andesite/gemm/schedule.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::gemm::portable {

struct InputArguments {
  const std::byte* data = nullptr;
  std::int64_t mn = 0;
  std::int64_t mn_stride = 0;
  std::int64_t k_stride = 0;
  std::int64_t batch_stride = 0;
  DataType type = DataType::f16;  // in memory
};

// K is covered by `count` steps. All are whole but the last, which has `last_depth` values.
struct Steps {
  std::uint32_t count = 0;
  std::uint32_t last_depth = 0;
};

struct Arguments {
  InputArguments a;
  InputArguments b;
  OutputArguments output;
  Steps steps;
  Schedule schedule;
};

}  // namespace andesite::detail::gemm::portable
