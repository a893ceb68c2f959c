/* Writes three tokens into a paged cache and attends to them, through the C interface. */
#include <andesite/andesite.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { TOKENS = 3, DIM = 8, PAGES = 4, PAGE_SIZE = 2 };

/* The one request has page 3 and then page 0, and so these slots. */
static const int32_t pages[] = {3, 0};
static const int32_t slots[TOKENS] = {6, 7, 0};
static const int32_t q_offsets[] = {0, TOKENS};
static const int32_t kv_lens[] = {TOKENS};

/* Queries of zeros weigh all keys alike, so under a causal mask they give a running mean. */
static const uint16_t queries[TOKENS][DIM] = {{0}};
static const float values[TOKENS][DIM] = {{1}, {3}, {8}};
static const float expected[TOKENS] = {1, 2, 4};

static void check(andesite_status status) {
  if (status != ANDESITE_SUCCESS) {
    fprintf(stderr, "attention_c: %s: %s\n", andesite_status_name(status), andesite_last_error());
    exit(EXIT_FAILURE);
  }
}

/* They are freed once the result is back. */
static void* buffers[16];
static int buffer_count = 0;

static void* allocate(size_t bytes) {
  check(andesite_memory_allocate(bytes, &buffers[buffer_count]));
  return buffers[buffer_count++];
}

static void* upload(const void* data, size_t bytes) {
  void* copy = allocate(bytes);
  check(andesite_copy_to_device(copy, data, bytes, NULL));
  return copy;
}

/* Of the shape [tokens, 1 head, DIM]. */
static andesite_attention_tensor by_token(andesite_data_type type) {
  const andesite_attention_tensor tensor = {type, 0, {DIM, DIM, 1}};
  return tensor;
}

static andesite_kv_cache pool(void) {
  const andesite_attention_tensor linear = {ANDESITE_TYPE_F16, 0, {PAGE_SIZE * DIM, DIM, DIM, 1}};
  andesite_kv_cache cache = ANDESITE_KV_CACHE_INIT;
  cache.pages = PAGES;
  cache.page_size = PAGE_SIZE;
  cache.heads = 1;
  cache.k_dim = cache.v_dim = DIM;
  cache.k = cache.v = linear;
  return cache;
}

static void append(void* k, void* v) {
  andesite_append_kv_problem problem = ANDESITE_APPEND_KV_PROBLEM_INIT;
  problem.tokens = TOKENS;
  problem.new_k = problem.new_v = by_token(ANDESITE_TYPE_F32);
  problem.slots.type = ANDESITE_TYPE_I32;
  problem.slots.strides[0] = 1;
  problem.cache = pool();

  andesite_append_kv_operands operands = ANDESITE_APPEND_KV_OPERANDS_INIT;
  operands.new_k = operands.new_v = upload(values, sizeof values);
  operands.slots = upload(slots, sizeof slots);
  operands.k = k;
  operands.v = v;

  andesite_plan* plan = NULL;
  check(andesite_append_kv_plan_create(&problem, NULL, &plan));
  check(andesite_append_kv_launch(plan, &operands, NULL, 0, NULL));
  andesite_plan_destroy(plan);
}

static void attend(const void* k, const void* v, void* out) {
  andesite_attention_problem problem = ANDESITE_ATTENTION_PROBLEM_INIT;
  problem.batch = 1;
  problem.tokens = TOKENS;
  problem.heads = 1;
  problem.q = by_token(ANDESITE_TYPE_F16);
  problem.out = by_token(ANDESITE_TYPE_F32);
  problem.cache = pool();
  problem.table.entries = problem.table.row_stride = 2;
  problem.mask.right = 0;
  problem.scale = 1;

  andesite_attention_operands operands = ANDESITE_ATTENTION_OPERANDS_INIT;
  operands.q = upload(queries, sizeof queries);
  operands.k = k;
  operands.v = v;
  operands.out = out;
  operands.q_offsets = upload(q_offsets, sizeof q_offsets);
  operands.page_indices = upload(pages, sizeof pages);
  operands.kv_lens = upload(kv_lens, sizeof kv_lens);

  andesite_plan* plan = NULL;
  size_t workspace_bytes = 0;
  check(andesite_attention_plan_create(&problem, NULL, &plan));
  check(andesite_plan_workspace_size(plan, &workspace_bytes));
  void* workspace = allocate(workspace_bytes);
  check(andesite_attention_launch(plan, &operands, workspace, workspace_bytes, NULL));
  andesite_plan_destroy(plan);
}

int main(void) {
  float result[TOKENS][DIM];
  void* k = allocate(sizeof(uint16_t[PAGES][PAGE_SIZE][DIM]));
  void* v = allocate(sizeof(uint16_t[PAGES][PAGE_SIZE][DIM]));
  void* out = allocate(sizeof result);
  append(k, v);
  attend(k, v, out);
  check(andesite_copy_to_host(result, out, sizeof result, NULL));
  while (buffer_count > 0) check(andesite_memory_free(buffers[--buffer_count]));

  int wrong = 0;
  for (int token = 0; token < TOKENS; ++token) {
    const float error = result[token][0] - expected[token];
    wrong += !(error > -1e-5F && error < 1e-5F);
  }
  printf("%d of %d tokens are wrong\n", wrong, TOKENS);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
