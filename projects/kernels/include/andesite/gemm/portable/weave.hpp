// The order of a step's instructions in the woven loop: after how many of its products each access
// to memory, each wait and each barrier comes. This is plain C++, for host code too.
//
// A wave issues in order, so a run of accesses would leave the matrix unit idle. Each slice has a
// product for each block of the wave, row by row, and the accesses are spread among those.
#pragma once

#include <cstdint>

#include "andesite/gemm/portable/geometry.hpp"

namespace andesite::detail::gemm::portable {

enum class Move : std::uint8_t {
  begin_slice,  // its fragments take the place of the last one's
  read,         // a fragment of the next slice
  await_reads,
  switch_stage,
  load,         // a chunk of the step after the next: into registers, or directly into LDS
  await_loads,  // those of one operand, into registers
  write,        // a piece of the next step, from registers to LDS
  barrier,      // which waits for reads, writes and direct copies too
};

struct Action {
  int products = 0;  // that come before it
  Move move{};
  device::Operand operand{};
  int index = 0;  // of the fragment, chunk or piece
  int slice = 0;  // that is read
};

template <Geometry geometry>
class Weave {
  using Operand = device::Operand;
  static constexpr Grid2 blocks = geometry.blocks();
  static constexpr int slices = geometry.slices();

 public:
  static constexpr int products = slices * blocks.size();

  constexpr Weave() {
    for (int slice = 0; slice + 1 < slices; ++slice) {
      const int start = slice * blocks.size();
      add({start, Move::begin_slice});
      add({start, Move::await_reads});
      add_reads(slice + 1, start, start + blocks.size());
    }

    // Once the last slice has been read, its stage is spent. Direct copies refill it while the next
    // step is read from the other. What waits in registers goes to LDS first, and is then read.
    const int start = products - blocks.size();
    const bool refills = geometry.is_direct || geometry.stages == 1;
    const int copied = geometry.is_direct ? products : start + blocks.m * 3 / 4 * blocks.n;
    add({start, Move::begin_slice});
    add({start, refills ? Move::barrier : Move::await_reads});
    if (geometry.stages == 2) add({start, Move::switch_stage});
    add_copies(start, copied);
    if (!geometry.is_direct) add({copied, Move::barrier});
    add_reads(0, geometry.is_direct ? start : copied, products);
  }

  [[nodiscard]] constexpr int size() const { return size_; }
  [[nodiscard]] constexpr Action operator[](int index) const { return actions_[index]; }

 private:
  static constexpr int fragments = blocks.m + blocks.n;
  static constexpr int copies =
      geometry.a.chunks() + geometry.b.chunks() +
      (geometry.is_direct ? 0 : geometry.a.writes() + geometry.b.writes());

  // After those that follow as many products.
  constexpr void add(Action action) {
    int place = size_++;
    for (; place > 0 && actions_[place - 1].products > action.products; --place) {
      actions_[place] = actions_[place - 1];
    }
    actions_[place] = action;
  }

  // Reads take the first half of the products that they have, and land during the second. A wave
  // that has room for only one slice reads each fragment after the last use of the one it replaces.
  constexpr void add_reads(int slice, int first, int end) {
    for (int number = 0; number < fragments; ++number) {
      const bool is_a = number < blocks.m;
      const int index = is_a ? number : number - blocks.m;
      const int freed = end - (is_a ? (blocks.m - 1 - index) * blocks.n : blocks.n - 1 - index);
      const int in_place = freed > first ? freed : first;
      const int spread = first + number * (end - first) / (2 * fragments);
      add({geometry.reads_in_place ? in_place : spread, Move::read, is_a ? Operand::a : Operand::b,
           index, slice});
    }
  }

  // A pass's registers are loaded again as soon as all of it is written.
  constexpr void add_copies(int first, int end) {
    int number = 0;
    const auto next = [&] { return first + (2 * number++ + 1) * (end - first) / (2 * copies); };
    for (const Operand operand : {Operand::a, Operand::b}) {
      const Copy copy = operand == Operand::a ? geometry.a : geometry.b;
      const int writes = geometry.is_direct ? 0 : copy.writes() / copy.passes();
      for (int pass = 0; pass < copy.passes(); ++pass) {
        for (int piece = pass * writes; piece < (pass + 1) * writes; ++piece) {
          const int before = next();
          if (piece == 0) add({before, Move::await_loads, operand});
          add({before, Move::write, operand, piece});
        }
        for (int k = 0; k < copy.run(); ++k) {
          add({next(), Move::load, operand, pass * copy.run() + k});
        }
      }
    }
  }

  Action actions_[slices * (fragments + 2) + copies + 4]{};
  int size_ = 0;
};

}  // namespace andesite::detail::gemm::portable
