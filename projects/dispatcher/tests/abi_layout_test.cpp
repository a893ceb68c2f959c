// The frozen layout of the C interface's structs, and the sizes of the C++ ones.
#include <gtest/gtest.h>

#include <cstddef>
#include <map>
#include <string>
#include <typeinfo>

#include "andesite/andesite.hpp"

namespace {

// Programs that are already built depend on every number here. Members may be added, at the end.
static_assert(offsetof(andesite_matrix, type) == 0 && offsetof(andesite_matrix, reserved) == 4 &&
              offsetof(andesite_matrix, row_stride) == 8 &&
              offsetof(andesite_matrix, column_stride) == 16 &&
              offsetof(andesite_matrix, batch_stride) == 24 && sizeof(andesite_matrix) == 32);
static_assert(offsetof(andesite_gemm_problem, m) == 8 && offsetof(andesite_gemm_problem, n) == 16 &&
              offsetof(andesite_gemm_problem, k) == 24 &&
              offsetof(andesite_gemm_problem, batch) == 32 &&
              offsetof(andesite_gemm_problem, a) == 40 &&
              offsetof(andesite_gemm_problem, b) == 72 &&
              offsetof(andesite_gemm_problem, c) == 104 &&
              offsetof(andesite_gemm_problem, a_scale) == 136 &&
              offsetof(andesite_gemm_problem, b_scale) == 176 &&
              offsetof(andesite_gemm_problem, epilogue) == 216 &&
              offsetof(andesite_gemm_problem, flags) == 728);
static_assert(offsetof(andesite_scale, rows) == 0 && offsetof(andesite_scale, columns) == 8 &&
              offsetof(andesite_scale, row_stride) == 16 &&
              offsetof(andesite_scale, column_stride) == 24 &&
              offsetof(andesite_scale, batch_stride) == 32 && sizeof(andesite_scale) == 40);
static_assert(offsetof(andesite_epilogue_op, kind) == 0 &&
              offsetof(andesite_epilogue_op, reserved) == 4 &&
              offsetof(andesite_epilogue_op, factor) == 8 &&
              offsetof(andesite_epilogue_op, low) == 16 &&
              offsetof(andesite_epilogue_op, high) == 24 &&
              offsetof(andesite_epilogue_op, tensor) == 32 && sizeof(andesite_epilogue_op) == 64);
static_assert(ANDESITE_GEMM_GROUPED_ROWS == 1 && ANDESITE_GEMM_BATCH_INVARIANT == 2 &&
              ANDESITE_GEMM_FAST_ACCUMULATION == 4 && ANDESITE_GEMM_ALLOW_TF32 == 8 &&
              ANDESITE_GEMM_UNALIGNED_A == 16 && ANDESITE_GEMM_UNALIGNED_B == 32);
static_assert(offsetof(andesite_gemm_operands, a) == 8 &&
              offsetof(andesite_gemm_operands, b) == 16 &&
              offsetof(andesite_gemm_operands, c) == 24 &&
              offsetof(andesite_gemm_operands, a_scale) == 32 &&
              offsetof(andesite_gemm_operands, b_scale) == 40 &&
              offsetof(andesite_gemm_operands, tensors) == 48 &&
              offsetof(andesite_gemm_operands, offsets) == 112);
static_assert(offsetof(andesite_quantize_problem, rows) == 8 &&
              offsetof(andesite_quantize_problem, columns) == 16 &&
              offsetof(andesite_quantize_problem, batch) == 24 &&
              offsetof(andesite_quantize_problem, input) == 32 &&
              offsetof(andesite_quantize_problem, output) == 64 &&
              offsetof(andesite_quantize_problem, scale) == 96);
static_assert(offsetof(andesite_quantize_operands, input) == 8 &&
              offsetof(andesite_quantize_operands, output) == 16 &&
              offsetof(andesite_quantize_operands, scale) == 24);
static_assert(offsetof(andesite_conv_axis, input) == 0 &&
              offsetof(andesite_conv_axis, filter) == 8 &&
              offsetof(andesite_conv_axis, stride) == 16 &&
              offsetof(andesite_conv_axis, dilation) == 24 &&
              offsetof(andesite_conv_axis, padding_before) == 32 &&
              offsetof(andesite_conv_axis, padding_after) == 40 &&
              sizeof(andesite_conv_axis) == 48);
static_assert(offsetof(andesite_conv_tensor, type) == 0 &&
              offsetof(andesite_conv_tensor, reserved) == 4 &&
              offsetof(andesite_conv_tensor, strides) == 8 && sizeof(andesite_conv_tensor) == 48);
static_assert(offsetof(andesite_conv_epilogue_op, kind) == 0 &&
              offsetof(andesite_conv_epilogue_op, reserved) == 4 &&
              offsetof(andesite_conv_epilogue_op, factor) == 8 &&
              offsetof(andesite_conv_epilogue_op, low) == 16 &&
              offsetof(andesite_conv_epilogue_op, high) == 24 &&
              offsetof(andesite_conv_epilogue_op, tensor) == 32 &&
              sizeof(andesite_conv_epilogue_op) == 80);
static_assert(offsetof(andesite_conv_problem, direction) == 8 &&
              offsetof(andesite_conv_problem, dimensions) == 12 &&
              offsetof(andesite_conv_problem, batch) == 16 &&
              offsetof(andesite_conv_problem, in_channels) == 24 &&
              offsetof(andesite_conv_problem, out_channels) == 32 &&
              offsetof(andesite_conv_problem, groups) == 40 &&
              offsetof(andesite_conv_problem, axes) == 48 &&
              offsetof(andesite_conv_problem, x) == 192 &&
              offsetof(andesite_conv_problem, w) == 240 &&
              offsetof(andesite_conv_problem, y) == 288 &&
              offsetof(andesite_conv_problem, epilogue) == 336);
static_assert(offsetof(andesite_conv_operands, x) == 8 &&
              offsetof(andesite_conv_operands, w) == 16 &&
              offsetof(andesite_conv_operands, y) == 24 &&
              offsetof(andesite_conv_operands, result) == 32 &&
              offsetof(andesite_conv_operands, tensors) == 40);
static_assert(ANDESITE_CONV_FORWARD == 0 && ANDESITE_CONV_BACKWARD_DATA == 1 &&
              ANDESITE_CONV_BACKWARD_WEIGHT == 2);
static_assert(offsetof(andesite_attention_tensor, type) == 0 &&
              offsetof(andesite_attention_tensor, reserved) == 4 &&
              offsetof(andesite_attention_tensor, strides) == 8 &&
              sizeof(andesite_attention_tensor) == 48);
static_assert(
    offsetof(andesite_kv_cache, layout) == 0 && offsetof(andesite_kv_cache, reserved) == 4 &&
    offsetof(andesite_kv_cache, pages) == 8 && offsetof(andesite_kv_cache, page_size) == 16 &&
    offsetof(andesite_kv_cache, heads) == 24 && offsetof(andesite_kv_cache, k_dim) == 32 &&
    offsetof(andesite_kv_cache, v_dim) == 40 && offsetof(andesite_kv_cache, k) == 48 &&
    offsetof(andesite_kv_cache, v) == 96 && offsetof(andesite_kv_cache, k_descale) == 144 &&
    offsetof(andesite_kv_cache, v_descale) == 192 && sizeof(andesite_kv_cache) == 240);
static_assert(offsetof(andesite_page_table, kind) == 0 &&
              offsetof(andesite_page_table, reserved) == 4 &&
              offsetof(andesite_page_table, entries) == 8 &&
              offsetof(andesite_page_table, row_stride) == 16 && sizeof(andesite_page_table) == 24);
static_assert(offsetof(andesite_attention_mask, diagonal) == 0 &&
              offsetof(andesite_attention_mask, reserved) == 4 &&
              offsetof(andesite_attention_mask, left) == 8 &&
              offsetof(andesite_attention_mask, right) == 16 &&
              offsetof(andesite_attention_mask, sink_keys) == 24 &&
              sizeof(andesite_attention_mask) == 32);
static_assert(offsetof(andesite_attention_problem, batch) == 8 &&
              offsetof(andesite_attention_problem, tokens) == 16 &&
              offsetof(andesite_attention_problem, heads) == 24 &&
              offsetof(andesite_attention_problem, q) == 32 &&
              offsetof(andesite_attention_problem, out) == 80 &&
              offsetof(andesite_attention_problem, cache) == 128 &&
              offsetof(andesite_attention_problem, table) == 368 &&
              offsetof(andesite_attention_problem, mask) == 392 &&
              offsetof(andesite_attention_problem, scale) == 424 &&
              offsetof(andesite_attention_problem, soft_cap) == 432 &&
              offsetof(andesite_attention_problem, q_descale) == 440 &&
              offsetof(andesite_attention_problem, bias) == 488 &&
              offsetof(andesite_attention_problem, bias_keys) == 536 &&
              offsetof(andesite_attention_problem, sinks) == 544 &&
              offsetof(andesite_attention_problem, lse) == 592);
static_assert(offsetof(andesite_attention_operands, q) == 8 &&
              offsetof(andesite_attention_operands, k) == 16 &&
              offsetof(andesite_attention_operands, v) == 24 &&
              offsetof(andesite_attention_operands, out) == 32 &&
              offsetof(andesite_attention_operands, q_offsets) == 40 &&
              offsetof(andesite_attention_operands, page_indices) == 48 &&
              offsetof(andesite_attention_operands, kv_lens) == 56 &&
              offsetof(andesite_attention_operands, kv_indptr) == 64 &&
              offsetof(andesite_attention_operands, last_page_lens) == 72 &&
              offsetof(andesite_attention_operands, q_descale) == 80 &&
              offsetof(andesite_attention_operands, k_descale) == 88 &&
              offsetof(andesite_attention_operands, v_descale) == 96 &&
              offsetof(andesite_attention_operands, bias) == 104 &&
              offsetof(andesite_attention_operands, sinks) == 112 &&
              offsetof(andesite_attention_operands, lse) == 120);
static_assert(offsetof(andesite_append_kv_problem, tokens) == 8 &&
              offsetof(andesite_append_kv_problem, new_k) == 16 &&
              offsetof(andesite_append_kv_problem, new_v) == 64 &&
              offsetof(andesite_append_kv_problem, slots) == 112 &&
              offsetof(andesite_append_kv_problem, cache) == 160);
static_assert(offsetof(andesite_append_kv_operands, new_k) == 8 &&
              offsetof(andesite_append_kv_operands, new_v) == 16 &&
              offsetof(andesite_append_kv_operands, slots) == 24 &&
              offsetof(andesite_append_kv_operands, k) == 32 &&
              offsetof(andesite_append_kv_operands, v) == 40 &&
              offsetof(andesite_append_kv_operands, k_descale) == 48 &&
              offsetof(andesite_append_kv_operands, v_descale) == 56);
static_assert(ANDESITE_KV_LINEAR == 0 && ANDESITE_KV_VECTORIZED == 1 &&
              ANDESITE_PAGE_TABLE_BLOCKS == 0 && ANDESITE_PAGE_TABLE_INDPTR == 1 &&
              ANDESITE_DIAGONAL_BOTTOM_RIGHT == 0 && ANDESITE_DIAGONAL_TOP_LEFT == 1);
static_assert(offsetof(andesite_primitive_problem, algorithm) == 8 &&
              offsetof(andesite_primitive_problem, op) == 12 &&
              offsetof(andesite_primitive_problem, count) == 16 &&
              offsetof(andesite_primitive_problem, key_type) == 24 &&
              offsetof(andesite_primitive_problem, value_type) == 28 &&
              offsetof(andesite_primitive_problem, result_type) == 32 &&
              offsetof(andesite_primitive_problem, offset_type) == 36 &&
              offsetof(andesite_primitive_problem, segments) == 40 &&
              offsetof(andesite_primitive_problem, other_count) == 48 &&
              offsetof(andesite_primitive_problem, k) == 56 &&
              offsetof(andesite_primitive_problem, descending) == 64 &&
              offsetof(andesite_primitive_problem, begin_bit) == 68 &&
              offsetof(andesite_primitive_problem, end_bit) == 72 &&
              offsetof(andesite_primitive_problem, reserved) == 76);
static_assert(offsetof(andesite_primitive_operands, keys) == 8 &&
              offsetof(andesite_primitive_operands, values) == 16 &&
              offsetof(andesite_primitive_operands, flags) == 24 &&
              offsetof(andesite_primitive_operands, offsets) == 32 &&
              offsetof(andesite_primitive_operands, other_keys) == 40 &&
              offsetof(andesite_primitive_operands, other_values) == 48 &&
              offsetof(andesite_primitive_operands, keys_out) == 56 &&
              offsetof(andesite_primitive_operands, values_out) == 64 &&
              offsetof(andesite_primitive_operands, indices_out) == 72 &&
              offsetof(andesite_primitive_operands, totals_out) == 80 &&
              offsetof(andesite_primitive_operands, count_out) == 88);
static_assert(ANDESITE_OPERATOR_SUM == 1 && ANDESITE_OPERATOR_PRODUCT == 2 &&
              ANDESITE_OPERATOR_MIN == 3 && ANDESITE_OPERATOR_MAX == 4);
static_assert(offsetof(andesite_plan_options, kernel) == 8 &&
              offsetof(andesite_plan_options, split_k) == 16 &&
              offsetof(andesite_plan_options, stream_k) == 20 &&
              offsetof(andesite_plan_options, flags) == 24 &&
              offsetof(andesite_plan_options, max_workspace_bytes) == 32);
static_assert(ANDESITE_PLAN_LIMIT_WORKSPACE == 1 && ANDESITE_PLAN_NO_COMPILE == 2);
static_assert(offsetof(andesite_device_info, name) == 8 &&
              offsetof(andesite_device_info, target) == 16 &&
              offsetof(andesite_device_info, runtime) == 24 &&
              offsetof(andesite_device_info, runtime_path) == 32 &&
              offsetof(andesite_device_info, memory_bytes) == 40 &&
              offsetof(andesite_device_info, compute_units) == 48 &&
              offsetof(andesite_device_info, simulated) == 52);

template <class... Structs>
std::map<std::string, std::size_t> sizes_by_mangled_name() {
  return {{typeid(Structs).name(), sizeof(Structs)}...};
}

// The linker merges inline functions by name, also those of other releases' headers. So never
// change a size here: give the struct that grew a new abi_tag, and with it a new name.
TEST(Structs, OfCppKeepTheirSizeUnderOneName) {
  using namespace andesite;
  const std::map<std::string, std::size_t> released{
      {"N8andesite10DeviceInfoE", 144},       {"N8andesite11PlanOptionsB2v2E", 72},
      {"N8andesite11GemmProblemE", 728},      {"N8andesite12GemmOperandsE", 112},
      {"N8andesite15QuantizeProblemE", 128},  {"N8andesite16QuantizeOperandsE", 24},
      {"N8andesite16PrimitiveProblemE", 64},  {"N8andesite17PrimitiveOperandsE", 88},
      {"N8andesite11ConvProblemE", 968},      {"N8andesite12ConvOperandsE", 96},
      {"N8andesite16AttentionProblemE", 632}, {"N8andesite17AttentionOperandsE", 120},
      {"N8andesite15AppendKvProblemE", 392},  {"N8andesite16AppendKvOperandsE", 56}};
  EXPECT_EQ((sizes_by_mangled_name<DeviceInfo, PlanOptions, GemmProblem, GemmOperands,
                                   QuantizeProblem, QuantizeOperands, PrimitiveProblem,
                                   PrimitiveOperands, ConvProblem, ConvOperands, AttentionProblem,
                                   AttentionOperands, AppendKvProblem, AppendKvOperands>()),
            released);
}

}  // namespace
