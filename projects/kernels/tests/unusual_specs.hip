#include "andesite/device/this_processor.hpp"
#include "andesite/gemm/portable/kernel.hpp"
#include "unusual_specs.hpp"

namespace andesite::detail::gemm::test {

template <int index>
using Unusual = portable::Kernel<unusual_spec(index, device::this_processor)>;

}  // namespace andesite::detail::gemm::test

ANDESITE_KERNEL(unusual_0, andesite::detail::gemm::test::Unusual<0>)
ANDESITE_KERNEL(unusual_1, andesite::detail::gemm::test::Unusual<1>)
ANDESITE_KERNEL(unusual_2, andesite::detail::gemm::test::Unusual<2>)
ANDESITE_KERNEL(unusual_3, andesite::detail::gemm::test::Unusual<3>)
ANDESITE_KERNEL(unusual_4, andesite::detail::gemm::test::Unusual<4>)
ANDESITE_KERNEL(unusual_5, andesite::detail::gemm::test::Unusual<5>)
