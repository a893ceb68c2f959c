// Vector operations on the bytes and nibbles of registers: distances, averages and look-ups.
#include "semantics/numbers.hpp"
#include "semantics/table.hpp"
#include "semantics/tuples.hpp"

namespace andesite::detail::sim {
namespace {

constexpr u32 distance(u32 a, u32 b) { return a > b ? a - b : b - a; }

/// A masked sum leaves out the bytes where the reference is zero.
template <bool Masked>
constexpr u32 byte_distances(u32 bytes, u32 reference) {
  u32 sum = 0;
  for (u32 at = 0; at < 32; at += 8) {
    const u32 wanted = reference >> at & 0xff;
    if (!Masked || wanted != 0) sum += distance(bytes >> at & 0xff, wanted);
  }
  return sum;
}

/// Adds to four sums of `bits` the distances of four windows, each a byte after the last.
Binder sliding_distances(u32 (*distances)(u32, u32), unsigned bits) {
  return [=](Assembly& assembly) {
    return instruction([=, result = TupleOperand(assembly, 0), bytes = TupleOperand(assembly, 1),
                        reference = TupleOperand(assembly, 2),
                        sums = TupleOperand(assembly, 3)](Wave& wave) {
      result.update(wave, wave.exec(), [&](Tuple& value, unsigned lane) {
        for (unsigned i = 0; i < 4; ++i) {
          value.set(i * bits, bits,
                    sums.read(wave, lane).get(i * bits, bits) +
                        distances(bytes.read(wave, lane).get(8 * i, 32),
                                  reference.read(wave, lane).get(0, 32)));
        }
      });
    });
  };
}

/// Sixteen nibbles pick from a table of sixteen elements, whose upper part is the first source.
Binder look_up(unsigned bits) {
  return [=](Assembly& assembly) {
    return instruction([=, result = TupleOperand(assembly, 0), upper = TupleOperand(assembly, 1),
                        lower = TupleOperand(assembly, 2),
                        nibbles = TupleOperand(assembly, 3)](Wave& wave) {
      const unsigned lower_bits = bits == 4 ? 32 : 64;
      result.update(wave, wave.exec(), [&](Tuple& value, unsigned lane) {
        Tuple entries = lower.read(wave, lane);
        for (const unsigned at : {0U, 32U}) {
          entries.set(lower_bits + at, 32, upper.read(wave, lane).get(at, 32));
        }
        const Tuple picks = nibbles.read(wave, lane);
        for (unsigned i = 0; i < 16; ++i) {
          value.set(i * bits, bits, entries.get(picks.get(4 * i, 4) * bits, bits));
        }
      });
    });
  };
}

template <class Integer>
constexpr u32 to_nibbles(Integer bytes, Integer least, Integer most) {
  u32 nibbles = 0;
  for (u32 i = 0; i < 4; ++i) {
    nibbles |= (std::clamp(extract_bits(bytes, 8 * i, 8), least, most) & 15U) << (4 * i);
  }
  return nibbles;
}

}  // namespace

void add_vector_bytes(Table& table) {
  table.add_vector("v_sad_u32",
                   lane_by_lane([](u32 a, u32 b, u32 c) { return distance(a, b) + c; }));
  table.add_vector("v_sad_u16", lane_by_lane([](u32 a, u32 b, u32 c) {
                     return distance(a & 0xffff, b & 0xffff) + distance(a >> 16, b >> 16) + c;
                   }));
  table.add_vector("v_sad_u8", lane_by_lane([](u32 a, u32 b, u32 c) {
                     return byte_distances<false>(a, b) + c;
                   }));
  table.add_vector("v_sad_hi_u8", lane_by_lane([](u32 a, u32 b, u32 c) {
                     return (byte_distances<false>(a, b) << 16) + c;
                   }));
  table.add_vector("v_msad_u8", lane_by_lane([](u32 a, u32 b, u32 c) {
                     return byte_distances<true>(a, b) + c;
                   }));
  table.add("v_qsad_pk_u16_u8", sliding_distances(byte_distances<false>, 16));
  table.add("v_mqsad_pk_u16_u8", sliding_distances(byte_distances<true>, 16));
  table.add("v_mqsad_u32_u8", sliding_distances(byte_distances<true>, 32));
  table.add_vector("v_lerp_u8", lane_by_lane([](u32 a, u32 b, u32 c) {
                     u32 averages = 0;
                     for (u32 at = 0; at < 32; at += 8) {
                       averages |= ((a >> at & 0xff) + (b >> at & 0xff) + (c >> at & 1)) / 2 << at;
                     }
                     return averages;
                   }));
  table.add_vector("v_sat_pk4_i4_i8", lane_by_lane([](i32 a) {
                                        return to_nibbles(a, -8, 7);
                                      }).typed(Type::uint16, {}));
  table.add_vector("v_sat_pk4_u4_u8", lane_by_lane([](u32 a) {
                                        return to_nibbles(a, 0U, 15U);
                                      }).typed(Type::uint16, {}));
  table.add("v_perm_pk16_b4_u4", look_up(4));
  table.add("v_perm_pk16_b6_u4", look_up(6));
  table.add("v_perm_pk16_b8_u4", look_up(8));
}

}  // namespace andesite::detail::sim
