// What a test of device code needs. Linking it also supplies main(), which fails the run if the
// device is not ANDESITE_TEST_TARGET, if no test ran, or if one was skipped.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "andesite/runtime/driver.hpp"
#include "andesite/runtime/launch.hpp"
#include "andesite/runtime/module.hpp"
#include "andesite/targets/target_id.hpp"

namespace andesite::detail::gpu_test {

// ANDESITE_TEST_TARGET: the target whose code is under test.
[[nodiscard]] const TargetId& target();

// Where this test program is, which is also where its files are.
[[nodiscard]] std::filesystem::path program_folder();

// Device memory between two guard zones. Every byte starts as 0xff, a NaN in any float type.
// Downloading it, or letting it go, fails the current test if a guard has changed.
class GuardedBuffer {
 public:
  explicit GuardedBuffer(std::size_t bytes);

  template <class T>
  explicit GuardedBuffer(const std::vector<T>& values) : GuardedBuffer(values.size() * sizeof(T)) {
    upload(std::as_bytes(std::span(values)));
  }

  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;
  ~GuardedBuffer();

  template <class T = void>
  [[nodiscard]] T* data() const {
    return reinterpret_cast<T*>(memory_ + guard_bytes);
  }

  template <class T>
  [[nodiscard]] std::vector<T> download() const {
    std::vector<T> values(bytes_ / sizeof(T));
    download_into(std::as_writable_bytes(std::span(values)));
    return values;
  }

 private:
  static constexpr std::size_t guard_bytes = 1024;

  void upload(std::span<const std::byte> bytes);
  void download_into(std::span<std::byte> bytes) const;
  void expect_guards_intact() const;

  std::size_t bytes_;
  std::byte* memory_;
};

// The code object that andesite_add_code_objects(NAME ...) built for the target under test.
class TestModule {
 public:
  explicit TestModule(std::string_view name);

  // Launches an extern "C" kernel that takes one struct by value, and waits for it.
  template <class Arguments>
  void run(const std::string& symbol, const runtime::LaunchShape& shape,
           const Arguments& arguments) const {
    run(symbol, runtime::Launch::of(shape, arguments));
  }
  void run(const std::string& symbol, const runtime::Launch& launch) const;

  [[nodiscard]] runtime::FunctionHandle function(const std::string& symbol) const {
    return module_.function(symbol);
  }

 private:
  runtime::Module module_;
};

}  // namespace andesite::detail::gpu_test
