// Writing new tokens into a cache. <andesite/andesite.h> gives the meaning of each member.
#pragma once

#include <cstdint>

#include "andesite/attention/kv_cache.hpp"

namespace andesite::detail::attention::append {

struct Problem {
  std::int64_t tokens = 0;
  Tensor new_k{};
  Tensor new_v{};
  Tensor slots{DataType::i32, {1}};
  KvCache cache{};
};

struct Operands {
  const void* new_k = nullptr;
  const void* new_v = nullptr;
  const void* slots = nullptr;
  void* k = nullptr;
  void* v = nullptr;
  const void* k_descale = nullptr;
  const void* v_descale = nullptr;
};

}  // namespace andesite::detail::attention::append
