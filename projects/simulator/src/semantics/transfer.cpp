#include "semantics/transfer.hpp"

#include <cstring>

#include "semantics/numbers.hpp"

namespace andesite::detail::sim {
namespace {

using enum Format::Part;

// Not every name exists for every kind of memory, or for both loads and stores.
constexpr auto named_formats = std::to_array<NamedFormat>({
    {"ubyte", {1}},
    {"byte", {1}},
    {"u8", {1}},
    {"b8", {1}},
    {"sbyte", {1, true}},
    {"i8", {1, true}},
    {"ushort", {2}},
    {"short", {2}},
    {"u16", {2}},
    {"b16", {2}},
    {"sshort", {2, true}},
    {"i16", {2, true}},
    {"dword", {4}},
    {"b32", {4}},
    {"dwordx2", {8}},
    {"b64", {8}},
    {"dwordx3", {12}},
    {"b96", {12}},
    {"dwordx4", {16}},
    {"b128", {16}},
    {"ubyte_d16", {1, false, low}},
    {"u8_d16", {1, false, low}},
    {"d16_u8", {1, false, low}},
    {"sbyte_d16", {1, true, low}},
    {"i8_d16", {1, true, low}},
    {"d16_i8", {1, true, low}},
    {"short_d16", {2, false, low}},
    {"u16_d16", {2, false, low}},
    {"d16_b16", {2, false, low}},
    {"ubyte_d16_hi", {1, false, high}},
    {"u8_d16_hi", {1, false, high}},
    {"d16_hi_u8", {1, false, high}},
    {"byte_d16_hi", {1, false, high}},
    {"b8_d16_hi", {1, false, high}},
    {"d16_hi_b8", {1, false, high}},
    {"sbyte_d16_hi", {1, true, high}},
    {"i8_d16_hi", {1, true, high}},
    {"d16_hi_i8", {1, true, high}},
    {"short_d16_hi", {2, false, high}},
    {"u16_d16_hi", {2, false, high}},
    {"b16_d16_hi", {2, false, high}},
    {"d16_hi_b16", {2, false, high}},
});

void place(u32& to, u32 value, const Format& format) {
  if (format.is_signed) value = static_cast<u32>(sign_extend(value, 8 * format.bytes));
  if (format.part == low) value = (to & 0xffff'0000) | (value & 0xffff);
  if (format.part == high) value = (to & 0xffff) | value << 16;
  to = value;
}

/// Waves publish aligned pairs of dwords to one another, so a pair moves in one host access.
using Pair [[gnu::aligned(1), gnu::may_alias]] = u64;

template <unsigned Rows>
void load_rows(u64 lanes, const LaneAddresses& addresses, Row* to) {
  for_each_lane(lanes, [&](unsigned lane) {
    const u64 address = addresses[lane];
    for (unsigned row = 0; row + 1 < Rows; row += 2) {
      const u64 pair = *reinterpret_cast<const volatile Pair*>(address + (4 * row));
      to[row][lane] = low_word(pair);
      to[row + 1][lane] = high_word(pair);
    }
    if (Rows % 2 != 0)
      std::memcpy(&to[Rows - 1][lane], host_pointer(address + (4 * (Rows - 1))), 4);
  });
}

template <unsigned Rows>
void store_rows(u64 lanes, const LaneAddresses& addresses, const Row* from) {
  for_each_lane(lanes, [&](unsigned lane) {
    const u64 address = addresses[lane];
    for (unsigned row = 0; row + 1 < Rows; row += 2) {
      *reinterpret_cast<volatile Pair*>(address + (4 * row)) =
          join(from[row][lane], from[row + 1][lane]);
    }
    if (Rows % 2 != 0)
      std::memcpy(host_pointer(address + (4 * (Rows - 1))), &from[Rows - 1][lane], 4);
  });
}

template <class Narrow>
void load_narrow(u64 lanes, const LaneAddresses& addresses, const Format& format, Row& to) {
  for_each_lane(lanes, [&](unsigned lane) {
    Narrow value = 0;
    std::memcpy(&value, host_pointer(addresses[lane]), sizeof value);
    place(to[lane], value, format);
  });
}

template <class Narrow>
void store_narrow(u64 lanes, const LaneAddresses& addresses, const Format& format,
                  const Row& from) {
  for_each_lane(lanes, [&](unsigned lane) {
    const auto value = static_cast<Narrow>(from[lane] >> (format.part == high ? 16 : 0));
    std::memcpy(host_pointer(addresses[lane]), &value, sizeof value);
  });
}

}  // namespace

std::span<const NamedFormat> formats() { return named_formats; }

void load(Wave& wave, Space space, u64 lanes, LaneAddresses& addresses, const Format& format,
          Row* to) {
  wave.memory->resolve(wave, {space, AccessKind::load, format.bytes, lanes}, addresses);
  switch (format.bytes) {
    case 1: return load_narrow<u8>(lanes, addresses, format, *to);
    case 2: return load_narrow<u16>(lanes, addresses, format, *to);
    case 4: return load_rows<1>(lanes, addresses, to);
    case 8: return load_rows<2>(lanes, addresses, to);
    case 12: return load_rows<3>(lanes, addresses, to);
    default: return load_rows<4>(lanes, addresses, to);
  }
}

void store(Wave& wave, Space space, u64 lanes, LaneAddresses& addresses, const Format& format,
           const Row* from) {
  wave.memory->resolve(wave, {space, AccessKind::store, format.bytes, lanes}, addresses);
  switch (format.bytes) {
    case 1: return store_narrow<u8>(lanes, addresses, format, *from);
    case 2: return store_narrow<u16>(lanes, addresses, format, *from);
    case 4: return store_rows<1>(lanes, addresses, from);
    case 8: return store_rows<2>(lanes, addresses, from);
    case 12: return store_rows<3>(lanes, addresses, from);
    default: return store_rows<4>(lanes, addresses, from);
  }
}

void load_zeros(u64 lanes, const Format& format, Row* to) {
  for_each_lane(lanes, [&](unsigned lane) {
    for (unsigned row = 0; row < format.rows(); ++row) place(to[row][lane], 0, format);
  });
}

}  // namespace andesite::detail::sim
