// Decides which findings of a launch the user knows of, so that the checks go on past them.
#pragma once

#include <map>
#include <mutex>
#include <span>

#include "checks/known_race.hpp"
#include "core/program.hpp"

namespace andesite::detail::sim::checks {

class Excuses {
 public:
  Excuses(const Program& program, std::span<const KnownRace> known)
      : program_(&program), known_(known) {}

  /// Whether a finding between two instructions is known. Thread-safe.
  bool cover(Finding finding, const Instruction& now, const Instruction& before) {
    return !known_.empty() && (cover(finding, now) || cover(finding, before));
  }

 private:
  bool cover(Finding finding, const Instruction& instruction);
  [[nodiscard]] const KnownRace* find(Finding finding, const Instruction& instruction) const;

  const Program* program_;
  std::span<const KnownRace> known_;
  std::mutex mutex_;
  /// By the number of the instruction, since its source lines are slow to read.
  std::map<std::pair<Finding, u32>, bool> answers_;
};

}  // namespace andesite::detail::sim::checks
