// Unrelated products in one launch of a portable kernel, which reads their jobs from a table in the
// workspace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "andesite/gemm/operation.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail::gemm {

// Calls `action`, and starts the message of an Error that it throws with "problem 3: ".
template <class Action>
auto for_problem(std::size_t index, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(error.kind(), "problem " + std::to_string(index) + ": " + error.what());
  }
}

class Array {
 public:
  // Throws as Operation::validate does, and for problems that cannot share a launch.
  explicit Array(std::vector<Problem> problems);

  [[nodiscard]] std::span<const Problem> problems() const { return problems_; }
  [[nodiscard]] bool is_empty() const { return members_.empty(); }
  // One large problem, whose kernels have the arithmetic for any array of these types and flags.
  // This array must not be empty.
  [[nodiscard]] Array typical() const;

  [[nodiscard]] Refusal supports(const Spec& spec) const;
  [[nodiscard]] bool accepts(const Spec& spec, std::span<const Operands> operands) const;
  [[nodiscard]] double estimate(const Spec& spec, const Machine& machine) const;
  [[nodiscard]] std::size_t workspace_bytes() const;

  [[nodiscard]] static std::string table_kernel();

  // How much of the table has been written.
  struct Progress {
    std::uint32_t jobs = 0;
    std::uint32_t workgroups = 0;
  };
  [[nodiscard]] bool is_written(const Progress& progress) const {
    return progress.jobs == members_.size();
  }
  // Of the table's kernel, for as many more jobs as fit its arguments.
  [[nodiscard]] runtime::Launch table_launch(const Spec& spec, std::span<const Operands> operands,
                                             void* workspace, Progress& progress) const;
  // Of the GEMM kernel, once the table is written.
  [[nodiscard]] static runtime::Launch launch(const Spec& spec, const void* workspace,
                                              const Progress& progress, const Machine& machine);

 private:
  std::vector<Problem> problems_;
  std::vector<std::size_t> members_;  // those that are not empty, in the order of the table
};

// Checks the operands of an array. It keeps its own room to sort in, so that it never allocates.
class ArrayValidator {
 public:
  explicit ArrayValidator(std::size_t count) { outputs_.reserve(count); }

  // Throws as Operation::validate and validate_workspace do, and if an output overlaps an operand
  // of another problem.
  void validate(std::span<const Problem> problems, std::span<const Operands> operands,
                const void* workspace, std::size_t bytes);

 private:
  struct Output {
    std::uintptr_t begin = 0;
    std::uintptr_t reach = 0;  // the furthest end of this one and those that begin before it
    std::size_t problem = 0;
  };

  std::vector<Output> outputs_;
};

// GEMM arrays, as selection sees an operation.
struct ArrayOperation : Operation {
  using Problem = Array;

  [[nodiscard]] static bool takes_types(const Spec& spec, const Array& array) {
    return Operation::takes_types(spec, array.problems().front());
  }
  [[nodiscard]] static Refusal supports(const Spec& spec, const Array& array) {
    return array.supports(spec);
  }
  [[nodiscard]] static double estimate(const Spec& spec, const Array& array,
                                       const Machine& machine) {
    return array.estimate(spec, machine);
  }
};

}  // namespace andesite::detail::gemm
