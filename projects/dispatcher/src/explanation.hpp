// What a GEMM's plan would choose, among what, and why not the rest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "andesite/gemm/operation.hpp"
#include "decision.hpp"

namespace andesite::detail::dispatch {

// Far more than any GPU has, and few enough for the estimates to count in 32 bits.
inline constexpr int max_compute_units = 1 << 16;

struct Explanation {
  struct Refused {
    std::string kernel;
    std::string reason;
  };

  runtime::Manifest manifest;  // the routes point at its kernels, which stay put when it moves
  bool is_installed = true;    // or else `manifest` is what a build would make
  Machine machine;
  std::optional<std::string> assumed_gpu;  // whose compute units these are

  std::optional<Decision<gemm::Operation>> decision;
  Refusal refusal;  // With neither, there is nothing to compute.
  std::optional<Advice> advice;
  std::vector<Route<gemm::Operation>> ranking;  // the estimate's choice first
  std::vector<Refused> refused;                 // those for the problem's types first
};

// Its arguments are those of andesite_gemm_explain().
[[nodiscard]] Explanation explain_gemm(gemm::Problem problem, const Wishes& wishes,
                                       const char* target, int compute_units);

}  // namespace andesite::detail::dispatch
