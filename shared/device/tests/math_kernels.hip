#include "andesite/device/activations.hpp"
#include "andesite/device/fp8_rounding.hpp"
#include "andesite/device/workgroup.hpp"
#include "math_kernels.hpp"

namespace andesite::detail::device::test {

struct RoundToFp8 {
  using Arguments = Fp8Arguments;
  static constexpr int threads = math_threads;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    const std::size_t index = workgroup_x() * threads + thread_index();
    const float* values = arguments.values + 4 * index;
    arguments.words[index] =
        Fp8Rounding(arguments.type).round(values[0], values[1], values[2], values[3]);
  }
};

template <class T>
struct Activate {
  using Arguments = ActivateArguments<T>;
  static constexpr int threads = math_threads;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    const std::size_t index = workgroup_x() * threads + thread_index();
    const T value = arguments.values[index];
    arguments.results[3 * index] = gelu(value);
    arguments.results[3 * index + 1] = LogisticGate<T>::gelu_tanh()(value);
    arguments.results[3 * index + 2] = LogisticGate<T>::silu()(value);
  }
};

}  // namespace andesite::detail::device::test

ANDESITE_KERNEL(round_to_fp8, andesite::detail::device::test::RoundToFp8)
ANDESITE_KERNEL(activate_f32, andesite::detail::device::test::Activate<float>)
ANDESITE_KERNEL(activate_f64, andesite::detail::device::test::Activate<double>)
