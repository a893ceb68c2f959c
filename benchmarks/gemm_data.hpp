// The operands of one benchmarked product: random bf16, with A and B K-contiguous and C row-major.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "cuda.hpp"

namespace andesite::detail::benchmarks {

struct Shape {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;

  [[nodiscard]] double flops() const { return 2.0 * static_cast<double>(m * n * k); }

  friend bool operator==(const Shape&, const Shape&) = default;
};

class GemmData {
 public:
  explicit GemmData(const Shape& shape);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const void* a() const { return a_.get(); }
  [[nodiscard]] const void* b() const { return b_.get(); }
  [[nodiscard]] void* c() const { return c_.get(); }

  // Poisons C, runs `multiply`, and throws, naming `who`, unless every element was written and a
  // sample of them agrees with a sum in f64.
  void verify(std::string_view who, const std::function<void()>& multiply) const;

 private:
  Shape shape_;
  std::vector<std::uint16_t> host_a_;
  std::vector<std::uint16_t> host_b_;
  DeviceMemory a_;
  DeviceMemory b_;
  DeviceMemory c_;
};

}  // namespace andesite::detail::benchmarks
