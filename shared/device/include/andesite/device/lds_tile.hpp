// How a tile of a matrix operand lies in LDS. This is plain C++, for host code too.
//
// A row holds consecutive values of K, in 16-byte chunks. Fragments are read down the rows, where
// plain rows would all start on one bank, so each row's chunks are permuted by an XOR. No padding
// is needed, and both 8 chunks along a row and 8 (with 64 banks, 16) down a column cover every
// bank.
#pragma once

namespace andesite::detail::device {

inline constexpr int chunk_bytes = 16;

struct LdsTile {
  int rows = 0;
  int row_chunks = 0;   // a power of two
  int line_chunks = 0;  // that it takes to cover the banks once

  [[nodiscard]] constexpr int row_bytes() const { return row_chunks * chunk_bytes; }
  [[nodiscard]] constexpr int bytes() const { return rows * row_bytes(); }

  // The offset in bytes of a chunk of row `row + further`. The permutation repeats every
  // `line_chunks` rows, so a constant `further` becomes an instruction's immediate offset.
  [[nodiscard]] constexpr unsigned offset(unsigned row, unsigned chunk,
                                          unsigned further = 0) const {
    const unsigned rows_per_line = row_chunks < line_chunks ? line_chunks / row_chunks : 1;
    const unsigned near = row + further % line_chunks;
    const unsigned key = near % line_chunks / rows_per_line;
    return near * row_bytes() + (chunk ^ key) * chunk_bytes +
           (further - further % line_chunks) * row_bytes();
  }

  // Which chunk of its row lies at the tile's chunk number `place`. An XOR undoes itself.
  [[nodiscard]] constexpr unsigned chunk_at(unsigned place) const {
    return offset(place / row_chunks, place % row_chunks) / chunk_bytes % row_chunks;
  }
};

}  // namespace andesite::detail::device
