// What the host tells a kernel about C and the way there. Strides are in bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/targets/data_type.hpp"

namespace andesite::detail::gemm {

// The numbers are those of andesite_epilogue_kind.
enum class EpilogueKind : std::uint8_t {
  none,
  scale,
  add,
  multiply,
  clamp,
  relu,
  gelu,
  gelu_tanh,
  silu
};

inline constexpr int max_epilogue_ops = 8;

// Results are finished in runs of this many, consecutive in a row and from a multiple of it.
inline constexpr int run_length = 8;

struct TensorArguments {
  std::byte* data = nullptr;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  std::int64_t batch_stride = 0;
  DataType type = DataType::f32;
  bool takes_runs = false;  // every run is contiguous, and aligned to its size or to 16 bytes
};

// An f32 factor for each row of C, or for each column.
struct LineScaleArguments {
  const std::byte* data = nullptr;  // null if there is none
  std::int64_t stride = 0;
  std::int64_t batch_stride = 0;
  bool takes_runs = false;
};

// A block scale covers this many values of K, and one of B as many columns.
inline constexpr int scale_block = 128;

// The factors of A's blocks, which are one line wide, or of B's. The main loops apply these.
struct BlockScaleArguments {
  const std::byte* data = nullptr;  // null if this operand has none; its strides are then 0
  std::int64_t mn_stride = 0;
  std::int64_t k_stride = 0;
  std::int64_t batch_stride = 0;
};

// The member is that of the type which the epilogue computes in.
union Number {
  double f64 = 0;
  float f32;
  std::int32_t i32;
};

struct OpArguments {
  TensorArguments tensor;
  Number first;   // the factor, or a clamp's low end
  Number second;  // a clamp's high end; a ReLU has both ends too
  EpilogueKind kind = EpilogueKind::none;
};

struct OutputArguments {
  TensorArguments c;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  LineScaleArguments row_scale;
  LineScaleArguments column_scale;
  std::int32_t op_count = 0;      // those that do nothing are left out
  std::int32_t repeated_op = -1;  // the first whose tensor is the same in every row, as a bias is
  OpArguments ops[max_epilogue_ops];
};

}  // namespace andesite::detail::gemm
