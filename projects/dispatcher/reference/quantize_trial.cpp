#include "andesite/reference/quantize_trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "public_types.hpp"

namespace andesite::detail::reference {
namespace {

constexpr int guard_elements = 512;
constexpr std::int64_t block = 128;
// Repeated, this is negative, which no factor is.
constexpr std::uint8_t blank_factor = 0xfd;

// No output is a NaN, or -128.
std::uint8_t blank_element(andesite::DataType type) {
  return type == andesite::DataType::i8 ? 0x80 : NumberFormat::of(type).poison_byte();
}

float largest_of(andesite::DataType type) {
  return type == andesite::DataType::i8 ? 127 : static_cast<float>(FloatFormat::of(type).largest());
}

std::string words_for(const Index& index) {
  return fmt::format("[{}][{}, {}]", index.batch, index.row, index.column);
}

std::string strides_of(const auto& layout) {
  return fmt::format("with strides ({}, {}, {})", layout.batch_stride, layout.row_stride,
                     layout.column_stride);
}

}  // namespace

QuantizeTrial::QuantizeTrial(const QuantizeProblem& problem, const QuantizeTrialOptions& options)
    : problem_(problem),
      input_({problem.batch, problem.rows, problem.columns}, problem.input,
             {NumberFormat::of(problem.input.type).poison_byte(), options.input_offset, 0}),
      output_({problem.batch, problem.rows, problem.columns}, problem.output,
              {blank_element(problem.output.type), guard_elements + options.output_offset,
               guard_elements}),
      scale_({problem.batch, problem.scale.rows, problem.scale.columns},
             {andesite::DataType::f32, problem.scale.row_stride, problem.scale.column_stride,
              problem.scale.batch_stride},
             {blank_factor, guard_elements + options.output_offset, guard_elements}) {
  // A long tail gives each block a peak of its own, and reaches the outputs' subnormals.
  std::mt19937_64 random(options.seed);
  std::lognormal_distribution<double> magnitude(0, 1.5);
  std::vector<std::uint64_t> table(
      std::min<std::int64_t>(problem.batch * problem.rows * problem.columns, 1 << 18));
  for (std::uint64_t& bits : table) {
    bits = input_.format().encode(std::min(magnitude(random), 6e4) * (random() % 2 == 0 ? 1 : -1));
  }
  input_.for_each_index(
      [&](const Index& index) { input_.set_bits(index, table[random() % table.size()]); });
}

QuantizeOperands QuantizeTrial::operands() const {
  return {input_.device_pointer(), output_.device_pointer(), scale_.device_pointer()};
}

std::int64_t QuantizeTrial::bytes_moved() const {
  const auto element_bytes = static_cast<std::int64_t>(input_.format().bytes()) + 1;
  return problem_.batch * (problem_.rows * problem_.columns * element_bytes +
                           problem_.scale.rows * problem_.scale.columns * 4);
}

void QuantizeTrial::upload() {
  output_.reset_to_filler();
  scale_.reset_to_filler();
  for (const MirroredMatrix* matrix : {&input_, &output_, &scale_}) matrix->upload();
}

Index QuantizeTrial::factor_of(const Index& element) const {
  return {element.batch, problem_.scale.rows == problem_.rows ? element.row : element.row / block,
          problem_.scale.columns == 1 ? 0 : element.column / block};
}

Fault QuantizeTrial::judge_factors() const {
  const andesite::Scale& shape = problem_.scale;
  std::vector<float> peaks(problem_.batch * shape.rows * shape.columns);
  const auto peak_at = [&](const Index& index) -> float& {
    return peaks[(index.batch * shape.rows + index.row) * shape.columns + index.column];
  };
  input_.for_each_index([&](const Index& index) {
    const auto magnitude = static_cast<float>(std::abs(input_.get(index)));
    float& peak = peak_at(factor_of(index));
    if (std::isnan(magnitude) || magnitude > peak) peak = magnitude;
  });

  Fault fault;
  scale_.for_each_index([&](const Index& index) {
    const float peak = peak_at(index);
    const float quotient = peak / largest_of(problem_.output.type);
    const double expected = !std::isfinite(peak) ? std::numeric_limits<double>::quiet_NaN()
                            : peak == 0 ? 1
                                        : std::max(quotient, std::numeric_limits<float>::min());
    const double found = scale_.get(index);
    if (fault || found == expected || (std::isnan(found) && std::isnan(expected))) return;
    fault = fmt::format("scale{} is {} and not {}", words_for(index), found, expected);
  });
  return fault;
}

Fault QuantizeTrial::judge_elements() const {
  Fault fault;
  output_.for_each_index([&](const Index& index) {
    const auto factor = static_cast<float>(scale_.get(factor_of(index)));
    const float scaled = static_cast<float>(input_.get(index)) * (1 / factor);
    const std::uint64_t expected = std::isnan(factor) ? 0 : output_.format().encode(scaled);
    if (fault || output_.bits(index) == expected) return;
    fault = fmt::format("output{} is {} and not {}", words_for(index), output_.get(index),
                        output_.format().decode(expected));
  });
  return fault;
}

Fault QuantizeTrial::judge(andesite_stream stream) {
  for (const auto& [name, matrix] : {std::pair{"output", &output_}, {"scale", &scale_}}) {
    matrix->download(stream);
    if (const auto stray = matrix->find_stray_write()) {
      return fmt::format("{}[{}] was written, and is not an element", name, *stray);
    }
  }
  const Fault fault = judge_factors();
  return fault ? fault : judge_elements();
}

Fault QuantizeTrial::run(const QuantizePlan& plan) {
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  upload();
  plan.launch(operands(), workspace.as_workspace()).throw_if_failed();
  return judge();
}

QuantizeProblem to_public(const quantize::Problem& problem) {
  const auto converted = [](const gemm::Matrix& matrix) {
    return andesite::Matrix{detail::to_public(matrix.type), matrix.row_stride, matrix.column_stride,
                            matrix.batch_stride};
  };
  const auto& [rows, columns, batch, input, output, scale] = problem;
  return {rows,
          columns,
          batch,
          converted(input),
          converted(output),
          {scale.rows, scale.columns, scale.row_stride, scale.column_stride, scale.batch_stride}};
}

std::string describe(const QuantizeProblem& problem) {
  const auto& [rows, columns, batch, input, output, scale] = problem;
  return fmt::format("quantize {}x{} batch={}; input {} {}; output {} {}; scale {}x{} {}", rows,
                     columns, batch, type_name(input.type), strides_of(input),
                     type_name(output.type), strides_of(output), scale.rows, scale.columns,
                     strides_of(scale));
}

}  // namespace andesite::detail::reference
