// Hands a workgroup its tiles. A cluster takes one *patch* at a time, a tile for each of its
// workgroups: cluster i of n takes patches i, i + n, i + 2n...
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/cluster.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/hopper/group_finder.hpp"

namespace andesite::detail::gemm::hopper {

// `last` is a hint, which groups go without. If this were narrower, nvcc would copy a Work byte by
// byte.
enum class Turn : int { any, last, past_the_end };  // NOLINT(performance-enum-size)

// One workgroup's job: some steps of the tile of C whose first element this is.
struct alignas(16) Work {
  static constexpr int whole = -1;

  int row = 0;
  int column = 0;
  int batch = 0;
  int row_end = 0;  // where C ends, or the group
  int first_step = 0;
  int steps = 0;     // 0 for the rows after the last group
  int slot = whole;  // for the sums of a piece
  Turn turn = Turn::any;

  // Do its sums go through the epilogue?
  ANDESITE_DEVICE bool finishes() const { return steps > 0 && slot == whole; }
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

// All the lanes of a warp must use it together.
template <Geometry geometry, bool takes_groups>
class PersistentScheduler {
 public:
  ANDESITE_DEVICE explicit PersistentScheduler(const Course& course) : course_(course) {}

  // False once there is no more. At the edge of C a tile may lie wholly outside. It still runs,
  // because its neighbours need its share of the loads; it stores nothing.
  ANDESITE_DEVICE bool take(Work& work) {
    return takes_groups && course_.groups.count > 0 ? take_from_group(work) : take_from_batch(work);
  }

 private:
  using Place = PatchPlace<geometry>;
  static constexpr int patch_rows = geometry.patch().m;
  static constexpr int patch_columns = geometry.patch().n;

  ANDESITE_DEVICE bool take_from_batch(Work& work) {
    const Division& division = course_.division;
    const std::uint32_t turns = division.whole_tiles + division.workers;
    if (turn_ >= turns) return false;
    Piece piece{
        .tile = turn_, .steps = division.steps, .slot = static_cast<std::uint32_t>(Work::whole)};
    if (turn_ >= division.whole_tiles) {
      const std::uint32_t worker = turn_ - division.whole_tiles;
      piece = division.piece(worker, owes_piece_ ? 1 : 0);
      owes_piece_ = !owes_piece_ && division.piece(worker, 1).steps > 0;
    }
    if (!owes_piece_) turn_ += Place::Cluster::count();

    work = in_patch(course_.order[piece.tile]);
    work.row_end = course_.rows;
    work.first_step = static_cast<int>(piece.first_step);
    work.steps = static_cast<int>(piece.steps);
    work.slot = static_cast<int>(piece.slot);
    work.turn = turn_ >= turns ? Turn::last : Turn::any;
    return true;
  }

  ANDESITE_DEVICE bool take_from_group(Work& work) {
    const std::uint32_t columns = course_.order.columns();
    if (!group_.seek(course_.groups, columns, turn_)) return false;
    const Schedule own{group_.rows_of_patches(group_.end - group_.start), columns, 1};
    work = in_patch(own[turn_ - (group_.end_patch - own.size())]);
    turn_ += Place::Cluster::count();

    work.row += group_.start;
    work.row_end = group_.end;
    if (group_.number < course_.groups.count) {
      work.batch = group_.number;
      work.steps = static_cast<int>(course_.division.steps);
    }
    return true;
  }

  ANDESITE_DEVICE static Work in_patch(TilePlace patch) {
    const Place place;
    return {.row = static_cast<int>(patch.row) * patch_rows + place.row * geometry.a.mn,
            .column = static_cast<int>(patch.column) * patch_columns + place.column * geometry.b.mn,
            .batch = static_cast<int>(patch.batch)};
  }

  const Course& course_;
  std::uint32_t turn_ = Place::Cluster::index();  // the whole patches, and then the workers
  bool owes_piece_ = false;
  GroupFinder<patch_rows> group_;
};

}  // namespace andesite::detail::gemm::hopper
