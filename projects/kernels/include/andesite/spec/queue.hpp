// Where the launches of one call go.
#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "andesite/runtime/driver.hpp"

namespace andesite::detail {

// A call may launch a few kernels of the pack beside the one that was chosen, such as the one that
// adds up a split. Each operation numbers its own, and an unused one has no name.
inline constexpr std::size_t max_helpers = 2;
using HelperNames = std::array<std::string, max_helpers>;
using Helpers = std::array<runtime::FunctionHandle, max_helpers>;

struct Queue {
  const runtime::Driver& driver;
  runtime::StreamHandle stream;
  runtime::FunctionHandle chosen;
  const Helpers& helpers;

  void launch(const runtime::Launch& launch) const { driver.launch(chosen, launch, stream); }
  void launch_helper(std::size_t number, const runtime::Launch& launch) const {
    driver.launch(helpers[number], launch, stream);
  }
};

}  // namespace andesite::detail
