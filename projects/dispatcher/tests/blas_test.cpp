// BLAS's entry points against a plain loop. The values are small integers, so results are exact.
#include "andesite/blas.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

#include "andesite/runtime/gpu_test.hpp"

namespace {

using andesite::detail::gpu_test::GuardedBuffer;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr auto plain = ANDESITE_NO_TRANSPOSE;
constexpr auto transposed = ANDESITE_TRANSPOSE;

struct Case {
  andesite_transpose trans_a = plain;
  andesite_transpose trans_b = plain;
  std::int64_t m = 13;
  std::int64_t n = 7;
  std::int64_t k = 9;
  double alpha = 2;
  double beta = -0.5;
  std::int64_t padding = 3;  // of each column
  std::int64_t batch = 1;
  bool shares_b = false;
};

// A batch of op(X), with NaNs between its columns.
template <class T>
struct HostMatrix {
  HostMatrix(andesite_transpose transpose, std::int64_t rows, std::int64_t columns,
             std::int64_t batch, std::int64_t padding)
      : is_plain(transpose == plain),
        ld((is_plain ? rows : columns) + padding),
        stride(ld * (is_plain ? columns : rows)),
        values(stride * batch, not_a_number) {}

  T& at(std::int64_t index, std::int64_t row, std::int64_t column) {
    return values[index * stride + (is_plain ? row + column * ld : column + row * ld)];
  }

  bool is_plain;
  std::int64_t ld;
  std::int64_t stride;
  std::vector<T> values;
};

template <class Visit>
void for_each_element(std::int64_t batch, std::int64_t rows, std::int64_t columns, Visit visit) {
  for (std::int64_t index = 0; index < batch * rows * columns; ++index) {
    visit(index / rows / columns, index % rows, index / rows % columns);
  }
}

template <class T>
class Blas : public testing::Test {
 protected:
  static andesite_status gemm(auto... arguments) {
    if constexpr (std::is_same_v<T, float>) {
      return andesite_sgemm(arguments..., nullptr);
    } else {
      return andesite_dgemm(arguments..., nullptr);
    }
  }

  static andesite_status batched(auto... arguments) {
    if constexpr (std::is_same_v<T, float>) {
      return andesite_sgemm_strided_batched(arguments..., nullptr);
    } else {
      return andesite_dgemm_strided_batched(arguments..., nullptr);
    }
  }

  // What BLAS does not read is left as NaNs.
  static void check(const Case& call) {
    const std::int64_t b_batch = call.shares_b ? 1 : call.batch;
    HostMatrix<T> a(call.trans_a, call.m, call.k, call.batch, call.padding);
    HostMatrix<T> b(call.trans_b, call.k, call.n, b_batch, call.padding);
    HostMatrix<T> c(plain, call.m, call.n, call.batch, call.padding);
    // Too many bits for tf32 in a float, and for a float in a double.
    constexpr int largest = std::is_same_v<T, float> ? 1 << 13 : 1 << 28;
    std::mt19937 random(call.m * call.n + call.k);
    const auto fill = [&](HostMatrix<T>& matrix, int most) {
      return [&, most](auto... place) {
        matrix.at(place...) = std::uniform_int_distribution(-most, most)(random);
      };
    };
    if (call.alpha != 0) {
      for_each_element(call.batch, call.m, call.k, fill(a, largest));
      for_each_element(b_batch, call.k, call.n, fill(b, 4));
    }
    if (call.beta != 0) for_each_element(call.batch, call.m, call.n, fill(c, 100));
    if (call.shares_b) b.stride = 0;

    const GuardedBuffer device_a(a.values);
    const GuardedBuffer device_b(b.values);
    const GuardedBuffer device_c(c.values);
    const andesite_status status =
        call.batch == 1
            ? gemm(call.trans_a, call.trans_b, call.m, call.n, call.k, call.alpha,
                   device_a.data<T>(), a.ld, device_b.data<T>(), b.ld, call.beta,
                   device_c.data<T>(), c.ld)
            : batched(call.trans_a, call.trans_b, call.m, call.n, call.k, call.alpha,
                      device_a.data<T>(), a.ld, a.stride, device_b.data<T>(), b.ld, b.stride,
                      call.beta, device_c.data<T>(), c.ld, c.stride, call.batch);
    ASSERT_EQ(status, ANDESITE_SUCCESS) << andesite_last_error();

    for_each_element(call.batch, call.m, call.n, [&](auto index, auto row, auto column) {
      T& element = c.at(index, row, column);
      double sum = call.beta == 0 ? 0 : call.beta * element;
      for (std::int64_t step = 0; call.alpha != 0 && step < call.k; ++step) {
        sum += call.alpha * a.at(index, row, step) * b.at(index, step, column);
      }
      element = static_cast<T>(sum);
    });
    const std::vector<T> result = device_c.download<T>();
    for (std::size_t index = 0; index < result.size(); ++index) {
      if (std::isnan(result[index]) && std::isnan(c.values[index])) continue;
      ASSERT_EQ(result[index], c.values[index]) << "at " << index;
    }
  }
};

using Types = testing::Types<float, double>;
TYPED_TEST_SUITE(Blas, Types);

TYPED_TEST(Blas, TakesEachPairOfTransposes) {
  for (const auto trans_a : {plain, transposed}) {
    for (const auto trans_b : {plain, ANDESITE_CONJUGATE_TRANSPOSE}) {
      SCOPED_TRACE(std::to_string(trans_a) + " " + std::to_string(trans_b));
      this->check({trans_a, trans_b});
      this->check({.trans_a = trans_a, .trans_b = trans_b, .m = 24, .n = 8, .k = 16, .padding = 0});
    }
  }
}

TYPED_TEST(Blas, TakesVectorsAndBatches) {
  this->check({.m = 1});
  this->check({.trans_b = transposed, .n = 1, .alpha = 1, .beta = 1});
  this->check({.batch = 3});
  this->check({.trans_a = transposed, .batch = 2, .shares_b = true});
}

// Any other plan would split this K, and need a workspace.
TYPED_TEST(Blas, NeedsNoWorkspaceForALongK) {
  this->check({.m = 2, .n = 3, .k = 513, .alpha = 1, .beta = 0});
}

TYPED_TEST(Blas, LeavesUnreadWhatIsMultipliedByZero) {
  this->check({.beta = 0});
  this->check({.alpha = 0});
  this->check({.alpha = 0, .beta = 0});
  this->check({.k = 0, .alpha = infinity});
}

TYPED_TEST(Blas, SpreadsAFactorThatIsNaN) {
  this->check({.alpha = not_a_number});
  this->check({.beta = not_a_number});
  this->check({.k = 0, .alpha = not_a_number});
}

TYPED_TEST(Blas, ReturnsAtOnceWithNothingToDo) {
  EXPECT_EQ(this->gemm(plain, plain, 0, 4, 4, 1, nullptr, 1, nullptr, 4, 0, nullptr, 1),
            ANDESITE_SUCCESS);
  EXPECT_EQ(this->gemm(plain, plain, 4, 0, 4, 1, nullptr, 4, nullptr, 4, 0, nullptr, 4),
            ANDESITE_SUCCESS);
  EXPECT_EQ(this->gemm(plain, plain, 4, 4, 0, 1, nullptr, 4, nullptr, 1, 1, nullptr, 4),
            ANDESITE_SUCCESS);
  EXPECT_EQ(this->gemm(plain, plain, 4, 4, 4, 0, nullptr, 4, nullptr, 4, 1, nullptr, 4),
            ANDESITE_SUCCESS);
  EXPECT_EQ(
      this->batched(plain, plain, 4, 4, 4, 1, nullptr, 4, 0, nullptr, 4, 0, 0, nullptr, 4, 0, 0),
      ANDESITE_SUCCESS);
}

void expect_invalid(andesite_status status, const std::string& words) {
  const std::string message = andesite_last_error();
  EXPECT_EQ(status, ANDESITE_ERROR_INVALID_ARGUMENT);
  EXPECT_NE(message.find(words), std::string::npos) << "'" << words << "' is not in: " << message;
}

TYPED_TEST(Blas, NamesTheArgumentThatItRefuses) {
  const GuardedBuffer inputs(64 * sizeof(TypeParam));
  const GuardedBuffer output(64 * sizeof(TypeParam));
  auto* x = inputs.data<TypeParam>();
  auto* c = output.data<TypeParam>();
  const auto letter = static_cast<andesite_transpose>('N');
  expect_invalid(this->gemm(letter, plain, 2, 3, 4, 1, x, 2, x, 4, 0, c, 2), "`trans_a` is 78");
  expect_invalid(this->gemm(plain, letter, 2, 3, 4, 1, x, 2, x, 4, 0, c, 2), "`trans_b` is 78");
  expect_invalid(this->gemm(plain, plain, 2, 3, -4, 0, x, 2, x, 4, 1, c, 2), "k = -4");
  expect_invalid(this->gemm(plain, plain, 2, 3, 4, 1, x, 1, x, 4, 0, c, 2),
                 "`lda` is 1, but must be at least 2");
  expect_invalid(this->gemm(transposed, plain, 2, 3, 4, 1, x, 3, x, 4, 0, c, 2),
                 "`lda` is 3, but must be at least 4");
  expect_invalid(this->gemm(plain, plain, 2, 3, 4, 1, x, 2, x, 3, 0, c, 2), "`ldb` is 3");
  expect_invalid(this->gemm(plain, transposed, 2, 3, 4, 1, x, 2, x, 2, 0, c, 2), "at least 3");
  expect_invalid(this->gemm(plain, plain, 0, 3, 4, 1, x, 1, x, 4, 0, c, 0), "`ldc` is 0");
  expect_invalid(this->gemm(plain, plain, 2, 3, 4, 1, nullptr, 2, x, 4, 0, c, 2), "pointer to A");
  expect_invalid(this->gemm(plain, plain, 2, 3, 4, 1, x, 2, c, 4, 0, c, 2), "overlaps the input B");
  expect_invalid(this->batched(plain, plain, 2, 3, 4, 1, x, 2, 0, x, 4, 0, 0, c, 2, 5, 2),
                 "overlaps itself");
  expect_invalid(this->batched(plain, plain, 2, 3, 4, 1, x, 2, 0, x, 4, 0, 0, c, 2, 6, -1),
                 "batch = -1");
}

}  // namespace
