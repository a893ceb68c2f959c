// Atomic operations: X(type, the device's update of `to` by `data`, the host's of `old`).
#pragma once

// clang-format off
#define SCOPED(operation) __hip_atomic_##operation(to, data, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
#define ORDERED_ATOMICS(X, T)                                                                     \
  X(T, SCOPED(fetch_min), std::min(old, data)) X(T, SCOPED(fetch_max), std::max(old, data))
#define UNSIGNED_ATOMICS(X, T, bits) ORDERED_ATOMICS(X, T)                                        \
  X(T, SCOPED(exchange), data) X(T, SCOPED(fetch_add), old + data)                                \
  X(T, SCOPED(fetch_sub), old - data) X(T, SCOPED(fetch_and), old & data)                         \
  X(T, SCOPED(fetch_or), old | data) X(T, SCOPED(fetch_xor), old ^ data)                          \
  X(T, __sync_val_compare_and_swap(to, data, ~data), old == data ? ~data : old)                   \
  X(T, __builtin_amdgcn_atomic_inc##bits(to, data, __ATOMIC_RELAXED, "agent"),                    \
    old >= data ? 0 : old + 1)                                                                    \
  X(T, __builtin_amdgcn_atomic_dec##bits(to, data, __ATOMIC_RELAXED, "agent"),                    \
    old == 0 || old > data ? data : old - 1)
#define FLOAT_ATOMICS(X, T) ORDERED_ATOMICS(X, T) X(T, SCOPED(fetch_add), old + data)
#define ATOMIC_CASES(X)                                                                           \
  UNSIGNED_ATOMICS(X, std::uint32_t, 32) UNSIGNED_ATOMICS(X, std::uint64_t, 64)                   \
  ORDERED_ATOMICS(X, std::int32_t) ORDERED_ATOMICS(X, std::int64_t)                               \
  FLOAT_ATOMICS(X, float) FLOAT_ATOMICS(X, double)
// clang-format on
