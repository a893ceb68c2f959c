#include "andesite/gemm/repack/repacking.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "andesite/device/lane_map.hpp"
#include "andesite/gemm/repack/operation.hpp"
#include "narrow.hpp"

namespace andesite::detail::gemm {
namespace {

using repack::chunk_bytes;

constexpr std::int64_t cache_line_chunks = 8;
// Threads that read across the lines still write whole 32-byte sectors.
constexpr std::int64_t sector_chunks = 2;

// The copy, with a row for each line. A matrix that the batch repeats is copied once.
Matrix lines_of(const repack::Job& job, DataType type) {
  const std::int64_t pitch = job.pitch / size_of(type);
  return {type, pitch, 1, job.batch_stride == 0 ? 0 : job.lines * pitch};
}

// Reading a byte a thread would use a quarter of each access.
repack::Job with_pointers(repack::Job job, const void* input, std::byte* copy) {
  job.input = static_cast<const std::byte*>(input);
  job.copy = copy;
  const std::uint64_t steps =
      reinterpret_cast<std::uintptr_t>(input) | job.k_stride | job.batch_stride | job.lines;
  job.by_words = job.line_stride == 1 && steps % repack::word_lines == 0;
  if (job.by_words) job.threads /= repack::word_lines;
  return job;
}

}  // namespace

std::optional<repack::Job> Repacking::add_copy(const Input& input) {
  const std::int64_t batches = input.batch_stride == 0 ? 1 : problem_.batch;
  const int element_bytes = size_of(input.type);
  const std::int64_t line_chunks = ceil_div(problem_.k, device::chunk_inputs_of(input.type));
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
                     .threads = narrow(batches * input.mn * bands * band_chunks)};
}

std::optional<Repacking> Repacking::of(const Problem& problem, bool copies_a, bool copies_b) {
  const Oriented oriented = orient(problem);
  Repacking repacking(problem);
  if (copies_a) {
    const auto job = repacking.add_copy(oriented.transposed ? oriented.b : oriented.a);
    if (!job) return std::nullopt;
    repacking.jobs_.a = *job;
    repacking.problem_.a = lines_of(*job, problem.a.type);
    repacking.problem_.flags.unaligned_a = false;
  }
  if (copies_b) {
    repacking.b_offset_ = repacking.workspace_bytes_;
    const auto job = repacking.add_copy(oriented.transposed ? oriented.a : oriented.b);
    if (!job) return std::nullopt;
    repacking.jobs_.b = *job;
    repacking.problem_.b = lines_of(*job, problem.b.type);
    std::swap(repacking.problem_.b.row_stride, repacking.problem_.b.column_stride);
    repacking.problem_.flags.unaligned_b = false;
  }
  // The portable loop needs K in whole chunks. Zeros times zeros add nothing to a sum, and a
  // scale block is whole chunks, so no new one begins.
  const int chunk_inputs = device::chunk_inputs_of(problem.a.type);
  if (copies_a && copies_b) repacking.problem_.k = ceil_div(problem.k, chunk_inputs) * chunk_inputs;
  return repacking;
}

std::vector<Repacking> Repacking::choices(const Problem& problem) {
  std::vector<Repacking> choices;
  if (problem.k == 0 || problem.batch == 0) return choices;
  for (const auto& choice :
       {of(problem, true, false), of(problem, false, true), of(problem, true, true)}) {
    if (choice) choices.push_back(*choice);
  }
  return choices;
}

Operands Repacking::operands(const Operands& given, void* workspace) const {
  Operands operands = given;
  if (jobs_.a.threads != 0) operands.a = workspace;
  if (jobs_.b.threads != 0) operands.b = static_cast<std::byte*>(workspace) + b_offset_;
  return operands;
}

std::string Repacking::kernel_name() const {
  return name_of(repack::Spec{8 * size_of(problem_.a.type)});
}

// The copy reads and writes each byte once, at about the speed of memory.
double Repacking::estimate(const Machine& machine) const {
  constexpr double launch_cycles = 5000;
  constexpr double unit_bytes_per_cycle = 12;
  const double bytes = 2.0 * chunk_bytes * (jobs_.a.threads + jobs_.b.threads);
  return launch_cycles + bytes / (unit_bytes_per_cycle * machine.compute_units);
}

runtime::Launch Repacking::launch(const Operands& given, void* workspace) const {
  auto* const copies = static_cast<std::byte*>(workspace);
  const repack::Arguments arguments{with_pointers(jobs_.a, given.a, copies),
                                    with_pointers(jobs_.b, given.b, copies + b_offset_)};
  const std::uint32_t threads = std::max(arguments.a.threads, arguments.b.threads);
  return runtime::Launch::of({.grid = {.x = narrow(ceil_div(threads, repack::workgroup_threads))},
                              .block = repack::workgroup_threads},
                             arguments);
}

}  // namespace andesite::detail::gemm
