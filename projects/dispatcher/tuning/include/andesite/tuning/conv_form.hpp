// What a record tells convolutions apart by, besides the batch and the epilogue. See form.hpp.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "andesite/conv/problem.hpp"
#include "andesite/tuning/form.hpp"

namespace andesite::detail::tuning {

struct ConvForm {
  using Problem = conv::Problem;
  static constexpr OperationTraits traits{"conv", "least_batch", "batch"};

  conv::Direction direction = conv::Direction::forward;
  std::int64_t in_channels = 0;
  std::int64_t out_channels = 0;
  std::int64_t groups = 1;
  std::vector<conv::Axis> axes{};  // only those that the caller gave
  DataType type = DataType::f16;   // of both inputs
  DataType result_type = DataType::f16;
  // Of x, w and y: "channels_last", "channels_first" or "strided".
  std::vector<std::string> layouts{};
  // "w", "x" or "y", if its channels are contiguous and whole 16 bytes, but another stride is not.
  std::vector<std::string> misaligned{};

  friend auto operator<=>(const ConvForm&, const ConvForm&) = default;

  [[nodiscard]] static Shape read(const files::JsonValue& json);
  [[nodiscard]] files::JsonObject write(const Shape& shape) const;
  // Such as "conv forward 32x64x56x56 * 128x64x3x3 f16->f16 channels_last, stride 2x2, bias".
  [[nodiscard]] std::string text(const Shape& shape) const;

  [[nodiscard]] static Problem read_call(const files::JsonValue& json);
  [[nodiscard]] static files::JsonObject write_call(const Problem& problem);
  [[nodiscard]] static bool has_sums(const Problem& problem) {
    return problem.batch != 0 && problem.in_channels != 0 && problem.out_channels != 0;
  }
  static void shrink(Problem& problem, std::int64_t batch) { problem.batch = batch; }
};

// Of a valid problem.
[[nodiscard]] Shape shape_of(const conv::Problem& problem);

}  // namespace andesite::detail::tuning
