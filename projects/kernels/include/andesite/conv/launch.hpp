// Which passes a kernel takes, and its launches for those.
#pragma once

#include <cstddef>

#include "andesite/conv/pass.hpp"
#include "andesite/gemm/operation.hpp"

namespace andesite::detail::conv {

// A kernel is one of GEMM's main loops, given by its spec, and what it sums.
struct PassSpec {
  gemm::Spec product;
  Summed summed = Summed::taps;
};

[[nodiscard]] Refusal supports(const PassSpec& spec, const Pass& pass);

// A pass with a kernel that supports it. The operands are those of the table in pass.hpp. Unless
// its layout is `strided`, an input's pointer is a multiple of 16.
class Launches {
 public:
  // An `automatic` split is taken for `none`.
  Launches(const gemm::Spec& spec, const Pass& pass, gemm::Split split, const Machine& machine);

  // For `Operands::partials`. If there are any, the finishing launch must follow the main one.
  [[nodiscard]] std::size_t workspace_bytes() const;

  // For the Hopper loop, the encoder must be a runtime::WindowMapEncoder too.
  [[nodiscard]] runtime::Launch main(const gemm::Operands& operands,
                                     const runtime::TensorMapEncoder& encoder) const;
  [[nodiscard]] runtime::Launch finishing(const gemm::Operands& operands) const;

 private:
  gemm::Spec spec_;
  Pass pass_;
  gemm::Oriented product_;
  Machine machine_;
};

}  // namespace andesite::detail::conv
