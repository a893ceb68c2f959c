// The operations that follow a GEMM's product. Part of <andesite/andesite.hpp>.
#pragma once

#include <andesite/andesite.h>
#include <andesite/api/matrix.hpp>

#include <cstdint>

namespace andesite {

enum class EpilogueKind : std::uint8_t {
  none = ANDESITE_EPILOGUE_NONE,
  scale = ANDESITE_EPILOGUE_SCALE,
  add = ANDESITE_EPILOGUE_ADD,
  multiply = ANDESITE_EPILOGUE_MULTIPLY,
  clamp = ANDESITE_EPILOGUE_CLAMP,
  relu = ANDESITE_EPILOGUE_RELU,
  gelu = ANDESITE_EPILOGUE_GELU,
  gelu_tanh = ANDESITE_EPILOGUE_GELU_TANH,
  silu = ANDESITE_EPILOGUE_SILU,
};

struct EpilogueOp {
  EpilogueKind kind = EpilogueKind::none;
  double factor = 0;
  double low = 0;
  double high = 0;
  Matrix tensor{};
};

namespace epilogue {

[[nodiscard]] constexpr EpilogueOp scale(double factor) noexcept {
  return {EpilogueKind::scale, factor};
}
[[nodiscard]] constexpr EpilogueOp add(const Matrix& tensor, double factor = 1) noexcept {
  return {EpilogueKind::add, factor, 0, 0, tensor};
}
[[nodiscard]] constexpr EpilogueOp multiply(const Matrix& tensor) noexcept {
  return {EpilogueKind::multiply, 0, 0, 0, tensor};
}
[[nodiscard]] constexpr EpilogueOp clamp(double low, double high) noexcept {
  return {EpilogueKind::clamp, 0, low, high};
}
[[nodiscard]] constexpr EpilogueOp relu() noexcept { return {EpilogueKind::relu}; }
[[nodiscard]] constexpr EpilogueOp gelu() noexcept { return {EpilogueKind::gelu}; }
[[nodiscard]] constexpr EpilogueOp gelu_tanh() noexcept { return {EpilogueKind::gelu_tanh}; }
[[nodiscard]] constexpr EpilogueOp silu() noexcept { return {EpilogueKind::silu}; }

/// Tensors that are broadcast: one value for each row of C, or for each column.
[[nodiscard]] constexpr Matrix per_row(DataType type, std::int64_t batch_stride = 0) noexcept {
  return {type, 1, 0, batch_stride};
}
[[nodiscard]] constexpr Matrix per_column(DataType type, std::int64_t batch_stride = 0) noexcept {
  return {type, 0, 1, batch_stride};
}

}  // namespace epilogue

}  // namespace andesite
