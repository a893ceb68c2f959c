// A kernel's entry point in a program that holds host and device code together. entry.hpp says what
// a Kernel is.
#pragma once

#include "andesite/device/entry.hpp"

// Such a program is compiled once for the host, and once for each target.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define ANDESITE_DEVICE_PASS
#endif

namespace andesite::detail::device {

#ifdef __NVCC__
template <class Kernel>
__global__ void __launch_bounds__(Kernel::threads, resident_of<Kernel>())
    template_entry(const __grid_constant__ typename Kernel::Arguments arguments) {
#else
template <class Kernel>
__attribute__((global, amdgpu_flat_work_group_size(Kernel::threads, Kernel::threads),
               amdgpu_num_vgpr(this_unit.lane_registers))) void
template_entry(const typename Kernel::Arguments arguments) {
#endif
  Kernel::run(arguments);
}

}  // namespace andesite::detail::device
