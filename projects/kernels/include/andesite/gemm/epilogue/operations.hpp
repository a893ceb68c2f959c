// What each of the epilogue's operations makes of a run. Value is float, double or std::int32_t.
#pragma once

#include <cstdint>
#include <type_traits>

#include "andesite/device/activations.hpp"
#include "andesite/device/arithmetic.hpp"
#include "andesite/gemm/epilogue/run.hpp"

namespace andesite::detail::gemm {

template <class Value>
ANDESITE_DEVICE Value value_of(const Number& number) {
  if constexpr (std::is_same_v<Value, float>) {
    return number.f32;
  } else if constexpr (std::is_same_v<Value, double>) {
    return number.f64;
  } else {
    return number.i32;
  }
}

template <class Value>
ANDESITE_DEVICE void multiply_run(Run<Value>& run, const Run<Value>& factors) {
#pragma unroll
  for (int index = 0; index < run_length; ++index) {
    run.values[index] = device::multiply(run.values[index], factors.values[index]);
  }
}

// For `add` and `multiply`. `elements` are those of the operation's tensor.
template <class Value>
ANDESITE_DEVICE void combine(Run<Value>& run, const OpArguments& op, const Run<Value>& elements) {
  if (op.kind == EpilogueKind::multiply) {
    multiply_run(run, elements);
    return;
  }
  const auto factor = value_of<Value>(op.first);
#pragma unroll
  for (int index = 0; index < run_length; ++index) {
    run.values[index] = device::multiply_add(factor, elements.values[index], run.values[index]);
  }
}

// A NaN fails both comparisons, and so stays.
template <class Value>
ANDESITE_DEVICE void clamp_run(Run<Value>& run, Value low, Value high) {
#pragma unroll
  for (int index = 0; index < run_length; ++index) {
    const Value raised = run.values[index] < low ? low : run.values[index];
    run.values[index] = raised > high ? high : raised;
  }
}

// An activation is long, so its code exists for only `together` of the values. Those take turns at
// the front of the run.
template <class Value, int together>
ANDESITE_DEVICE void activate(Run<Value>& run, EpilogueKind kind) {
  using Gate = device::LogisticGate<Value>;
  const Gate gate = kind == EpilogueKind::silu ? Gate::silu() : Gate::gelu_tanh();
#pragma unroll 1
  for (int turn = 0; turn < run_length / together; ++turn) {
    Run<Value> turned;
    Value* results = turned.values + run_length - together;
    if (kind == EpilogueKind::gelu) {
#pragma unroll
      for (int index = 0; index < together; ++index)
        results[index] = device::gelu(run.values[index]);
    } else {
#pragma unroll
      for (int index = 0; index < together; ++index) results[index] = gate(run.values[index]);
    }
#pragma unroll
    for (int index = together; index < run_length; ++index) {
      turned.values[index - together] = run.values[index];
    }
    run = turned;
  }
}

// For the operations without a tensor.
template <class Value, int together = std::is_same_v<Value, float> ? 4 : 1>
ANDESITE_DEVICE void transform(Run<Value>& run, const OpArguments& op) {
  if (op.kind == EpilogueKind::scale) {
    multiply_run(run, run_of(value_of<Value>(op.first)));
  } else if (op.kind == EpilogueKind::clamp || op.kind == EpilogueKind::relu) {
    clamp_run(run, value_of<Value>(op.first), value_of<Value>(op.second));
  } else if constexpr (!std::is_integral_v<Value>) {
    activate<Value, together>(run, op.kind);
  }
}

}  // namespace andesite::detail::gemm
