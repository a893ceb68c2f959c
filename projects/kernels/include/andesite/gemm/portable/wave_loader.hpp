// Brings one operand to LDS by a wave's direct copies, for the woven loop. Each wave fills a part
// of the tile straight through, and a lane fetches whichever chunk belongs in its place there.
//
// As in loader.hpp, rows past the end read the last row again, and the one step that may be
// partial is loaded before the loop. That one passes through registers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "andesite/device/hints.hpp"
#include "andesite/device/wave_copy.hpp"
#include "andesite/gemm/portable/arguments.hpp"
#include "andesite/gemm/portable/geometry.hpp"

namespace andesite::detail::gemm::portable {

template <Copy plan>
class WaveLoader {
 public:
  ANDESITE_DEVICE WaveLoader(const InputArguments& input, std::int64_t first_row,
                             std::int64_t batch)
      : step_(input.data + batch * input.batch_stride + first_row * input.mn_stride - margin),
        k_stride_(along_k ? input_bytes : input.k_stride),
        landing_(device::wave_copy::landing(device::wave_index() * chunks * copy_bytes)) {
    const std::int64_t rows_left = input.mn - first_row;
    const unsigned rows = rows_left < tile_rows ? rows_left : tile_rows;
    const unsigned last_row = rows - (along_k ? 1 : chunk_inputs);
    const std::uint32_t mn_stride = along_k ? input.mn_stride : input_bytes;
#pragma unroll
    for (int chunk = 0; chunk < chunks; ++chunk) {
      const auto [row, k] = corner(chunk);
      offsets_[chunk] = (row < last_row ? row : last_row) * mn_stride +
                        k * static_cast<std::uint32_t>(k_stride_) + margin - further(chunk);
    }
  }

  ANDESITE_DEVICE void advance(unsigned steps) { step_ += std::int64_t{steps} * depth * k_stride_; }

  // By one step or none, once in each turn of the loop.
  ANDESITE_DEVICE void advance_if(bool goes_on) {
    step_ += goes_on ? static_cast<std::uint32_t>(depth * k_stride_) : 0;
#pragma unroll
    for (int chunk = 0; chunk < chunks; ++chunk) device::hints::keep_narrow(offsets_[chunk]);
  }

  // Copies land at the start of LDS, and from now on so much further.
  ANDESITE_DEVICE void shift(int bytes) { landing_ += bytes; }

  // Loads the last step, with zeros past the end of K.
  ANDESITE_DEVICE void load_last(Steps steps) {
    const std::byte* last = step_ + std::int64_t{steps.count - 1} * depth * k_stride_;
#pragma unroll
    for (int chunk = 0; chunk < chunks; ++chunk) {
      loaded_[chunk] = corner(chunk).k < steps.last_depth
                           ? device::load<device::Chunk>(last + offsets_[chunk] + further(chunk))
                           : device::Chunk{};
    }
  }

  // Writes what was loaded into this operand's tile of a stage.
  ANDESITE_DEVICE void stash(std::byte* lds) const {
#pragma unroll
    for (int chunk = 0; chunk < chunks; ++chunk) {
      device::store(lds + place(0) * chunk_bytes + chunk * copy_bytes, loaded_[chunk]);
    }
  }

  // As in loader.hpp.
  ANDESITE_DEVICE void stay_inside(Steps steps) {
#pragma unroll
    for (int chunk = 0; chunk < chunks; ++chunk) {
      offsets_[chunk] = steps.count == 1 ? margin - further(chunk) : offsets_[chunk];
    }
  }

  // Starts to copy a lane's chunk of the current step, which must be whole.
  template <int chunk>
  ANDESITE_DEVICE void copy_chunk(std::byte* lds) {
    device::wave_copy::start<further(chunk)>(lds + landing_ + (chunk * copy_bytes - further(chunk)),
                                             step_ + offsets_[chunk]);
  }

  ANDESITE_DEVICE void copy_whole(std::byte* lds) {
    copy_chunks(lds, std::make_integer_sequence<int, chunks>());
  }

 private:
  static constexpr bool along_k = plan.layout == Layout::k_major;
  static constexpr int input_bytes = plan.input_bytes;
  static constexpr int chunk_inputs = plan.chunk_inputs();
  static constexpr int tile_rows = plan.tile.rows;
  static constexpr int depth = plan.depth();
  static constexpr int chunks = plan.chunks();
  static constexpr int copy_bytes = device::wave_copy::bytes;

  // An instruction's offset moves both of its addresses, so a lane's own makes up for it. To keep
  // that from going below zero, `step_` points so far ahead of the step.
  static constexpr int margin = device::wave_copy::copies_per_address * copy_bytes;
  static constexpr int further(int chunk) { return chunk * copy_bytes % margin; }

  // The number in LDS of a lane's chunk.
  ANDESITE_DEVICE static unsigned place(int chunk) {
    return (device::wave_index() * chunks + chunk) * device::wave_size + device::lane_index();
  }

  ANDESITE_DEVICE static Corner corner(int chunk) {
    constexpr Copy copy = plan;
    return copy.corner_at(place(chunk));
  }

  template <int... chunk>
  ANDESITE_DEVICE void copy_chunks(std::byte* lds, std::integer_sequence<int, chunk...> /*all*/) {
    (copy_chunk<chunk>(lds), ...);
  }

  const std::byte* step_;
  std::int64_t k_stride_;
  int landing_;
  std::uint32_t offsets_[chunks];
  device::Chunk loaded_[chunks];
};

}  // namespace andesite::detail::gemm::portable
