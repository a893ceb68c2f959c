// Which lane holds what, for a matrix instruction. This is plain C++, so that host
// code can size tiles by it and tests can compare it with the vendor's tables.
//
// A *fragment* is what a wave reads of one operand at a time: a whole 16-byte chunk a lane, or
// several. Where one instruction takes less than that, a fragment feeds a few in a row.
//
// A sum does not care how K is numbered, as long as A and B agree. So each lane takes consecutive
// values of K, although the hardware's own order sometimes deals them out in shorter runs.
#pragma once

#include <cstdint>

#include "andesite/device/lds_tile.hpp"
#include "andesite/targets/processor.hpp"

namespace andesite::detail::device {

constexpr int chunk_inputs_of(DataType type) { return chunk_bytes / size_of(type); }

enum class Operand : std::uint8_t { a, b };

// A row is one of A, or a column of B.
struct ChunkPlace {
  unsigned row = 0;
  unsigned chunk = 0;
};

struct ResultPlace {
  unsigned row = 0;
  unsigned column = 0;
};

struct LaneMap {
  MatrixInstruction instruction;
  MatrixLayout layout = MatrixLayout::none;
  int wave_size = 0;
  int input_bytes = 0;

  static constexpr LaneMap of(MatrixInstruction instruction, DataType input,
                              const Processor& processor) {
    const bool is_fma = instruction.kind == MatrixKind::fma;
    return {instruction, is_fma ? MatrixLayout::none : processor.matrix_layout, processor.wave_size,
            size_of(input)};
  }

  [[nodiscard]] constexpr int chunk_inputs() const { return chunk_bytes / input_bytes; }
  [[nodiscard]] constexpr int sum_bytes() const { return input_bytes == 8 ? 8 : 4; }

  // Hopper's ldmatrix deals out words, so it cannot serve f64.
  [[nodiscard]] constexpr bool uses_ldmatrix() const {
    return layout == MatrixLayout::hopper && input_bytes <= 4;
  }

  // The lanes form groups, each with one lane for every column of the result.
  [[nodiscard]] constexpr int groups() const { return wave_size / instruction.n; }
  [[nodiscard]] constexpr int results() const { return instruction.m / groups(); }

  // Rows of the result are dealt to the groups in runs of this many.
  [[nodiscard]] constexpr int row_run() const {
    if (layout == MatrixLayout::cdna) return sum_bytes() == 4 ? 4 : 1;
    return layout == MatrixLayout::rdna4 ? 8 : 1;
  }
  // The columns over which the lanes' accumulators of one number lie.
  [[nodiscard]] constexpr int slot_columns() const {
    return layout == MatrixLayout::hopper ? 8 : instruction.n;
  }

  // How many groups split K between them. On RDNA3 each needs all of it, as do plain FMAs.
  [[nodiscard]] constexpr int k_groups() const {
    return layout == MatrixLayout::none || layout == MatrixLayout::rdna3 ? 1 : groups();
  }

  // Values of K in a fragment.
  [[nodiscard]] constexpr int depth() const {
    const int least = k_groups() * chunk_inputs();
    return instruction.k > least ? instruction.k : least;
  }

  // Instructions that one fragment of A and one of B feed.
  [[nodiscard]] constexpr int instructions() const { return depth() / instruction.k; }

  // Chunks in a lane's part of a fragment.
  [[nodiscard]] constexpr int pieces(Operand operand) const {
    if (layout == MatrixLayout::none) return operand == Operand::a ? results() : 1;
    return depth() / (k_groups() * chunk_inputs());
  }

  // What a lane reads for fragment number `slice` along K. With ldmatrix this is the address that
  // the lane gives to it, and it then deals the chunks out by itself.
  [[nodiscard]] constexpr ChunkPlace source(Operand operand, unsigned lane, unsigned piece,
                                            unsigned slice) const {
    const unsigned column = lane % instruction.n;
    const unsigned group = lane / instruction.n;
    if (layout == MatrixLayout::none) {
      return {operand == Operand::a ? result(lane, piece).row : column, slice};
    }
    if (layout == MatrixLayout::hopper && !uses_ldmatrix()) {
      // Eight lanes read two rows at once. Taking every other chunk keeps them on different banks.
      return {lane / 4 + 8 * (piece % 2), 8 * slice + 2 * (lane % 4) + piece / 2};
    }
    if (layout == MatrixLayout::hopper && operand == Operand::b) {
      return {lane % 8 + 8 * group, 2 * slice + lane / 8 % 2};
    }
    return {column, (slice * pieces(operand) + piece) * k_groups() + group % k_groups()};
  }

  // The element of the result that is in a lane's accumulator number `slot`.
  [[nodiscard]] constexpr ResultPlace result(unsigned lane, unsigned slot) const {
    if (layout == MatrixLayout::hopper) {
      return {lane / 4 + 8 * (slot / 2 % 2), 8 * (slot / 4) + 2 * (lane % 4) + slot % 2};
    }
    const unsigned run = row_run();
    const unsigned group = lane / instruction.n;
    return {(slot / run * groups() + group) * run + slot % run, lane % instruction.n};
  }
};

}  // namespace andesite::detail::device
