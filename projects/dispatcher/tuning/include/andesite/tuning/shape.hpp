// What a record tells GEMM problems apart by: all that decides which kernel is the fastest.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "andesite/files/json.hpp"
#include "andesite/gemm/problem.hpp"

namespace andesite::detail::tuning {

// An entry serves only problems that agree with it in all of this.
struct Product {
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 1;
  DataType a = DataType::f16;
  DataType b = DataType::f16;
  DataType c = DataType::f16;
  std::string layout{};                   // for A, B and C: r, c, or s for strided along both axes
  std::vector<std::string> misaligned{};  // "a", "b" or "c", if its lines are not whole 16 bytes
  std::string a_scale = "none";           // or "line", which includes a tensor's, or "block"
  std::string b_scale = "none";
  gemm::Flags flags{};

  friend auto operator<=>(const Product&, const Product&) = default;
};

struct Shape {
  std::int64_t m = 0;
  Product product;
  std::vector<std::string> epilogue{};  // in the words of --epilogue

  friend auto operator<=>(const Shape&, const Shape&) = default;
};

// Of a valid problem.
[[nodiscard]] Shape shape_of(const gemm::Problem& problem);

// No tile has fewer rows, so values of M within one such step make the same tiles.
inline constexpr std::int64_t row_step = 16;

[[nodiscard]] constexpr std::int64_t steps_of(std::int64_t m) {
  return gemm::ceil_div(m, row_step);
}

// Members that have their defaults are left out.
[[nodiscard]] files::JsonObject to_json(const Shape& shape);
[[nodiscard]] Shape read_shape(const files::JsonValue& json);

// Such as "128x4096x4096 i8->bf16 rcr, scales line/line, bias".
[[nodiscard]] std::string to_string(const Shape& shape);

}  // namespace andesite::detail::tuning
