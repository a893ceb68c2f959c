// How many of a kernel's waves a compute unit keeps resident.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "andesite/targets/processor.hpp"

namespace andesite::detail {

// What a launch takes for each of its workgroups.
struct Demand {
  std::uint64_t waves = 1;
  std::uint64_t wave_size = 0;
  std::uint64_t vector_registers = 0;
  std::uint64_t scalar_registers = 0;
  std::uint64_t lds_bytes = 0;   // static and dynamic, and on Hopper the driver's share
  bool spans_two_units = false;  // RDNA's WGP mode
};

struct Residency {
  std::uint64_t waves_per_simd = 0;
  std::uint64_t workgroups_per_unit = 0;
  std::string_view limited_by;
};

// Of every workgroup's shared memory, on Hopper.
inline constexpr std::uint64_t cuda_driver_lds_bytes = 1024;

// Two compute units of RDNA make a workgroup processor.
constexpr bool pairs_compute_units(const Processor& processor) {
  return processor.vendor == Vendor::amd && processor.wave_size == 32 &&
         processor.architecture != Architecture::cdna5;
}

constexpr std::uint64_t simds_per_compute_unit(const Processor& processor) {
  return simds_per_unit / (pairs_compute_units(processor) ? 2 : 1);
}

namespace occupancy {

constexpr std::uint64_t round_up(std::uint64_t size, std::uint64_t step) {
  return (size + step - 1) / step * step;
}

// The waves that a SIMD has room for, however little they use.
constexpr std::uint64_t wave_slots(Architecture architecture) {
  using enum Architecture;
  switch (architecture) {
    case gcn5:
    case cdna1: return 10;
    case cdna2:
    case cdna3:
    case cdna4: return 8;
    case rdna1: return 20;
    default: return 16;
  }
}

constexpr std::uint64_t waves_by_vector_registers(const Demand& demand,
                                                  const Processor& processor) {
  const Architecture architecture = processor.architecture;
  // gfx908 has two files of one size, and a wave takes the same part of each.
  const std::uint64_t file =
      processor.register_file / (architecture == Architecture::cdna1 ? 2 : 1);
  const std::uint64_t granule = file / (architecture == Architecture::rdna1 ? 128 : 64);
  // On RDNA, a register of a wave of 64 takes the place of two.
  const std::uint64_t width = demand.wave_size / processor.wave_size;
  return file / round_up(std::max<std::uint64_t>(demand.vector_registers, 1) * width, granule);
}

// After gfx9, the last with waves of 64, every wave slot has scalar registers of its own.
constexpr std::uint64_t waves_by_scalar_registers(const Demand& demand,
                                                  const Processor& processor) {
  constexpr std::uint64_t file = 800;
  if (processor.wave_size != 64) return file;
  return file / std::max<std::uint64_t>(demand.scalar_registers, 1);
}

// The table's size leaves out the share of Hopper's driver.
constexpr std::uint64_t workgroups_by_lds(const Demand& demand, const Processor& processor) {
  const std::uint64_t bytes = processor.lds_bytes;
  if (processor.vendor == Vendor::nvidia) {
    return (bytes + cuda_driver_lds_bytes) / round_up(demand.lds_bytes, 128);
  }
  return (demand.spans_two_units ? 2 : 1) * bytes / demand.lds_bytes;
}

}  // namespace occupancy

constexpr Residency residency_of(const Demand& demand, const Processor& processor) {
  const std::uint64_t units = demand.spans_two_units ? 2 : 1;
  const std::uint64_t simds = simds_per_compute_unit(processor) * units;
  const std::uint64_t waves = demand.waves;

  const std::uint64_t slots = occupancy::wave_slots(processor.architecture);
  Residency result{slots, slots * simds / waves, "wave_slots"};
  const auto limit = [&](std::string_view cause, std::uint64_t waves_per_simd,
                         std::uint64_t workgroups) {
    if (waves_per_simd < result.waves_per_simd) {
      result.waves_per_simd = waves_per_simd;
      result.limited_by = cause;
    }
    result.workgroups_per_unit = std::min(result.workgroups_per_unit, workgroups);
  };
  const auto limit_waves = [&](std::string_view cause, std::uint64_t count) {
    limit(cause, count, count * simds / waves);
  };
  // Whole workgroups need not share out evenly. As for the compiler, the fullest SIMD counts.
  const auto limit_workgroups = [&](std::string_view cause, std::uint64_t count) {
    limit(cause, occupancy::round_up(count * waves, simds) / simds, count);
  };

  limit_workgroups("wave_slots", result.workgroups_per_unit);
  if (processor.vendor == Vendor::nvidia) {
    limit_workgroups("workgroup_slots", 32);
  } else if (waves > 1) {
    limit_workgroups("barriers", 16 * units);
  }
  limit_waves("vector_registers", occupancy::waves_by_vector_registers(demand, processor));
  limit_waves("scalar_registers", occupancy::waves_by_scalar_registers(demand, processor));
  if (demand.lds_bytes != 0) {
    limit_workgroups("lds", occupancy::workgroups_by_lds(demand, processor));
  }
  return result;
}

}  // namespace andesite::detail
