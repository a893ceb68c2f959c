#include "checks/findings.hpp"

namespace andesite::detail::sim::checks {

std::string name_of(AccessKind kind) {
  constexpr std::array names = {"load", "store", "atomic"};
  return names.at(static_cast<unsigned>(kind));
}

std::string counter_name(Queue queue, Generation generation) {
  constexpr std::array shared = {"vmcnt", "vscnt", "lgkmcnt", "lgkmcnt", "asynccnt", "tensorcnt"};
  constexpr std::array separate = {"loadcnt", "storecnt", "dscnt",
                                   "kmcnt",   "asynccnt", "tensorcnt"};
  return (generation < Generation::gfx12 ? shared : separate).at(static_cast<unsigned>(queue));
}

std::string register_name(unsigned half, const RegisterFile& file) {
  if (half < RegisterRange::first_vector) {
    return half / 2 < slot::vcc ? 's' + std::to_string(half / 2) : "a special scalar register";
  }
  const unsigned row = (half - RegisterRange::first_vector) / 2;
  return row < file.vector_rows ? 'v' + std::to_string(row)
                                : 'a' + std::to_string(row - file.vector_rows);
}

unsigned lane_at(u64 address, const Access& access, const LaneAddresses& addresses) {
  u64 lanes = access.lanes;
  while (!std::has_single_bit(lanes) &&
         address - addresses[std::countr_zero(lanes)] >= access.bytes) {
    lanes &= lanes - 1;
  }
  return static_cast<unsigned>(std::countr_zero(lanes));
}

std::string earlier(const std::string& what, const Instruction& instruction,
                    const Program& program) {
  return "\n  earlier:     " + what + "\n" + program.describe(instruction);
}

}  // namespace andesite::detail::sim::checks
