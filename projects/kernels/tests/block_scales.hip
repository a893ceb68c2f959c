#include "andesite/device/this_processor.hpp"
#include "andesite/gemm/portable/kernel.hpp"
#include "block_scales.hpp"

namespace andesite::detail::gemm::test {

using BlockScales = portable::Kernel<block_scales_spec(device::this_processor)>;

}  // namespace andesite::detail::gemm::test

ANDESITE_KERNEL(block_scales, andesite::detail::gemm::test::BlockScales)
