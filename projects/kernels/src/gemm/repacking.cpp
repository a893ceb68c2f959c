#include "andesite/gemm/repack/repacking.hpp"

#include <algorithm>
#include <cstdlib>

#include "andesite/device/lane_map.hpp"
#include "andesite/device/lds_tile.hpp"
#include "andesite/gemm/repack/operation.hpp"

namespace andesite::detail::gemm {
namespace {

using device::chunk_bytes;
using device::chunk_inputs;

constexpr std::int64_t element_bytes = chunk_bytes / chunk_inputs;
constexpr std::int64_t cache_line_chunks = 8;
// Threads that read across the lines still write whole 32-byte sectors.
constexpr std::int64_t sector_chunks = 2;

std::uint32_t narrow(std::int64_t count) { return static_cast<std::uint32_t>(count); }

// In elements. A matrix that the batch repeats is copied once.
std::int64_t pitch_of(const repack::Job& job) { return job.pitch / element_bytes; }
std::int64_t batch_stride_of(const repack::Job& job) {
  return job.batch_stride == 0 ? 0 : job.lines * pitch_of(job);
}

}  // namespace

std::optional<repack::Job> Repacking::add_copy(const Input& input) {
  const std::int64_t batches = input.batch_stride == 0 ? 1 : problem_.batch;
  const std::int64_t line_chunks = ceil_div(problem_.k, chunk_inputs);
  // Short lines would grow too much if each started a cache line.
  const std::int64_t unit = line_chunks < 4 * cache_line_chunks ? sector_chunks : cache_line_chunks;
  const std::int64_t pitch_chunks = ceil_div(line_chunks, unit) * unit;
  const auto room = static_cast<std::int64_t>(max_workspace_bytes - workspace_bytes_) / chunk_bytes;
  if (pitch_chunks > room / input.mn / batches) return std::nullopt;
  workspace_bytes_ += batches * input.mn * pitch_chunks * chunk_bytes;

  const bool reads_along_k = input.mn == 1 || std::abs(input.k_stride) <= std::abs(input.mn_stride);
  const std::int64_t band_chunks = reads_along_k ? line_chunks : sector_chunks;
  const std::int64_t bands = ceil_div(line_chunks, band_chunks);
  return repack::Job{.line_stride = input.mn_stride * element_bytes,
                     .k_stride = input.k_stride * element_bytes,
                     .batch_stride = input.batch_stride * element_bytes,
                     .pitch = narrow(pitch_chunks * chunk_bytes),
                     .k = narrow(problem_.k),
                     .lines = narrow(input.mn),
                     .band_chunks = narrow(band_chunks),
                     .bands = narrow(bands),
                     .chunks = narrow(batches * input.mn * bands * band_chunks)};
}

std::optional<Repacking> Repacking::of(const Problem& problem, bool copies_a, bool copies_b) {
  const Oriented oriented = orient(problem);
  Repacking repacking(problem);
  if (copies_a) {
    const auto job = repacking.add_copy(oriented.transposed ? oriented.b : oriented.a);
    if (!job) return std::nullopt;
    repacking.jobs_.a = *job;
    repacking.problem_.a = {problem.a.type, pitch_of(*job), 1, batch_stride_of(*job)};
  }
  if (copies_b) {
    repacking.b_offset_ = repacking.workspace_bytes_;
    const auto job = repacking.add_copy(oriented.transposed ? oriented.a : oriented.b);
    if (!job) return std::nullopt;
    repacking.jobs_.b = *job;
    repacking.problem_.b = {problem.b.type, 1, pitch_of(*job), batch_stride_of(*job)};
  }
  // The portable loop needs K in whole chunks. Zeros times zeros add nothing to a sum.
  if (copies_a && copies_b) repacking.problem_.k = ceil_div(problem.k, chunk_inputs) * chunk_inputs;
  return repacking;
}

std::vector<Repacking> Repacking::choices(const Problem& problem) {
  std::vector<Repacking> choices;
  if (problem.k == 0) return choices;
  for (const auto& choice :
       {of(problem, true, false), of(problem, false, true), of(problem, true, true)}) {
    if (choice) choices.push_back(*choice);
  }
  return choices;
}

std::vector<Problem> Repacking::probes() {
  constexpr DataType type = DataType::f16;
  const Matrix c{DataType::f32, 40, 1, 1600};
  return {// Both along K, over several workgroups, and one element into a chunk.
          {35, 37, 137, 2, {type, 139, 1, 5001}, {type, 1, 141, 5303}, c},
          // Both across the lines, with half a band of zeros.
          {35, 37, 23, 2, {type, 1, 37, 901}, {type, 39, 1, 0}, c},
          // B alone, backwards and with gaps.
          {3, 5, 16, 1, {type, 16, 1, 0}, {type, -2, 35, 0}, c}};
}

Operands Repacking::operands(const Operands& given, void* workspace) const {
  Operands operands = given;
  if (jobs_.a.chunks != 0) operands.a = workspace;
  if (jobs_.b.chunks != 0) operands.b = static_cast<std::byte*>(workspace) + b_offset_;
  return operands;
}

std::string Repacking::kernel_name() { return name_of(repack::Spec{}); }

// The copy reads and writes each byte once, at about the speed of memory.
double Repacking::estimate(const Machine& machine) const {
  constexpr double launch_cycles = 5000;
  constexpr double unit_bytes_per_cycle = 12;
  const double bytes = 2.0 * chunk_bytes * (jobs_.a.chunks + jobs_.b.chunks);
  return launch_cycles + bytes / (unit_bytes_per_cycle * machine.compute_units);
}

runtime::Launch Repacking::launch(const Operands& given, void* workspace) const {
  repack::Arguments arguments = jobs_;
  arguments.a.input = static_cast<const std::byte*>(given.a);
  arguments.b.input = static_cast<const std::byte*>(given.b);
  arguments.a.copy = static_cast<std::byte*>(workspace);
  arguments.b.copy = arguments.a.copy + b_offset_;
  const std::uint32_t threads = std::max(jobs_.a.chunks, jobs_.b.chunks);
  return runtime::Launch::of({.grid = {.x = narrow(ceil_div(threads, repack::workgroup_threads))},
                              .block = repack::workgroup_threads},
                             arguments);
}

}  // namespace andesite::detail::gemm
