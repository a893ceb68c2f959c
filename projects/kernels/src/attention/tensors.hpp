// The tensors that attention and appending share, as validation and the kernels see them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "andesite/attention/arguments.hpp"
#include "andesite/attention/kv_cache.hpp"
#include "andesite/tensor/strided.hpp"

namespace andesite::detail::attention {

// One that the problem may lack, although the operands have a pointer for it.
struct Operand {
  std::string_view name;
  const void* data = nullptr;
  OptionalTensor tensor;
  int rank = 0;
  PerIndex shape{};

  // Of one that is present.
  [[nodiscard]] StridedTensor strided() const;
};

// K, V and their descales.
[[nodiscard]] std::array<Operand, 4> operands_of(const KvCache& cache, const void* k, const void* v,
                                                 const void* k_descale, const void* v_descale);

// These throw as Operation::validate does, and allocate only then.
void validate_count(std::string_view name, std::int64_t count, std::int64_t least);
void validate_float(std::string_view name, const OptionalTensor& tensor);
void validate_f32(std::string_view name, const OptionalTensor& tensor);
void validate_cache(const KvCache& cache);
// The first `outputs` are written.
void validate_layouts(std::span<const Operand> operands, std::size_t outputs);
void validate_pointers(std::span<const Operand> operands, std::size_t outputs);

// Are its runs along the last index contiguous, and a whole number of runs apart?
[[nodiscard]] bool has_aligned_runs(const Operand& operand);
[[nodiscard]] inline bool is_aligned(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer) % 16 == 0;
}

// Which indices are the token, the head and the place in the head. -1 is none.
struct Indices {
  int token = 0;
  int head = 1;
  int place = 2;
};

[[nodiscard]] TokenTensor token_tensor(const Operand& operand, Indices indices = {});
// Of what operands_of() gave.
[[nodiscard]] CacheArguments cache_arguments(const KvCache& cache,
                                             std::span<const Operand, 4> operands);

// 2 to this power is enough for the runs of a head.
[[nodiscard]] std::uint32_t run_shift(std::int64_t dim);

}  // namespace andesite::detail::attention
