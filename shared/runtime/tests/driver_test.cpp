// The driver, and the GPU tests' own tools, on a device.
#include <dlfcn.h>
#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <numeric>
#include <thread>

#include "andesite/runtime/gpu_test.hpp"

namespace andesite::detail::runtime {
namespace {

using gpu_test::GuardedBuffer;
using gpu_test::TestModule;

struct Arguments {
  unsigned* values;
  unsigned number;
};

std::vector<unsigned> counting(std::size_t size, unsigned first) {
  std::vector<unsigned> values(size);
  std::iota(values.begin(), values.end(), first);
  return values;
}

ErrorKind failure_of(auto action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    return error.kind();
  }
  throw std::logic_error("it did not fail");
}

TEST(Driver, LaunchesEveryWorkgroupOfAGridWithItsArguments) {
  constexpr std::size_t count = 2 * 3 * 5 * 64;
  const GuardedBuffer values(count * sizeof(unsigned));
  TestModule("runtime_kernels")
      .run("count_from", {.grid = {2, 3, 5}, .block = 64}, Arguments{values.data<unsigned>(), 7});
  EXPECT_EQ(values.download<unsigned>(), counting(count, 7));
}

TEST(Driver, ServesAThreadThatHasSelectedNoDevice) {
  const TestModule module("runtime_kernels");
  const std::vector<unsigned> input = counting(256, 0);
  const GuardedBuffer values(input);
  std::thread([&] {
    module.run("reverse", {.block = 256}, Arguments{values.data<unsigned>(), 0});
  }).join();
  EXPECT_EQ(values.download<unsigned>(), std::vector(input.rbegin(), input.rend()));
}

TEST(Driver, ReportsFailuresAndLeavesNoneBehind) {
  const TestModule module("runtime_kernels");
  EXPECT_EQ(failure_of([] { return driver().allocate(std::size_t{1} << 50); }),
            ErrorKind::out_of_memory);
  EXPECT_EQ(failure_of([&] { return module.function("absent"); }), ErrorKind::runtime_failure);

  if (gpu_test::target().processor->vendor == Vendor::amd) {
    void* hip = dlopen(driver().info().path.c_str(), RTLD_NOW | RTLD_NOLOAD);
    EXPECT_EQ(reinterpret_cast<int (*)()>(dlsym(hip, "hipGetLastError"))(), 0);
  }
}

TEST(Driver, EncodesTensorMapsOnlyWhereTheyExist) {
  const GuardedBuffer memory(64 * 128);
  TensorMapLayout layout{.base = memory.data(),
                         .element_bytes = 2,
                         .rank = 2,
                         .extents = {64, 64},
                         .byte_strides = {128},
                         .box = {64, 8},
                         .swizzle_bytes = 128};
  const auto encode = [&] { return driver().encode(layout); };
  if (!gpu_test::target().processor->has_tensor_copies) {
    EXPECT_EQ(failure_of(encode), ErrorKind::unsupported);
    return;
  }
  EXPECT_NE(encode().opaque, TensorMap{}.opaque);
  layout.swizzle_bytes = 48;
  EXPECT_EQ(failure_of(encode), ErrorKind::invalid_argument);
}

void write_one_byte_at(int offset) {
  const GuardedBuffer buffer(10);
  driver().fill(buffer.data<char>() + offset, 0, 1, nullptr);
}

TEST(GuardedBuffer, NoticesOneByteOnEitherSide) {
  write_one_byte_at(0);
  write_one_byte_at(9);
  EXPECT_NONFATAL_FAILURE(write_one_byte_at(-1), "at offset -1");
  EXPECT_NONFATAL_FAILURE(write_one_byte_at(10), "at offset 10");
}

}  // namespace
}  // namespace andesite::detail::runtime
