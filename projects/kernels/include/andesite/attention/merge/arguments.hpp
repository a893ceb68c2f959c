#pragma once

#include <cstdint>

#include "andesite/attention/arguments.hpp"

namespace andesite::detail::attention::merge {

inline constexpr int workgroup_threads = 256;

struct Arguments {
  Schedule schedule{};
  ResultArguments result{};
  Divisor cache_heads{};
  std::uint32_t v_dim = 0;
  std::uint32_t team_shift = 0;  // 2^this lanes are enough for the runs of a head
  std::uint32_t workgroups = 0;
  bool is_aligned = false;  // each run of the output
};

}  // namespace andesite::detail::attention::merge
