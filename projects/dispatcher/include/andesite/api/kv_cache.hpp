// A paged cache of keys and values, and writing into it. Part of <andesite/andesite.hpp>.
#pragma once

#include <andesite/andesite.h>
#include <andesite/api/device.hpp>
#include <andesite/api/matrix.hpp>
#include <andesite/api/plan.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>

namespace andesite {

/// An operand's element type, and a stride in elements for each index of its shape. An optional
/// one is absent if its type is `none`.
struct AttentionTensor {
  DataType type = DataType::none;
  std::array<std::int64_t, 5> strides{};
};

/// Without gaps, and with the last index contiguous. The shape has up to five sizes.
[[nodiscard]] constexpr AttentionTensor packed_tensor(
    DataType type, std::initializer_list<std::int64_t> shape) noexcept {
  AttentionTensor tensor{type};
  std::uint64_t stride = 1;
  for (std::size_t index = shape.size(); index-- > 0;) {
    if (index < tensor.strides.size()) tensor.strides[index] = static_cast<std::int64_t>(stride);
    stride *= static_cast<std::uint64_t>(shape.begin()[index]);
  }
  return tensor;
}

/// andesite_kv_layout gives the shapes.
enum class KvLayout : std::uint8_t {
  linear = ANDESITE_KV_LINEAR,
  vectorized = ANDESITE_KV_VECTORIZED,
};

/// See andesite_kv_cache.
struct KvCache {
  KvLayout layout = KvLayout::linear;
  std::int64_t pages = 0;
  std::int64_t page_size = 0;
  std::int64_t heads = 0;
  std::int64_t k_dim = 0;
  std::int64_t v_dim = 0;
  AttentionTensor k{};
  AttentionTensor v{};
  AttentionTensor k_descale{};
  AttentionTensor v_descale{};
};

/// See andesite_append_kv_problem.
struct AppendKvProblem {
  std::int64_t tokens = 0;
  AttentionTensor new_k{};
  AttentionTensor new_v{};
  AttentionTensor slots{};
  KvCache cache{};
};

struct AppendKvOperands {
  const void* new_k = nullptr;
  const void* new_v = nullptr;
  const void* slots = nullptr;
  void* k = nullptr;
  void* v = nullptr;
  const void* k_descale = nullptr;
  const void* v_descale = nullptr;
};

namespace detail {

constexpr andesite_attention_tensor to_c(const AttentionTensor& tensor) noexcept {
  andesite_attention_tensor c_tensor = ANDESITE_ATTENTION_TENSOR_INIT;
  c_tensor.type = static_cast<andesite_data_type>(tensor.type);
  for (std::size_t index = 0; index < tensor.strides.size(); ++index) {
    c_tensor.strides[index] = tensor.strides[index];
  }
  return c_tensor;
}

constexpr andesite_kv_cache to_c(const KvCache& cache) noexcept {
  return {static_cast<andesite_kv_layout>(cache.layout),
          0,
          cache.pages,
          cache.page_size,
          cache.heads,
          cache.k_dim,
          cache.v_dim,
          to_c(cache.k),
          to_c(cache.v),
          to_c(cache.k_descale),
          to_c(cache.v_descale)};
}

}  // namespace detail

class AppendKvPlan : public detail::PlanBase {
 public:
  static Result<AppendKvPlan> create(const AppendKvProblem& problem,
                                     const PlanOptions& options = {}) {
    andesite_append_kv_problem c_problem = ANDESITE_APPEND_KV_PROBLEM_INIT;
    c_problem.tokens = problem.tokens;
    c_problem.new_k = detail::to_c(problem.new_k);
    c_problem.new_v = detail::to_c(problem.new_v);
    c_problem.slots = detail::to_c(problem.slots);
    c_problem.cache = detail::to_c(problem.cache);
    const andesite_plan_options c_options = detail::to_c(options);

    andesite_plan* plan = nullptr;
    Status status(andesite_append_kv_plan_create(&c_problem, &c_options, &plan));
    return {std::move(status), AppendKvPlan(plan)};
  }

  Status launch(const AppendKvOperands& operands, Workspace workspace,
                andesite_stream stream = nullptr) const {
    andesite_append_kv_operands c_operands = ANDESITE_APPEND_KV_OPERANDS_INIT;
    c_operands.new_k = operands.new_k;
    c_operands.new_v = operands.new_v;
    c_operands.slots = operands.slots;
    c_operands.k = operands.k;
    c_operands.v = operands.v;
    c_operands.k_descale = operands.k_descale;
    c_operands.v_descale = operands.v_descale;
    return Status(
        andesite_append_kv_launch(handle(), &c_operands, workspace.data, workspace.size, stream));
  }

 private:
  explicit AppendKvPlan(andesite_plan* plan) : PlanBase(plan) {}
};

}  // namespace andesite
