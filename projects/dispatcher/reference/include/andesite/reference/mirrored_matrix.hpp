// A batch of strided matrices in device memory, with a copy on the host.
#pragma once

#include <cstdint>

#include "andesite/andesite.hpp"
#include "andesite/reference/mirrored_tensor.hpp"

namespace andesite::detail::reference {

struct Index {
  std::int64_t batch = 0;
  std::int64_t row = 0;
  std::int64_t column = 0;
};

class MirroredMatrix : MirroredTensor {
 public:
  MirroredMatrix(const Index& extents, const andesite::Matrix& layout,
                 const Surroundings& surroundings)
      : MirroredTensor(layout.type, {extents.batch, extents.row, extents.column, 1, 1},
                       {layout.batch_stride, layout.row_stride, layout.column_stride},
                       surroundings),
        by_rows_(layout.column_stride == 1) {}

  using MirroredTensor::download;
  using MirroredTensor::empty;
  using MirroredTensor::find_stray_write;
  using MirroredTensor::format;
  using MirroredTensor::reset_to_filler;
  using MirroredTensor::upload;

  [[nodiscard]] void* device_pointer() const { return MirroredTensor::device_pointer(); }
  [[nodiscard]] std::uint64_t bits(const Index& at) const { return MirroredTensor::bits(of(at)); }
  void set_bits(const Index& at, std::uint64_t bits) { MirroredTensor::set_bits(of(at), bits); }
  [[nodiscard]] double get(const Index& at) const { return MirroredTensor::get(of(at)); }
  void set(const Index& at, double value) { MirroredTensor::set(of(at), value); }
  [[nodiscard]] bool is_filler(const Index& at) const { return MirroredTensor::is_filler(of(at)); }

  // In the order of memory, for the usual layouts.
  void for_each_index(auto&& visit) const {
    if (empty()) return;
    const std::int64_t lines = extents()[by_rows_ ? 1 : 2];
    const std::int64_t length = extents()[by_rows_ ? 2 : 1];
    for (std::int64_t batch = 0; batch < extents()[0]; ++batch) {
      for (std::int64_t line = 0; line < lines; ++line) {
        for (std::int64_t at = 0; at < length; ++at) {
          visit(by_rows_ ? Index{batch, line, at} : Index{batch, at, line});
        }
      }
    }
  }

 private:
  static Coordinates of(const Index& index) { return {index.batch, index.row, index.column}; }

  bool by_rows_;
};

}  // namespace andesite::detail::reference
