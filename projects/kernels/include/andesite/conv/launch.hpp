// Which passes a kernel takes, and its launches for those.
#pragma once

#include <cstddef>

#include "andesite/conv/pass.hpp"
#include "andesite/gemm/operation.hpp"

namespace andesite::detail::gemm {
struct Tiling;
}

namespace andesite::detail::conv {

// A kernel is one of GEMM's main loops, given by its spec, and what it sums. Of a direct kernel's
// spec, only the types count.
struct PassSpec {
  gemm::Spec product;
  Summed summed = Summed::taps;
  bool is_direct = false;
};

[[nodiscard]] Refusal supports(const PassSpec& spec, const Pass& pass);

// A pass with a kernel that supports it. The operands are those of the table in pass.hpp. Unless
// the kernel is direct or its layout `strided`, an input's pointer is a multiple of 16.
class Launches {
 public:
  // The sums of merged groups always pass through the workspace, so they are cut at least in two.
  Launches(const PassSpec& spec, const Pass& pass, gemm::Split split, const Machine& machine);

  // With the split that was given or chosen. Good for ranking kernels and no more.
  [[nodiscard]] double cycles() const { return cycles_; }

  // For `Operands::partials`. If there are any, the finishing launch must follow the main one: of
  // MergedFinishKernel if the pass has merged groups, and else of FinishKernel.
  [[nodiscard]] std::size_t workspace_bytes() const;

  // For the Hopper loop, the encoder must be a runtime::WindowMapEncoder too.
  [[nodiscard]] runtime::Launch main(const gemm::Operands& operands,
                                     const runtime::TensorMapEncoder& encoder) const;
  [[nodiscard]] runtime::Launch finishing(const gemm::Operands& operands) const;

 private:
  [[nodiscard]] gemm::Tiling tiling() const;

  bool is_direct_;
  gemm::Spec spec_;
  Pass pass_;
  gemm::Oriented product_;
  Machine machine_;
  double cycles_ = 0;
};

}  // namespace andesite::detail::conv
