// Follows what one wave has loaded from unwritten LDS, until it is dropped or has an effect.
//
// The load itself is no fault: a compiler turns `i < n ? lds[i] : 0` into a load and a select, and
// copies a struct with its padding.
#pragma once

#include <map>

#include "checks/excuses.hpp"
#include "checks/marks.hpp"
#include "core/memory_port.hpp"
#include "core/program.hpp"

namespace andesite::detail::sim::checks {

class Unwritten {
 public:
  Unwritten(Program& program, Excuses& excuses) : program_(&program), excuses_(&excuses) {}

  /// Marks a register that the wave's instruction loads from `offset` past `addresses`.
  void add(const Wave& wave, RegisterRange range, u64 padding, u64 wrong,
           const LaneAddresses& addresses, unsigned offset);

  /// Call it before each instruction. Throws `Trap`.
  void step(const Wave& wave, const Traits& traits) {
    stored_.clear();
    if (!marks_.empty() || shuffled_ || !masks_.empty()) follow(wave, traits);
  }

  /// For each word that the instruction stores in LDS, the lanes in which it is marked. Empty if
  /// none is.
  [[nodiscard]] std::span<const u64> stored() const { return stored_; }

 private:
  /// The destination of a shuffle, and what its source held.
  struct Shuffled {
    RegisterRange to;
    u64 lanes;
    bool is_wrong;
    Mark::Origin origin;
  };

  void start_shuffle(const Wave& wave, const Flow& flow);
  void finish_shuffle(const Wave& wave);
  void store_in_lds(const Wave& wave, const Flow& flow);
  void follow(const Wave& wave, const Traits& traits);
  /// What a flow brings to one half of its destination.
  [[nodiscard]] Mark gather(const Wave& wave, const Flow& flow, unsigned offset) const;
  void clear(RegisterRange range, u64 lanes);
  void refuse(const Wave& wave, const Mark& mark) const;

  Program* program_;
  Excuses* excuses_;
  std::map<unsigned, Mark> marks_;
  MaskMarks masks_;
  std::vector<u64> stored_;
  std::optional<Shuffled> shuffled_;
};

}  // namespace andesite::detail::sim::checks
