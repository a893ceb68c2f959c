// Which passes a kernel takes, and its launches for one.
#pragma once

#include <cstddef>
#include <optional>

#include "../gemm/splitting.hpp"
#include "andesite/conv/pass.hpp"
#include "andesite/conv/spec.hpp"
#include "hopper.hpp"

namespace andesite::detail::conv {

// For a pass of the spec's direction and type.
[[nodiscard]] Refusal supports(const Spec& spec, const Pass& pass);

// Does the kernel compute the transposed product, whose columns are the taps?
[[nodiscard]] bool is_transposed(const Algorithm& algorithm, const Pass& pass);

// A pass with a kernel that supports it. The operands are those of the table in pass.hpp, and the
// pointer to one that is read in chunks is a multiple of 16.
class Launches {
 public:
  // What `asked` comes to, or for `automatic` the cheapest split whose slots fit in `room`. The
  // sums of merged groups always pass through the workspace, so they are cut at least in two.
  [[nodiscard]] static gemm::Split resolve(const Spec& spec, const Pass& pass, gemm::Split asked,
                                           const Machine& machine, std::size_t room);

  Launches(const Spec& spec, const Pass& pass, gemm::Split split, const Machine& machine);

  // Has the main launch do this pass too, if it can.
  [[nodiscard]] bool join(const Pass& pass);

  // Good for ranking kernels and no more.
  [[nodiscard]] double cycles() const { return cost(0).cycles; }

  // For `Operands::partials`. If there are any, the finishing launch must follow the main one.
  [[nodiscard]] std::size_t workspace_bytes() const;

  // For the Hopper loop, the encoder must be a runtime::WindowMapEncoder too.
  [[nodiscard]] runtime::Launch main(const gemm::Operands& operands,
                                     const runtime::TensorMapEncoder& encoder) const;
  [[nodiscard]] runtime::Launch finishing(const gemm::Operands& operands) const;

 private:
  [[nodiscard]] gemm::Tiling tiling() const;
  [[nodiscard]] gemm::CostedSplit cost(std::size_t room) const;

  Loop loop_;
  gemm::Spec spec_;
  std::int64_t direct_width_;
  std::optional<hopper::Passes> hopper_;
  Pass pass_;
  gemm::Oriented product_;
  Machine machine_;
};

}  // namespace andesite::detail::conv
