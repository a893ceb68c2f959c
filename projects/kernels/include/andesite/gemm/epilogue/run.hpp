// A run: consecutive elements of a row, in one thread's registers.
#pragma once

#include "andesite/device/entry.hpp"
#include "andesite/gemm/epilogue/arguments.hpp"

namespace andesite::detail::gemm {

template <class Value>
struct Run {
  Value values[run_length];
};

template <class Value>
ANDESITE_DEVICE Run<Value> run_of(Value value) {
  Run<Value> run;
#pragma unroll
  for (int index = 0; index < run_length; ++index) run.values[index] = value;
  return run;
}

}  // namespace andesite::detail::gemm
