// The tests use the simulator as any program does: through HIP's functions.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "andesite/targets/processor.hpp"
#include "hip.hpp"

namespace andesite::detail::sim {

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

inline constexpr u32 poison = 0x7ff7'7ff7;

/// Throws unless the call succeeded.
void check(hipError_t status);

std::string environment(const char* name);
std::string read_file(const std::string& path);

/// Of the simulated device.
const Processor& processor();

class Module {
 public:
  explicit Module(const std::string& path);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  [[nodiscard]] hipModule_t get() const { return module_; }
  [[nodiscard]] hipFunction_t operator[](const std::string& name) const;

 private:
  std::string image_;
  hipModule_t module_ = nullptr;
};

/// The code object that ANDESITE_TEST_KERNELS names.
const Module& kernels();

/// Device memory. A kernel's argument can be the array itself, which is laid out as its pointer.
template <class T>
class Array {
 public:
  explicit Array(std::size_t count) : count_(count) {
    check(hipMalloc(reinterpret_cast<void**>(&data_), count * sizeof(T)));
  }
  explicit Array(const std::vector<T>& values) : Array(values.size()) {
    check(hipMemcpy(data_, values.data(), count_ * sizeof(T), hipMemcpyHostToDevice));
  }
  Array(std::size_t count, T value) : Array(std::vector<T>(count, value)) {}
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { EXPECT_EQ(hipFree(data_), hipSuccess); }

  [[nodiscard]] T* data() const { return data_; }

  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(count_);
    check(hipMemcpy(values.data(), data_, count_ * sizeof(T), hipMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t count_;
};

struct Launch {
  dim3 grid;
  dim3 block;
  unsigned dynamic_lds = 0;
  hipStream_t stream = nullptr;
};

template <class... Arguments>
hipError_t enqueue(hipFunction_t function, const Launch& launch, const Arguments&... arguments) {
  const void* pointers[] = {static_cast<const void*>(&arguments)..., nullptr};
  return hipModuleLaunchKernel(function, launch.grid.x, launch.grid.y, launch.grid.z,
                               launch.block.x, launch.block.y, launch.block.z, launch.dynamic_lds,
                               launch.stream, const_cast<void**>(pointers), nullptr);
}

/// Runs one of `kernels()` to its end.
template <class... Arguments>
void run(const std::string& name, const Launch& launch, const Arguments&... arguments) {
  check(enqueue(kernels()[name], launch, arguments...));
  check(hipStreamSynchronize(launch.stream));
}

/// The wave size that `kernels()` were compiled for.
unsigned wave_size();

/// `function(0)` to `function(count - 1)`.
template <class Function>
std::vector<u32> tabulate(u32 count, Function function) {
  std::vector<u32> values(count);
  for (u32 i = 0; i < count; ++i) values[i] = function(i);
  return values;
}

/// A float with the given field widths. Every code is taken for a finite number.
double decode_float(u32 code, int exponent_bits, int mantissa_bits, int bias);

}  // namespace andesite::detail::sim
