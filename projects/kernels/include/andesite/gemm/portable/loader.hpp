// Brings one operand from global memory to LDS, a step at a time: by way of registers, or directly.
//
// No load in the main loop has an edge case. Rows past the end of M or N read the last row again,
// and the epilogue drops their results. The one step that may be partial, the last, is loaded first
// of all, before the loop starts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "andesite/device/direct_copy.hpp"
#include "andesite/device/fp8_widening.hpp"
#include "andesite/device/hints.hpp"
#include "andesite/device/transpose.hpp"
#include "andesite/device/vector.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/portable/arguments.hpp"
#include "andesite/gemm/portable/geometry.hpp"

namespace andesite::detail::gemm::portable {

// Writes the chunks that a thread has of a pass, if they run along M or N.
template <Copy plan>
ANDESITE_DEVICE void stash_block(std::byte* lds, const Corner& corner, int pass,
                                 const device::Chunk (&block)[plan.run()]) {
  constexpr Copy copy = plan;
  constexpr int chunk_inputs = copy.chunk_inputs();
#pragma unroll
  for (int mn = 0; mn < chunk_inputs; ++mn) {
    device::store(lds + copy.lds_offset(corner, pass, mn),
                  device::column_of<plan.input_bytes>(block, mn));
  }
}

template <Copy plan>
class MatrixLoader {
 public:
  ANDESITE_DEVICE MatrixLoader(const InputArguments& input, std::int64_t first_row,
                               std::int64_t batch)
      : step_(input.data + batch * input.batch_stride + first_row * input.mn_stride),
        k_stride_(plan.layout == Layout::k_major ? stored_bytes : input.k_stride),
        widening_(input.type) {
    constexpr Copy copy = plan;
    corner_ = copy.corner(device::thread_index());

    const std::int64_t rows_left = input.mn - first_row;
    const unsigned rows = rows_left < copy.tile.rows ? rows_left : copy.tile.rows;
    const unsigned last_row = rows - (transposes ? chunk_inputs : 1);
    const Offset mn_stride = transposes ? stored_bytes : input.mn_stride;
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) {
      const unsigned row = corner_.mn + pass * pass_rows;
#pragma unroll
      for (int k = 0; k < run; ++k) {
        offsets_[pass][k] = (row < last_row ? row : last_row) * mn_stride +
                            (corner_.k + k) * static_cast<Offset>(k_stride_);
      }
    }
  }

  // Loads the last step, with zeros past the end of K.
  ANDESITE_DEVICE void load_last(Steps steps) {
    load(last_step(steps), [&](unsigned k) { return k < steps.last_depth; });
  }

  // Loads the current step, which starts out as the first and must be whole.
  ANDESITE_DEVICE void load_whole() {
    load(step_, [](unsigned /*k*/) { return true; });
  }

  ANDESITE_DEVICE void advance(unsigned steps) { step_ += std::int64_t{steps} * depth * k_stride_; }
  // By one step or none. With wide loads, a step's offsets have 32 bits.
  ANDESITE_DEVICE void advance_if(bool goes_on) {
    step_ += goes_on ? static_cast<std::uint32_t>(depth * k_stride_) : 0;
  }

  // Writes what was loaded into this operand's tile of a stage.
  ANDESITE_DEVICE void stash(std::byte* lds) const {
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) {
      if constexpr (transposes) {
        stash_transposed(lds, pass);
      } else {
        device::store(place(lds, pass), chunk(pass, 0));
      }
    }
  }

  // If the last step is the only one, it may be partial. Loads of a whole step, which then have no
  // use, all read the tile's first chunk from here on.
  ANDESITE_DEVICE void stay_inside(Steps steps) {
#pragma unroll
    for (int chunk = 0; chunk < passes * run; ++chunk) {
      Offset& offset = offsets_[chunk / run][chunk % run];
      offset = steps.count == 1 ? 0 : offset;
    }
  }

  // One of the writes of `stash`, and one of the loads of `load_whole`, for wide loads.
  template <int piece>
  ANDESITE_DEVICE void stash_piece(std::byte* lds) const {
    if constexpr (transposes) {
      constexpr Copy copy = plan;
      constexpr int pass = piece / chunk_inputs;
      constexpr int mn = piece % chunk_inputs;
      device::store(lds + copy.lds_offset(corner_, pass, mn),
                    device::column_of<plan.input_bytes>(loaded_[pass], mn));
    } else {
      device::store(place(lds, piece), loaded_[piece][0]);
    }
  }
  template <int chunk>
  ANDESITE_DEVICE void load_chunk() {
    Offset& offset = offsets_[chunk / run][chunk % run];
    device::hints::keep_narrow(offset);
    loaded_[chunk / run][chunk % run] = device::load<Loaded>(step_ + offset);
  }

  // Starts direct copies of the last step into this operand's tile, with zeros past the end of K.
  ANDESITE_DEVICE void copy_last(std::byte* lds, Steps steps) const {
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) {
      if (corner_.k < steps.last_depth) {
        copy_pass(lds, last_step(steps), pass);
      } else {
        device::store(place(lds, pass), device::Chunk{});
      }
    }
  }

  // The same for the current step, which must be whole.
  ANDESITE_DEVICE void copy_whole(std::byte* lds) const {
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) copy_pass(lds, step_, pass);
  }

 private:
  static constexpr bool transposes = plan.transposes();
  static constexpr bool is_strided = plan.layout == Layout::strided;
  static constexpr int stored_bytes = plan.stored_bytes();
  static constexpr int chunk_inputs = plan.chunk_inputs();
  static constexpr int depth = plan.depth();
  static constexpr int run = plan.run();
  static constexpr int passes = plan.passes();
  static constexpr int pass_rows = plan.pass_rows();

  // A wide load adds a lane's 32-bit offset to an address that the whole wave shares. supports()
  // leaves strides that are too large for that to the strided layout.
  using Offset = std::conditional_t<is_strided, std::int64_t, std::uint32_t>;

  // An element, and the elements of a chunk, as they are in memory.
  using Bits =
      std::conditional_t<stored_bytes <= 2,
                         std::conditional_t<stored_bytes == 1, std::uint8_t, std::uint16_t>,
                         std::conditional_t<stored_bytes == 4, std::uint32_t, std::uint64_t>>;
  using Loaded = device::Words<chunk_inputs * stored_bytes / 4>;

  ANDESITE_DEVICE const std::byte* last_step(Steps steps) const {
    return step_ + std::int64_t{steps.count - 1} * depth * k_stride_;
  }

  ANDESITE_DEVICE std::byte* place(std::byte* lds, int pass) const {
    constexpr Copy copy = plan;
    return lds + copy.lds_offset(corner_, pass, 0);
  }

  ANDESITE_DEVICE void copy_pass(std::byte* lds, const std::byte* step, int pass) const {
    static_assert(plan.layout == Layout::k_major && !plan.widens,
                  "a direct copy moves chunks as they are");
    device::direct::copy_chunk(place(lds, pass), step + offsets_[pass][0]);
  }

  template <class IsInside>
  ANDESITE_DEVICE void load(const std::byte* step, IsInside is_inside) {
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) {
#pragma unroll
      for (int k = 0; k < run; ++k) {
        Offset& offset = offsets_[pass][k];
        if constexpr (is_strided) {
          loaded_[pass][k] = gather(step, offset, is_inside);
        } else {
          device::hints::keep_narrow(offset);
          loaded_[pass][k] =
              is_inside(corner_.k + k) ? device::load<Loaded>(step + offset) : Loaded{};
        }
      }
    }
  }

  // So that there is no branch, an element past the end of K reads the step's first instead.
  template <class IsInside>
  ANDESITE_DEVICE Loaded gather(const std::byte* step, Offset offset, IsInside is_inside) const {
    Loaded words{};
    const std::byte* next = step + offset;
#pragma unroll
    for (int k = 0; k < chunk_inputs; ++k) {
      const bool inside = is_inside(corner_.k + k);
      const Bits element = device::load<Bits>(inside ? next : step);
      next += k_stride_;
      const std::uint64_t bits = inside ? element : 0;
      const int byte = k * stored_bytes;
      words[byte / 4] |= static_cast<std::uint32_t>(bits) << byte % 4 * 8;
      if constexpr (stored_bytes == 8) words[byte / 4 + 1] = static_cast<std::uint32_t>(bits >> 32);
    }
    return words;
  }

  // Widening waits until a chunk is wanted, by when its load has arrived.
  ANDESITE_DEVICE device::Chunk chunk(int pass, int k) const {
    if constexpr (plan.widens) {
      return widening_(loaded_[pass][k]);
    } else {
      return loaded_[pass][k];
    }
  }

  ANDESITE_DEVICE void stash_transposed(std::byte* lds, int pass) const {
    device::Chunk block[run];
#pragma unroll
    for (int k = 0; k < run; ++k) block[k] = chunk(pass, k);
    stash_block<plan>(lds, corner_, pass, block);
  }

  const std::byte* step_;
  std::int64_t k_stride_;
  device::Fp8Widening widening_;
  Corner corner_;
  Offset offsets_[passes][run];
  Loaded loaded_[passes][run];
};

}  // namespace andesite::detail::gemm::portable
