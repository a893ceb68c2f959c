// The portable GEMM kernel with a user's functor, and its launch.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "andesite/device/template_entry.hpp"
#include "andesite/gemm_functor/detail/preparation.hpp"
#include "andesite/primitives/platform.hpp"

// The host's pass has no use for the main loop, and under nvcc g++ 12 cannot compile it.
#ifdef ANDESITE_DEVICE_PASS
#include "andesite/gemm/portable/kernel.hpp"
#endif

namespace andesite::detail::gemm_functor {

inline constexpr Vendor vendor =
    primitives::detail::platform::tuning == primitives::detail::Tuning::amd ? Vendor::amd
                                                                            : Vendor::nvidia;

// Gives the functor the caller's row and column, whichever way the product is computed.
template <class Functor>
struct Reoriented {
  Functor functor;
  bool is_transposed = false;

  template <class Value>
  ANDESITE_DEVICE Value operator()(Value value, std::int64_t row, std::int64_t column,
                                   std::int64_t batch) const {
    const auto result =
        functor(value, is_transposed ? column : row, is_transposed ? row : column, batch);
    static_assert(std::is_same_v<decltype(result), const Value>,
                  "a functor must return the type that it is given: float, double for f64 inputs, "
                  "and for integer inputs either of float and int32_t");
    return result;
  }
};

// The host and every target must give a kernel one name, so this holds no spec.
template <gemm::Signature signature, class Functor>
struct Kernel {
  struct Arguments {
    gemm::portable::Arguments product;  // first, as the portable kernel expects
    Reoriented<Functor> functor;
  };

  static constexpr int threads = gemm_functor::threads;

  ANDESITE_DEVICE static void run([[maybe_unused]] const Arguments& arguments) {
#ifdef ANDESITE_DEVICE_PASS
    // The host never starts a fast kernel that does not run here. The general one must compile.
    if constexpr (signature.a_layout == gemm::Layout::strided ||
                  runs_on(signature, device::this_processor)) {
      constexpr gemm::Spec spec = spec_for(signature, device::this_processor);
      using Portable = gemm::portable::Kernel<spec, Reoriented<Functor>>;
      static_assert(Portable::refused || Portable::threads == threads,
                    "GEMM needs the target's default wave size");
      Portable::run(arguments.product, arguments.functor);
    }
#endif
  }
};

template <gemm::Signature signature, class Functor>
Status start(const Preparation& prepared, const Functor& functor, andesite_stream stream) {
  namespace platform = primitives::detail::platform;
  using Started = Kernel<signature, Functor>;
  typename Started::Arguments arguments{prepared.arguments, {functor, prepared.is_transposed}};
  static_assert(sizeof(arguments) <= sizeof(runtime::Launch::arguments),
                "the functor is too large");

  void (*const function)(typename Started::Arguments) = device::template_entry<Started>;
  void* list[] = {&arguments};
  const primitives::gpu_error_t error = platform::launch(
      reinterpret_cast<const void*>(function), dim3(prepared.grid.x, prepared.grid.y), threads,
      /*early=*/false, list, static_cast<primitives::gpu_stream_t>(stream));
  if (error == primitives::gpu_success) return {};
  return {ANDESITE_ERROR_RUNTIME,
          std::string("launching a GEMM kernel failed with ") + platform::name_of(error)};
}

}  // namespace andesite::detail::gemm_functor
