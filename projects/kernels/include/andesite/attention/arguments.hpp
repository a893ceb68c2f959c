// What attention's kernels are told of the operands. This is plain C++, for host code too. Every
// stride here is in bytes, and every address is computed in 64 bits.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/work.hpp"
#include "andesite/conv/digits.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::attention {

using conv::Divisor;

// Indexed by token, head, and a place in the head. A bias has the key there, and the sinks, the
// log-sum-exp and q's descale have strides of 0 for what they lack.
struct TokenTensor {
  std::byte* data = nullptr;  // null if it is absent
  std::int64_t token_stride = 0;
  std::int64_t head_stride = 0;
  std::int64_t stride = 0;
  DataType type = DataType::f16;

  [[nodiscard]] constexpr std::byte* at(std::uint32_t token, std::uint32_t head) const {
    return data + token * token_stride + head * head_stride;
  }
};

// A token's place in its page, or an element's in its head. The vectorized layout cuts one of them
// into vectors of 2^shift, and the other has a shift of 0.
struct CacheAxis {
  std::int64_t stride = 0;
  std::int64_t inner_stride = 0;
  std::uint32_t shift = 0;

  [[nodiscard]] constexpr std::int64_t offset(std::uint32_t index) const {
    return (index >> shift) * stride + (index & ((1U << shift) - 1)) * inner_stride;
  }
};

struct Descales {
  const std::byte* data = nullptr;  // null stands for 1
  std::int64_t page_stride = 0;
  std::int64_t head_stride = 0;

  // From one page to the next. Absent ones do not.
  [[nodiscard]] constexpr bool vary() const { return page_stride != 0; }
  [[nodiscard]] constexpr const std::byte* at(std::uint32_t page, std::uint32_t head) const {
    return data + page * page_stride + head * head_stride;
  }
};

// K or V.
struct CacheTensor {
  std::byte* data = nullptr;
  std::int64_t page_stride = 0;
  std::int64_t head_stride = 0;
  CacheAxis token{};
  CacheAxis element{};
  Descales descales{};
  std::uint32_t dim = 0;

  [[nodiscard]] constexpr std::byte* at(std::uint32_t page, std::uint32_t head) const {
    return data + page * page_stride + head * head_stride;
  }
};

struct CacheArguments {
  CacheTensor k{};
  CacheTensor v{};
  Divisor page_size{};
  std::uint32_t pages = 0;  // an index that is not below this, as unsigned, must not be followed
  Divisor heads{};
  DataType type = DataType::f16;
};

// What finishing a row takes, in the main kernel or in the merge.
struct ResultArguments {
  TokenTensor out{};
  TokenTensor lse{};
  TokenTensor sinks{};
  Slots slots{};
  Divisor group{};  // the query heads that share a head of the cache
};

struct Query {
  std::uint32_t index = 0;  // among its request's
  std::uint32_t head = 0;
};

constexpr Query query_of(std::uint32_t row, std::uint32_t cache_head, const Divisor& group) {
  const std::uint32_t index = group.quotient(row);
  return {index, cache_head * group.value + row - index * group.value};
}

// Of a main kernel. Its job number n is works[n / cache.heads], for the head n % cache.heads.
struct Arguments {
  Schedule schedule{};
  const std::int32_t* page_indices = nullptr;
  CacheArguments cache{};
  TokenTensor q{};
  TokenTensor q_descale{};
  TokenTensor bias{};
  Window window{};
  float scale = 1;
  float soft_cap = 0;
  ResultArguments result{};
};

}  // namespace andesite::detail::attention
