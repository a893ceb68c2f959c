/* Andesite's C interface: everything that libandesite exports. docs/api.md is the manual.
 *
 * Errors.  A call that can fail returns a status, and andesite_last_error() says why it failed.
 *          A null pointer is an error unless its parameter says otherwise.
 * Threads. Every function may be called from any thread, and threads may share a plan.
 * Growth.  A struct that starts with `size` gains members at its end, and a new member that is zero
 *          changes nothing. Start from the struct's INIT macro, and source and binaries both keep
 *          working with later versions of the library. */
#ifndef ANDESITE_ANDESITE_H
#define ANDESITE_ANDESITE_H

#include <stddef.h>
#include <stdint.h>

#define ANDESITE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Statuses ---- */

/* Later versions may add statuses: treat every value but ANDESITE_SUCCESS as a failure. */
typedef enum andesite_status {
  ANDESITE_SUCCESS = 0,
  ANDESITE_ERROR_INVALID_ARGUMENT = 1,  /* the call is wrong, on any GPU and in any version */
  ANDESITE_ERROR_UNSUPPORTED = 2,       /* the call is sound, but no kernel here serves it */
  ANDESITE_ERROR_NO_RUNTIME = 3,        /* neither HIP nor CUDA could be opened */
  ANDESITE_ERROR_NO_DEVICE = 4,         /* a runtime opened, and it has no GPU */
  ANDESITE_ERROR_NO_PACK = 5,           /* no installed kernel pack runs on this GPU */
  ANDESITE_ERROR_DAMAGED_PACK = 6,      /* a file of the pack is missing, cut or altered */
  ANDESITE_ERROR_INCOMPATIBLE_PACK = 7, /* the pack belongs to another build of the library */
  ANDESITE_ERROR_OUT_OF_MEMORY = 8,     /* on the device or on the host */
  ANDESITE_ERROR_RUNTIME = 9,           /* HIP or CUDA reported a failure */
  ANDESITE_ERROR_INTERNAL = 10,         /* a bug in Andesite */
  ANDESITE_STATUS_FORCE_32_BITS = 0x7fffffff
} andesite_status;

/* The enumerator's own spelling, such as "ANDESITE_ERROR_NO_PACK". Never null. */
ANDESITE_API const char* andesite_status_name(andesite_status status);

/* Why this thread's latest failed call failed, or "" if none has. Valid until its next failure. */
ANDESITE_API const char* andesite_last_error(void);

/* The library's version, as "MAJOR.MINOR.PATCH". */
ANDESITE_API const char* andesite_version(void);

/* ---- Devices ---- */

/* The library fills this struct. Its strings live as long as the process. */
typedef struct andesite_device_info {
  size_t size;
  const char* name;         /* the product's name */
  const char* target;       /* such as "gfx942:sramecc+:xnack-" or "sm_90a" */
  const char* runtime;      /* such as "HIP 6.3" or "CUDA 13.0" */
  const char* runtime_path; /* the shared library that drives the device */
  uint64_t memory_bytes;
  int32_t compute_units;
  int32_t simulated; /* 1 under andesite-sim, 0 on hardware */
} andesite_device_info;

#define ANDESITE_DEVICE_INFO_INIT {sizeof(andesite_device_info), NULL, NULL, NULL, NULL, 0, 0, 0}

/* Having no GPU is a failure, with a message that says what was tried; the count is then 0. */
ANDESITE_API andesite_status andesite_device_count(int* count);
ANDESITE_API andesite_status andesite_device_get_info(int device, andesite_device_info* info);

/* The calling thread's current device: the same one that hipSetDevice or cudaSetDevice selects. */
ANDESITE_API andesite_status andesite_device_get_current(int* device);
ANDESITE_API andesite_status andesite_device_set_current(int device);

/* ---- Streams, events and memory ----
 * For programs without HIP or CUDA headers. Other programs pass their own streams and memory. */

/* A hipStream_t or a cudaStream_t, without a cast. Null is the default stream. */
typedef void* andesite_stream;
typedef struct andesite_event andesite_event;

ANDESITE_API andesite_status andesite_stream_create(andesite_stream* stream);
ANDESITE_API andesite_status andesite_stream_synchronize(andesite_stream stream);
ANDESITE_API andesite_status andesite_stream_destroy(andesite_stream stream); /* ignores null */

ANDESITE_API andesite_status andesite_event_create(andesite_event** event);
ANDESITE_API andesite_status andesite_event_record(andesite_event* event, andesite_stream stream);
/* Waits for `stop`, then gives the time between the two recorded events. */
ANDESITE_API andesite_status andesite_event_elapsed(andesite_event* start, andesite_event* stop,
                                                    double* seconds);
ANDESITE_API andesite_status andesite_event_destroy(andesite_event* event); /* ignores null */

/* Memory on the current device. Zero bytes give a null pointer, which the calls below accept
 * together with a size of zero. */
ANDESITE_API andesite_status andesite_memory_allocate(size_t bytes, void** memory);
ANDESITE_API andesite_status andesite_memory_free(void* memory); /* ignores null */

/* Only enqueues the fill. */
ANDESITE_API andesite_status andesite_memory_fill(void* memory, uint8_t value, size_t bytes,
                                                  andesite_stream stream);

/* A copy runs after the stream's earlier work, and is complete when the call returns. */
ANDESITE_API andesite_status andesite_copy_to_device(void* destination, const void* source,
                                                     size_t bytes, andesite_stream stream);
ANDESITE_API andesite_status andesite_copy_to_host(void* destination, const void* source,
                                                   size_t bytes, andesite_stream stream);

/* ---- Plans ---- */

/* One problem with its kernels chosen and loaded, on the device that was current at the time. */
typedef struct andesite_plan andesite_plan;

/* The plan needs at most `max_workspace_bytes`, which may be 0, or else it is refused. */
#define ANDESITE_PLAN_LIMIT_WORKSPACE 0x1u
/* Making the plan starts no compiler. A kernel that was compiled earlier still serves. */
#define ANDESITE_PLAN_NO_COMPILE 0x2u

typedef struct andesite_plan_options {
  size_t size;
  const char* kernel; /* use this kernel, named as by `andesite list`; null selects one */
  /* How the workgroups of one GEMM or convolution share K, which in attention is the keys. If both
   * are 0, the plan chooses. */
  int32_t split_k;  /* cut each tile's K into this many parts, or as many as it has steps */
  int32_t stream_k; /* 1: deal the steps of the last round of tiles evenly to the compute units */
  uint64_t flags;   /* ANDESITE_PLAN_..., joined by | */
  uint64_t max_workspace_bytes; /* must be 0 without ANDESITE_PLAN_LIMIT_WORKSPACE */
} andesite_plan_options;

#define ANDESITE_PLAN_OPTIONS_INIT {sizeof(andesite_plan_options), NULL, 0, 0, 0, 0}

/* The device memory that each launch needs. Always ask: it may differ in the next version. */
ANDESITE_API andesite_status andesite_plan_workspace_size(const andesite_plan* plan, size_t* bytes);

/* The kernel that runs on well-aligned operands, or "" for a problem with nothing to compute.
 * The name lives as long as the plan. */
ANDESITE_API andesite_status andesite_plan_kernel_name(const andesite_plan* plan,
                                                       const char** name);

/* Launches that are already enqueued are unaffected. Ignores null. */
ANDESITE_API void andesite_plan_destroy(andesite_plan* plan);

/* ---- Types and matrices ---- */

/* An operation refuses the types that it has no kernel for with ANDESITE_ERROR_UNSUPPORTED. */
typedef enum andesite_data_type {
  ANDESITE_TYPE_NONE = 0,
  ANDESITE_TYPE_F16 = 1,
  ANDESITE_TYPE_BF16 = 2,
  ANDESITE_TYPE_F32 = 3,
  ANDESITE_TYPE_F64 = 4,
  ANDESITE_TYPE_I8 = 5,
  ANDESITE_TYPE_I32 = 6,
  ANDESITE_TYPE_F8_E4M3 = 7, /* the OCP encodings */
  ANDESITE_TYPE_F8_E5M2 = 8,
  ANDESITE_TYPE_F8_E4M3_FNUZ = 9, /* gfx942's encodings */
  ANDESITE_TYPE_F8_E5M2_FNUZ = 10,
  ANDESITE_TYPE_I16 = 11,
  ANDESITE_TYPE_I64 = 12,
  ANDESITE_TYPE_U8 = 13,
  ANDESITE_TYPE_U16 = 14,
  ANDESITE_TYPE_U32 = 15,
  ANDESITE_TYPE_U64 = 16,
  ANDESITE_TYPE_FORCE_32_BITS = 0x7fffffff
} andesite_data_type;

/* Element (row, column) of matrix `index` in a batch lies
 *     index * batch_stride + row * row_stride + column * column_stride
 * elements from the operand's pointer. Strides may be zero or negative. Other structs embed this
 * one, so it never grows. */
typedef struct andesite_matrix {
  andesite_data_type type;
  uint32_t reserved; /* must be 0 */
  int64_t row_stride;
  int64_t column_stride;
  int64_t batch_stride;
} andesite_matrix;

#define ANDESITE_MATRIX_INIT {ANDESITE_TYPE_NONE, 0, 0, 0, 0}

/* ---- GEMM ----
 * docs/gemm.md tables the types, and gives the arithmetic. */

/* A matrix of f32 factors for A or B, in device memory. Its shape says what each factor covers:
 *
 *                    of A                  of B
 *     nothing        0 x 0                 0 x 0
 *     the tensor     1 x 1                 1 x 1
 *     a line         m x 1                 1 x n
 *     a block        m x ceil(k / 128)     ceil(k / 128) x ceil(n / 128)
 *
 * Its strides are those of an andesite_matrix. It never grows. */
typedef struct andesite_scale {
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;
  int64_t batch_stride;
} andesite_scale;

#define ANDESITE_SCALE_INIT {0, 0, 0, 0, 0}

/* What an operation of the epilogue makes of a value x. t is the element of its tensor. */
typedef enum andesite_epilogue_kind {
  ANDESITE_EPILOGUE_NONE = 0,      /* x */
  ANDESITE_EPILOGUE_SCALE = 1,     /* factor * x */
  ANDESITE_EPILOGUE_ADD = 2,       /* x + factor * t; a factor of 0 leaves the tensor unread */
  ANDESITE_EPILOGUE_MULTIPLY = 3,  /* x * t */
  ANDESITE_EPILOGUE_CLAMP = 4,     /* x, held between low and high; a NaN stays one */
  ANDESITE_EPILOGUE_RELU = 5,      /* x, or 0 if it is negative */
  ANDESITE_EPILOGUE_GELU = 6,      /* x * (1 + erf(x / sqrt(2))) / 2 */
  ANDESITE_EPILOGUE_GELU_TANH = 7, /* the usual approximation of GELU by tanh */
  ANDESITE_EPILOGUE_SILU = 8,      /* x / (1 + exp(-x)) */
  ANDESITE_EPILOGUE_FORCE_32_BITS = 0x7fffffff
} andesite_epilogue_kind;

/* The members that a kind does not use must be zero. It never grows. */
typedef struct andesite_epilogue_op {
  andesite_epilogue_kind kind;
  uint32_t reserved; /* must be 0 */
  double factor;
  double low;
  double high;
  andesite_matrix tensor; /* m by n, as C is; a stride of 0 broadcasts it */
} andesite_epilogue_op;

#define ANDESITE_EPILOGUE_OP_INIT {ANDESITE_EPILOGUE_NONE, 0, 0, 0, 0, ANDESITE_MATRIX_INIT}
#define ANDESITE_EPILOGUE_OPS 8

/* The batch is of groups that share the m rows of one A and one C, whose batch strides are 0.
 * Group g has the rows from offsets[g - 1], or 0, up to offsets[g]. Later rows of C become zero. */
#define ANDESITE_GEMM_GROUPED_ROWS 0x1u
/* The bits of a row of C do not depend on m, on the batch, or on the other rows. */
#define ANDESITE_GEMM_BATCH_INVARIANT 0x2u
/* fp8 products may be summed in the matrix unit's own precision, which on Hopper is under f32's. */
#define ANDESITE_GEMM_FAST_ACCUMULATION 0x4u
/* f32 inputs may be cut to 10 bits of fraction. */
#define ANDESITE_GEMM_ALLOW_TF32 0x8u
/* The pointer to A, or to B, may not be a multiple of 16, so the plan should provide for a copy. */
#define ANDESITE_GEMM_UNALIGNED_A 0x10u
#define ANDESITE_GEMM_UNALIGNED_B 0x20u

/* C = epilogue(A * B), `batch` times. A is m by k, B is k by n, and C is m by n. The scales
 * multiply the product, the epilogue's operations follow in order, and the result is rounded once.
 * With k = 0 the product is zero. */
typedef struct andesite_gemm_problem {
  size_t size;
  int64_t m;
  int64_t n;
  int64_t k;
  int64_t batch; /* 0 is an empty problem, so the INIT macro sets 1 */
  andesite_matrix a;
  andesite_matrix b;
  andesite_matrix c;
  andesite_scale a_scale;
  andesite_scale b_scale;
  andesite_epilogue_op epilogue[ANDESITE_EPILOGUE_OPS];
  uint64_t flags; /* ANDESITE_GEMM_..., joined by | */
} andesite_gemm_problem;

#define ANDESITE_GEMM_PROBLEM_INIT \
  {sizeof(andesite_gemm_problem),  \
   0,                              \
   0,                              \
   0,                              \
   1,                              \
   ANDESITE_MATRIX_INIT,           \
   ANDESITE_MATRIX_INIT,           \
   ANDESITE_MATRIX_INIT,           \
   ANDESITE_SCALE_INIT,            \
   ANDESITE_SCALE_INIT,            \
   {ANDESITE_EPILOGUE_OP_INIT},    \
   0}

/* Device pointers, aligned to their element. That of a matrix without elements may be null, and
 * one that the problem does not have must be. */
typedef struct andesite_gemm_operands {
  size_t size;
  const void* a;
  const void* b;
  void* c;
  const void* a_scale;
  const void* b_scale;
  const void* tensors[ANDESITE_EPILOGUE_OPS]; /* each that of the operation of the same number */
  const void* offsets;                        /* of grouped rows: `batch` values of i32 */
} andesite_gemm_operands;

#define ANDESITE_GEMM_OPERANDS_INIT \
  {sizeof(andesite_gemm_operands), NULL, NULL, NULL, NULL, NULL, {NULL}, NULL}

/* `options` may be null. On failure *plan is null. */
ANDESITE_API andesite_status andesite_gemm_plan_create(const andesite_gemm_problem* problem,
                                                       const andesite_plan_options* options,
                                                       andesite_plan** plan);

/* Enqueues the product on `stream`. It allocates nothing and waits for nothing, so a graph can
 * capture it. The plan's device must be current. `workspace` is device memory of at least
 * andesite_plan_workspace_size() bytes, with any contents, aligned to 256 bytes, and used by no
 * operand and no other launch at the same time; it may be null when that size is 0. */
ANDESITE_API andesite_status andesite_gemm_launch(const andesite_plan* plan,
                                                  const andesite_gemm_operands* operands,
                                                  void* workspace, size_t workspace_bytes,
                                                  andesite_stream stream);

/* `count` unrelated products in one launch. They share the types of A and of B, and their flags;
 * none has grouped rows. These two keep the contracts of the two above, and both arrays are on the
 * host. */
ANDESITE_API andesite_status andesite_gemm_array_plan_create(const andesite_gemm_problem* problems,
                                                             size_t count,
                                                             const andesite_plan_options* options,
                                                             andesite_plan** plan);
ANDESITE_API andesite_status andesite_gemm_array_launch(const andesite_plan* plan,
                                                        const andesite_gemm_operands* operands,
                                                        size_t count, void* workspace,
                                                        size_t workspace_bytes,
                                                        andesite_stream stream);

/* ---- Quantizing ---- */

/* Makes an 8-bit operand and its scale: input = output * scale, but for rounding. Each factor is
 * the largest magnitude that it covers, over the largest value of the output's type. The scale is
 *     rows x 1,  rows x ceil(columns / 128),  or  ceil(rows / 128) x ceil(columns / 128). */
typedef struct andesite_quantize_problem {
  size_t size;
  int64_t rows;
  int64_t columns;
  int64_t batch;
  andesite_matrix input;  /* f16, bf16 or f32 */
  andesite_matrix output; /* any fp8 type, or i8 */
  andesite_scale scale;
} andesite_quantize_problem;

#define ANDESITE_QUANTIZE_PROBLEM_INIT \
  {sizeof(andesite_quantize_problem),  \
   0,                                  \
   0,                                  \
   1,                                  \
   ANDESITE_MATRIX_INIT,               \
   ANDESITE_MATRIX_INIT,               \
   ANDESITE_SCALE_INIT}

typedef struct andesite_quantize_operands {
  size_t size;
  const void* input;
  void* output;
  void* scale;
} andesite_quantize_operands;

#define ANDESITE_QUANTIZE_OPERANDS_INIT {sizeof(andesite_quantize_operands), NULL, NULL, NULL}

/* These two keep the contracts of GEMM's. */
ANDESITE_API andesite_status andesite_quantize_plan_create(const andesite_quantize_problem* problem,
                                                           const andesite_plan_options* options,
                                                           andesite_plan** plan);
ANDESITE_API andesite_status andesite_quantize_launch(const andesite_plan* plan,
                                                      const andesite_quantize_operands* operands,
                                                      void* workspace, size_t workspace_bytes,
                                                      andesite_stream stream);

/* ---- Convolution ----
 * docs/convolution.md tables the types, and gives the arithmetic. The shapes are
 *
 *     x  [batch, in_channels, input...]
 *     w  [out_channels, in_channels / groups, filter...]
 *     y  [batch, out_channels, output...]
 *
 * where along each axis
 *
 *     output = (padding_before + input + padding_after - dilation * (filter - 1) - 1) / stride + 1
 */

/* Two of the tensors are inputs, and the third is the result. Backward, y and the result are
 * gradients. */
typedef enum andesite_conv_direction {
  ANDESITE_CONV_FORWARD = 0,         /* y, from x and w */
  ANDESITE_CONV_BACKWARD_DATA = 1,   /* x, from y and w */
  ANDESITE_CONV_BACKWARD_WEIGHT = 2, /* w, from x and y */
  ANDESITE_CONV_DIRECTION_FORCE_32_BITS = 0x7fffffff
} andesite_conv_direction;

#define ANDESITE_CONV_AXES 3

/* It never grows. */
typedef struct andesite_conv_axis {
  int64_t input;
  int64_t filter;
  int64_t stride;
  int64_t dilation;
  int64_t padding_before;
  int64_t padding_after;
} andesite_conv_axis;

#define ANDESITE_CONV_AXIS_INIT {0, 0, 1, 1, 0, 0}

/* A stride in elements for each index of the shape, in its order, and then zeros. Strides may be
 * zero or negative. It never grows. */
typedef struct andesite_conv_tensor {
  andesite_data_type type;
  uint32_t reserved; /* must be 0 */
  int64_t strides[2 + ANDESITE_CONV_AXES];
} andesite_conv_tensor;

#define ANDESITE_CONV_TENSOR_INIT {ANDESITE_TYPE_NONE, 0, {0}}

/* An andesite_epilogue_op whose tensor has the shape of the result. It never grows. */
typedef struct andesite_conv_epilogue_op {
  andesite_epilogue_kind kind;
  uint32_t reserved; /* must be 0 */
  double factor;
  double low;
  double high;
  andesite_conv_tensor tensor;
} andesite_conv_epilogue_op;

#define ANDESITE_CONV_EPILOGUE_OP_INIT \
  {ANDESITE_EPILOGUE_NONE, 0, 0, 0, 0, ANDESITE_CONV_TENSOR_INIT}

/* result = epilogue(sums), rounded once. An element to which nothing adds has a sum of zero. */
typedef struct andesite_conv_problem {
  size_t size;
  andesite_conv_direction direction;
  int32_t dimensions; /* 1 to 3: how many of `axes` count. The others have no input and no filter */
  int64_t batch;
  int64_t in_channels;
  int64_t out_channels;
  int64_t groups;
  andesite_conv_axis axes[ANDESITE_CONV_AXES];
  andesite_conv_tensor x;
  andesite_conv_tensor w;
  andesite_conv_tensor y;
  andesite_conv_epilogue_op epilogue[ANDESITE_EPILOGUE_OPS];
} andesite_conv_problem;

#define ANDESITE_CONV_PROBLEM_INIT                                                         \
  {                                                                                        \
    sizeof(andesite_conv_problem), ANDESITE_CONV_FORWARD, 0, 1, 0, 0, 1,                   \
        {ANDESITE_CONV_AXIS_INIT, ANDESITE_CONV_AXIS_INIT, ANDESITE_CONV_AXIS_INIT},       \
        ANDESITE_CONV_TENSOR_INIT, ANDESITE_CONV_TENSOR_INIT, ANDESITE_CONV_TENSOR_INIT, { \
      ANDESITE_CONV_EPILOGUE_OP_INIT                                                       \
    }                                                                                      \
  }

/* Device pointers, as for GEMM. The one of x, w and y that the direction computes must be null: it
 * is `result`. */
typedef struct andesite_conv_operands {
  size_t size;
  const void* x;
  const void* w;
  const void* y;
  void* result;
  const void* tensors[ANDESITE_EPILOGUE_OPS]; /* each that of the operation of the same number */
} andesite_conv_operands;

#define ANDESITE_CONV_OPERANDS_INIT                                  \
  {                                                                  \
    sizeof(andesite_conv_operands), NULL, NULL, NULL, NULL, { NULL } \
  }

/* These two keep the contracts of GEMM's. A launch may enqueue several kernels. */
ANDESITE_API andesite_status andesite_conv_plan_create(const andesite_conv_problem* problem,
                                                       const andesite_plan_options* options,
                                                       andesite_plan** plan);
ANDESITE_API andesite_status andesite_conv_launch(const andesite_plan* plan,
                                                  const andesite_conv_operands* operands,
                                                  void* workspace, size_t workspace_bytes,
                                                  andesite_stream stream);

/* ---- Attention ----
 * Ragged requests over a paged cache of keys and values. docs/attention.md tables the types, and
 * gives the arithmetic. */

/* A stride in elements for each index of the shape, in its order, and then zeros. Strides may be
 * zero or negative. An optional tensor is absent if its type is none. It never grows. */
typedef struct andesite_attention_tensor {
  andesite_data_type type;
  uint32_t reserved; /* must be 0 */
  int64_t strides[5];
} andesite_attention_tensor;

#define ANDESITE_ATTENTION_TENSOR_INIT {ANDESITE_TYPE_NONE, 0, {0}}

/* The shapes of K and V, where x is the number of elements in 16 bytes:
 *
 *     linear      K  [pages, page_size, heads, k_dim]
 *                 V  [pages, page_size, heads, v_dim]
 *     vectorized  K  [pages, heads, k_dim / x, page_size, x]
 *                 V  [pages, heads, page_size / x, v_dim, x] */
typedef enum andesite_kv_layout {
  ANDESITE_KV_LINEAR = 0,
  ANDESITE_KV_VECTORIZED = 1,
  ANDESITE_KV_LAYOUT_FORCE_32_BITS = 0x7fffffff
} andesite_kv_layout;

/* The whole pool. It never grows. */
typedef struct andesite_kv_cache {
  andesite_kv_layout layout;
  uint32_t reserved; /* must be 0 */
  int64_t pages;
  int64_t page_size; /* in tokens */
  int64_t heads;
  int64_t k_dim;
  int64_t v_dim;
  andesite_attention_tensor k;
  andesite_attention_tensor v;
  /* Optional, for fp8: f32 [pages, heads]. A value is its element times its descale. With strides
   * of 0, one descale serves the whole tensor. */
  andesite_attention_tensor k_descale;
  andesite_attention_tensor v_descale;
} andesite_kv_cache;

#define ANDESITE_KV_CACHE_INIT     \
  {ANDESITE_KV_LINEAR,             \
   0,                              \
   0,                              \
   0,                              \
   0,                              \
   0,                              \
   0,                              \
   ANDESITE_ATTENTION_TENSOR_INIT, \
   ANDESITE_ATTENTION_TENSOR_INIT, \
   ANDESITE_ATTENTION_TENSOR_INIT, \
   ANDESITE_ATTENTION_TENSOR_INIT}

typedef enum andesite_page_table_kind {
  /* `page_indices` is [batch, entries], and request b has kv_lens[b] keys. */
  ANDESITE_PAGE_TABLE_BLOCKS = 0,
  /* `page_indices` is [entries], of which request b has those from kv_indptr[b] up to
   * kv_indptr[b + 1]. They are full but for the last, which holds last_page_lens[b] keys. */
  ANDESITE_PAGE_TABLE_INDPTR = 1,
  ANDESITE_PAGE_TABLE_KIND_FORCE_32_BITS = 0x7fffffff
} andesite_page_table_kind;

/* It never grows. */
typedef struct andesite_page_table {
  andesite_page_table_kind kind;
  uint32_t reserved; /* must be 0 */
  int64_t entries;
  int64_t row_stride; /* in elements, from one request's blocks to the next one's; else 0 */
} andesite_page_table;

#define ANDESITE_PAGE_TABLE_INIT {ANDESITE_PAGE_TABLE_BLOCKS, 0, 0, 0}

/* Which key lies on the diagonal with a request's query i. */
typedef enum andesite_diagonal {
  ANDESITE_DIAGONAL_BOTTOM_RIGHT = 0, /* i + keys - queries */
  ANDESITE_DIAGONAL_TOP_LEFT = 1,     /* i */
  ANDESITE_DIAGONAL_FORCE_32_BITS = 0x7fffffff
} andesite_diagonal;

/* A query sees from `left` keys before the diagonal to `right` keys after it, and a negative bound
 * is none. So a `right` of 0 is causal, and the INIT macro masks nothing. It never grows. */
typedef struct andesite_attention_mask {
  andesite_diagonal diagonal;
  uint32_t reserved; /* must be 0 */
  int64_t left;
  int64_t right;
  int64_t sink_keys; /* `left` hides none of a request's first this many keys */
} andesite_attention_mask;

#define ANDESITE_ATTENTION_MASK_INIT {ANDESITE_DIAGONAL_BOTTOM_RIGHT, 0, -1, -1, 0}

/* out = softmax(cap(scale * q k) + bias) v, over the keys that the mask leaves. Query head h reads
 * the cache's head h / (heads / cache.heads). A query that sees no key gets zeros. */
typedef struct andesite_attention_problem {
  size_t size;
  int64_t batch;  /* of requests */
  int64_t tokens; /* the rows of q and out. Those of no request are neither read nor written */
  int64_t heads;  /* a multiple of the cache's */
  andesite_attention_tensor q;   /* [tokens, heads, k_dim] */
  andesite_attention_tensor out; /* [tokens, heads, v_dim] */
  andesite_kv_cache cache;
  andesite_page_table table;
  andesite_attention_mask mask;
  double scale;    /* usually 1 / sqrt(k_dim). The INIT macro leaves a NaN, which is refused */
  double soft_cap; /* if positive, cap(x) = soft_cap * tanh(x / soft_cap); if 0, cap(x) = x */
  /* The tensors below are optional. */
  andesite_attention_tensor q_descale; /* for fp8: f32 [tokens, heads] */
  andesite_attention_tensor bias;      /* [heads, tokens, bias_keys] */
  int64_t bias_keys;                   /* no fewer than any request has keys; 0 without a bias */
  andesite_attention_tensor sinks; /* [heads]: a logit that joins each softmax, and has no value */
  andesite_attention_tensor lse;   /* f32 [heads, tokens]: the logarithm of the softmax's divisor */
} andesite_attention_problem;

#define ANDESITE_ATTENTION_PROBLEM_INIT \
  {sizeof(andesite_attention_problem),  \
   0,                                   \
   0,                                   \
   0,                                   \
   ANDESITE_ATTENTION_TENSOR_INIT,      \
   ANDESITE_ATTENTION_TENSOR_INIT,      \
   ANDESITE_KV_CACHE_INIT,              \
   ANDESITE_PAGE_TABLE_INIT,            \
   ANDESITE_ATTENTION_MASK_INIT,        \
   __builtin_nan(""),                   \
   0,                                   \
   ANDESITE_ATTENTION_TENSOR_INIT,      \
   ANDESITE_ATTENTION_TENSOR_INIT,      \
   0,                                   \
   ANDESITE_ATTENTION_TENSOR_INIT,      \
   ANDESITE_ATTENTION_TENSOR_INIT}

/* Device pointers, as for GEMM. Offsets, indices and lengths are i32, contiguous along their last
 * index. Only kernels read them, so they may change between the replays of a graph. */
typedef struct andesite_attention_operands {
  size_t size;
  const void* q;
  const void* k;
  const void* v;
  void* out;
  const void* q_offsets; /* request b has the tokens from q_offsets[b] up to q_offsets[b + 1] */
  const void* page_indices;
  const void* kv_lens;        /* [batch], for blocks */
  const void* kv_indptr;      /* [batch + 1], for indptr */
  const void* last_page_lens; /* [batch], for indptr; may be null if a page holds one token */
  const void* q_descale;
  const void* k_descale;
  const void* v_descale;
  const void* bias;
  const void* sinks;
  void* lse;
} andesite_attention_operands;

#define ANDESITE_ATTENTION_OPERANDS_INIT \
  {sizeof(andesite_attention_operands),  \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL}

/* These two keep the contracts of GEMM's. A launch enqueues several kernels, and needs workspace.
 * Whatever the offsets, indices and lengths hold, it touches nothing outside its operands. */
ANDESITE_API andesite_status
andesite_attention_plan_create(const andesite_attention_problem* problem,
                               const andesite_plan_options* options, andesite_plan** plan);
ANDESITE_API andesite_status andesite_attention_launch(const andesite_plan* plan,
                                                       const andesite_attention_operands* operands,
                                                       void* workspace, size_t workspace_bytes,
                                                       andesite_stream stream);

/* Names the first offset, length or used page index that is out of range, as an invalid argument.
 * It waits for `stream` and copies those to the host, so a graph cannot capture it. */
ANDESITE_API andesite_status andesite_attention_check(const andesite_attention_problem* problem,
                                                      const andesite_attention_operands* operands,
                                                      andesite_stream stream);

/* Writes new keys and values into a cache: token t goes to place slots[t] % page_size of page
 * slots[t] / page_size. A slot that is negative or past the pool is passed over. For fp8, a value
 * is divided by its descale, and held within the type's range. */
typedef struct andesite_append_kv_problem {
  size_t size;
  int64_t tokens;
  andesite_attention_tensor new_k; /* [tokens, heads, k_dim] */
  andesite_attention_tensor new_v; /* [tokens, heads, v_dim] */
  andesite_attention_tensor slots; /* i32 or i64 [tokens] */
  andesite_kv_cache cache;
} andesite_append_kv_problem;

#define ANDESITE_APPEND_KV_PROBLEM_INIT                                \
  {sizeof(andesite_append_kv_problem), 0,                              \
   ANDESITE_ATTENTION_TENSOR_INIT,     ANDESITE_ATTENTION_TENSOR_INIT, \
   ANDESITE_ATTENTION_TENSOR_INIT,     ANDESITE_KV_CACHE_INIT}

typedef struct andesite_append_kv_operands {
  size_t size;
  const void* new_k;
  const void* new_v;
  const void* slots;
  void* k;
  void* v;
  const void* k_descale;
  const void* v_descale;
} andesite_append_kv_operands;

#define ANDESITE_APPEND_KV_OPERANDS_INIT \
  {sizeof(andesite_append_kv_operands), NULL, NULL, NULL, NULL, NULL, NULL, NULL}

/* These two keep the contracts of GEMM's. */
ANDESITE_API andesite_status
andesite_append_kv_plan_create(const andesite_append_kv_problem* problem,
                               const andesite_plan_options* options, andesite_plan** plan);
ANDESITE_API andesite_status andesite_append_kv_launch(const andesite_plan* plan,
                                                       const andesite_append_kv_operands* operands,
                                                       void* workspace, size_t workspace_bytes,
                                                       andesite_stream stream);

/* ---- Primitives ----
 * docs/api.md tables the members that each algorithm takes. Its other members must be zero. */

typedef enum andesite_algorithm {
  ANDESITE_ALGORITHM_NONE = 0,
  ANDESITE_ALGORITHM_REDUCE = 1,
  ANDESITE_ALGORITHM_ARG_REDUCE = 2,
  ANDESITE_ALGORITHM_INCLUSIVE_SCAN = 3,
  ANDESITE_ALGORITHM_EXCLUSIVE_SCAN = 4,
  ANDESITE_ALGORITHM_SORT = 5,
  ANDESITE_ALGORITHM_SEGMENTED_REDUCE = 6,
  ANDESITE_ALGORITHM_SEGMENTED_INCLUSIVE_SCAN = 7,
  ANDESITE_ALGORITHM_SEGMENTED_EXCLUSIVE_SCAN = 8,
  ANDESITE_ALGORITHM_SEGMENTED_SORT = 9,
  ANDESITE_ALGORITHM_REDUCE_BY_KEY = 10,
  ANDESITE_ALGORITHM_INCLUSIVE_SCAN_BY_KEY = 11,
  ANDESITE_ALGORITHM_EXCLUSIVE_SCAN_BY_KEY = 12,
  ANDESITE_ALGORITHM_SELECT = 13,
  ANDESITE_ALGORITHM_PARTITION = 14,
  ANDESITE_ALGORITHM_UNIQUE = 15,
  ANDESITE_ALGORITHM_RUN_LENGTH_ENCODE = 16,
  ANDESITE_ALGORITHM_TOP_K = 17,
  ANDESITE_ALGORITHM_HISTOGRAM = 18,
  ANDESITE_ALGORITHM_MERGE = 19,
  ANDESITE_ALGORITHM_LOWER_BOUND = 20,
  ANDESITE_ALGORITHM_UPPER_BOUND = 21,
  ANDESITE_ALGORITHM_ADJACENT_DIFFERENCE = 22,
  ANDESITE_ALGORITHM_FORCE_32_BITS = 0x7fffffff
} andesite_algorithm;

/* Integers wrap. A minimum or maximum is a NaN if any of its values is. */
typedef enum andesite_operator {
  ANDESITE_OPERATOR_NONE = 0,
  ANDESITE_OPERATOR_SUM = 1,
  ANDESITE_OPERATOR_PRODUCT = 2,
  ANDESITE_OPERATOR_MIN = 3,
  ANDESITE_OPERATOR_MAX = 4,
  ANDESITE_OPERATOR_FORCE_32_BITS = 0x7fffffff
} andesite_operator;

/* Keys are compared; values are combined or carried along. Both may be of any type but fp8. */
typedef struct andesite_primitive_problem {
  size_t size;
  andesite_algorithm algorithm;
  andesite_operator op;
  int64_t count; /* of `keys`, `values` and `flags` */
  andesite_data_type key_type;
  andesite_data_type value_type;
  andesite_data_type result_type; /* of a sum or product; none means `value_type` */
  andesite_data_type offset_type; /* i32 or i64 */
  int64_t segments;               /* one fewer than `offsets` */
  int64_t other_count;            /* of `other_keys` and `other_values` */
  int64_t k;
  int32_t descending; /* 0 or 1 */
  int32_t begin_bit;  /* sort by the bits from `begin_bit` up to `end_bit`; by all if both are 0 */
  int32_t end_bit;
  uint32_t reserved; /* must be 0 */
} andesite_primitive_problem;

#define ANDESITE_PRIMITIVE_PROBLEM_INIT \
  {sizeof(andesite_primitive_problem),  \
   ANDESITE_ALGORITHM_NONE,             \
   ANDESITE_OPERATOR_NONE,              \
   0,                                   \
   ANDESITE_TYPE_NONE,                  \
   ANDESITE_TYPE_NONE,                  \
   ANDESITE_TYPE_NONE,                  \
   ANDESITE_TYPE_NONE,                  \
   0,                                   \
   0,                                   \
   0,                                   \
   0,                                   \
   0,                                   \
   0,                                   \
   0}

/* Device pointers to contiguous arrays, aligned to their element. That of an empty array may be
 * null. An output overlaps no other operand, but the scans and the adjacent difference may
 * write `values` in place. */
typedef struct andesite_primitive_operands {
  size_t size;
  const void* keys;
  const void* values;
  const void* flags;   /* a byte for each value, which selects it unless it is 0 */
  const void* offsets; /* segment i is from offsets[i] up to offsets[i + 1] */
  const void* other_keys;
  const void* other_values;
  void* keys_out;
  void* values_out;
  void* indices_out; /* i64, as are the next two */
  void* totals_out;  /* the length of each run, or the keys in each bin */
  void* count_out;   /* how many items were selected, or runs found */
} andesite_primitive_operands;

#define ANDESITE_PRIMITIVE_OPERANDS_INIT \
  {sizeof(andesite_primitive_operands),  \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL,                                 \
   NULL}

/* These two keep the contracts of GEMM's. A launch may enqueue several kernels. The plan's kernel
 * name is that of the one which does most of the work, and `options` may name any of them. */
ANDESITE_API andesite_status
andesite_primitive_plan_create(const andesite_primitive_problem* problem,
                               const andesite_plan_options* options, andesite_plan** plan);
ANDESITE_API andesite_status andesite_primitive_launch(const andesite_plan* plan,
                                                       const andesite_primitive_operands* operands,
                                                       void* workspace, size_t workspace_bytes,
                                                       andesite_stream stream);

/* ---- Reports ----
 * Each is one JSON object, whose keys docs/choosing.md lists. Free it with andesite_string_free();
 * on failure *json is null. `target` is an id such as "gfx942", and then no GPU is needed. Null
 * means the current device. */

/* The kernels of the installed pack. */
ANDESITE_API andesite_status andesite_registry_json(const char* target, char** json);

/* What andesite_gemm_plan_create() would choose, and why. A problem that no kernel serves is
 * explained too. `options` may be null. With 0 `compute_units`, they are those of the device, or of
 * a well-known GPU of the target. It compiles nothing. */
ANDESITE_API andesite_status andesite_gemm_explain(const andesite_gemm_problem* problem,
                                                   const andesite_plan_options* options,
                                                   const char* target, int32_t compute_units,
                                                   char** json);
/* The same, for andesite_conv_plan_create(). */
ANDESITE_API andesite_status andesite_conv_explain(const andesite_conv_problem* problem,
                                                   const andesite_plan_options* options,
                                                   const char* target, int32_t compute_units,
                                                   char** json);
/* The same, for andesite_attention_plan_create(). */
ANDESITE_API andesite_status andesite_attention_explain(const andesite_attention_problem* problem,
                                                        const andesite_plan_options* options,
                                                        const char* target, int32_t compute_units,
                                                        char** json);

typedef enum andesite_description_form {
  ANDESITE_DESCRIPTION_BRIEF = 0,           /* one line */
  ANDESITE_DESCRIPTION_DETAILED = 1,        /* that line and a tree of every field, in UTF-8 */
  ANDESITE_DESCRIPTION_INSTANCE_STRING = 2, /* the name, in its canonical spelling */
  ANDESITE_DESCRIPTION_JSON = 3,            /* one line, whose keys docs/builder.md lists */
  ANDESITE_DESCRIPTION_FORM_FORCE_32_BITS = 0x7fffffff
} andesite_description_form;

/* Describes a kernel of any operation, in a text that is freed as a report is. With a `name` it
 * needs neither a pack nor a GPU, and a `target` is optional: if that cannot run the kernel, the
 * status is ANDESITE_ERROR_UNSUPPORTED. A null `name` stands for every kernel of the installed
 * pack, and a newline then follows the text of each. */
ANDESITE_API andesite_status andesite_describe(const char* name, const char* target,
                                               andesite_description_form form, char** text);

ANDESITE_API void andesite_string_free(char* text); /* ignores null */

#ifdef __cplusplus
}
#endif

#endif
