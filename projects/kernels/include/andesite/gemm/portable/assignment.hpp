// What a workgroup of the portable loop is to do: which job, which tile of it, and which steps.
#pragma once

#include <cstdint>

#include "andesite/device/constant_memory.hpp"
#include "andesite/device/lanes.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/portable/arguments.hpp"
#include "andesite/gemm/spec.hpp"

namespace andesite::detail::gemm::portable {

// Null if there is no table.
ANDESITE_DEVICE const Job* find_job(const Table& table, std::uint32_t workgroup) {
  const Job* first = table.jobs;
  for (std::uint32_t count = table.count; count > 1; count -= count / 2) {
    if (device::constant(first + count / 2).first_workgroup <= workgroup) first += count / 2;
  }
  return first;
}

// Each lane's word, combined with those of all the lanes below it.
template <class Combine>
ANDESITE_DEVICE std::uint32_t scan_wave(std::uint32_t word, Combine combine) {
  const unsigned lane = device::lane_index();
#pragma unroll 1
  for (unsigned distance = 1; distance < device::wave_size; distance *= 2) {
    const std::uint32_t lower = device::permute(word, lane - distance);
    if (lane >= distance) word = combine(word, lower);
  }
  return word;
}

struct GroupTile {
  std::uint32_t group = 0;  // the count of groups for the tail
  std::uint32_t row = 0;
  std::uint32_t rows = 0;  // from there to the group's end; 0 if there is no such tile
};

// Each group starts a tile of `height` rows, and the tiles are numbered through all the groups.
// Every wave finds number `wanted` by itself, looking at one group with each lane.
template <unsigned height>
ANDESITE_DEVICE GroupTile find_group_tile(const Groups& groups, std::uint32_t wanted) {
  constexpr unsigned last_lane = device::wave_size - 1;
  const unsigned lane = device::lane_index();
  const std::uint32_t count = groups.count;
  std::uint32_t passed_rows = 0;
#pragma unroll 1
  for (std::uint32_t first = 0; first <= count; first += device::wave_size) {
    const std::int32_t offset = first + lane < count ? groups.offsets[first + lane] : groups.rows;
    const std::uint32_t end =
        scan_wave(groups.end(static_cast<std::int32_t>(passed_rows), offset),
                  [](std::uint32_t a, std::uint32_t b) { return a < b ? b : a; });
    const std::uint32_t end_below = device::permute(end, lane - 1);
    const std::uint32_t start = lane == 0 ? passed_rows : end_below;
    const std::uint32_t tiles = (end - start + height - 1) / height;
    const std::uint32_t tiles_so_far =
        scan_wave(tiles, [](std::uint32_t a, std::uint32_t b) { return a + b; });

    if (const device::LaneMask later = device::ballot(tiles_so_far > wanted); later != 0) {
      const unsigned owner = device::lowest_lane(later);
      const std::uint32_t row =
          device::read_lane(start + (wanted - (tiles_so_far - tiles)) * height, owner);
      return {first + owner, row, device::read_lane(end, owner) - row};
    }
    wanted -= device::read_lane(tiles_so_far, last_lane);
    passed_rows = device::read_lane(end, last_lane);
  }
  return {};
}

struct Assignment {
  enum class Kind : std::uint8_t { nothing, tile, piece, tail };

  Kind kind = Kind::nothing;
  std::int64_t row = 0;  // the tile's first, in C
  std::int64_t column = 0;
  std::uint32_t batch = 0;  // or the group
  std::uint32_t rows = 0;   // of the tile, that may be stored
  Steps steps{};
  std::uint32_t slot = 0;  // of a piece

  [[nodiscard]] constexpr bool is_piece() const { return kind == Kind::piece; }
};

// Whole tiles come first, and then the pieces. `number` counts from the job's first workgroup.
template <Tile tile>
ANDESITE_DEVICE Assignment assign(const Arguments& arguments, const Job& job,
                                  std::uint32_t number) {
  constexpr unsigned height = tile.m;
  constexpr unsigned depth = tile.k;
  Assignment own{.kind = Assignment::Kind::tile, .rows = height, .steps = job.steps};
  const Division& division = arguments.division;
  if (division.workers != 0 && number >= division.whole_tiles) {
    const Piece piece = division.numbered_piece(number - division.whole_tiles);
    if (piece.steps == 0) return {};
    const bool ends_k = piece.first_step + piece.steps == job.steps.count;
    own.kind = Assignment::Kind::piece;
    own.rows = arguments.partials.rows;
    own.steps = {piece.steps, ends_k ? job.steps.last_depth : depth, piece.first_step};
    own.slot = piece.slot;
    number = piece.tile;
  }

  const TilePlace place = job.schedule[number];
  own.row = std::int64_t{place.row} * height;
  own.column = std::int64_t{place.column} * tile.n;
  own.batch = place.batch;
  if (arguments.groups.rows != 0) {
    const GroupTile found = find_group_tile<height>(arguments.groups, place.row);
    if (found.rows == 0) return {};
    if (found.group == static_cast<std::uint32_t>(arguments.groups.count)) {
      own.kind = Assignment::Kind::tail;
    }
    own.row = found.row;
    own.rows = found.rows;
    own.batch = found.group;
  }
  return own;
}

}  // namespace andesite::detail::gemm::portable
