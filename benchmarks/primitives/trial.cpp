#include "trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <random>

namespace andesite::detail::benchmarks {
namespace {

template <class T>
DeviceMemory upload(std::size_t size, auto draw) {
  std::vector<T> items(size);
  std::ranges::generate(items, draw);
  DeviceMemory memory = allocate(size * sizeof(T));
  require(cudaMemcpy(memory.get(), items.data(), size * sizeof(T), cudaMemcpyHostToDevice));
  return memory;
}

}  // namespace

// Integers take any value, and floats one from -1 to 1. Half of the flags are set.
Trial::Trial(const Row& row, std::size_t items) : row_(row), output_words_((items + 3) / 4 * 8) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): runs should be repeatable
  const auto word = [&] { return static_cast<std::int32_t>(random()); };
  items_ = row.of_floats()
               ? upload<float>(items, [&] { return static_cast<float>(word()) * 0x1p-31F; })
               : upload<std::int32_t>(items, word);
  more_ = row.precompiled == Algorithm::select
              ? upload<std::uint8_t>(items, [&] { return word() > 0; })
              : upload<std::int32_t>(items, word);
  outputs_ = allocate(output_words_ * sizeof(std::uint32_t));
  auto* outputs = static_cast<std::uint32_t*>(outputs_.get());
  arrays_ = {items, items_.get(), more_.get(), outputs, outputs + output_words_ / 2};

  contenders_ = {through_headers(/*of_cub=*/false), through_headers(/*of_cub=*/true)};
  if (row.precompiled) contenders_.push_back(through_library(*row.precompiled));
}

Contender Trial::through_headers(bool of_cub) const {
  const Call call = andesite_raced_call(row_.algorithm, row_.of_floats(), of_cub);
  std::size_t needed = 0;
  require(static_cast<cudaError_t>(call(nullptr, &needed, &arrays_)));
  return [call, needed, arrays = arrays_, storage = std::shared_ptr<void>(allocate(needed))] {
    std::size_t bytes = needed;
    require(static_cast<cudaError_t>(call(storage.get(), &bytes, &arrays)));
  };
}

Contender Trial::through_library(Algorithm algorithm) const {
  const auto type = row_.of_floats() ? andesite::DataType::f32 : andesite::DataType::i32;
  PrimitiveProblem problem{.algorithm = algorithm};
  problem.count = static_cast<std::int64_t>(arrays_.size);
  PrimitiveOperands operands;
  if (algorithm == Algorithm::sort) {
    problem.key_type = type;
    operands = {.keys = arrays_.items, .keys_out = arrays_.items_out};
    if (row_.algorithm == std::string_view("sort-pairs")) {
      problem.value_type = type;
      operands.values = arrays_.more;
      operands.values_out = arrays_.more_out;
    }
  } else {
    problem.value_type = type;
    operands = {.values = arrays_.items, .values_out = arrays_.items_out};
    if (algorithm == Algorithm::select) {
      operands.flags = arrays_.more;
      operands.count_out = arrays_.more_out;
    } else {
      problem.op = Operator::sum;
    }
  }
  const auto plan = std::make_shared<PrimitivePlan>(PrimitivePlan::create(problem).value());
  const auto workspace = std::make_shared<Buffer>(Buffer::allocate(plan->workspace_size()).value());
  return [=] { plan->launch(operands, workspace->as_workspace()).throw_if_failed(); };
}

std::vector<std::uint32_t> Trial::outputs_of(const Contender& contender) const {
  std::vector<std::uint32_t> words(output_words_);
  const std::size_t bytes = words.size() * sizeof(words[0]);
  require(cudaMemset(outputs_.get(), 0xff, bytes));
  contender();
  require(cudaMemcpy(words.data(), outputs_.get(), bytes, cudaMemcpyDeviceToHost));
  return words;
}

void Trial::verify() const {
  // Sums of random floats grow with the root of their number, and the two sides round differently.
  const bool rounds = row_.of_floats() && (row_.precompiled == Algorithm::reduce ||
                                           row_.precompiled == Algorithm::inclusive_scan);
  const double tolerance = 2e-5 * std::sqrt(static_cast<double>(arrays_.size));
  const auto agree = [&](std::uint32_t a, std::uint32_t b) {
    return a == b ||
           (rounds && std::abs(std::bit_cast<float>(a) - std::bit_cast<float>(b)) <= tolerance);
  };
  const std::vector<std::uint32_t> expected = outputs_of(contenders_[1]);
  for (std::size_t ours = 0; ours < contenders_.size(); ours += 2) {
    if (std::ranges::equal(outputs_of(contenders_[ours]), expected, agree)) continue;
    throw std::runtime_error(fmt::format("{} of {} {}{} differs from CUB's", row_.algorithm,
                                         arrays_.size, row_.type,
                                         ours == 0 ? "" : ", precompiled,"));
  }
}

}  // namespace andesite::detail::benchmarks
