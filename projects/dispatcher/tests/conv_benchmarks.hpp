// The convolutions whose speed the project answers for.
#pragma once

#include <string>
#include <vector>

#include "andesite/andesite.hpp"

namespace andesite::conformance {

// In bf16 and channels last, with the padding that keeps the size.
inline ConvProblem square_layer(ConvDirection direction, int batch, int in_channels, int size,
                                int out_channels, int filter, int stride) {
  const ConvAxis axis{size, filter, stride, 1, filter / 2, filter / 2};
  ConvProblem problem{direction, 2, batch, in_channels, out_channels, 1, {axis, axis}};
  problem.x = channels_last(DataType::bf16, problem.x_shape());
  problem.w = channels_last(DataType::bf16, problem.w_shape());
  problem.y = channels_last(DataType::bf16, problem.y_shape());
  return problem;
}

// All but the one with small groups, in each direction.
inline std::vector<ConvProblem> benchmark_convolutions() {
  using enum ConvDirection;
  std::vector<ConvProblem> problems;
  for (const ConvDirection direction : {forward, backward_data, backward_weight}) {
    problems.insert(problems.end(), {square_layer(direction, 128, 64, 56, 64, 3, 1),
                                     square_layer(direction, 128, 256, 14, 256, 3, 1),
                                     square_layer(direction, 128, 512, 28, 128, 1, 1),
                                     square_layer(direction, 128, 256, 28, 256, 3, 2),
                                     square_layer(direction, 8, 320, 64, 320, 3, 1)});
  }
  return problems;
}

inline std::string chosen_kernel(const std::string& explanation) {
  const std::string key = R"("choice":{"kernel":")";
  const std::string rest = explanation.substr(explanation.find(key)).substr(key.size());
  return rest.substr(0, rest.find('"'));
}

}  // namespace andesite::conformance
