// A Schedule's order without its divisions, for which a workgroup's first load would have to wait.
#pragma once

#include <cstdint>

#include "andesite/conv/digits.hpp"
#include "andesite/gemm/schedule.hpp"

namespace andesite::detail::gemm::hopper {

class PatchOrder {
 public:
  constexpr PatchOrder() = default;

  // The schedule is not empty.
  constexpr explicit PatchOrder(const Schedule& schedule)
      : batch_(Divisor::of(schedule.rows * schedule.columns)),
        columns_(Divisor::of(schedule.columns)),
        last_height_(Divisor::of((schedule.rows - 1) % band_rows + 1)),
        last_top_(schedule.rows - last_height_.value) {}

  [[nodiscard]] constexpr std::uint32_t columns() const { return columns_.value; }

  [[nodiscard]] constexpr TilePlace operator[](std::uint32_t index) const {
    const std::uint32_t batch = batch_.quotient(index);
    const std::uint32_t in_batch = index - batch * batch_.value;
    const std::uint32_t top = columns_.quotient(in_batch) / band_rows * band_rows;
    const std::uint32_t in_band = in_batch - top * columns();
    const bool is_last = top == last_top_;
    const std::uint32_t column = is_last ? last_height_.quotient(in_band) : in_band / band_rows;
    return {top + in_band - column * (is_last ? last_height_.value : band_rows), column, batch};
  }

 private:
  using Divisor = conv::Divisor;
  static constexpr std::uint32_t band_rows = Schedule::band_rows;

  Divisor batch_;
  Divisor columns_;
  Divisor last_height_;  // of the last band
  std::uint32_t last_top_ = 0;
};

}  // namespace andesite::detail::gemm::hopper
