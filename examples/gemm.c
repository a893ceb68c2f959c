/* Multiplies two small fp16 matrices through the C interface, and checks the product. */
#include <andesite/andesite.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { M = 2, N = 2, K = 3 };

/* The fp16 encodings of the numbers 1 to 6. */
static const uint16_t one_to_six[] = {0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600};

/*  1 2 3     1 2     22 28
 *  4 5 6  *  3 4  =  49 64
 *            5 6            */
static const float expected[M * N] = {22, 28, 49, 64};

static void check(andesite_status status) {
  if (status != ANDESITE_SUCCESS) {
    fprintf(stderr, "gemm_c: %s: %s\n", andesite_status_name(status), andesite_last_error());
    exit(EXIT_FAILURE);
  }
}

static andesite_matrix row_major(andesite_data_type type, int64_t columns) {
  andesite_matrix matrix = ANDESITE_MATRIX_INIT;
  matrix.type = type;
  matrix.row_stride = columns;
  matrix.column_stride = 1;
  return matrix;
}

int main(void) {
  andesite_gemm_problem problem = ANDESITE_GEMM_PROBLEM_INIT;
  problem.m = M;
  problem.n = N;
  problem.k = K;
  problem.a = row_major(ANDESITE_TYPE_F16, K);
  problem.b = row_major(ANDESITE_TYPE_F16, N);
  problem.c = row_major(ANDESITE_TYPE_F32, N);

  andesite_plan* plan = NULL;
  size_t workspace_bytes = 0;
  check(andesite_gemm_plan_create(&problem, NULL, &plan));
  check(andesite_plan_workspace_size(plan, &workspace_bytes));

  float product[M * N];
  void* input = NULL;
  void* output = NULL;
  void* workspace = NULL;
  check(andesite_memory_allocate(sizeof one_to_six, &input));
  check(andesite_memory_allocate(sizeof product, &output));
  check(andesite_memory_allocate(workspace_bytes, &workspace));
  check(andesite_copy_to_device(input, one_to_six, sizeof one_to_six, NULL));

  andesite_gemm_operands operands = ANDESITE_GEMM_OPERANDS_INIT;
  operands.a = input;
  operands.b = input;
  operands.c = output;
  check(andesite_gemm_launch(plan, &operands, workspace, workspace_bytes, NULL));
  check(andesite_copy_to_host(product, output, sizeof product, NULL));

  check(andesite_memory_free(workspace));
  check(andesite_memory_free(output));
  check(andesite_memory_free(input));
  andesite_plan_destroy(plan);

  int wrong = 0;
  for (int i = 0; i < M * N; ++i) wrong += product[i] != expected[i];
  printf("%d of %d elements are wrong\n", wrong, M * N);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
