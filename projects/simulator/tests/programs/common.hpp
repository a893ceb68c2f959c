// For the programs that try HIP's calls. A kernel appends a digit to a number, which so records
// what has run, and in which order.
#pragma once

#include <hip/hip_runtime.h>

#include "cases.hpp"

static __global__ void append(int* number, int digit) { *number = (*number * 10) + digit; }

inline int* new_number() {
  int* number = nullptr;
  OK(hipHostMalloc(&number, sizeof *number));
  *number = 0;
  return number;
}

inline hipStream_t new_stream() {
  hipStream_t stream = nullptr;
  OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  return stream;
}

inline hipEvent_t new_event() {
  hipEvent_t event = nullptr;
  OK(hipEventCreate(&event));
  return event;
}

inline void append_nine(void* number) {
  *static_cast<int*>(number) = (*static_cast<int*>(number) * 10) + 9;
}
