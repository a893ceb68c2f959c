// What the host passes to the finishing kernel.
#pragma once

#include <cstdint>

#include "andesite/gemm/division.hpp"
#include "andesite/gemm/epilogue/arguments.hpp"
#include "andesite/gemm/schedule.hpp"

namespace andesite::detail::gemm::finish {

// Each thread has one run. Small workgroups spread even a few tiles over the device.
inline constexpr int workgroup_threads = 128;

struct Arguments {
  OutputArguments output;
  Schedule schedule;
  Division division;
  Partials partials;
  std::uint32_t tile_rows = 0;

  [[nodiscard]] constexpr std::uint32_t row_runs() const { return partials.columns / run_length; }
  [[nodiscard]] constexpr std::uint32_t tile_workgroups() const {
    return (partials.rows * row_runs() + workgroup_threads - 1) / workgroup_threads;
  }
};

}  // namespace andesite::detail::gemm::finish
