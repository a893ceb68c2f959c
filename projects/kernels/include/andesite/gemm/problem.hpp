// What a caller asks for: C = epilogue(A x B) for each matrix of a batch, with A being MxK and B
// being KxN. <andesite/andesite.h> gives the meaning of each member.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string_view>

#include "andesite/gemm/division.hpp"
#include "andesite/gemm/epilogue/arguments.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::gemm {

// Strides are in elements, and may be zero or negative.
struct Matrix {
  DataType type = DataType::f16;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  std::int64_t batch_stride = 0;

  friend constexpr auto operator<=>(const Matrix&, const Matrix&) = default;
};

struct Scale {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  std::int64_t batch_stride = 0;

  [[nodiscard]] constexpr bool is_absent() const { return rows == 0 && columns == 0; }

  friend constexpr auto operator<=>(const Scale&, const Scale&) = default;
};

constexpr auto enumerator_names(EpilogueKind /*tag*/) {
  return std::to_array<std::string_view>(
      {"none", "scale", "add", "multiply", "clamp", "relu", "gelu", "gelu_tanh", "silu"});
}

struct EpilogueOp {
  EpilogueKind kind = EpilogueKind::none;
  double factor = 0;
  double low = 0;
  double high = 0;
  Matrix tensor{};

  [[nodiscard]] constexpr bool has_tensor() const {
    return kind == EpilogueKind::add || kind == EpilogueKind::multiply;
  }
  [[nodiscard]] constexpr bool does_nothing() const {
    return kind == EpilogueKind::none || (kind == EpilogueKind::add && factor == 0);
  }
};

using Epilogue = std::array<EpilogueOp, max_epilogue_ops>;

// May sums of products of `input` be stored as `result`?
constexpr bool can_store(DataType input, DataType result) {
  using enum DataType;
  const DataType sum = sum_type_of(input);
  return result == sum ||
         (sum != f64 && (result == f16 || result == bf16 || result == f32 || is_fp8(result)));
}

// These throw as Operation::validate does, and call the result by `name`.
void validate_result(std::string_view name, DataType result, DataType input);
void validate_epilogue(const Epilogue& epilogue, std::string_view name, DataType result);

struct Flags {
  bool grouped_rows = false;
  bool batch_invariant = false;
  bool fast_accumulation = false;
  bool allow_tf32 = false;
  bool unaligned_a = false;
  bool unaligned_b = false;
  bool without_workspace = false;  // the library's own, for calls that are given none

  friend constexpr auto operator<=>(const Flags&, const Flags&) = default;
};

struct Problem {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 1;
  Matrix a;
  Matrix b;
  Matrix c;
  Scale a_scale{};
  Scale b_scale{};
  Epilogue epilogue{};
  Flags flags{};
  Split split{};

  // Groups share one A and one C, which exist even if there are no groups.
  [[nodiscard]] constexpr std::int64_t batch_of_a_and_c() const {
    return flags.grouped_rows ? 1 : batch;
  }
};

struct Operands {
  const void* a = nullptr;
  const void* b = nullptr;
  void* c = nullptr;
  const void* a_scale = nullptr;
  const void* b_scale = nullptr;
  std::array<const void*, max_epilogue_ops> tensors{};
  const void* offsets = nullptr;
  void* partials = nullptr;  // in the workspace, where K is split
};

// A scale as the kernels see it. That of a whole tensor is one of lines, with a stride of 0.
struct InputScale {
  enum class Kind : std::uint8_t { none, lines, blocks };

  Kind kind = Kind::none;
  std::int64_t mn_stride = 0;  // from line to line; for blocks of B, from block to block
  std::int64_t k_stride = 0;   // from block to block
  std::int64_t batch_stride = 0;
};

// A or B as the main loops see it: `mn` lines, each of K elements.
struct Input {
  std::string_view name;  // the caller's: "A" or "B"
  std::int64_t mn = 0;
  std::int64_t mn_stride = 0;
  std::int64_t k_stride = 0;
  std::int64_t batch_stride = 0;
  DataType type = DataType::f16;
  InputScale scale{};
  double distinct_share = 1;  // of its elements, those that memory has to supply
};

// A problem in the one form that the main loops take.
// - The stride of an axis that is never stepped along is zero, whatever the caller wrote.
// - A C that is contiguous along M is computed as its transpose, B' x A', so kernels need to be
//   fast only for a C that is contiguous along N. Grouped rows, block scales and batch invariance
//   tell A from B, and are never transposed.
struct Oriented {
  std::int64_t k = 0;
  std::int64_t batch = 0;
  Input a;  // a.mn is the number of rows of C
  Input b;  // b.mn is the number of columns of C
  Matrix c;
  bool transposed = false;
  Epilogue epilogue{};
  Flags flags{};
  Split split{};

  [[nodiscard]] constexpr bool has_block_scales() const {
    return a.scale.kind == InputScale::Kind::blocks || b.scale.kind == InputScale::Kind::blocks;
  }

  [[nodiscard]] constexpr Operands orient(const Operands& given) const {
    Operands operands = given;
    if (transposed) {
      operands.a = given.b;
      operands.b = given.a;
      operands.a_scale = given.b_scale;
      operands.b_scale = given.a_scale;
    }
    return operands;
  }
};

[[nodiscard]] Oriented orient(const Problem& problem);

constexpr std::int64_t ceil_div(std::int64_t count, std::int64_t size) {
  return count / size + (count % size != 0 ? 1 : 0);
}

}  // namespace andesite::detail::gemm
