// Times rival launches against one another, each from a cold L2 cache.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "cuda.hpp"

namespace andesite::detail::benchmarks {

// Enqueues some work on the default stream.
using Contender = std::function<void()>;

class Stopwatch {
 public:
  Stopwatch();

  // The median seconds of each contender over `rounds`, after a warm-up. Every round runs them all
  // in a new order, so that none gains from its place as the card heats up and changes its clock.
  [[nodiscard]] std::vector<double> race(const std::vector<Contender>& contenders, int rounds,
                                         int warm_up_rounds = 3) const;

 private:
  void evict_cache() const;

  Owner<cublasHandle_t, cublasDestroy> blas_;
  int ballast_floats_ = 0;
  DeviceMemory ballast_;
  DeviceMemory sum_;
};

}  // namespace andesite::detail::benchmarks
