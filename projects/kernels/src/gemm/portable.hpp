// What the host files of the portable loop share.
#pragma once

#include "andesite/gemm/portable/arguments.hpp"
#include "main_loop.hpp"

namespace andesite::detail::gemm::portable {

// How many of the kernel's workgroups one compute unit holds, by its LDS and its registers.
[[nodiscard]] int occupancy(const Spec& spec, const Processor& processor);

[[nodiscard]] Schedule schedule_of(const Spec& spec, const Oriented& problem);
[[nodiscard]] Tiling tiling(const Spec& spec, const Oriented& problem, const Machine& machine);
[[nodiscard]] double estimate(const Spec& spec, const Oriented& problem, const Machine& machine);

[[nodiscard]] Job job_of(const Spec& spec, const Oriented& problem, const Operands& operands);
[[nodiscard]] Arguments arguments_of(const Spec& spec, const Oriented& problem,
                                     const Operands& operands, const Machine& machine);
[[nodiscard]] runtime::LaunchShape shape_of(const Spec& spec, std::uint32_t workgroups,
                                            const Processor& processor);
[[nodiscard]] runtime::Launch launch_of(const Spec& spec, const Arguments& arguments,
                                        const Processor& processor);

}  // namespace andesite::detail::gemm::portable
