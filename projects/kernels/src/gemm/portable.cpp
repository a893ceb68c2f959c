// The host side of the portable loop.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "andesite/gemm/portable/arguments.hpp"
#include "andesite/gemm/portable/rules.hpp"
#include "main_loop.hpp"
#include "output.hpp"

namespace andesite::detail::gemm::portable {
namespace {

constexpr std::int64_t max_count = std::numeric_limits<std::int32_t>::max();

// Can the input be read by aligned 16-byte loads that never pass the end of a line?
Refusal supports_input(const Input& input, std::int64_t k, Layout layout, Tile tile, int tile_mn) {
  if (layout == Layout::strided || k == 0) return std::nullopt;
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
  const std::int64_t largest = max_count / input_bytes / ((along_k ? tile_mn : tile.k) + 1);
  if (line_stride < 0 || line_stride > largest) {
    return fmt::format("{} has a stride of {}, and offsets within a tile reach only from 0 to {}",
                       input.name, line_stride, largest);
  }
  return std::nullopt;
}

double count_tiles(const Oriented& problem, Tile tile) {
  return static_cast<double>(ceil_div(problem.a.mn, tile.m)) *
         static_cast<double>(ceil_div(problem.b.mn, tile.n)) * static_cast<double>(problem.batch);
}

Refusal supports(const Spec& spec, const Oriented& problem) {
  const auto& [signature, algorithm] = spec;
  const Tile tile = algorithm.tile;
  if (auto refusal = supports_input(problem.a, problem.k, signature.a_layout, tile, tile.m)) {
    return refusal;
  }
  if (auto refusal = supports_input(problem.b, problem.k, signature.b_layout, tile, tile.n)) {
    return refusal;
  }
  if (count_tiles(problem, tile) > max_count || ceil_div(problem.k, tile.k) > max_count) {
    return fmt::format("it would take more than {} tiles, or steps along K", max_count);
  }
  return std::nullopt;
}

// Compute units work through the tiles in rounds. In a step, the matrix instructions overlap only
// in part with the copies, the more so the more stages are being filled; a lone workgroup also
// waits for memory.
double estimate(const Spec& spec, const Oriented& problem, const Machine& machine) {
  constexpr double copied_bytes_per_cycle = 64;
  constexpr double exposed_share_of_copies = 0.5;
  constexpr double memory_latency = 600;

  const auto& [signature, algorithm] = spec;
  const Tile tile = algorithm.tile;
  const auto copy_cycles = [&](int rows, Layout layout) {
    const int loads_per_chunk = layout == Layout::strided ? chunk_inputs : 1;
    return rows * tile.k * input_bytes * loads_per_chunk / copied_bytes_per_cycle;
  };
  const double copies =
      copy_cycles(tile.m, signature.a_layout) + copy_cycles(tile.n, signature.b_layout);
  const double products = 2.0 * tile.m * tile.n * tile.k /
                          machine.processor->flops_per_cycle(algorithm.instruction, signature.a);
  const int filling = std::max(algorithm.stages - 1, 1);
  const double step = std::max(products, copies) + exposed_share_of_copies * copies / filling;
  const double output = tile.m * tile.n * size_of(DataType::f32) / copied_bytes_per_cycle;

  const double rounds = std::ceil(count_tiles(problem, tile) / machine.compute_units);
  const auto steps = static_cast<double>(ceil_div(problem.k, tile.k));
  return steps * std::max(rounds * step, memory_latency) + rounds * output + 2 * memory_latency;
}

InputArguments input_arguments(const Input& input, const void* data) {
  return {.data = static_cast<const std::byte*>(data),
          .mn = input.mn,
          .mn_stride = input.mn_stride * size_of(input.type),
          .k_stride = input.k_stride * size_of(input.type),
          .batch_stride = input.batch_stride * size_of(input.type),
          .type = input.type};
}

runtime::Launch launch(const Spec& spec, const Oriented& problem, const Operands& operands,
                       const Machine& machine, const runtime::TensorMapEncoder& /*encoder*/) {
  const Tile tile = spec.algorithm.tile;
  const auto narrow = [](std::int64_t count) { return static_cast<std::uint32_t>(count); };
  const std::int64_t steps = ceil_div(problem.k, tile.k);
  const Arguments arguments{
      .a = input_arguments(problem.a, operands.a),
      .b = input_arguments(problem.b, operands.b),
      .output = output_arguments(problem, operands),
      .steps = {.count = narrow(steps), .last_depth = narrow(problem.k - (steps - 1) * tile.k)},
      .schedule = {.rows = narrow(ceil_div(problem.a.mn, tile.m)),
                   .columns = narrow(ceil_div(problem.b.mn, tile.n)),
                   .batches = narrow(problem.batch)}};

  const Geometry geometry = geometry_of(spec, *machine.processor);
  const bool lds_is_static = geometry.lds_bytes() <= machine.processor->static_lds_bytes;
  const std::uint32_t tiles = arguments.schedule.size();
  return runtime::Launch::of(
      {.grid = {.x = std::min(tiles, Schedule::grid_width),
                .y = narrow(ceil_div(tiles, Schedule::grid_width))},
       .block = narrow(geometry.threads()),
       .dynamic_lds_bytes = narrow(lds_is_static ? 0 : geometry.lds_bytes())},
      arguments);
}

}  // namespace

const MainLoop main_loop{
    .recipe = {.family = "gemm-portable",
               .header = "andesite/gemm/portable/kernel.hpp",
               .spec_type = "gemm::Spec",
               .kernel_template = "gemm::portable::Kernel"},
    .instances = instances,
    .check = check,
    .supports = supports,
    .tiling = nullptr,
    .estimate = estimate,
    .launch = launch,
};

}  // namespace andesite::detail::gemm::portable
