// Moves data between vector registers and memory, for every kind of vector memory instruction.
#pragma once

#include "core/memory_port.hpp"

namespace andesite::detail::sim {

/// How the bytes in memory map to a lane's registers.
struct Format {
  /// The part of the register that a value below 32 bits goes to. A load keeps the other half.
  enum class Part : u8 { whole, low, high };

  unsigned bytes = 4;
  bool is_signed = false;
  Part part = Part::whole;

  [[nodiscard]] unsigned rows() const { return (bytes + 3) / 4; }
};

/// The names that generations have for a format, as they follow `load_` or `store_`.
struct NamedFormat {
  const char* name;
  Format format;
};

std::span<const NamedFormat> formats();

/// Each of these resolves the addresses through the wave's memory port, and so overwrites them.
void load(Wave& wave, Space space, u64 lanes, LaneAddresses& addresses, const Format& format,
          Row* to);
void store(Wave& wave, Space space, u64 lanes, LaneAddresses& addresses, const Format& format,
           const Row* from);

/// What a load from outside a buffer gives.
void load_zeros(u64 lanes, const Format& format, Row* to);

}  // namespace andesite::detail::sim
