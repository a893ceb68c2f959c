// The arguments of the kernels in math_kernels.hip.
#pragma once

#include <cstdint>

#include "andesite/targets/data_type.hpp"

namespace andesite::detail::device::test {

inline constexpr int math_threads = 256;

// One thread for each four values.
struct Fp8Arguments {
  const float* values;
  std::uint32_t* words;
  DataType type;
};

// One thread for each value.
template <class T>
struct ActivateArguments {
  const T* values;
  T* results;  // three a thread: GELU, GELU by tanh and SiLU
};

}  // namespace andesite::detail::device::test
