// A spec that passes its checks must be right, shipped or not. The dispatcher's conformance test
// has the shipped ones.
#include "unusual_specs.hpp"

#include <gtest/gtest.h>

#include <random>

#include "andesite/gemm/operation.hpp"
#include "andesite/runtime/gpu_test.hpp"

namespace andesite::detail::gemm::test {
namespace {

// Whole numbers from -2 to 2, whose sums are exact, with NaNs in the gaps between them.
struct Numbers {
  Numbers(const Matrix& layout, std::int64_t rows, std::int64_t columns, std::mt19937& random)
      : bits((rows - 1) * layout.row_stride + (columns - 1) * layout.column_stride + 1, 0xffff) {
    const int one = layout.type == DataType::f16 ? 0x3c00 : 0x3f80;
    const std::array encodings{0xc000, one | 0x8000, 0, one, 0x4000};
    for (std::int64_t index = 0; index < rows * columns; ++index) {
      values.push_back(static_cast<int>(random() % 5) - 2);
      bits[index / columns * layout.row_stride + index % columns * layout.column_stride] =
          encodings[values.back() + 2];
    }
  }

  std::vector<std::uint16_t> bits;
  std::vector<int> values;
};

TEST(UnusualSpecs, MultiplyExactly) {
  const Machine machine{gpu_test::target().processor, 1};
  const gpu_test::TestModule module("kernels_unusual_specs");
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed)

  for (int index = 0; index < unusual_spec_count; ++index) {
    const Spec spec = unusual_spec(index, *machine.processor);
    Problem problem = Operation::probes(spec).front();
    problem.c = {DataType::f32, problem.n, 1};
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
    module.run("unusual_" + std::to_string(index),
               Operation::launch(spec, problem, {left.data(), right.data(), c.data()}, machine,
                                 runtime::driver()));
    EXPECT_TRUE(c.download<float>() == expected) << name_of(spec);
  }
}

}  // namespace
}  // namespace andesite::detail::gemm::test
