// How a tile of 16-bit elements lies in LDS if it runs along M or N, for loads that transpose it on
// their way out. This is plain C++, for host code too.
//
// The tile is cut into *panels* 64 elements wide, so each *line* of a panel, for one value of K, is
// a cache line of the matrix. In one cycle a load takes the same 32 bytes of eight lines, of which
// four would meet on a bank. An XOR sets those apart.
#pragma once

#include "andesite/device/lds_tile.hpp"

namespace andesite::detail::device {

// Of an element, in an operand's tile.
struct Corner {
  unsigned mn = 0;
  unsigned k = 0;
};

struct PanelTile {
  static constexpr unsigned width = 64;
  static constexpr unsigned line_bytes = 2 * width;

  int depth = 0;
  int read_inputs = 0;  // that a lane gets from one load: 4 or 8

  [[nodiscard]] constexpr unsigned panel_bytes() const { return depth * line_bytes; }

  // In bytes.
  [[nodiscard]] constexpr unsigned offset(Corner place) const {
    return place.mn / width * panel_bytes() + place.k * line_bytes +
           (2 * (place.mn % width) ^ key(place.k));
  }

  // The element that starts a chunk, by the chunk's number in LDS.
  [[nodiscard]] constexpr Corner corner(unsigned chunk) const {
    const unsigned byte = chunk * chunk_bytes;
    const unsigned k = byte / line_bytes % depth;
    return {byte / panel_bytes() * width + (byte % line_bytes ^ key(k)) / 2, k};
  }

  // A team of lanes loads a block, `read_inputs` deep and one element wide for each lane, and each
  // gets its own column of it. This is where a lane must point to get the column from `wanted` on.
  // The lanes of a team want neighbouring columns, at the same K.
  [[nodiscard]] constexpr Corner share(Corner wanted) const {
    const unsigned team = read_inputs == 4 ? 16 : 8;
    const unsigned member = wanted.mn % team;
    const unsigned per_line = team / read_inputs;
    return {wanted.mn - member + member % per_line * read_inputs, wanted.k + member / per_line};
  }

 private:
  // The eight lines are neighbours, or with the narrower load two fours that are 8 apart.
  [[nodiscard]] constexpr unsigned key(unsigned k) const {
    return 64 * (k / 2 % 2) + 32 * (k / (read_inputs == 4 ? 8 : 4) % 2);
  }
};

}  // namespace andesite::detail::device
