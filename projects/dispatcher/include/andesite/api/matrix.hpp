// Types, matrices and their scales. Part of <andesite/andesite.hpp>.
#pragma once

#include <andesite/andesite.h>

#include <cstdint>

namespace andesite {

enum class DataType : std::uint8_t {
  none = ANDESITE_TYPE_NONE,
  f16 = ANDESITE_TYPE_F16,
  bf16 = ANDESITE_TYPE_BF16,
  f32 = ANDESITE_TYPE_F32,
  f64 = ANDESITE_TYPE_F64,
  i8 = ANDESITE_TYPE_I8,
  i32 = ANDESITE_TYPE_I32,
  f8_e4m3 = ANDESITE_TYPE_F8_E4M3,
  f8_e5m2 = ANDESITE_TYPE_F8_E5M2,
  f8_e4m3_fnuz = ANDESITE_TYPE_F8_E4M3_FNUZ,
  f8_e5m2_fnuz = ANDESITE_TYPE_F8_E5M2_FNUZ,
  i16 = ANDESITE_TYPE_I16,
  i64 = ANDESITE_TYPE_I64,
  u8 = ANDESITE_TYPE_U8,
  u16 = ANDESITE_TYPE_U16,
  u32 = ANDESITE_TYPE_U32,
  u64 = ANDESITE_TYPE_U64,
};

/// An operand's element type and layout. Strides count elements.
struct Matrix {
  DataType type = DataType::none;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  std::int64_t batch_stride = 0;
};

/// Contiguous rows that start `leading_dimension` elements apart.
[[nodiscard]] constexpr Matrix row_major(DataType type, std::int64_t leading_dimension,
                                         std::int64_t batch_stride = 0) noexcept {
  return {type, leading_dimension, 1, batch_stride};
}

/// Contiguous columns that start `leading_dimension` elements apart.
[[nodiscard]] constexpr Matrix column_major(DataType type, std::int64_t leading_dimension,
                                            std::int64_t batch_stride = 0) noexcept {
  return {type, 1, leading_dimension, batch_stride};
}

/// A matrix of f32 factors for A or B. Its shape says what each covers: see andesite_scale.
struct Scale {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  std::int64_t batch_stride = 0;
};

/// A scale whose factors lie row after row, without gaps.
[[nodiscard]] constexpr Scale packed_scale(std::int64_t rows, std::int64_t columns,
                                           std::int64_t batch_stride = 0) noexcept {
  return {rows, columns, columns, 1, batch_stride};
}

namespace detail {

constexpr andesite_matrix to_c(const Matrix& matrix) noexcept {
  return {static_cast<andesite_data_type>(matrix.type), 0, matrix.row_stride, matrix.column_stride,
          matrix.batch_stride};
}

constexpr andesite_scale to_c(const Scale& scale) noexcept {
  return {scale.rows, scale.columns, scale.row_stride, scale.column_stride, scale.batch_stride};
}

}  // namespace detail

}  // namespace andesite
