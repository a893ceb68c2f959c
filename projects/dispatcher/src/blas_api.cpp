// BLAS's GEMM, as a plan that lasts for one launch.
#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "andesite/blas.h"
#include "andesite/gemm/operation.hpp"
#include "plan.hpp"

namespace andesite::detail::dispatch {
namespace {

struct Stored {
  andesite_transpose transpose = ANDESITE_NO_TRANSPOSE;
  std::int64_t leading_dimension = 0;
  std::int64_t batch_stride = 0;
};

struct Call {
  DataType type = DataType::f32;
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 0;
  double alpha = 0;
  double beta = 0;
  Stored a;
  Stored b;
  Stored c;
};

// `name` is the matrix's letter in the names of the parameters. The sizes are those of op(X).
gemm::Matrix read_stored(const Stored& stored, char name, DataType type, std::int64_t rows,
                         std::int64_t columns) {
  const auto [transpose, leading_dimension, batch_stride] = stored;
  const bool transposed =
      transpose == ANDESITE_TRANSPOSE || transpose == ANDESITE_CONJUGATE_TRANSPOSE;
  if (!transposed && transpose != ANDESITE_NO_TRANSPOSE) {
    throw Error(ErrorKind::invalid_argument, std::string("`trans_") + name + "` is " +
                                                 std::to_string(transpose) +
                                                 ", which is no andesite_transpose");
  }
  const std::int64_t least = std::max<std::int64_t>(transposed ? columns : rows, 1);
  if (leading_dimension < least) {
    throw Error(ErrorKind::invalid_argument, std::string("`ld") + name + "` is " +
                                                 std::to_string(leading_dimension) +
                                                 ", but must be at least " + std::to_string(least));
  }
  return transposed ? gemm::Matrix{type, leading_dimension, 1, batch_stride}
                    : gemm::Matrix{type, 1, leading_dimension, batch_stride};
}

gemm::Problem product_of(const Call& call) {
  return {.m = call.m,
          .n = call.n,
          .k = call.k,
          .batch = call.batch,
          .a = read_stored(call.a, 'a', call.type, call.m, call.k),
          .b = read_stored(call.b, 'b', call.type, call.k, call.n),
          .c = read_stored(call.c, 'c', call.type, call.m, call.n),
          .flags = {.without_workspace = true}};
}

void multiply(const Call& call, const void* a, const void* b, void* c, andesite_stream stream) {
  gemm::Problem problem = product_of(call);
  gemm::Operation::validate(problem);
  const bool has_product = call.alpha != 0 && call.k != 0;
  if (gemm::Operation::is_empty(problem) || (!has_product && call.beta == 1)) return;

  // An epilogue takes no NaN, which in BLAS makes all of C NaN. So does zero times infinity.
  const bool gives_nan = (has_product && std::isnan(call.alpha)) || std::isnan(call.beta);
  if (gives_nan || !has_product) problem.k = 0;
  const double alpha = gives_nan     ? std::numeric_limits<double>::infinity()
                       : has_product ? call.alpha
                                     : 1;

  gemm::Operands operands{.a = a, .b = b, .c = c};
  if (alpha != 1) problem.epilogue[0] = {.kind = gemm::EpilogueKind::scale, .factor = alpha};
  if (call.beta != 0 && !gives_nan) {
    problem.epilogue[1] = {
        .kind = gemm::EpilogueKind::add, .factor = call.beta, .tensor = problem.c};
    operands.tensors[1] = c;
  }
  // A call only enqueues, so it never waits for a compiler.
  const Wishes wishes{.max_workspace_bytes = 0, .compiling = jit::Compiling::forbidden};
  Plan<gemm::Operation>(problem, wishes).launch(operands, nullptr, 0, stream);
}

}  // namespace
}  // namespace andesite::detail::dispatch

using andesite::detail::DataType;
using namespace andesite::detail::dispatch;

andesite_status andesite_sgemm_strided_batched(andesite_transpose trans_a,
                                               andesite_transpose trans_b, int64_t m, int64_t n,
                                               int64_t k, float alpha, const float* a, int64_t lda,
                                               int64_t stride_a, const float* b, int64_t ldb,
                                               int64_t stride_b, float beta, float* c, int64_t ldc,
                                               int64_t stride_c, int64_t batch,
                                               andesite_stream stream) {
  const Call call{DataType::f32,
                  m,
                  n,
                  k,
                  batch,
                  alpha,
                  beta,
                  {trans_a, lda, stride_a},
                  {trans_b, ldb, stride_b},
                  {ANDESITE_NO_TRANSPOSE, ldc, stride_c}};
  return guarded([&] { multiply(call, a, b, c, stream); });
}

andesite_status andesite_dgemm_strided_batched(andesite_transpose trans_a,
                                               andesite_transpose trans_b, int64_t m, int64_t n,
                                               int64_t k, double alpha, const double* a,
                                               int64_t lda, int64_t stride_a, const double* b,
                                               int64_t ldb, int64_t stride_b, double beta,
                                               double* c, int64_t ldc, int64_t stride_c,
                                               int64_t batch, andesite_stream stream) {
  const Call call{DataType::f64,
                  m,
                  n,
                  k,
                  batch,
                  alpha,
                  beta,
                  {trans_a, lda, stride_a},
                  {trans_b, ldb, stride_b},
                  {ANDESITE_NO_TRANSPOSE, ldc, stride_c}};
  return guarded([&] { multiply(call, a, b, c, stream); });
}

andesite_status andesite_sgemm(andesite_transpose trans_a, andesite_transpose trans_b, int64_t m,
                               int64_t n, int64_t k, float alpha, const float* a, int64_t lda,
                               const float* b, int64_t ldb, float beta, float* c, int64_t ldc,
                               andesite_stream stream) {
  return andesite_sgemm_strided_batched(trans_a, trans_b, m, n, k, alpha, a, lda, 0, b, ldb, 0,
                                        beta, c, ldc, 0, 1, stream);
}

andesite_status andesite_dgemm(andesite_transpose trans_a, andesite_transpose trans_b, int64_t m,
                               int64_t n, int64_t k, double alpha, const double* a, int64_t lda,
                               const double* b, int64_t ldb, double beta, double* c, int64_t ldc,
                               andesite_stream stream) {
  return andesite_dgemm_strided_batched(trans_a, trans_b, m, n, k, alpha, a, lda, 0, b, ldb, 0,
                                        beta, c, ldc, 0, 1, stream);
}
