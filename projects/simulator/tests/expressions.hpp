// Expressions in a, b and c that both the host's compiler and the GPU's compile. The simulator must
// make the second agree with the first. Each is defined for all values of its operands.
#pragma once

#include <cstdint>

namespace expressions {

inline constexpr unsigned trials = 256;

using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using f16 = _Float16;
using f32 = float;
using f64 = double;
using i16x2 [[gnu::vector_size(4)]] = i16;
using u16x2 [[gnu::vector_size(4)]] = u16;
using u8x4 [[gnu::vector_size(4)]] = u8;
using f16x2 [[gnu::vector_size(4)]] = f16;
using f32x2 [[gnu::vector_size(8)]] = f32;

#ifdef __HIP__
#define ALWAYS_INLINE __attribute__((always_inline, device)) inline
#else
#define ALWAYS_INLINE inline
#endif

template <class T>
ALWAYS_INLINE T from_bits(u64 bits) {
  if constexpr (sizeof(T) == 1) return __builtin_bit_cast(T, u8(bits));
  if constexpr (sizeof(T) == 2) return __builtin_bit_cast(T, u16(bits));
  if constexpr (sizeof(T) == 4) return __builtin_bit_cast(T, u32(bits));
  if constexpr (sizeof(T) == 8) return __builtin_bit_cast(T, bits);
}

template <class T>
ALWAYS_INLINE u64 to_bits(T value) {
  if constexpr (sizeof(T) == 1) return __builtin_bit_cast(u8, value);
  if constexpr (sizeof(T) == 2) return __builtin_bit_cast(u16, value);
  if constexpr (sizeof(T) == 4) return __builtin_bit_cast(u32, value);
  if constexpr (sizeof(T) == 8) return __builtin_bit_cast(u64, value);
}

template <class T>
ALWAYS_INLINE T least(T a, T b) {
  return a < b ? a : b;
}

template <class T>
ALWAYS_INLINE T most(T a, T b) {
  return a > b ? a : b;
}

/// The six comparisons, as bits.
template <class T>
ALWAYS_INLINE u32 order(T a, T b) {
  return (a < b) | (a <= b) << 1 | (a == b) << 2 | (a != b) << 3 | (a >= b) << 4 | (a > b) << 5;
}

template <class Integer, class Real>
ALWAYS_INLINE Integer truncated(Real value, double above, double below) {
  return value > Real(above) && value < Real(below) ? Integer(value) : 0;
}

#ifdef __HIP__
ALWAYS_INLINE f16 half_fma(f16 a, f16 b, f16 c) { return __builtin_fmaf16(a, b, c); }
ALWAYS_INLINE u32 reversed(u32 a) { return __builtin_bitreverse32(a); }
ALWAYS_INLINE u16 to_bf16(f32 a) { return __builtin_bit_cast(u16, __bf16(a)); }
#else
inline f16 half_fma(f16 a, f16 b, f16 c) { return f16(__builtin_fmal(a, b, c)); }

inline u32 reversed(u32 a) {
  u32 result = 0;
  for (int bit = 0; bit < 32; ++bit) result |= (a >> bit & 1) << (31 - bit);
  return result;
}

inline u16 to_bf16(f32 a) {
  const u64 kept = to_bits(a) >> 16;
  const u64 lost = to_bits(a) & 0xffff;
  return u16(kept + u64{lost > 0x8000 || (lost == 0x8000 && kept % 2 == 1)});
}
#endif

}  // namespace expressions

/// An expression's value, where x, y and z hold the bits of its operands.
#define VALUE_OF(Type, ...)                                                                     \
  [](Type a, [[maybe_unused]] Type b, [[maybe_unused]] Type c) __attribute__((always_inline)) { \
    return __VA_ARGS__;                                                                         \
  }(from_bits<Type>(x), from_bits<Type>(y), from_bits<Type>(z))
#define EVALUATE(Type, ...) to_bits(VALUE_OF(Type, __VA_ARGS__))

// Adding zero to a minimum or a maximum hides which of two zeros it chose, which C leaves open.
// clang-format off
#define EXPRESSIONS(X)                                                                             \
  X(u32, a + b) X(u32, a - b) X(u32, a + b + c) X(u32, a * b) X(u32, a * b + c)                    \
  X(u32, u32(u64{a} * b >> 32)) X(i32, i32(i64{a} * b >> 32)) X(u32, u64{a} * b + c)               \
  X(i32, i64{a} * b + c) X(u32, (a & 0xffffff) * (b & 0xffffff) + c)                               \
  X(i32, i64{a >> 8} * (b >> 8)) X(u32, a / (b | 1)) X(i32, a % ((b >> 1 & ~1) | 2))               \
  X(u32, (a & b) | c) X(u32, a ^ b ^ c) X(u32, ~(a ^ b)) X(u32, (a & b) | (~a & c))                \
  X(u32, (a | ~b) & ~c) X(u32, (a ^ b) + c) X(u32, (a << 3) + b) X(u32, (a + b) << (c & 31))       \
  X(u32, a << (b & 31) | c) X(u32, a >> (b & 31)) X(i32, a >> (b & 31))                            \
  X(u32, a >> 5 & 0x7ff) X(i32, a << 7 >> 12) X(u32, ((1U << (a & 31)) - 1) << (b & 31))           \
  X(u32, u32((u64{a} << 32 | b) >> (c & 31))) X(u32, __builtin_bswap32(a)) X(u32, reversed(a))     \
  X(u32, (a & 0xff00) | (b >> 24) | (a << 24)) X(u32, (a >> 16) + (b >> 8 & 0xff))                 \
  X(u32, __builtin_popcount(a) + b) X(u32, a == 0 ? -1 : __builtin_clz(a))                         \
  X(u32, a == 0 ? -1 : __builtin_ctz(a)) X(u32, a + b < a ? ~0U : a + b) X(u32, a > b ? a - b : 0) \
  X(i32, i32(least<i64>(most<i64>(i64{a} + b, INT32_MIN), INT32_MAX)))                             \
  X(u32, least(least(a, b), c)) X(u32, most(a, b)) X(i32, most(most(a, b), c))                     \
  X(i32, most(least(a, b), c)) X(i32, least(most(a, -7), 1000)) X(i32, a < 0 ? 0U - a : a)         \
  X(u32, most(a, b) - least(a, b) + c) X(u32, order(a, b)) X(i32, order(a, b))                     \
  X(i32, a < -300 ? b : c) X(u32, a * 0xffff8001U + 0x7654) X(i32, i8(a) * i16(b))                 \
                                                                                                   \
  X(u64, a + b) X(u64, a - b) X(u64, a * b) X(u64, (a << 2) + b) X(u64, a / (b >> (c & 63) | 1))   \
  X(u64, a << (b & 63)) X(u64, a >> (b & 63)) X(i64, a >> (b & 63)) X(u64, (a & ~b) ^ c)           \
  X(u64, order(a, b)) X(i64, order(a, b)) X(i64, least(a, b)) X(u64, most(a, b))                   \
  X(u64, a + 0xfedc'ba98) X(u64, a - 0x1234'5678) X(u64, a ^ 0x1234'5678'9abc'def0)                \
  X(i64, a < -5000) X(i64, a < 0x8000'0000) X(u64, a > ~u64{5000}) X(i64, a < b ? -5000 : c)       \
  X(u64, __builtin_popcountll(a)) X(u64, a == 0 ? 64 : __builtin_clzll(a)) X(i64, i64{i16(a)})     \
                                                                                                   \
  X(u16, u16(a + b)) X(u16, u16(u32{a} * b + c)) X(u16, u16(a >> (b & 15)))                        \
  X(i16, i16(a >> (b & 15))) X(i16, most(a, b)) X(u16, order(a, b)) X(i16, order(a, b))            \
  X(u16, u16(a > b ? a - b : 0)) X(i8, i8(a / ((b & 126) | 2))) X(u8, u8(a * b - c))               \
  X(u16x2, a + b) X(u16x2, a * b - c) X(u16x2, a << (b & 15)) X(i16x2, a >> (b & 15))              \
  X(i16x2, a < b ? a : b) X(u16x2, u16x2{a[1], b[0]} + c) X(u16x2, a + u16x2{3, 500})              \
  X(u8x4, a + b) X(u8x4, u8x4{a[2], b[0], b[3], a[1]})                                             \
                                                                                                   \
  X(f32, a + b) X(f32, a - b) X(f32, a * b) X(f32, a / b) X(f32, __builtin_fmaf(a, b, c))          \
  X(f32, __builtin_fmaf(-a, __builtin_fabsf(b), 3.25F)) X(f32, __builtin_fmaf(a, 1.7F, c))         \
  X(f32, a * 0.5F - 4) X(f32, __builtin_sqrtf(a)) X(f32, __builtin_floorf(a))                      \
  X(f32, __builtin_ceilf(a)) X(f32, __builtin_truncf(a)) X(f32, __builtin_rintf(a))                \
  X(f32, __builtin_fminf(a, b) + 0.F) X(f32, __builtin_fmaxf(__builtin_fmaxf(a, b), c) + 0.F)      \
  X(f32, __builtin_fminf(__builtin_fmaxf(a * b, 0), 1) + 0.F) X(f32, __builtin_copysignf(a, b))    \
  X(f32, __builtin_ldexpf(a, i8(to_bits(b)))) X(f32, order(a, b)) X(f32, !(a < b) ? a : -c)        \
  X(f32, __builtin_isnormal(a) != 0) X(f32, __builtin_isunordered(a, b) != 0)                      \
  X(f32x2, a + b) X(f32x2, a * -b) X(f32x2, f32x2{a[1], b[0]} * c) X(f32x2, a * 2.F + b[1])        \
                                                                                                   \
  X(f64, a - b) X(f64, a * b) X(f64, a / b) X(f64, __builtin_fma(a, b, -c)) X(f64, a * 1.5 + 0.1)  \
  X(f64, __builtin_sqrt(a)) X(f64, __builtin_floor(a)) X(f64, __builtin_rint(a))                   \
  X(f64, __builtin_fmax(a, b) + 0.) X(f64, order(a, b)) X(f64, __builtin_isnormal(a) != 0)         \
                                                                                                   \
  X(f16, f16(a + b)) X(f16, f16(a * b)) X(f16, f16(a / b)) X(f16, half_fma(a, b, c))               \
  X(f16, f16(a - f16(0.5F))) X(f16, order(a, b)) X(f16, __builtin_fmaf(a, b, f32(c)))              \
  X(f16x2, a + b) X(f16x2, a * -b) X(f16x2, f16x2{a[1], b[0]} * c)                                 \
  X(f16x2, a * f16x2{2, 2}) X(f16x2, f16x2{half_fma(a[0], b[0], c[0]), half_fma(a[1], b[1], c[1])})\
                                                                                                   \
  X(i32, f32(a)) X(u32, f32(a)) X(i64, f32(a)) X(u64, f64(a)) X(i32, f64(a)) X(i16, f16(a))        \
  X(u32, f32(a >> 8 & 0xff)) X(f32, f16(a)) X(f32, f16x2{f16(a), f16(b)}) X(f32, f64(a))           \
  X(f64, f32(a)) X(f64, f16(a)) X(f16x2, f32(a[1])) X(f32, a != a ? u16{0} : to_bf16(a))           \
  X(f32, truncated<i32>(a, -2e9, 2e9)) X(f32, truncated<u32>(a, -1, 4e9))                          \
  X(f32, truncated<i64>(a, -9e18, 9e18)) X(f64, truncated<u64>(a, -1, 1e19))                       \
  X(f16, truncated<i16>(a, -3e4, 3e4))
// clang-format on
