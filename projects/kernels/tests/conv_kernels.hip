#include "andesite/conv/direct/kernel.hpp"
#include "andesite/conv/merged_finish.hpp"
#include "andesite/conv/portable/kernel.hpp"
#include "andesite/device/hopper/available.hpp"
#include "conv_kernels.hpp"

#if ANDESITE_HAS_HOPPER_INSTRUCTIONS
#include "andesite/conv/hopper/kernel.hpp"
#endif

namespace conv = andesite::detail::conv;

template <int index>
constexpr conv::PassSpec spec =
    conv::test::portable_kernel(index, andesite::detail::device::this_processor);

template <int index>
using Portable = conv::portable::Kernel<spec<index>.product, spec<index>.summed>;

template <int index>
using Direct = conv::direct::Kernel<spec<index>.product.signature.a, spec<index>.summed>;

ANDESITE_KERNEL(conv_finish, conv::FinishKernel<float>)
ANDESITE_KERNEL(conv_merged_finish, conv::MergedFinishKernel)
ANDESITE_KERNEL(conv_0, Portable<0>)
ANDESITE_KERNEL(conv_1, Portable<1>)
ANDESITE_KERNEL(conv_2, Portable<2>)
ANDESITE_KERNEL(conv_3, Portable<3>)
ANDESITE_KERNEL(conv_4, Portable<4>)
ANDESITE_KERNEL(conv_5, Portable<5>)
ANDESITE_KERNEL(conv_6, Direct<6>)
ANDESITE_KERNEL(conv_7, Direct<7>)

#if ANDESITE_HAS_HOPPER_INSTRUCTIONS
template <int index>
using Hopper = conv::hopper::Kernel<conv::test::hopper_kernel(index).product>;

ANDESITE_CLUSTER_KERNEL(conv_8, Hopper<0>)
ANDESITE_CLUSTER_KERNEL(conv_9, Hopper<1>)
ANDESITE_CLUSTER_KERNEL(conv_10, Hopper<2>)
#endif
