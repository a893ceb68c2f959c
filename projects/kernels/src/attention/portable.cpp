// The portable loop's side on the host: its instances, its pace and its launch.
#include <algorithm>
#include <optional>

#include "../gemm/narrow.hpp"
#include "andesite/attention/portable/rules.hpp"
#include "andesite/gemm/problem.hpp"
#include "main_loop.hpp"

namespace andesite::detail::attention {
namespace portable {
namespace {

using gemm::narrow;

// The best whose blocks have at most this side.
MatrixInstruction instruction_for(DataType type, int most_side, const Processor& processor) {
  MatrixInstruction best;
  for (const TypedInstruction& entry : processor.matrix_instructions) {
    const int side = entry.instruction.m;
    if (entry.input == type && side <= most_side && side > best.m) best = entry.instruction;
  }
  return best;
}

// How many workgroups a compute unit holds at once.
int resident_of(const Spec& spec, const Processor& processor) {
  constexpr int other_registers = 48;
  const Geometry geometry = geometry_of(spec, processor);
  const int simd_waves = processor.register_file / (geometry.least_registers() + other_registers);
  return std::max(1, std::min(processor.lds_bytes / geometry.lds_bytes(),
                              simd_waves * simds_per_unit / spec.algorithm.waves));
}

// The highest tile that fits, with the longest step. The step is halved if that makes room for a
// second workgroup, whose products then hide the first one's softmax.
std::optional<Spec> best_spec(const Signature& signature, Transfer transfer,
                              const Processor& processor) {
  const bool is_wide = signature.v_dim > 128;
  const MatrixInstruction instruction =
      instruction_for(signature.type, is_wide ? 16 : 32, processor);
  const int wave_rows = instruction.kind == MatrixKind::fma && !is_wide ? 16 : instruction.m;
  for (int waves = 256 / processor.wave_size; waves >= 4; waves /= 2) {
    for (int keys = is_wide ? 32 : 64; keys >= 16; keys /= 2) {
      const Spec spec{signature,
                      {.tile = {waves * wave_rows, keys},
                       .waves = waves,
                       .instruction = instruction,
                       .transfer = transfer}};
      if (!check(spec, processor).passes()) continue;
      Spec halved = spec;
      halved.algorithm.tile.n = 32;
      const bool gains = keys == 64 && check(halved, processor).passes() &&
                         resident_of(spec, processor) == 1 && resident_of(halved, processor) > 1;
      return gains ? halved : spec;
    }
  }
  return std::nullopt;
}

std::vector<Spec> instances(const Processor& processor) {
  std::vector<Spec> specs;
  const auto add = [&](const Signature& signature, Transfer transfer) {
    if (const auto spec = best_spec(signature, transfer, processor)) specs.push_back(*spec);
  };
  for (const DataType type : {DataType::f16, DataType::bf16}) {
    for (const CacheKind cache : {CacheKind::same, CacheKind::fp8}) {
      for (const int dim : {64, 128, max_dim}) add({type, cache, dim, dim}, Transfer::runs);
    }
    add({type, CacheKind::any, max_dim, max_dim}, Transfer::elements);
  }
  return specs;
}

int dynamic_lds_bytes(const Spec& spec, const Processor& processor) {
  const int bytes = geometry_of(spec, processor).lds_bytes();
  return bytes > processor.static_lds_bytes ? bytes : 0;
}

Refusal supports(const Spec& /*spec*/, const Problem& /*problem*/) { return std::nullopt; }

// The rates are round figures for one compute unit of any target.
Pace pace(const Spec& spec, const Problem& problem, const Processor& processor) {
  constexpr double cached_bytes_per_cycle = 64;
  constexpr double lane_operations_per_cycle = 64;
  constexpr double operations_of_a_score = 10;
  constexpr double memory_latency = 600;
  const auto& [signature, algorithm] = spec;
  const Geometry geometry = geometry_of(spec, processor);

  const int resident = resident_of(spec, processor);

  // Waves without rows only copy.
  const std::int64_t request_rows = gemm::ceil_div(problem.tokens, problem.batch) * problem.group();
  const auto rows = static_cast<double>(std::min<std::int64_t>(
      algorithm.tile.m, gemm::ceil_div(request_rows, geometry.wave_rows()) * geometry.wave_rows()));
  const double elements = 1.0 * algorithm.tile.n * (signature.k_dim + signature.v_dim);
  const double products =
      2 * rows * elements / processor.flops_per_cycle(algorithm.instruction, signature.type);
  const double softmax =
      operations_of_a_score * rows * algorithm.tile.n / lane_operations_per_cycle;
  // A load of one element takes as long as a wide one.
  const double copies = elements * (geometry.prefetches ? 2 : chunk_bytes) / cached_bytes_per_cycle;
  const double waits =
      geometry.prefetches ? 0 : memory_latency * (geometry.k_runs() + geometry.v_runs());
  return {.tile_rows = narrow(algorithm.tile.m),
          .resident = narrow(resident),
          .step_cycles = resident * (products + softmax + copies) + waits,
          .start_cycles =
              4 * memory_latency + resident * rows * (signature.k_dim + signature.v_dim) / 16};
}

runtime::Launch launch(const Spec& spec, const Problem& /*problem*/, const Arguments& arguments,
                       std::uint32_t max_jobs, const Machine& machine,
                       const runtime::TensorMapEncoder& /*encoder*/) {
  const Processor& processor = *machine.processor;
  runtime::Launch launch =
      runtime::Launch::of({.grid = {max_jobs},
                           .block = narrow(geometry_of(spec, processor).threads()),
                           .dynamic_lds_bytes = narrow(dynamic_lds_bytes(spec, processor))},
                          arguments);
  launch.may_start_early = true;
  return launch;
}

}  // namespace
}  // namespace portable

const MainLoop portable_loop{.recipe = {.family = "attention-portable",
                                        .header = "andesite/attention/portable/kernel.hpp",
                                        .spec_type = "attention::Spec",
                                        .kernel_template = "attention::portable::Kernel"},
                             .instances = portable::instances,
                             .check = portable::check,
                             .dynamic_lds_bytes = portable::dynamic_lds_bytes,
                             .supports = portable::supports,
                             .pace = portable::pace,
                             .launch = portable::launch};

}  // namespace andesite::detail::attention
