// Hands a workgroup its tiles. A cluster takes one *patch* at a time, a tile for each of its
// workgroups: cluster i of n takes patches i, i + n, i + 2n... The producer and the consumers each
// walk that sequence by themselves, so they never need to tell one another which tile is next.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/cluster.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/geometry.hpp"

namespace andesite::detail::gemm::hopper {

// One workgroup's job: the tile of C whose first element this is.
struct Work {
  int row = 0;
  int column = 0;
  int batch = 0;
  int steps = 0;  // stages that it takes to cover K
};

// A workgroup's place in its cluster's patch. Ranks run down the columns.
template <Geometry geometry>
struct PatchPlace {
  using Cluster = device::hopper::Cluster<geometry.cluster_size()>;
  static constexpr int rows = geometry.b.sharers;
  static constexpr int columns = geometry.a.sharers;

  int row = Cluster::rank() % rows;
  int column = Cluster::rank() / rows;

  // Masks of the ranks that share this workgroup's A, and its B.
  ANDESITE_DEVICE std::uint16_t ranks_in_row() const {
    unsigned mask = 0;
    for (int other = 0; other < columns; ++other) mask |= 1U << (other * rows + row);
    return static_cast<std::uint16_t>(mask);
  }
  ANDESITE_DEVICE std::uint16_t ranks_in_column() const {
    return static_cast<std::uint16_t>(((1U << rows) - 1) << (column * rows));
  }
};

template <Geometry geometry>
class PersistentScheduler {
 public:
  ANDESITE_DEVICE PersistentScheduler(const Schedule& schedule, int steps)
      : schedule_(schedule), steps_(steps) {}

  ANDESITE_DEVICE bool has_work() const { return index_ < schedule_.size(); }

  // At the edge of C a tile may lie wholly outside. It still runs, because its neighbours need its
  // share of the loads; it reads zeros and stores nothing.
  ANDESITE_DEVICE Work take() {
    const auto patch = schedule_[index_];
    const Place place;
    index_ += Place::Cluster::count();
    return {
        .row = (static_cast<int>(patch.row) * Place::rows + place.row) * tile_rows,
        .column = (static_cast<int>(patch.column) * Place::columns + place.column) * tile_columns,
        .batch = static_cast<int>(patch.batch),
        .steps = steps_};
  }

 private:
  using Place = PatchPlace<geometry>;
  static constexpr int tile_rows = geometry.a.mn;
  static constexpr int tile_columns = geometry.b.mn;

  const Schedule& schedule_;
  int steps_;
  std::uint32_t index_ = Place::Cluster::index();
};

}  // namespace andesite::detail::gemm::hopper
