#include "tensors.hpp"

#include <bit>

#include "../gemm/fail.hpp"
#include "../gemm/narrow.hpp"

namespace andesite::detail::attention {
namespace {

using enum ErrorKind;
using gemm::fail;
using gemm::narrow;

void validate_dim(std::string_view name, std::int64_t dim) {
  validate_count(name, dim, 1);
  if (dim % run_length == 0 && dim <= max_dim) return;
  fail(unsupported, "{} is {}, but a head size must be a multiple of {} up to {}", name, dim,
       run_length, max_dim);
}

void validate_vectors(std::string_view name, std::int64_t size, const KvCache& cache) {
  if (size % cache.vector_length() == 0) return;
  fail(invalid_argument, "{} is {}, but in a vectorized cache of {} it must be a multiple of {}",
       name, size, name_of(cache.k.type), cache.vector_length());
}

// An index with only one value may have any stride, even one that overflows here.
std::int64_t byte_stride(const Operand& operand, int index) {
  if (index < 0 || !operand.tensor || operand.strided().footprint().is_empty()) return 0;
  return operand.shape[index] == 1 ? 0
                                   : operand.tensor->strides[index] * size_of(operand.tensor->type);
}

// Kernels have one type for the tensors that they read and write.
std::byte* bytes_of(const Operand& operand) {
  if (!operand.tensor || operand.strided().footprint().is_empty()) return nullptr;
  return static_cast<std::byte*>(const_cast<void*>(operand.data));
}

}  // namespace

StridedTensor Operand::strided() const {
  const Tensor present = tensor.value_or(Tensor{});
  StridedTensor strided{.name = name, .type = present.type, .rank = rank, .data = data};
  for (int index = 0; index < rank; ++index)
    strided.axes[index] = {shape[index], present.strides[index]};
  return strided;
}

std::array<Operand, 4> operands_of(const KvCache& cache, const void* k, const void* v,
                                   const void* k_descale, const void* v_descale) {
  const int rank = cache.layout == Layout::linear ? 4 : 5;
  return {{{"k", k, cache.k, rank, cache.k_shape()},
           {"v", v, cache.v, rank, cache.v_shape()},
           {"k_descale", k_descale, cache.k_descale, 2, {cache.pages, cache.heads}},
           {"v_descale", v_descale, cache.v_descale, 2, {cache.pages, cache.heads}}}};
}

void validate_count(std::string_view name, std::int64_t count, std::int64_t least) {
  if (count < least)
    fail(invalid_argument, "{} is {}, but must be at least {}", name, count, least);
  if (count > max_count)
    fail(unsupported, "{} is {}, and kernels count to {}", name, count, max_count);
}

void validate_float(std::string_view name, const OptionalTensor& tensor) {
  using enum DataType;
  if (!tensor || tensor->type == f16 || tensor->type == bf16 || tensor->type == f32) return;
  fail(unsupported, "{} is {}, but must be f16, bf16 or f32", name, name_of(tensor->type));
}

void validate_f32(std::string_view name, const OptionalTensor& tensor) {
  if (!tensor || tensor->type == DataType::f32) return;
  fail(unsupported, "{} is {}, but must be f32", name, name_of(tensor->type));
}

void validate_cache(const KvCache& cache) {
  validate_count("`pages`", cache.pages, 0);
  validate_count("`page_size`", cache.page_size, 1);
  validate_count("`heads` of the cache", cache.heads, 1);
  validate_dim("`k_dim`", cache.k_dim);
  validate_dim("`v_dim`", cache.v_dim);

  const DataType type = cache.k.type;
  if (type != DataType::f16 && type != DataType::bf16 && !is_fp8(type)) {
    fail(unsupported, "k is {}, but a cache must be f16, bf16 or an fp8 type", name_of(type));
  }
  if (cache.v.type != type) {
    fail(unsupported, "k is {} and v is {}, but they must have one type", name_of(type),
         name_of(cache.v.type));
  }
  if ((cache.k_descale || cache.v_descale) && !is_fp8(type)) {
    fail(invalid_argument, "the cache is {}, but only one of fp8 has descales", name_of(type));
  }
  validate_f32("k_descale", cache.k_descale);
  validate_f32("v_descale", cache.v_descale);
  if (cache.layout == Layout::vectorized) {
    validate_vectors("`k_dim`", cache.k_dim, cache);
    validate_vectors("`page_size`", cache.page_size, cache);
  }
}

void validate_layouts(std::span<const Operand> operands, std::size_t outputs) {
  for (std::size_t number = 0; number < operands.size(); ++number) {
    const Operand& operand = operands[number];
    if (!operand.tensor) continue;
    for (int index = operand.rank; index < max_rank; ++index) {
      if (operand.tensor->strides[index] == 0) continue;
      fail(invalid_argument, "`strides[{}]` of {} must be 0, as its rank is {}", index,
           operand.name, operand.rank);
    }
    validate_span(operand.strided());
    if (number < outputs) validate_as_output(operand.strided());
  }
}

void validate_pointers(std::span<const Operand> operands, std::size_t outputs) {
  for (std::size_t number = 0; number < operands.size(); ++number) {
    const Operand& operand = operands[number];
    if (!operand.tensor) {
      validate_absent(operand.name, operand.data);
      continue;
    }
    const StridedTensor strided = operand.strided();
    validate_pointer(strided);
    for (const Operand& output : operands.first(number < outputs ? number : outputs)) {
      if (output.tensor) validate_apart(output.strided(), strided);
    }
  }
}

bool has_aligned_runs(const Operand& operand) {
  const PerIndex strides = operand.tensor.value_or(Tensor{}).strides;
  for (int index = 0; index < operand.rank - 1; ++index) {
    if (operand.shape[index] > 1 && strides[index] % run_length != 0) return false;
  }
  return strides[operand.rank - 1] == 1;
}

TokenTensor token_tensor(const Operand& operand, Indices indices) {
  return {bytes_of(operand), byte_stride(operand, indices.token),
          byte_stride(operand, indices.head), byte_stride(operand, indices.place),
          operand.tensor.value_or(Tensor{}).type};
}

CacheArguments cache_arguments(const KvCache& cache, std::span<const Operand, 4> operands) {
  const auto shift = narrow(std::countr_zero(static_cast<unsigned>(cache.vector_length())));
  const auto tensor_of = [&](std::size_t number, std::int64_t dim) {
    const auto stride = [&](int index) { return byte_stride(operands[number], index); };
    const Operand& descales = operands[2 + number];
    CacheTensor tensor{
        .data = bytes_of(operands[number]),
        .page_stride = stride(0),
        .descales = {bytes_of(descales), byte_stride(descales, 0), byte_stride(descales, 1)},
        .dim = narrow(dim)};
    if (cache.layout == Layout::linear) {
      tensor.token = {stride(1)};
      tensor.head_stride = stride(2);
      tensor.element = {stride(3)};
    } else {
      tensor.head_stride = stride(1);
      (number == 0 ? tensor.element : tensor.token) = {stride(2), stride(4), shift};
      (number == 0 ? tensor.token : tensor.element) = {stride(3)};
    }
    return tensor;
  };
  return {.k = tensor_of(0, cache.k_dim),
          .v = tensor_of(1, cache.v_dim),
          .page_size = Divisor::of(narrow(cache.page_size)),
          .pages = narrow(cache.pages),
          .heads = Divisor::of(narrow(cache.heads)),
          .type = cache.k.type};
}

std::uint32_t run_shift(std::int64_t dim) {
  return narrow(std::bit_width(narrow(dim / run_length - 1)));
}

}  // namespace andesite::detail::attention
