// The convolutions and attentions whose speed the project answers for.
#pragma once

#include <cstdint>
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

// Causal and in bf16, over pages of 16 tokens, with 32 heads of 128 on 8.
inline AttentionProblem prefill(std::int64_t batch, std::int64_t length) {
  const std::int64_t tokens = batch * length;
  const AttentionTensor rows = packed_tensor(DataType::bf16, {tokens, 32, 128});
  const AttentionTensor pool = packed_tensor(DataType::bf16, {tokens / 16, 16, 8, 128});
  return {.batch = batch,
          .tokens = tokens,
          .heads = 32,
          .q = rows,
          .out = rows,
          .cache = {KvLayout::linear, tokens / 16, 16, 8, 128, 128, pool, pool},
          .table = {PageTableKind::blocks, length / 16, length / 16},
          .mask = causal_mask(),
          .scale = 0.088};
}

inline std::vector<AttentionProblem> benchmark_prefills() {
  return {prefill(16, 1024), prefill(4, 4096), prefill(1, 16384)};
}

inline std::string chosen_kernel(const std::string& explanation) {
  const std::string key = R"("choice":{"kernel":")";
  const std::string rest = explanation.substr(explanation.find(key)).substr(key.size());
  return rest.substr(0, rest.find('"'));
}

}  // namespace andesite::conformance
