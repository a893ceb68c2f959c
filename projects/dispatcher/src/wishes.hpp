// A plan's options, once they are known to make sense.
#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <string>

#include "andesite/andesite.h"
#include "andesite/gemm/division.hpp"
#include "andesite/jit/jit.hpp"
#include "workspace.hpp"

namespace andesite::detail::dispatch {

struct Wishes {
  std::optional<std::string> kernel{};
  gemm::Split split{};
  std::size_t max_workspace_bytes = no_limit;
  jit::Compiling compiling = jit::Compiling::allowed;

  friend auto operator<=>(const Wishes&, const Wishes&) = default;
};

// `given` may be null. Refuses values that mean nothing, and a split unless `may_split`.
[[nodiscard]] Wishes read_wishes(const andesite_plan_options* given, bool may_split = false);

}  // namespace andesite::detail::dispatch
