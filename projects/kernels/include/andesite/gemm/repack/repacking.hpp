// A GEMM in two launches: inputs that only the strided kernel could read are first copied into the
// workspace, along K and aligned, and a fast kernel multiplies the copies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "andesite/gemm/problem.hpp"
#include "andesite/gemm/repack/arguments.hpp"
#include "andesite/runtime/launch.hpp"
#include "andesite/spec/machine.hpp"

namespace andesite::detail::gemm {

class Repacking {
 public:
  // A copy is as large as its input, and larger if that repeats its elements. Past this size, a
  // slow product is better than memory that the caller may not have.
  static constexpr std::size_t max_workspace_bytes = std::size_t{1} << 30;

  // Of A, of B and of both, as far as their copies fit. The problem must be valid and not empty.
  [[nodiscard]] static std::vector<Repacking> choices(const Problem& problem);

  // What is left to do after the copy.
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] Operands operands(const Operands& given, void* workspace) const;

  [[nodiscard]] std::string kernel_name() const;
  // In the cycles of Operation::estimate.
  [[nodiscard]] double estimate(const Machine& machine) const;
  [[nodiscard]] std::size_t workspace_bytes() const { return workspace_bytes_; }
  [[nodiscard]] runtime::Launch launch(const Operands& given, void* workspace) const;

 private:
  explicit Repacking(const Problem& problem) : problem_(problem) {}

  static std::optional<Repacking> of(const Problem& problem, bool copies_a, bool copies_b);
  // Takes room for the input's copy, unless there is none left.
  std::optional<repack::Job> add_copy(const Input& input);

  Problem problem_;
  repack::Arguments jobs_;  // without their pointers
  std::size_t b_offset_ = 0;
  std::size_t workspace_bytes_ = 0;
};

}  // namespace andesite::detail::gemm
