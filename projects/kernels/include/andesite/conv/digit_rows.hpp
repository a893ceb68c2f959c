// GEMM's epilogue, for rows that are numbers of four digits.
#pragma once

#include <cstdint>

#include "andesite/conv/rows.hpp"
#include "andesite/gemm/epilogue/finisher.hpp"

namespace andesite::detail::conv {

// Takes the place of gemm::EvenRows.
struct DigitRows {
  const RowArguments& rows;

  [[nodiscard]] ANDESITE_DEVICE std::int64_t offset(const gemm::TensorArguments& /*tensor*/, int op,
                                                    std::int64_t row) const {
    const Digits digits = rows.radix.digits_of(static_cast<std::uint32_t>(row));
    return static_cast<std::int64_t>(rows.strides[op - gemm::EvenRows::of_c].offset_of(digits));
  }
};

}  // namespace andesite::detail::conv
