// How workgroups share the steps along K of some tiles. Split-K and stream-K are one scheme.
//
// The first tiles are *whole*: one workgroup sums each. The steps of the others are laid end to end
// and dealt evenly to the *workers*. There are no fewer workers than such tiles, so a worker has
// *pieces* of at most two. It leaves each piece's sums in a slot of the workspace, and a second
// kernel adds a tile's slots in order and runs the epilogue. Nothing waits, and nothing is atomic.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

namespace andesite::detail::gemm {

// What a plan asks for. The main loops take an `automatic` that reaches them for `none`.
struct Split {
  enum class Kind : std::uint8_t { automatic, none, even, stream };

  Kind kind = Kind::automatic;
  std::uint32_t parts = 1;  // of each tile, if even

  friend constexpr auto operator<=>(const Split&, const Split&) = default;
};

struct Piece {
  std::uint32_t tile = 0;  // its number in the schedule
  std::uint32_t first_step = 0;
  std::uint32_t steps = 0;  // 0 for a second piece that the worker does not have
  std::uint32_t slot = 0;
};

struct Division {
  // Keeps the arithmetic below within 32 bits.
  static constexpr std::uint64_t max_shared_steps = std::uint64_t{1} << 31;

  std::uint32_t whole_tiles = 0;
  std::uint32_t shared_tiles = 0;
  std::uint32_t steps = 0;  // of a tile
  std::uint32_t workers = 0;
  std::uint32_t share = 0;   // a worker's steps
  std::uint32_t longer = 0;  // how many of the first workers take one step more

  // `resident` is how many workgroups the device runs at once. Tiles stay whole where a split
  // cannot help or be counted.
  static constexpr Division of(Split split, std::uint32_t tiles, std::uint32_t steps,
                               std::uint32_t resident) {
    const bool streams = split.kind == Split::Kind::stream;
    const std::uint32_t shared = streams                           ? tiles % resident
                                 : split.kind == Split::Kind::even ? tiles
                                                                   : 0;
    const std::uint64_t shared_steps = std::uint64_t{shared} * steps;
    const std::uint64_t wanted = streams ? resident : std::uint64_t{shared} * split.parts;
    const auto workers = static_cast<std::uint32_t>(wanted < shared_steps ? wanted : shared_steps);
    if (shared_steps > max_shared_steps || workers <= shared)
      return {.whole_tiles = tiles, .steps = steps};
    return {.whole_tiles = tiles - shared,
            .shared_tiles = shared,
            .steps = steps,
            .workers = workers,
            .share = static_cast<std::uint32_t>(shared_steps / workers),
            .longer = static_cast<std::uint32_t>(shared_steps % workers)};
  }

  [[nodiscard]] constexpr std::uint32_t slots() const { return workers + shared_tiles; }

  // `which` is 0 or 1.
  [[nodiscard]] constexpr Piece piece(std::uint32_t worker, std::uint32_t which) const {
    const std::uint32_t tile = start(worker) / steps + which;
    const std::uint32_t first = which == 0 ? start(worker) : tile * steps;
    const std::uint32_t tile_end = (tile + 1) * steps;
    const std::uint32_t end = start(worker + 1) < tile_end ? start(worker + 1) : tile_end;
    return {whole_tiles + tile, first - tile * steps, end > first ? end - first : 0, worker + tile};
  }

  // For a loop that gives each piece a workgroup of its own: every worker's first, and then the
  // second pieces, of which each begins a tile. Some of those have no steps.
  [[nodiscard]] constexpr std::uint32_t pieces() const {
    const bool has_seconds = workers != 0 && (longer != 0 || steps % share != 0);
    return workers + (has_seconds ? shared_tiles - 1 : 0);
  }
  [[nodiscard]] constexpr Piece numbered_piece(std::uint32_t number) const {
    const bool is_first = number < workers;
    return piece(is_first ? number : worker_of((number - workers + 1) * steps), is_first ? 0 : 1);
  }

  // The slots of shared tile number `tile` are consecutive.
  [[nodiscard]] constexpr std::uint32_t first_slot(std::uint32_t tile) const {
    return worker_of(tile * steps) + tile;
  }
  [[nodiscard]] constexpr std::uint32_t last_slot(std::uint32_t tile) const {
    return worker_of((tile + 1) * steps - 1) + tile;
  }

 private:
  [[nodiscard]] constexpr std::uint32_t start(std::uint32_t worker) const {
    return worker * share + (worker < longer ? worker : longer);
  }
  [[nodiscard]] constexpr std::uint32_t worker_of(std::uint32_t step) const {
    return step < start(longer) ? step / (share + 1) : (step - longer) / share;
  }
};

// The slots. Each has the top left corner of a tile, row after row, in the type of the sums. What
// lies outside C may be left unwritten.
struct Partials {
  std::byte* data = nullptr;
  std::uint32_t rows = 0;     // the tile's, or M if that is less
  std::uint32_t columns = 0;  // the tile's

  [[nodiscard]] constexpr std::uint64_t element(std::uint32_t slot, std::uint32_t row,
                                                std::uint32_t column) const {
    return (std::uint64_t{slot} * rows + row) * columns + column;
  }
};

}  // namespace andesite::detail::gemm
