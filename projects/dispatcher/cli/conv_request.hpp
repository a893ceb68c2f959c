// A convolution as a command line spells it. docs/commands.md gives the forms and the defaults.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "andesite/andesite.hpp"

namespace andesite::detail::cli {

// Sizes that are not given suit the device: a simulator is far slower than a GPU.
struct ConvRequest {
  std::optional<std::string> direction;
  std::optional<std::int64_t> batch;
  std::optional<std::int64_t> in_channels;
  std::optional<std::int64_t> out_channels;
  std::optional<std::int64_t> groups;
  std::optional<std::string> input;  // as 56x56, which also gives the number of axes
  std::optional<std::string> filter;
  std::optional<std::string> stride;
  std::optional<std::string> dilation;
  std::optional<std::string> padding;
  std::optional<std::string> type;
  std::optional<std::string> out_type;
  std::optional<std::string> layout;
  std::vector<std::string> epilogue;  // of conv_epilogue_names()
};

struct Padding {
  std::int64_t before = 0;
  std::int64_t after = 0;
};

// Each of the functions below throws Error(invalid_argument) for what it cannot read.

[[nodiscard]] ConvDirection parse_direction(std::string_view text);
// One to three sizes, as 3, 56x56 or 8x56x56.
[[nodiscard]] std::vector<std::int64_t> parse_sizes(std::string_view text);
// As sizes, but each may be 0, or BEFORE:AFTER. It is empty for `same`.
[[nodiscard]] std::vector<Padding> parse_padding(std::string_view text);
// Whether x, w and y are channels-last, from one layout for all or three that commas join.
[[nodiscard]] std::vector<bool> parse_layouts(std::string_view text);

[[nodiscard]] std::vector<std::string> conv_epilogue_names();

// Whether the sizes fit together is left to the library.
[[nodiscard]] ConvProblem conv_problem_of(const ConvRequest& request, bool simulated);

}  // namespace andesite::detail::cli
