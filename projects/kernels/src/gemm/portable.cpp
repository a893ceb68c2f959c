// The host side of the portable loop.
#include "portable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <limits>

#include "andesite/gemm/portable/rules.hpp"
#include "narrow.hpp"
#include "output.hpp"

namespace andesite::detail::gemm::portable {
namespace {

constexpr std::int64_t max_count = std::numeric_limits<std::int32_t>::max();

// Can the input be read by aligned loads of a chunk that never pass the end of a line?
Refusal supports_input(const Input& input, std::int64_t k, Layout layout, const Spec& spec,
                       int tile_mn) {
  if (layout == Layout::strided || k == 0) return std::nullopt;
  const Tile tile = spec.algorithm.tile;
  const int chunk_inputs = device::chunk_inputs_of(spec.signature.a);
  const bool along_k = layout == Layout::k_major;
  const std::string_view axis = along_k ? "K" : input.name == "A" ? "M" : "N";
  const std::int64_t length = along_k ? k : input.mn;
  const std::int64_t unit_stride = along_k ? input.k_stride : input.mn_stride;
  const std::int64_t line_stride = along_k ? input.mn_stride : input.k_stride;

  if (length % chunk_inputs != 0) {
    return fmt::format("{} = {} is not a multiple of {}", axis, length, chunk_inputs);
  }
  if (unit_stride != 1) {
    return fmt::format("{} is not contiguous along {}: its stride there is {}", input.name, axis,
                       unit_stride);
  }
  for (const std::int64_t stride : {line_stride, input.batch_stride}) {
    if (stride % chunk_inputs != 0) {
      return fmt::format("{} has a stride of {}, which is not a multiple of {}", input.name, stride,
                         chunk_inputs);
    }
  }
  const std::int64_t largest = max_count / size_of(input.type) / ((along_k ? tile_mn : tile.k) + 1);
  if (line_stride < 0 || line_stride > largest) {
    return fmt::format("{} has a stride of {}, and offsets within a tile reach only from 0 to {}",
                       input.name, line_stride, largest);
  }
  return std::nullopt;
}

// Tiles down one matrix of C. Those of grouped rows are counted through all the groups.
std::int64_t tile_rows(const Oriented& problem, Tile tile) {
  return problem.flags.grouped_rows ? groups_of(problem, {}).most_tiles(tile.m)
                                    : ceil_div(problem.a.mn, tile.m);
}

std::int64_t matrices(const Oriented& problem) {
  return problem.flags.grouped_rows ? 1 : problem.batch;
}

double count_tiles(const Oriented& problem, Tile tile) {
  return static_cast<double>(tile_rows(problem, tile)) *
         static_cast<double>(ceil_div(problem.b.mn, tile.n)) *
         static_cast<double>(matrices(problem));
}

Refusal supports(const Spec& spec, const Oriented& problem) {
  const auto& [signature, algorithm] = spec;
  const Tile tile = algorithm.tile;
  if (auto refusal = supports_input(problem.a, problem.k, signature.a_layout, spec, tile.m)) {
    return refusal;
  }
  if (auto refusal = supports_input(problem.b, problem.k, signature.b_layout, spec, tile.n)) {
    return refusal;
  }
  if (problem.flags.grouped_rows && signature.a_layout == Layout::mn_major) {
    return "a group may start at any row, which a wide load along M cannot";
  }
  if (count_tiles(problem, tile) > max_count || ceil_div(problem.k, tile.k) > max_count) {
    return fmt::format("it would take more than {} tiles, or steps along K", max_count);
  }
  return std::nullopt;
}

InputArguments input_arguments(const Input& input, const void* data, const void* scale) {
  return {.data = static_cast<const std::byte*>(data),
          .mn = input.mn,
          .mn_stride = input.mn_stride * size_of(input.type),
          .k_stride = input.k_stride * size_of(input.type),
          .batch_stride = input.batch_stride * size_of(input.type),
          .type = input.type,
          .scale = block_scale_arguments(input.scale, scale)};
}

runtime::Launch launch(const Spec& spec, const Oriented& problem, const Operands& operands,
                       const Machine& machine, const runtime::TensorMapEncoder& /*encoder*/) {
  return launch_of(spec, arguments_of(spec, problem, operands, machine), *machine.processor);
}

}  // namespace

Schedule schedule_of(const Spec& spec, const Oriented& problem) {
  const Tile tile = spec.algorithm.tile;
  return {.rows = narrow(tile_rows(problem, tile)),
          .columns = narrow(ceil_div(problem.b.mn, tile.n)),
          .batches = narrow(matrices(problem))};
}

Tiling tiling(const Spec& spec, const Oriented& problem, const Machine& machine) {
  const Tile tile = spec.algorithm.tile;
  const Schedule schedule = schedule_of(spec, problem);
  // Only stream-K asks how many workgroups the device holds.
  const int resident = problem.split.kind == Split::Kind::stream
                           ? occupancy(spec, *machine.processor) * machine.compute_units
                           : 1;
  return {.schedule = schedule,
          .tile = {tile.m, tile.n},
          .division = Division::of(problem.split, schedule.size(),
                                   narrow(ceil_div(problem.k, tile.k)), resident)};
}

Job job_of(const Spec& spec, const Oriented& problem, const Operands& operands) {
  const Tile tile = spec.algorithm.tile;
  const std::int64_t steps = ceil_div(problem.k, tile.k);
  return {.a = input_arguments(problem.a, operands.a, operands.a_scale),
          .b = input_arguments(problem.b, operands.b, operands.b_scale),
          .steps = {.count = narrow(steps), .last_depth = narrow(problem.k - (steps - 1) * tile.k)},
          .schedule = schedule_of(spec, problem),
          .output = output_arguments(problem, operands)};
}

Arguments arguments_of(const Spec& spec, const Oriented& problem, const Operands& operands,
                       const Machine& machine) {
  const Tiling cut = tiling(spec, problem, machine);
  return {.job = job_of(spec, problem, operands),
          .groups = groups_of(problem, operands),
          .division = cut.division,
          .partials = cut.partials(problem, operands.partials),
          .workgroups = cut.division.whole_tiles + cut.division.pieces()};
}

runtime::LaunchShape shape_of(const Spec& spec, std::uint32_t workgroups,
                              const Processor& processor) {
  const Geometry geometry = geometry_of(spec, processor);
  const bool lds_is_static = geometry.lds_bytes() <= processor.static_lds_bytes;
  return {.grid = folded_grid(workgroups),
          .block = narrow(geometry.threads()),
          .dynamic_lds_bytes = narrow(lds_is_static ? 0 : geometry.lds_bytes())};
}

runtime::Launch launch_of(const Spec& spec, const Arguments& arguments,
                          const Processor& processor) {
  return runtime::Launch::of(shape_of(spec, arguments.workgroups, processor), arguments);
}

const MainLoop main_loop{
    .recipe = {.family = "gemm-portable",
               .header = "andesite/gemm/portable/kernel.hpp",
               .spec_type = "gemm::Spec",
               .kernel_template = "gemm::portable::Kernel"},
    .instances = instances,
    .check = check,
    .dynamic_lds_bytes =
        [](const Spec& spec, const Processor& processor) {
          return static_cast<int>(shape_of(spec, 1, processor).dynamic_lds_bytes);
        },
    .supports = supports,
    .tiling = tiling,
    .estimate = estimate,
    .launch = launch,
};

}  // namespace andesite::detail::gemm::portable
