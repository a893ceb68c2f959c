// A batch of strided matrices in device memory, with a copy on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/reference/numbers.hpp"

namespace andesite::detail::reference {

struct Index {
  std::int64_t batch = 0;
  std::int64_t row = 0;
  std::int64_t column = 0;
};

// What lies around and between the elements.
struct Surroundings {
  std::uint8_t filler = 0;
  std::int64_t before = 0;  // in elements
  std::int64_t after = 0;
};

// Failures of the device are thrown as StatusError.
class MirroredMatrix {
 public:
  // The host's copy starts as filler throughout.
  MirroredMatrix(const Index& extents, const andesite::Matrix& layout,
                 const Surroundings& surroundings);

  [[nodiscard]] const NumberFormat& format() const { return format_; }
  [[nodiscard]] bool empty() const { return runs_.empty(); }
  // Null for a matrix without elements.
  [[nodiscard]] void* device_pointer() const;

  [[nodiscard]] std::uint64_t bits(const Index& index) const;
  void set_bits(const Index& index, std::uint64_t bits);
  [[nodiscard]] double get(const Index& index) const { return format_.decode(bits(index)); }
  void set(const Index& index, double value) { set_bits(index, format_.encode(value)); }
  [[nodiscard]] bool is_filler(const Index& index) const;

  // In the order of memory, for the usual layouts.
  void for_each_index(auto&& visit) const {
    const bool by_rows = layout_.column_stride == 1;
    const std::int64_t lines = by_rows ? extents_.row : extents_.column;
    const std::int64_t length = by_rows ? extents_.column : extents_.row;
    if (lines == 0 || length == 0) return;
    for (std::int64_t batch = 0; batch < extents_.batch; ++batch) {
      for (std::int64_t line = 0; line < lines; ++line) {
        for (std::int64_t at = 0; at < length; ++at) {
          visit(by_rows ? Index{batch, line, at} : Index{batch, at, line});
        }
      }
    }
  }

  void upload() const;
  void download(andesite_stream stream);
  void reset_to_filler();

  // The distance in elements from the matrix's pointer to a place that is not an element, and no
  // longer holds filler.
  [[nodiscard]] std::optional<std::int64_t> find_stray_write() const;

 private:
  // A part of the allocation that the host mirrors. There is one, unless strides leave vast gaps.
  struct Run {
    std::int64_t first = 0;  // elements from the matrix's pointer
    std::int64_t count = 0;
    std::size_t host_offset = 0;
  };

  [[nodiscard]] std::int64_t offset_of(const Index& index) const;
  [[nodiscard]] std::size_t host_offset_of(const Index& index) const;
  [[nodiscard]] std::byte* device_address(std::int64_t offset) const;
  void mirror_near_elements(std::int64_t end);

  Index extents_;
  andesite::Matrix layout_;
  NumberFormat format_;
  std::uint8_t filler_;
  std::int64_t first_ = 0;  // where the allocation starts, in elements from the matrix's pointer
  Buffer device_;
  std::vector<Run> runs_;
  std::vector<std::uint8_t> host_;
};

}  // namespace andesite::detail::reference
