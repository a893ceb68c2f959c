// The ways in which the pack's kernels compute a problem.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "andesite/precompiled/problem.hpp"
#include "andesite/precompiled/spec.hpp"
#include "andesite/runtime/launch.hpp"
#include "andesite/targets/processor.hpp"

namespace andesite::detail::precompiled {

// Takes a call's work, in order. `kernel` is a place in its route's list.
class Queue {
 public:
  virtual ~Queue() = default;

  virtual void launch(std::size_t kernel, const runtime::Launch& launch) = 0;
  virtual void zero(void* memory, std::size_t bytes) = 0;
};

// One of the primitives' plans, for one choice of iterators and functors.
struct Route {
  // Without a workspace it only sets `workspace_bytes`, if it needs any. Throws Error.
  using Run = void (*)(Queue& queue, const Problem& problem, const Operands& operands,
                       void* workspace, std::size_t& workspace_bytes);

  std::span<const Spec> kernels;  // the one that does most of the work comes first
  bool (*serves)(const Problem& problem) = nullptr;
  std::array<Run, 2> by_vendor{};

  [[nodiscard]] Run on(Vendor vendor) const {
    return by_vendor.at(static_cast<std::size_t>(vendor));
  }
};

// A route with what it takes for one problem.
struct Course {
  const Route* route = nullptr;
  std::size_t workspace_bytes = 0;
  std::vector<Spec> launched;  // in the route's order
};

// The first route that serves a valid problem within the limit, or else the one that passes it
// least. It launches `wanted` if that is given. This needs no GPU. Throws Error(unsupported) for a
// problem that is too large.
[[nodiscard]] std::optional<Course> find_course(const Problem& problem, Vendor vendor,
                                                const Spec* wanted = nullptr,
                                                std::size_t max_workspace_bytes = SIZE_MAX);

}  // namespace andesite::detail::precompiled
