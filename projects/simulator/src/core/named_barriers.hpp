// gfx1250's barriers for some of the waves of a workgroup.
#pragma once

#include <vector>

#include "core/basics.hpp"

namespace andesite::detail::sim {

/// Any wave may signal a barrier. When enough have, it opens for the waves that have joined it.
/// Barrier 0 does nothing. A `request` is M0: a barrier's number, and in bits 22:16 a new count of
/// members, or zero. These throw `Trap`.
class NamedBarriers {
 public:
  void reset(unsigned waves);

  void initialize(u32 request);
  void signal(u32 request);
  void join(unsigned wave, u32 request);
  /// Takes a member from the wave's barrier, and returns whether none is left.
  bool leave(unsigned wave);
  /// Whether the wave's wait is over. That uses the opening up.
  bool pass(unsigned wave);

  /// Numbers that tell a barrier's even turns from its odd ones, and leave 0 and 1 to the
  /// workgroup's own: the turn that a signal would count for, and the last that opened for a wave.
  [[nodiscard]] unsigned filling_turn(u32 request) const;
  [[nodiscard]] unsigned opened_turn(unsigned wave) const { return waves_[wave].opened_turn; }

 private:
  struct Barrier {
    u32 members = 0;
    u32 signals = 0;
    u32 turns = 0;
  };

  struct Joiner {
    unsigned barrier = 0;
    bool may_pass = false;
    unsigned opened_turn = 0;
  };

  Barrier& requested(u32 request);
  void open_if_full(unsigned number);

  std::array<Barrier, 17> barriers_{};
  std::vector<Joiner> waves_;
};

}  // namespace andesite::detail::sim
