// A strided tensor in device memory, with a copy on the host.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/reference/numbers.hpp"

namespace andesite::detail::reference {

inline constexpr std::size_t max_rank = 5;

// A number for each index. A tensor of a lower rank ends in extents of 1.
using Coordinates = std::array<std::int64_t, max_rank>;

// What lies around and between the elements.
struct Surroundings {
  std::uint8_t filler = 0;
  std::int64_t before = 0;  // in elements
  std::int64_t after = 0;
};

// Values of a tensor's first index.
using Slices = std::vector<std::int64_t>;

// Failures of the device are thrown as StatusError.
class MirroredTensor {
 public:
  MirroredTensor() = default;  // without elements
  // The host's copy starts as filler throughout. With `slices`, the device has room for the whole
  // tensor, but only they count as its elements, so that a vast one costs the host little.
  MirroredTensor(andesite::DataType type, const Coordinates& extents, const Coordinates& strides,
                 const Surroundings& surroundings, std::optional<Slices> slices = {});

  // About the most that the host's copy of one without slices takes.
  [[nodiscard]] static double host_bytes(andesite::DataType type, const Coordinates& extents,
                                         const Coordinates& strides);

  [[nodiscard]] const NumberFormat& format() const { return format_; }
  [[nodiscard]] const Coordinates& extents() const { return extents_; }
  [[nodiscard]] bool empty() const { return runs_.empty(); }
  // Null for a tensor without elements.
  [[nodiscard]] void* device_pointer() const;

  [[nodiscard]] std::uint64_t bits(const Coordinates& index) const;
  void set_bits(const Coordinates& index, std::uint64_t bits);
  [[nodiscard]] double get(const Coordinates& index) const { return format_.decode(bits(index)); }
  void set(const Coordinates& index, double value) { set_bits(index, format_.encode(value)); }
  [[nodiscard]] bool is_filler(const Coordinates& index) const;

  // The index with the least stride runs fastest.
  void for_each_index(auto&& visit) const {
    for_each_line([&](Coordinates index) {
      for (std::int64_t& at = index[order_[0]]; at < extents_[order_[0]]; ++at) visit(index);
    });
  }

  void upload() const;
  void download(andesite_stream stream);
  void reset_to_filler();

  // The distance in elements from the tensor's pointer to a place that is not an element, and no
  // longer holds filler.
  [[nodiscard]] std::optional<std::int64_t> find_stray_write() const;

 private:
  // A part of the allocation that the host mirrors. There is one, unless strides leave vast gaps.
  struct Run {
    std::int64_t first = 0;  // elements from the tensor's pointer
    std::int64_t count = 0;
    std::size_t host_offset = 0;
  };

  void for_each_line(auto&& visit) const {
    if (device_.data() == nullptr) return;
    for (const std::int64_t slice : slices_) {
      Coordinates index{slice};
      // With slices, the first index is the slowest, and stays as it is.
      const std::size_t digits = max_rank - (is_sliced_ ? 1 : 0);
      for (std::size_t digit = 0; digit < digits;) {
        visit(index);
        for (digit = 1; digit < digits && ++index[order_[digit]] == extents_[order_[digit]];) {
          index[order_[digit++]] = 0;
        }
      }
    }
  }

  [[nodiscard]] std::int64_t offset_of(const Coordinates& index) const;
  [[nodiscard]] std::size_t host_offset_of(const Coordinates& index) const;
  [[nodiscard]] std::byte* device_address(std::int64_t offset) const;
  void mirror_near_elements(std::int64_t end);

  Coordinates extents_{};
  Coordinates strides_{};
  std::array<std::size_t, max_rank> order_{0, 1, 2, 3, 4};  // of the indices, fastest first
  bool is_sliced_ = false;
  Slices slices_;  // only 0 if it is not
  NumberFormat format_ = NumberFormat::of(andesite::DataType::f32);
  std::uint8_t filler_ = 0;
  std::int64_t first_ = 0;  // where the allocation starts, in elements from the tensor's pointer
  Buffer device_;
  std::vector<Run> runs_;
  std::vector<std::uint8_t> host_;
};

}  // namespace andesite::detail::reference
