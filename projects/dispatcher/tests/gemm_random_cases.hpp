// Seeded problems that mix all of GEMM's features.
#pragma once

#include <cstdint>

#include "gemm_checks.hpp"

namespace andesite::conformance {

struct RandomCase {
  GemmProblem problem;
  TrialOptions trial;
  PlanOptions plan;
};

// M and N are about `size` at most, and K three times that.
RandomCase random_case(std::uint32_t seed, int size);

}  // namespace andesite::conformance
