/* GEMM with BLAS's conventions: C = alpha * op(A) * op(B) + beta * C, on column-major matrices in
 * device memory. op(A) is m by k, op(B) is k by n, and C is m by n. docs/gemm.md is the manual.
 *
 * A call enqueues its work on `stream`, on the current device, and needs no plan and no workspace.
 * A leading dimension is at least 1, and at least the number of rows that its matrix has in memory.
 * With alpha = 0 or k = 0, A and B are not read and may be null. With beta = 0, C is not read. */
#ifndef ANDESITE_BLAS_H
#define ANDESITE_BLAS_H

#include <andesite/andesite.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The numbers are those of CBLAS. For real matrices the last two mean the same. */
typedef enum andesite_transpose {
  ANDESITE_NO_TRANSPOSE = 111,
  ANDESITE_TRANSPOSE = 112,
  ANDESITE_CONJUGATE_TRANSPOSE = 113,
  ANDESITE_TRANSPOSE_FORCE_32_BITS = 0x7fffffff
} andesite_transpose;

ANDESITE_API andesite_status andesite_sgemm(andesite_transpose trans_a, andesite_transpose trans_b,
                                            int64_t m, int64_t n, int64_t k, float alpha,
                                            const float* a, int64_t lda, const float* b,
                                            int64_t ldb, float beta, float* c, int64_t ldc,
                                            andesite_stream stream);

ANDESITE_API andesite_status andesite_dgemm(andesite_transpose trans_a, andesite_transpose trans_b,
                                            int64_t m, int64_t n, int64_t k, double alpha,
                                            const double* a, int64_t lda, const double* b,
                                            int64_t ldb, double beta, double* c, int64_t ldc,
                                            andesite_stream stream);

/* `batch` such products. The strides count elements, and those of A and B may be 0. */
ANDESITE_API andesite_status andesite_sgemm_strided_batched(
    andesite_transpose trans_a, andesite_transpose trans_b, int64_t m, int64_t n, int64_t k,
    float alpha, const float* a, int64_t lda, int64_t stride_a, const float* b, int64_t ldb,
    int64_t stride_b, float beta, float* c, int64_t ldc, int64_t stride_c, int64_t batch,
    andesite_stream stream);

ANDESITE_API andesite_status andesite_dgemm_strided_batched(
    andesite_transpose trans_a, andesite_transpose trans_b, int64_t m, int64_t n, int64_t k,
    double alpha, const double* a, int64_t lda, int64_t stride_a, const double* b, int64_t ldb,
    int64_t stride_b, double beta, double* c, int64_t ldc, int64_t stride_c, int64_t batch,
    andesite_stream stream);

#ifdef __cplusplus
}
#endif

#endif
