#include "statistics/occupancy.hpp"

#include "andesite/targets/occupancy.hpp"

namespace andesite::detail::sim::statistics {

Occupancy occupancy_of(const Dispatch& dispatch, const Processor& processor) {
  const KernelInfo& kernel = dispatch.program().kernel();
  const Residency residency = residency_of({.waves = dispatch.waves_per_workgroup(),
                                            .wave_size = kernel.registers.lanes,
                                            .vector_registers = kernel.usage.vector_registers,
                                            .scalar_registers = kernel.usage.scalar_registers,
                                            .lds_bytes = dispatch.lds_bytes(),
                                            .spans_two_units = kernel.usage.spans_two_units},
                                           processor);
  return {.waves_per_simd = residency.waves_per_simd,
          .workgroups_per_unit = residency.workgroups_per_unit,
          .workgroup_size = dispatch.shape().block.volume(),
          .lds_bytes = dispatch.lds_bytes(),
          .limited_by = std::string(residency.limited_by)};
}

}  // namespace andesite::detail::sim::statistics
