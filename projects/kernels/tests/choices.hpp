// Plain problems, and the kernels that the estimates choose for them.
#pragma once

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <vector>

#include "andesite/gemm/operation.hpp"

namespace andesite::detail::test {

// Dense matrices, with a C that is contiguous along N.
inline gemm::Problem dense_problem(const gemm::Signature& signature, std::int64_t m, std::int64_t n,
                                   std::int64_t k) {
  const bool a_along_k = signature.a_layout != gemm::Layout::mn_major;
  const bool b_along_k = signature.b_layout != gemm::Layout::mn_major;
  return {.m = m,
          .n = n,
          .k = k,
          .a = {signature.a, a_along_k ? k : 1, a_along_k ? 1 : m, m * k},
          .b = {signature.b, b_along_k ? 1 : n, b_along_k ? k : 1, k * n},
          .c = {DataType::f32, n, 1, m * n}};
}

inline gemm::Spec cheapest(const gemm::Problem& problem, const Machine& machine,
                           std::optional<gemm::Loop> loop = {}) {
  using gemm::Operation;
  using gemm::Spec;
  std::vector<Spec> specs = Operation::instances(*machine.processor);
  std::erase_if(specs, [&](const Spec& spec) { return Operation::supports(spec, problem); });
  if (loop) std::erase_if(specs, [&](const Spec& spec) { return spec.algorithm.loop != *loop; });
  if (specs.empty()) throw std::runtime_error("no kernel supports the problem");
  return std::ranges::min(
      specs, {}, [&](const Spec& spec) { return Operation::estimate(spec, problem, machine); });
}

}  // namespace andesite::detail::test
