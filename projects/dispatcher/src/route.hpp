// One way to compute a problem, and what it costs.
#pragma once

#include <cstddef>
#include <optional>

#include "selection.hpp"
#include "workspace.hpp"

namespace andesite::detail::dispatch {

// The workspace holds the copies, if there are any, and then the slots of a split.
template <class Operation>
struct Route {
  Candidate<Operation> kernel;
  std::optional<RepackingOf<Operation>> repacking;
  typename Operation::Split split{};  // never automatic
  std::size_t slot_bytes = 0;
  double cycles = 0;  // estimated, for all of its launches

  [[nodiscard]] std::size_t copy_bytes() const {
    return repacking ? repacking->workspace_bytes() : 0;
  }
  [[nodiscard]] std::size_t slots_offset() const {
    return (copy_bytes() + workspace_alignment - 1) / workspace_alignment * workspace_alignment;
  }
  [[nodiscard]] std::size_t workspace_bytes() const {
    return slot_bytes != 0 ? slots_offset() + slot_bytes : copy_bytes();
  }
  [[nodiscard]] auto rank() const { return rank_of<Operation>(kernel.spec, cycles); }
};

}  // namespace andesite::detail::dispatch
