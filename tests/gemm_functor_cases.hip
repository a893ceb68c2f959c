// launch_gemm against a plain loop. Every number is small and whole, so results are exact.
#include <andesite/gemm_functor.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <vector>

namespace {

using andesite::DataType;
using andesite::GemmForm;
using andesite::GemmProblem;
using andesite::Matrix;
using andesite::Order;
using Index = std::int64_t;

// Tells the three coordinates apart, and counts its calls for each element.
struct Mark {
  int* calls;
  Index rows;
  Index columns;

  template <class Value>
  __device__ Value operator()(Value value, Index row, Index column, Index batch) const {
    ++calls[(batch * rows + row) * columns + column];
    return 2 * value + static_cast<Value>(1000 * row + 3 * column + 77 * batch);
  }
};

template <class T>
class Mirror {
 public:
  Mirror(Index count, T value) : host(count, value) {}

  T* upload() {
    device_ = andesite::Buffer::allocate(host.size() * sizeof(T)).value();
    andesite::copy_to_device(device_.data(), host.data(), device_.size()).throw_if_failed();
    return static_cast<T*>(device_.data());
  }

  [[nodiscard]] bool matches_device() const {
    std::vector<T> result(host.size());
    andesite::copy_to_host(result.data(), device_.data(), device_.size()).throw_if_failed();
    return result == host;
  }

  std::vector<T> host;

 private:
  andesite::Buffer device_;
};

// The values of A and B are from -2 to 2, and those of their scales 1 or 2.
int value_at(Index offset) { return static_cast<int>(offset * offset % 1009 % 5) - 2; }
int factor_at(Index offset) { return static_cast<int>(offset % 3 % 2) + 1; }

// How a type spells -2 to 2.
template <class T>
using Spelling = std::array<T, 5>;

template <class Strided>
Index offset_in(const Strided& matrix, Index batch, Index row, Index column) {
  return batch * matrix.batch_stride + row * matrix.row_stride + column * matrix.column_stride;
}

template <class T>
Mirror<T> input(const Matrix& matrix, Index batch, Index rows, Index columns,
                Spelling<T> spelling) {
  Mirror<T> mirror(offset_in(matrix, batch - 1, rows - 1, columns - 1) + 1, 0);
  for (std::size_t at = 0; at < mirror.host.size(); ++at) {
    mirror.host[at] = spelling.at(value_at(static_cast<Index>(at)) + 2);
  }
  return mirror;
}

// A's scale may be of blocks, and B's of columns.
int product_at(const GemmProblem& problem, Index batch, Index row, Index column) {
  int sum = 0;
  for (Index step = 0; step < problem.k; ++step) {
    const int factor = problem.a_scale.rows == 0
                           ? 1
                           : factor_at(offset_in(problem.a_scale, batch, row, step / 128));
    sum += factor * value_at(offset_in(problem.a, batch, row, step)) *
           value_at(offset_in(problem.b, batch, step, column));
  }
  return problem.b_scale.rows == 0 ? sum
                                   : sum * factor_at(offset_in(problem.b_scale, batch, 0, column));
}

template <GemmForm form, class Out, class In>
void check(const char* name, GemmProblem problem, Spelling<In> spelling,
           const std::vector<std::int32_t>& group_ends = {}) {
  constexpr Index guard = 64;
  const auto [m, n, batch] = std::array{problem.m, problem.n, problem.batch};
  Mirror<In> a = input(problem.a, batch, m, problem.k, spelling);
  Mirror<In> b = input(problem.b, batch, problem.k, n, spelling);
  Mirror<Out> c(offset_in(problem.c, batch - 1, m - 1, n - 1) + guard, -7);
  Mirror<int> calls(batch * m * n + guard, 0);
  Mirror<float> factors(1024, 0);
  for (int at = 0; at < 1024; ++at) factors.host[at] = static_cast<float>(factor_at(at));
  Mirror<std::int32_t> offsets(0, 0);
  offsets.host = group_ends;

  problem.epilogue = {andesite::epilogue::scale(3), andesite::epilogue::relu()};
  andesite::GemmOperands operands{a.upload(), b.upload(), c.upload()};
  if (problem.a_scale.rows != 0) operands.a_scale = operands.b_scale = factors.upload();
  operands.offsets = offsets.upload();
  const auto stream = andesite::Stream::create().value();
  andesite::launch_gemm<form>(problem, operands, Mark{calls.upload(), m, n}, stream.get())
      .throw_if_failed();
  stream.synchronize().throw_if_failed();

  for (Index at = 0; at < (problem.grouped_rows ? 1 : batch) * m * n; ++at) {
    const Index row = at / n % m;
    const Index column = at % n;
    const Index index =
        problem.grouped_rows
            ? std::upper_bound(group_ends.begin(), group_ends.end(), row) - group_ends.begin()
            : at / n / m;
    Out& element = c.host[offset_in(problem.c, index, row, column)];
    element = 0;
    if (index == batch) continue;  // after the last group
    const int value = std::max(3 * product_at(problem, index, row, column), 0);
    element = static_cast<Out>(Index{2} * value + 1000 * row + 3 * column + 77 * index);
    calls.host[(index * m + row) * n + column] = 1;
  }
  std::printf("%s: values %s, calls %s\n", name, c.matches_device() ? "right" : "wrong",
              calls.matches_device() ? "right" : "wrong");
}

GemmProblem product(Index m, Index n, Index k, Index batch, Matrix a, Matrix b, Matrix c) {
  GemmProblem problem{m, n, k, batch};
  problem.a = a;
  problem.b = b;
  problem.c = c;
  return problem;
}

}  // namespace

int main() try {
  using andesite::column_major;
  using andesite::row_major;
  constexpr DataType f16 = DataType::f16;
  constexpr DataType f32 = DataType::f32;

  constexpr GemmForm half{f16, f16, Order::row_major, Order::row_major, Order::column_major};
  const Spelling<std::uint16_t> halves{0xc000, 0xbc00, 0, 0x3c00, 0x4000};
  check<half, float>("transposed",
                     product(131, 24, 72, 2, row_major(f16, 72, 9600), row_major(f16, 24),
                             column_major(f32, 133, 4000)),
                     halves);
  check<half, float>("another layout",
                     product(5, 67, 9, 2, column_major(f16, 7, 70), row_major(f16, 67, 701),
                             row_major(f32, 69, 400)),
                     halves);

  GemmProblem scaled = product(70, 9, 130, 3, row_major(DataType::f8_e4m3, 130),
                               column_major(DataType::f8_e4m3, 130, 1170), row_major(f32, 9));
  scaled.a_scale = andesite::packed_scale(70, 2);
  scaled.b_scale = andesite::packed_scale(1, 9, 10);
  scaled.grouped_rows = true;
  check<GemmForm{DataType::f8_e4m3, DataType::f8_e4m3}, float>(
      "scaled groups", scaled, Spelling<std::uint8_t>{0xc0, 0xb8, 0, 0x38, 0x40}, {3, 3, 68});

  constexpr DataType i8 = DataType::i8;
  const Spelling<std::int8_t> bytes{-2, -1, 0, 1, 2};
  check<GemmForm{i8, i8}, std::int32_t>(
      "i8 to i32",
      product(9, 11, 13, 1, row_major(i8, 13), row_major(i8, 11), column_major(DataType::i32, 9)),
      bytes);
  check<GemmForm{i8, i8}, float>(
      "i8 to f32", product(9, 11, 13, 1, row_major(i8, 13), row_major(i8, 11), row_major(f32, 11)),
      bytes);

  constexpr DataType f64 = DataType::f64;
  check<GemmForm{f64, f64}, double>(
      "f64", product(9, 11, 13, 1, row_major(f64, 13), row_major(f64, 11), row_major(f64, 11)),
      Spelling<double>{-2, -1, 0, 1, 2});
  return 0;
} catch (const andesite::StatusError& error) {
  std::printf("%s\n", error.what());
  return 1;
}
