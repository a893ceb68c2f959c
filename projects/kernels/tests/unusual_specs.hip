#include <type_traits>

#include "andesite/device/this_processor.hpp"
#include "andesite/gemm/portable/kernel.hpp"
#include "unusual_specs.hpp"

namespace andesite::detail::gemm::test {

struct Absent {
  using Arguments = portable::Arguments;
  static constexpr int threads = 1;
  ANDESITE_DEVICE static void run(const Arguments& /*arguments*/) {}
};

template <int index>
using Unusual =
    std::conditional_t<(index < unusual_spec_count(device::this_processor)),
                       portable::Kernel<unusual_spec(index, device::this_processor)>, Absent>;

}  // namespace andesite::detail::gemm::test

ANDESITE_KERNEL(unusual_0, andesite::detail::gemm::test::Unusual<0>)
ANDESITE_KERNEL(unusual_1, andesite::detail::gemm::test::Unusual<1>)
ANDESITE_KERNEL(unusual_2, andesite::detail::gemm::test::Unusual<2>)
ANDESITE_KERNEL(unusual_3, andesite::detail::gemm::test::Unusual<3>)
ANDESITE_KERNEL(unusual_4, andesite::detail::gemm::test::Unusual<4>)
ANDESITE_KERNEL(unusual_5, andesite::detail::gemm::test::Unusual<5>)
ANDESITE_KERNEL(unusual_6, andesite::detail::gemm::test::Unusual<6>)
ANDESITE_KERNEL(unusual_7, andesite::detail::gemm::test::Unusual<7>)
