#include "../main_loop.hpp"

#include "andesite/gemm/hopper/rules.hpp"
#include "estimate.hpp"
#include "instances.hpp"
#include "launch.hpp"

namespace andesite::detail::gemm::hopper {

const MainLoop main_loop{
    .recipe = {.family = "gemm-hopper",
               .header = "andesite/gemm/hopper/kernel.hpp",
               .spec_type = "gemm::Spec",
               .kernel_template = "gemm::hopper::Kernel"},
    .instances = instances,
    .check = check,
    .dynamic_lds_bytes = [](const Spec& spec,
                            const Processor&) { return geometry_of(spec).shared_bytes(); },
    .supports = supports,
    .tiling = tiling,
    .estimate = estimate,
    .launch = launch,
};

}  // namespace andesite::detail::gemm::hopper
