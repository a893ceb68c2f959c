// What the random programs use, on the GPU and on the host. It includes nothing, to compile
// quickly.
//
// A program defines FLUSHES first: whether its f32 arithmetic flushes subnormals. If so, none is
// ever an operand, since a compiler may drop an operation that would only flush.
#pragma once

#ifdef __HIP__
#define FUNCTION static __attribute__((device))
#define CONSTANT __attribute__((address_space(4)))
#else
#define FUNCTION static
#define CONSTANT
#endif
#define HELPER __attribute__((always_inline)) FUNCTION inline
#define CALLED __attribute__((noinline)) FUNCTION

using i8 = __INT8_TYPE__;
using i16 = __INT16_TYPE__;
using i32 = __INT32_TYPE__;
using i64 = __INT64_TYPE__;
using u8 = __UINT8_TYPE__;
using u16 = __UINT16_TYPE__;
using u32 = __UINT32_TYPE__;
using u64 = __UINT64_TYPE__;
using f16 = _Float16;
using bf16 = __bf16;
using f32 = float;
using f64 = double;

template <class T, int Count>
using vec [[clang::ext_vector_type(Count)]] = T;

/// Holds any value. Inputs and results are arrays of these.
using Cell = vec<u32, 4>;

template <class T>
struct Traits {
  using Element = T;
  static constexpr int count = 0;
};

template <class T, int Count>
struct Traits<vec<T, Count>> {
  using Element = T;
  static constexpr int count = Count;
};

template <class T>
using Element = typename Traits<T>::Element;

template <class To, class From>
HELPER To as(From value) {
  return __builtin_bit_cast(To, value);
}

template <class T>
HELPER T input(const CONSTANT Cell* in, u32 index) {
  return *(const CONSTANT T*)(in + index);
}

template <class T>
HELPER void see(Cell* out, T value) {
  *(T*)out = value;
}

/// The sign and the payload of a NaN are left open, so every one becomes the same number.
template <class T>
HELPER T canonical(T value) {
  return value != value ? T(Element<T>(-0x1.bap-13F)) : value;
}

/// For a float that was made from bits.
template <class T>
HELPER T tamed(T value) {
  if constexpr (FLUSHES && __is_same(T, f32)) {
    const u32 bits = as<u32>(value);
    value = as<f32>((bits & 0x7f80'0000) == 0 ? bits & 0x8000'0000 : bits);
  }
  return canonical(value);
}

/// Every result of arithmetic passes through this, which also ends any excess precision.
template <class T>
HELPER T rounded(T value) {
#ifndef __HIP__
  if constexpr (FLUSHES && __is_same(Element<T>, f32)) {
    value = __builtin_elementwise_abs(value) < __FLT_MIN__ ? value * 0.0F : value;
  }
#endif
  // Clang 22 gets the sign of a zero wrong in bf16.
  if constexpr (__is_same(T, bf16)) {
    return as<u16>(value) == 0x8000 ? T{} : value;
  } else if constexpr (__is_same(Element<T>, bf16)) {
    const auto bits = as<vec<u16, Traits<T>::count>>(value);
    return as<T>(bits == 0x8000 ? bits - bits : bits);
  }
  return value;
}

#ifdef __HIP__

template <class T>
HELPER T fused(T a, T b, T c) {
  return __builtin_elementwise_fma(a, b, c);
}

#else

/// The host's compiler would round an f16 twice.
template <class T>
HELPER T fused(T a, T b, T c) {
  if constexpr (Traits<T>::count != 0) {
    for (int i = 0; i < Traits<T>::count; ++i) c[i] = fused<Element<T>>(a[i], b[i], c[i]);
    return c;
  } else if constexpr (__is_same(T, f16)) {
    return T((f64(a) * f64(b)) + f64(c));
  } else {
    return __builtin_elementwise_fma(a, b, c);
  }
}

/// The support library of GCC 12 lacks this.
extern "C" __attribute__((visibility("hidden"), used)) inline bf16 __truncsfbf2(f32 value) {
  const u32 bits = value != value ? 0x7fc0'0000 : as<u32>(value);
  const u32 kept = bits >> 16;
  const u32 lost = bits & 0xffff;
  return as<bf16>(u16(kept + u32{lost > 0x8000 || (lost == 0x8000 && kept % 2 == 1)}));
}

#endif

template <class T>
HELPER T least(T a, T b) {
  return a < b ? a : b;
}

template <class T>
HELPER T most(T a, T b) {
  return a > b ? a : b;
}

/// Nothing overflows when it is divided by this.
template <class T>
HELPER T divisor(T value) {
  return value == 0 || value == T(-1) ? T(3) : value;
}

/// Zero unless the value lies between the bounds.
template <class Integer, class Real>
HELPER Integer truncated(Real value, Real above, Real below) {
  return value > above && value < below ? Integer(value) : Integer(0);
}

template <class T>
HELPER u32 overflows(T a, T b, T c) {
  T result;
  const u32 by_sum = __builtin_add_overflow(a, b, &result);
  return by_sum + (2 * u32{__builtin_sub_overflow(result, c, &result)});
}

template <class T>
HELPER T mantissa(T value, i32* exponent) {
  if constexpr (sizeof(T) == 8) return __builtin_frexp(value, exponent);
  if constexpr (sizeof(T) == 4) return __builtin_frexpf(value, exponent);
  if constexpr (sizeof(T) == 2) return __builtin_frexpf16(value, exponent);
}

template <class T>
HELPER T mantissa(T value) {
  i32 exponent = 0;
  return mantissa(value, &exponent);
}

template <class T>
HELPER i32 exponent(T value) {
  i32 exponent = 0;
  mantissa(value, &exponent);
  return __builtin_isfinite(value) ? exponent : 0;
}

/// `lane` differs between the lanes of a wave, and `group` does not.
#define PARAMETERS const CONSTANT Cell *in, Cell *out, u32 lane, u32 group
HELPER void program(PARAMETERS);

#ifdef __HIP__
extern "C"
    __attribute__((global)) void run(const CONSTANT Cell* in, Cell* out, u32 cells, u32 block) {
  const u32 group = __builtin_amdgcn_workgroup_id_x();
  const u32 lane = (group * block) + __builtin_amdgcn_workitem_id_x();
  program(in, out + (lane * cells), lane, group);
}
#else
extern "C" void run(const Cell* in, Cell* out, u32 cells, u32 block, u32 groups) {
  for (u32 lane = 0; lane < groups * block; ++lane) {
    program(in, out + (lane * cells), lane, lane / block);
  }
}
#endif
