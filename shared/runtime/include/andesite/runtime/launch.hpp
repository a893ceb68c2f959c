// What an operation hands the runtime to start one kernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace andesite::detail::runtime {

struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;
};

struct LaunchShape {
  Dim3 grid;
  std::uint32_t block = 1;
  std::uint32_t dynamic_lds_bytes = 0;
};

// Every kernel takes one struct by value. It is kept inline, so that launching allocates nothing.
struct Launch {
  static constexpr std::size_t argument_alignment = 64;

  // Runtimes take 4 KiB, of which hidden arguments may need 256 bytes.
  alignas(argument_alignment) std::array<std::byte, 3840> arguments;
  LaunchShape shape;
  // The kernel itself waits for the one ahead in its stream, so a runtime that can may start it
  // early.
  bool may_start_early = false;

  template <class Arguments>
  static Launch of(const LaunchShape& shape, const Arguments& arguments) {
    static_assert(std::is_trivially_copyable_v<Arguments>);
    static_assert(sizeof(Arguments) <= sizeof(Launch::arguments));
    static_assert(alignof(Arguments) <= argument_alignment);
    Launch launch{.arguments = {}, .shape = shape};
    std::memcpy(launch.arguments.data(), &arguments, sizeof(arguments));
    return launch;
  }
};

// The descriptor that Hopper's copy engine reads. Only the CUDA driver knows what is in it.
struct alignas(64) TensorMap {
  std::array<std::uint64_t, 16> opaque;
};

// Axes go from the contiguous one outwards. Reads outside the extents give zeros.
struct TensorMapLayout {
  static constexpr std::size_t max_rank = 5;

  const void* base = nullptr;
  std::uint32_t element_bytes = 0;
  std::uint32_t rank = 0;
  std::array<std::uint64_t, max_rank> extents{};
  std::array<std::uint64_t, max_rank - 1> byte_strides{};  // of every axis but the first
  std::array<std::uint32_t, max_rank> box{};               // elements moved by one copy
  std::uint32_t swizzle_bytes = 0;                         // 0, 32, 64 or 128
  std::uint32_t l2_promotion_bytes = 0;                    // 0, 64, 128 or 256
};

class TensorMapEncoder {
 public:
  virtual ~TensorMapEncoder() = default;

  [[nodiscard]] virtual TensorMap encode(const TensorMapLayout& layout) const = 0;
};

}  // namespace andesite::detail::runtime
