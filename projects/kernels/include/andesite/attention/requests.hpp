// How the caller's offsets and lengths are read. This is plain C++, for host code too. Each is held
// within its bounds, so that no contents can lead outside an operand.
#pragma once

#include <cstdint>

#include "andesite/attention/work.hpp"

namespace andesite::detail::attention {

struct Request {
  std::int64_t first_entry = 0;
  std::uint32_t first_token = 0;
  std::uint32_t queries = 0;
  std::uint32_t keys = 0;
};

struct Requests {
  const std::int32_t* q_offsets = nullptr;
  const std::int32_t* kv_indptr = nullptr;  // null for a table of blocks
  // The keys of each request, or with `kv_indptr` those of its last page. Null stands for full
  // ones.
  const std::int32_t* lengths = nullptr;
  std::int64_t row_stride = 0;
  std::uint32_t count = 0;
  std::uint32_t tokens = 0;
  std::uint32_t entries = 0;
  std::uint32_t page_size = 0;
  std::uint32_t max_keys = 0;

  [[nodiscard]] constexpr std::uint32_t first_token(std::uint32_t index) const {
    return held(q_offsets[index], 0, tokens);
  }

  [[nodiscard]] constexpr Request at(std::uint32_t index) const {
    const std::uint32_t first = first_token(index);
    const std::uint32_t queries = held(q_offsets[index + 1], first, tokens) - first;
    if (kv_indptr == nullptr) {
      return {index * row_stride, first, queries, held(lengths[index], 0, max_keys)};
    }
    const std::uint32_t entry = held(kv_indptr[index], 0, entries);
    const std::uint32_t pages = held(kv_indptr[index + 1], entry, entries) - entry;
    const std::uint32_t last = lengths != nullptr ? held(lengths[index], 0, page_size) : page_size;
    const std::uint64_t keys = pages == 0 ? 0 : std::uint64_t{pages - 1} * page_size + last;
    return {entry, first, queries, keys < max_keys ? static_cast<std::uint32_t>(keys) : max_keys};
  }

 private:
  static constexpr std::uint32_t held(std::int32_t value, std::uint32_t least, std::uint32_t most) {
    return lesser(greater(value < 0 ? 0 : static_cast<std::uint32_t>(value), least), most);
  }
};

}  // namespace andesite::detail::attention
