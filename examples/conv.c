/* Convolves a short signal with two filters through the C interface, and checks the result. */
#include <andesite/andesite.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { INPUT = 5, FILTER = 3, FILTERS = 2, OUTPUT = 3 };

static const float samples[INPUT] = {1, 2, 4, 8, 16};
static const float filters[FILTERS * FILTER] = {1, 1, 1, -1, 0, 1};

/* With a zero at each end and a stride of 2, the windows are 0 1 2, 2 4 8 and 8 16 0. */
static const float expected[FILTERS * OUTPUT] = {3, 14, 24, 2, 6, -8};

static void check(andesite_status status) {
  if (status != ANDESITE_SUCCESS) {
    fprintf(stderr, "conv_c: %s: %s\n", andesite_status_name(status), andesite_last_error());
    exit(EXIT_FAILURE);
  }
}

/* Of the shape [any, channels, length]. */
static andesite_conv_tensor channels_first(int64_t channels, int64_t length) {
  andesite_conv_tensor tensor = ANDESITE_CONV_TENSOR_INIT;
  tensor.type = ANDESITE_TYPE_F32;
  tensor.strides[0] = channels * length;
  tensor.strides[1] = length;
  tensor.strides[2] = 1;
  return tensor;
}

static void* upload(const void* data, size_t bytes) {
  void* copy = NULL;
  check(andesite_memory_allocate(bytes, &copy));
  check(andesite_copy_to_device(copy, data, bytes, NULL));
  return copy;
}

int main(void) {
  andesite_conv_problem problem = ANDESITE_CONV_PROBLEM_INIT;
  problem.dimensions = 1;
  problem.in_channels = 1;
  problem.out_channels = FILTERS;
  problem.axes[0].input = INPUT;
  problem.axes[0].filter = FILTER;
  problem.axes[0].stride = 2;
  problem.axes[0].padding_before = 1;
  problem.axes[0].padding_after = 1;
  problem.x = channels_first(1, INPUT);
  problem.w = channels_first(1, FILTER);
  problem.y = channels_first(FILTERS, OUTPUT);

  andesite_plan* plan = NULL;
  size_t workspace_bytes = 0;
  check(andesite_conv_plan_create(&problem, NULL, &plan));
  check(andesite_plan_workspace_size(plan, &workspace_bytes));

  float result[FILTERS * OUTPUT];
  void* x = upload(samples, sizeof samples);
  void* w = upload(filters, sizeof filters);
  void* y = NULL;
  void* workspace = NULL;
  check(andesite_memory_allocate(sizeof result, &y));
  check(andesite_memory_allocate(workspace_bytes, &workspace));

  andesite_conv_operands operands = ANDESITE_CONV_OPERANDS_INIT;
  operands.x = x;
  operands.w = w;
  operands.result = y;
  check(andesite_conv_launch(plan, &operands, workspace, workspace_bytes, NULL));
  check(andesite_copy_to_host(result, y, sizeof result, NULL));

  check(andesite_memory_free(workspace));
  check(andesite_memory_free(y));
  check(andesite_memory_free(w));
  check(andesite_memory_free(x));
  andesite_plan_destroy(plan);

  int wrong = 0;
  for (int i = 0; i < FILTERS * OUTPUT; ++i) wrong += result[i] != expected[i];
  printf("%d of %d elements are wrong\n", wrong, FILTERS * OUTPUT);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
