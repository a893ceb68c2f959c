// What a record tells GEMMs apart by, besides M and the epilogue. See form.hpp.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "andesite/gemm/problem.hpp"
#include "andesite/tuning/form.hpp"

namespace andesite::detail::tuning {

struct GemmForm {
  using Problem = gemm::Problem;
  // No tile has fewer than 16 rows.
  static constexpr OperationTraits traits{"gemm", "least_m", "M", 16};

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

  friend auto operator<=>(const GemmForm&, const GemmForm&) = default;

  [[nodiscard]] static Shape read(const files::JsonValue& json);
  [[nodiscard]] files::JsonObject write(const Shape& shape) const;
  // Such as "128x4096x4096 i8->bf16 rcr, scales line/line, bias".
  [[nodiscard]] std::string text(const Shape& shape) const;

  [[nodiscard]] static Problem read_call(const files::JsonValue& json);
  [[nodiscard]] static files::JsonObject write_call(const Problem& problem);
  [[nodiscard]] static bool has_sums(const Problem& problem) {
    return problem.m != 0 && problem.n != 0 && problem.k != 0 && problem.batch != 0;
  }
  static void shrink(Problem& problem, std::int64_t m) {
    problem.m = m;
    problem.a_scale.rows = std::min(problem.a_scale.rows, m);
  }
};

// Of a valid problem.
[[nodiscard]] Shape shape_of(const gemm::Problem& problem);

}  // namespace andesite::detail::tuning
