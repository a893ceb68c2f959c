// A spec that passes its checks must be right, shipped or not. The dispatcher's conformance test
// has the shipped ones.
#include "unusual_specs.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "andesite/gemm/operation.hpp"
#include "andesite/runtime/gpu_test.hpp"

namespace andesite::detail::gemm::test {
namespace {

// The bits of the whole numbers from -2 to 2.
std::array<std::uint16_t, 5> encodings(DataType type) {
  switch (type) {
    case DataType::f16: return {0xc000, 0xbc00, 0, 0x3c00, 0x4000};
    case DataType::bf16: return {0xc000, 0xbf80, 0, 0x3f80, 0x4000};
    case DataType::i8: return {0xfe, 0xff, 0, 1, 2};
    case DataType::f8_e4m3: return {0xc0, 0xb8, 0, 0x38, 0x40};
    case DataType::f8_e5m2_fnuz: return {0xc4, 0xc0, 0, 0x40, 0x44};
    default: throw std::runtime_error("the test cannot encode this type");
  }
}

// Such numbers, whose sums are exact. All bits are set in the gaps between them, which in most
// types is a NaN.
struct Numbers {
  Numbers(const Matrix& layout, std::int64_t rows, std::int64_t columns, std::mt19937& random) {
    const auto offset = [&](std::int64_t index) {
      return (index / columns * layout.row_stride + index % columns * layout.column_stride) *
             size_of(layout.type);
    };
    bits.assign(offset(rows * columns - 1) + size_of(layout.type), 0xff);
    const auto codes = encodings(layout.type);
    for (std::int64_t index = 0; index < rows * columns; ++index) {
      values.push_back(static_cast<int>(random() % 5) - 2);
      std::memcpy(&bits[offset(index)], &codes[values.back() + 2], size_of(layout.type));
    }
  }

  std::vector<std::uint8_t> bits;
  std::vector<int> values;
};

void expect_exact(const gpu_test::TestModule& module, const std::string& symbol, const Spec& spec,
                  const Problem& problem) {
  const Machine machine{gpu_test::target().processor, 1};
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed)
  const auto [m, n, k] = std::tuple(problem.m, problem.n, problem.k);
  const Numbers a(problem.a, m, k, random);
  const Numbers b(problem.b, k, n, random);

  std::vector<float> expected(m * n);
  for (std::int64_t place = 0; place < m * n; ++place) {
    int sum = 0;
    for (std::int64_t step = 0; step < k; ++step) {
      sum += a.values[place / n * k + step] * b.values[step * n + place % n];
    }
    expected[place] = static_cast<float>(sum);
  }

  const gpu_test::GuardedBuffer left(a.bits);
  const gpu_test::GuardedBuffer right(b.bits);
  const gpu_test::GuardedBuffer c(expected.size() * sizeof(float));
  module.run(symbol, Operation::launch(spec, problem, {left.data(), right.data(), c.data()},
                                       machine, runtime::driver()));
  EXPECT_TRUE(c.download<float>() == expected) << name_of(spec) << ", K = " << k;
}

// With a K that goes through every stage, and with less than one step, just one, and two.
void expect_exact_at_every_depth(const gpu_test::TestModule& module, const std::string& symbol,
                                 const Spec& spec) {
  Problem problem = Operation::probes(spec).front();
  problem.c = {DataType::f32, problem.n, 1};
  const std::int64_t step = spec.algorithm.tile.k;
  for (const std::int64_t k : {problem.k, std::int64_t{16}, step, step + 16}) {
    problem.k = k;
    expect_exact(module, symbol, spec, problem);
  }
}

TEST(UnusualSpecs, MultiplyExactly) {
  const Processor& processor = *gpu_test::target().processor;
  const gpu_test::TestModule module("kernels_unusual_specs");
  for (int index = 0; index < unusual_spec_count(processor); ++index) {
    expect_exact_at_every_depth(module, "unusual_" + std::to_string(index),
                                unusual_spec(index, processor));
  }
}

}  // namespace
}  // namespace andesite::detail::gemm::test
