// What the host knows of a call's schedule without its lengths: how long it can get, and where its
// parts lie in the workspace.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/problem.hpp"
#include "andesite/attention/schedule/arguments.hpp"
#include "main_loop.hpp"

namespace andesite::detail::attention {

// Times a workgroup's threads, this is as many as a grid can have.
inline constexpr std::int64_t max_jobs = (std::int64_t{1} << 22) - 1;

class Scheduling {
 public:
  // It takes the problem's split as far as the counts allow, and `automatic` for `none`.
  Scheduling(const Spec& spec, const Problem& problem, const Pace& pace, const Machine& machine);

  [[nodiscard]] static std::int64_t tile_numbers(const Problem& problem, std::int64_t tile_rows);

  // `none` if no tile could be split.
  [[nodiscard]] gemm::Split split() const;
  [[nodiscard]] bool merges() const { return split_tiles_ != 0; }
  [[nodiscard]] std::int64_t most_jobs() const { return works_ * problem_.cache.heads; }
  [[nodiscard]] std::int64_t most_slots() const { return cut_.slots * problem_.cache.heads; }
  [[nodiscard]] std::size_t workspace_bytes() const { return ends_.sums; }

  // Its `parts_of` says how the device would split a tile.
  [[nodiscard]] const schedule::Arguments& cut() const { return cut_; }
  [[nodiscard]] schedule::Arguments arguments(const Operands& operands) const;
  [[nodiscard]] Slots slots(const Operands& operands) const;

 private:
  void cut_evenly(std::int64_t steps);
  void cut_by_length(std::int64_t steps, std::int64_t places);
  void lay_out();

  const Problem& problem_;
  schedule::Arguments cut_;
  std::int64_t works_ = 0;
  std::int64_t split_tiles_ = 0;
  struct {
    std::size_t counts, works, split_tiles, softmaxes, sums;
  } ends_{};
};

}  // namespace andesite::detail::attention
