// What follows from a spec of the portable loop: who copies what, and the layout of LDS. The
// kernel, the rules, the estimate and the launch all read it from here.
#pragma once

#include <cstdint>

#include "andesite/device/lane_map.hpp"
#include "andesite/device/lds_tile.hpp"
#include "andesite/device/panel_tile.hpp"
#include "andesite/gemm/portable/strip.hpp"
#include "andesite/gemm/spec.hpp"
#include "andesite/targets/data_paths.hpp"

namespace andesite::detail::gemm::portable {

using device::chunk_bytes;
using device::Corner;

// How a workgroup copies one step of A or B into LDS, where rows run along K.
//
// If the operand runs along K too, neighbouring threads take neighbouring chunks of a row. Where
// that leaves some without a row, they fill spare rows at the end of the tile, which nothing reads.
//
// If it runs along M or N, a thread loads the same chunk of rows at `run` consecutive values of K,
// and transposes that block in its registers. Neighbouring threads load neighbouring blocks, so
// they would write LDS rows that are a chunk's length apart, on the same banks. The rows of each
// *band* are therefore stored in another order, in which those writes are adjacent. The product
// comes out in that order too, and the epilogue undoes it.
//
// A target that can copy directly, and transpose as it reads LDS, keeps such an operand in *panels*
// instead, which still run along M or N.
struct Copy {
  device::LdsTile tile;
  Layout layout = Layout::k_major;
  int threads = 0;
  int input_bytes = 0;       // in LDS
  bool widens = false;       // memory holds fp8, and half a chunk of it makes a chunk of bf16
  int panel_read_bytes = 0;  // of a transposing read, if the tile is in panels

  [[nodiscard]] constexpr int stored_bytes() const { return widens ? 1 : input_bytes; }
  [[nodiscard]] constexpr int chunk_inputs() const { return chunk_bytes / input_bytes; }
  [[nodiscard]] constexpr bool transposes() const { return layout == Layout::mn_major; }
  [[nodiscard]] constexpr int depth() const { return tile.row_chunks * chunk_inputs(); }
  [[nodiscard]] constexpr int chunks() const {
    return (tile.rows * tile.row_chunks + threads - 1) / threads;
  }
  [[nodiscard]] constexpr int bytes() const { return chunks() * threads * chunk_bytes; }
  [[nodiscard]] constexpr bool is_in_panels() const { return panel_read_bytes != 0; }
  [[nodiscard]] constexpr device::PanelTile panels() const {
    return {depth(), panel_read_bytes / input_bytes};
  }

  // Where the chunk starts that lies at number `place` in LDS. A direct copy goes by this.
  [[nodiscard]] constexpr Corner corner_at(unsigned place) const {
    if (is_in_panels()) return panels().corner(place);
    return {place / tile.row_chunks, tile.chunk_at(place) * chunk_inputs()};
  }

  // The longest run gives the widest LDS writes, and the shortest writes words. A copy that does
  // not transpose has a run of 1.
  [[nodiscard]] constexpr int run() const {
    if (!transposes()) return 1;
    int length = chunk_inputs();
    while (length > 1 && length * input_bytes > 4 && !divides(length)) length /= 2;
    return length;
  }
  [[nodiscard]] constexpr bool divides_evenly() const { return divides(run()); }

  // In each pass the workgroup covers some rows completely, with `run` chunks a thread.
  [[nodiscard]] constexpr int passes() const { return chunks() / run(); }
  [[nodiscard]] constexpr int pass_rows() const { return threads * run() / tile.row_chunks; }
  // A thread's writes to LDS in a step.
  [[nodiscard]] constexpr int writes() const {
    return passes() * (transposes() ? chunk_inputs() : 1);
  }

  // Where a thread's first chunk of a step starts.
  [[nodiscard]] constexpr Corner corner(unsigned thread) const {
    if (!transposes()) return {thread / tile.row_chunks, thread % tile.row_chunks * chunk_inputs()};
    const unsigned in_band = thread % band_threads(run());
    return {
        thread / band_threads(run()) * band_rows() + in_band % tile.line_chunks * chunk_inputs(),
        in_band / tile.line_chunks * run()};
  }

  // Where a thread writes in a pass: its chunk, or row number `mn` of its transposed block.
  [[nodiscard]] constexpr unsigned lds_offset(Corner first, int pass, unsigned mn) const {
    return tile.offset(lds_row(first.mn), first.k / chunk_inputs(),
                       pass * pass_rows() + lds_row(mn)) +
           first.k % chunk_inputs() * input_bytes;
  }

  // From a row of the operand's tile to its row of LDS, and back.
  [[nodiscard]] constexpr unsigned lds_row(unsigned mn) const {
    return reorder(mn, chunk_inputs(), tile.line_chunks);
  }
  [[nodiscard]] constexpr unsigned operand_row(unsigned row) const {
    return reorder(row, tile.line_chunks, chunk_inputs());
  }

 private:
  [[nodiscard]] constexpr int band_rows() const { return tile.line_chunks * chunk_inputs(); }
  [[nodiscard]] constexpr int band_threads(int length) const {
    return tile.line_chunks * depth() / length;
  }

  [[nodiscard]] constexpr bool divides(int length) const {
    if (!transposes()) return threads % tile.row_chunks == 0;
    const int group = band_threads(length);
    return threads % group == 0 && tile.rows % (threads / group * band_rows()) == 0;
  }

  // Reads a band as a table of `across` columns and `down` rows, and transposes it.
  [[nodiscard]] constexpr unsigned reorder(unsigned row, unsigned across, unsigned down) const {
    if (!transposes() || is_in_panels()) return row;
    const unsigned in_band = row % band_rows();
    return row - in_band + in_band % across * down + in_band / across;
  }
};

struct Geometry {
  Copy a;
  Copy b;
  device::LaneMap lanes;
  Grid2 waves;
  int stages = 0;
  bool is_direct = false;       // inputs reach LDS without passing through registers
  bool scales_blocks = false;   // which takes a second set of accumulators
  bool is_woven = false;        // see woven_pipeline.hpp
  bool reads_in_place = false;  // a slice's fragments take the registers of the slice before
  bool pins_sums = false;       // to CDNA's accumulation registers

  [[nodiscard]] constexpr int threads() const { return a.threads; }

  // A wave's part of the tile is a grid of blocks, one instruction high and wide.
  [[nodiscard]] constexpr int wave_rows() const { return a.tile.rows / waves.m; }
  [[nodiscard]] constexpr int wave_columns() const { return b.tile.rows / waves.n; }
  [[nodiscard]] constexpr Grid2 blocks() const {
    return {wave_rows() / lanes.instruction.m, wave_columns() / lanes.instruction.n};
  }
  // Fragments along K in one step.
  [[nodiscard]] constexpr int slices() const { return a.depth() / lanes.depth(); }

  // A stage is A's tile and then B's. The epilogue reuses the space, for one row of blocks of each
  // wave at a time.
  [[nodiscard]] constexpr int stage_bytes() const { return a.bytes() + b.bytes(); }
  [[nodiscard]] constexpr Strip strip() const {
    return {.rows = waves.m * lanes.instruction.m,
            .row_runs = b.tile.rows / run_length,
            .spread = static_cast<int>(b.operand_row(1)),
            .sum_bytes = lanes.sum_bytes(),
            .banks = b.tile.line_chunks * 4,
            .lanes = lanes,
            .tile_rows = a.tile.rows};
  }
  [[nodiscard]] constexpr int lds_bytes() const {
    const int loop = stages * stage_bytes();
    const int epilogue = strip().bytes();
    return loop > epilogue ? loop : epilogue;
  }

  // Of a lane.
  [[nodiscard]] constexpr int sum_registers() const {
    return blocks().size() * lanes.results() * lanes.sum_bytes() / 4;
  }

  // A lane's accumulators, one or two slices' fragments, and a step's addresses. Unless copies are
  // direct, that step's chunks too.
  [[nodiscard]] constexpr int least_registers() const {
    const int fragment_chunks = blocks().m * lanes.pieces(device::Operand::a) +
                                blocks().n * lanes.pieces(device::Operand::b);
    return (scales_blocks ? 2 : 1) * sum_registers() + (reads_in_place ? 4 : 8) * fragment_chunks +
           (is_direct ? 1 : 5) * (a.chunks() + b.chunks());
  }
};

// All the waves of a workgroup are resident at once, so those on one SIMD share its registers.
constexpr int registers_per_lane(int waves, const Processor& processor) {
  const int share = processor.register_file / ((waves + simds_per_unit - 1) / simds_per_unit);
  return share < processor.lane_registers ? share : processor.lane_registers;
}

// What the loaders read. Those that gather, as a convolution's do, branch within a step.
enum class Inputs : std::uint8_t { matrices, gathered };

// It takes a wave of at least 64x64 to have products enough to spread its accesses among.
constexpr bool can_be_woven(const Spec& spec, const Processor& processor) {
  const auto& [signature, algorithm] = spec;
  return processor.vendor == Vendor::amd && algorithm.instruction.kind != MatrixKind::fma &&
         signature.a_layout != Layout::strided && signature.b_layout != Layout::strided &&
         signature.source == Source::same && signature.scaling == Scaling::epilogue &&
         algorithm.tile.m * algorithm.tile.n >= 64 * 64 * algorithm.waves.size();
}

// A direct copy moves chunks as they are, and needs a stage to fill while another is read. On AMD
// targets only the woven loop has them.
constexpr bool copies_directly(const Spec& spec, const Processor& processor, bool is_woven) {
  const DataPaths paths = data_paths_of(processor);
  const Signature& signature = spec.signature;
  const auto suits = [&](Layout layout) {
    return layout == Layout::k_major ||
           (is_woven && paths.transposing_read_bytes != 0 && size_of(signature.a) == 2);
  };
  const int stages = spec.algorithm.stages;
  return paths.has_direct_copies && signature.source == Source::same &&
         (processor.vendor == Vendor::amd ? is_woven && stages == 2 : stages > 1) &&
         suits(signature.a_layout) && suits(signature.b_layout);
}

constexpr Geometry geometry_of(const Spec& spec, const Processor& processor,
                               Inputs inputs = Inputs::matrices) {
  const auto& [signature, algorithm] = spec;
  const bool is_woven = inputs == Inputs::matrices && can_be_woven(spec, processor);
  const bool is_direct = copies_directly(spec, processor, is_woven);
  const auto copy = [&](int rows, Layout layout) {
    const bool is_in_panels = is_direct && layout == Layout::mn_major;
    return Copy{
        .tile = {.rows = rows,
                 .row_chunks = spec.algorithm.tile.k / device::chunk_inputs_of(spec.signature.a),
                 .line_chunks = processor.lds_banks * 4 / chunk_bytes},
        .layout = layout,
        .threads = spec.algorithm.waves.size() * processor.wave_size,
        .input_bytes = size_of(spec.signature.a),
        .widens = spec.signature.source == Source::any_fp8,
        .panel_read_bytes = is_in_panels ? data_paths_of(processor).transposing_read_bytes : 0};
  };
  Geometry geometry{.a = copy(algorithm.tile.m, signature.a_layout),
                    .b = copy(algorithm.tile.n, signature.b_layout),
                    .lanes = device::LaneMap::of(algorithm.instruction, signature.a, processor),
                    .waves = algorithm.waves,
                    .stages = algorithm.stages,
                    .is_direct = is_direct,
                    .scales_blocks = signature.scaling == Scaling::blocks,
                    .is_woven = is_woven};
  if (!is_woven) return geometry;

  // Two sets of fragments change places with each slice, so a step needs an even number of those.
  constexpr int address_registers = 24;
  const int room = registers_per_lane(algorithm.waves.size(), processor) - address_registers;
  geometry.reads_in_place = geometry.slices() % 2 != 0 || geometry.least_registers() > room;
  // Only CDNA has more, which are its accumulation registers.
  constexpr int plain_registers = 256;
  geometry.pins_sums = room > plain_registers && geometry.sum_registers() <= plain_registers &&
                       geometry.least_registers() + address_registers > plain_registers;
  return geometry;
}

}  // namespace andesite::detail::gemm::portable
