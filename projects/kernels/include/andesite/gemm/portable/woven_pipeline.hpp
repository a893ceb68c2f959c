// The portable main loop for large tiles on AMD's matrix units. The same steps are under way as in
// pipeline.hpp, or in direct_pipeline.hpp with two stages, but the compiler orders nothing: each
// instruction has its place in a Weave.
//
// Every step runs the same code, so the last two, which have nothing to fetch, repeat a load.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "andesite/device/hints.hpp"
#include "andesite/device/waits.hpp"
#include "andesite/device/wave_copy.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/portable/arguments.hpp"
#include "andesite/gemm/portable/fragment_reader.hpp"
#include "andesite/gemm/portable/weave.hpp"

namespace andesite::detail::gemm::portable {

template <Geometry geometry, class Multiplier, class LoaderA, class LoaderB>
class WovenPipeline {
 public:
  ANDESITE_DEVICE WovenPipeline(std::byte* lds, Multiplier& multiplier, LoaderA a, LoaderB b)
      : lds_(lds),
        multiplier_(multiplier),
        a_(a),
        b_(b),
        a_reader_(Multiplier::wave_row() * wave_rows),
        b_reader_(Multiplier::wave_column() * wave_columns) {}

  // There must be at least one step.
  ANDESITE_DEVICE void run(Steps steps) {
    fill(steps);
    barrier();
    read_first(Numbers<Multiplier::blocks_down>(), Numbers<Multiplier::blocks_across>());

    multiplier_.pin();
    std::uint32_t left = steps.count;
#pragma unroll 1
    do {
      a_.advance_if(left > 2);
      b_.advance_if(left > 2);
      step(Numbers<weave.size()>());
    } while (--left > 0);
    multiplier_.pin();
    if constexpr (is_direct) device::wave_copy::wait();
  }

 private:
  using Operand = device::Operand;
  using Slice = typename Multiplier::Slice;
  template <int count>
  using Numbers = std::make_integer_sequence<int, count>;
  template <int... number>
  using Each = std::integer_sequence<int, number...>;

  static constexpr Weave<geometry> weave;
  static constexpr bool is_direct = geometry.is_direct;
  static constexpr int slices = geometry.slices();
  static constexpr int blocks = geometry.blocks().size();
  static constexpr unsigned wave_rows = geometry.wave_rows();
  static constexpr unsigned wave_columns = geometry.wave_columns();
  static constexpr unsigned stage_bytes = geometry.stage_bytes();
  static constexpr int a_bytes = geometry.a.bytes();

  // Puts the last step of K, which is multiplied first, in LDS, and starts to fetch the first.
  ANDESITE_DEVICE void fill(Steps steps) {
    a_.load_last(steps);
    b_.load_last(steps);
    a_.stay_inside(steps);
    b_.stay_inside(steps);
    if constexpr (is_direct) {
      a_.shift(stage_bytes);
      b_.shift(stage_bytes + a_bytes);
      a_.copy_whole(lds_);
      b_.copy_whole(lds_);
    }
    a_.stash(lds_);
    b_.stash(lds_ + a_bytes);
    if constexpr (!is_direct) {
      a_.load_whole();
      b_.load_whole();
    }
  }

  template <int... down, int... across>
  ANDESITE_DEVICE void read_first(Each<down...> /*rows*/, Each<across...> /*columns*/) {
    (read<Operand::a, down, 0>(), ...);
    (read<Operand::b, across, 0>(), ...);
  }

  template <int... number>
  ANDESITE_DEVICE void step(Each<number...> /*actions*/) {
    (perform<(number == 0 ? 0 : weave[number - 1].products), weave[number]>(), ...);
    constexpr int done = weave[weave.size() - 1].products;
    multiply<done>(Numbers<weave.products - done>());
  }

  template <int first, int... further>
  ANDESITE_DEVICE void multiply(Each<further...> /*products*/) {
    (multiplier_.template multiply_block<(first + further) % blocks>(slice_), ...);
    device::hints::fence();
  }

  // `done` products came before the last action.
  template <int done, Action action>
  ANDESITE_DEVICE void perform() {
    if constexpr (done < action.products) multiply<done>(Numbers<action.products - done>());
    constexpr bool is_a = action.operand == Operand::a;
    if constexpr (action.move == Move::begin_slice) {
      slice_ = next_;
    } else if constexpr (action.move == Move::read) {
      read<action.operand, action.index, action.slice>();
    } else if constexpr (action.move == Move::await_reads) {
      device::wait_for_lds();
    } else if constexpr (action.move == Move::switch_stage) {
      switch_stage();
    } else if constexpr (action.move == Move::await_loads) {
      device::wait_for_loads<(is_a ? geometry.b : geometry.a).chunks()>();
    } else if constexpr (action.move == Move::barrier) {
      barrier();
    } else if constexpr (is_a) {
      transfer<action>(a_, 0);
    } else {
      transfer<action>(b_, a_bytes);
    }
    device::hints::fence();
  }

  // Direct copies go to the stage that is not read.
  ANDESITE_DEVICE void switch_stage() {
    a_reader_.shift(shift_);
    b_reader_.shift(shift_);
    shift_ = -shift_;
    if constexpr (is_direct) {
      a_.shift(shift_);
      b_.shift(shift_);
    } else {
      stage_ ^= stage_bytes;
    }
  }

  template <Operand operand, int block, int slice>
  ANDESITE_DEVICE void read() {
    if constexpr (operand == Operand::a) {
      next_.a[block] = a_reader_.template read<block, slice>(lds_);
    } else {
      next_.b[block] = b_reader_.template read<block, slice>(lds_ + a_bytes);
    }
  }

  template <Action action, class Loader>
  ANDESITE_DEVICE void transfer(Loader& loader, [[maybe_unused]] unsigned tile) {
    if constexpr (is_direct) {
      loader.template copy_chunk<action.index>(lds_);
    } else if constexpr (action.move == Move::write) {
      loader.template stash_piece<action.index>(lds_ + stage_ + tile);
    } else {
      loader.template load_chunk<action.index>();
    }
  }

  ANDESITE_DEVICE static void barrier() {
    if constexpr (is_direct) device::wave_copy::wait();
    device::barrier();
  }

  std::byte* lds_;
  unsigned stage_ = 0;       // that registers are written to, in bytes
  int shift_ = stage_bytes;  // from the stage that is read to the other
  Multiplier& multiplier_;
  LoaderA a_;
  LoaderB b_;
  FragmentReader<geometry.a, geometry.lanes, Operand::a, slices> a_reader_;
  FragmentReader<geometry.b, geometry.lanes, Operand::b, slices> b_reader_;
  Slice slice_;  // that is multiplied
  Slice next_;   // that is read
};

}  // namespace andesite::detail::gemm::portable
