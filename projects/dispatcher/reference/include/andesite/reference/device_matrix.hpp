// A batch of strided matrices in device memory, whose elements the host works out when asked.
#pragma once

#include <cstdint>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/reference/mirrored_matrix.hpp"

namespace andesite::detail::reference {

class DeviceMatrix {
 public:
  DeviceMatrix() = default;
  // It starts `margin` elements past a 256-byte boundary, and has as many after it.
  DeviceMatrix(const Index& extents, const andesite::Matrix& layout, std::int64_t margin);

  // Repeats a random pattern of the values from `least` to 8, in eighths unless the type is an
  // integer. Every type holds them, and sums of their products are exact.
  void fill(int least, unsigned seed);
  [[nodiscard]] double get(const Index& index) const;  // what fill() put there

  [[nodiscard]] const NumberFormat& format() const { return format_; }
  [[nodiscard]] const Buffer& memory() const { return memory_; }
  [[nodiscard]] std::int64_t place_of(const Index& index) const;  // in memory(), in elements
  [[nodiscard]] void* pointer() const;

 private:
  andesite::Matrix layout_;
  NumberFormat format_ = NumberFormat::of(andesite::DataType::f32);
  std::int64_t origin_ = 0;
  Buffer memory_;
  std::vector<std::int8_t> pattern_;
  double unit_ = 1;
};

}  // namespace andesite::detail::reference
