// How LDS, global, flat, scratch and buffer instructions form their addresses.
#pragma once

#include "core/assembly.hpp"
#include "core/memory_port.hpp"
#include "semantics/operands.hpp"

namespace andesite::detail::sim {

struct LdsAddress {
  LdsAddress(Assembly& assembly, unsigned position, std::string_view modifier = "offset",
             u32 unit = 1)
      : row(assembly.row(position, Bank::source0)),
        offset(unit * static_cast<u32>(assembly.number(modifier).value_or(0))) {}

  [[nodiscard]] LaneAddresses locate(const Wave& wave) const {
    LaneAddresses addresses;
    for_all_lanes(wave.lanes, [&, &base = wave.vgpr[row]](std::size_t lane) {
      addresses[lane] = base[lane] + offset;
    });
    return addresses;
  }

  unsigned row;
  u32 offset;
};

/// The addresses of one execution of an instruction.
struct Targets {
  Space space = Space::global;
  LaneAddresses addresses;
  /// `whole` has the lanes that may access all their bytes, and `partial[n]` those that may access
  /// n + 1 dwords. Only a buffer's range check puts a lane there, or nowhere.
  u64 whole = 0;
  std::array<u64, 3> partial{};
};

class Addressing {
 public:
  /// `vector` is the position of the VGPR address, and `scalar` that of what follows the data:
  /// the scalar base, or a buffer's descriptor and then its offset.
  Addressing(Assembly& assembly, std::optional<unsigned> vector, unsigned scalar, unsigned bytes);

  void locate(const Wave& wave, Targets& targets) const;

  [[nodiscard]] u64 offset() const { return offset_; }

 private:
  void locate_in_buffer(const Wave& wave, Targets& targets) const;

  Generation generation_;
  Space space_ = Space::global;
  unsigned bytes_;
  u64 offset_;
  u64 scale_;
  std::optional<unsigned> descriptor_;
  ScalarSource base_;
  /// A 32-bit offset, or the low half of a 64-bit address.
  std::optional<unsigned> row_;
  bool is_wide_ = false;
  std::optional<unsigned> index_row_;  ///< The number of a buffer's record.
};

}  // namespace andesite::detail::sim
