// Random operands that are made once, and serve products of any shape up to a largest size. A and B
// are K-contiguous, and C is row-major bf16. fp8 has row and column scales, which are all 1.
#pragma once

#include <andesite/andesite.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

#include "gemm_data.hpp"
#include "stopwatch.hpp"

namespace andesite::detail::benchmarks {

class OperandPool {
 public:
  // `type` is bf16 or f8_e4m3.
  OperandPool(andesite::DataType type, std::int64_t largest_size);

  [[nodiscard]] GemmProblem problem(const Shape& shape) const;
  [[nodiscard]] GemmOperands operands() const;

  // Runs `multiply`, and throws, naming `who`, unless a few elements of C are near their sums.
  void verify(const Shape& shape, std::string_view who, const Contender& multiply) const;

 private:
  [[nodiscard]] bool is_fp8() const { return type_ == andesite::DataType::f8_e4m3; }
  [[nodiscard]] double sum_at(const Shape& shape, std::int64_t row, std::int64_t column) const;

  andesite::DataType type_;
  std::int64_t elements_;      // of each operand
  std::vector<float> period_;  // the inputs repeat these values
  DeviceMemory inputs_;        // A, and then B
  DeviceMemory c_;
  DeviceMemory scales_;
};

}  // namespace andesite::detail::benchmarks
