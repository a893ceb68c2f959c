// What a workgroup of the portable loop is to do: which job, which tile of it, and which steps.
#pragma once

#include <cstdint>

#include "andesite/device/constant_memory.hpp"
#include "andesite/device/this_processor.hpp"
#include "andesite/gemm/portable/arguments.hpp"
#include "andesite/gemm/portable/chiplets.hpp"
#include "andesite/gemm/portable/group_search.hpp"
#include "andesite/gemm/spec.hpp"
#include "andesite/targets/data_paths.hpp"

namespace andesite::detail::gemm::portable {

// Null if there is no table.
ANDESITE_DEVICE const Job* find_job(const Table& table, std::uint32_t workgroup) {
  const Job* first = table.jobs;
  for (std::uint32_t count = table.count; count > 1; count -= count / 2) {
    if (device::constant(first + count / 2).first_workgroup <= workgroup) first += count / 2;
  }
  return first;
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
  } else if constexpr (constexpr int chiplets = data_paths_of(device::this_processor).chiplets;
                       chiplets > 1) {
    // The spare tiles of grouped rows come last, and would leave some dies idle.
    const std::uint32_t tiles = division.workers != 0 ? division.whole_tiles : job.schedule.size();
    if (arguments.groups.rows == 0) number = tile_for_chiplet(number, tiles, chiplets);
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
