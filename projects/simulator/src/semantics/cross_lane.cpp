// Instructions that move values between lanes, or between registers that are chosen at run time.
#include "semantics/numbers.hpp"
#include "semantics/operands.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

/// A 32-bit source without modifiers, in a vector register or the same for all lanes.
class LaneSource {
 public:
  LaneSource(const Assembly& assembly, unsigned position, Bank bank) {
    if (assembly.operand(position).is_vector()) {
      row_ = assembly.row(position, bank);
    } else {
      scalar_ = scalar_source(assembly, position);
    }
  }

  [[nodiscard]] u32 read(const Wave& wave, unsigned lane) const {
    return row_ ? wave.vgpr[*row_][lane] : scalar_.read32(wave);
  }

 private:
  std::optional<unsigned> row_;
  ScalarSource scalar_;
};

/// Sets each active lane to `value(wave, lane)`, reading all before writing any.
template <class Value>
InstructionPtr gather(unsigned to, Value value) {
  return instruction([=](Wave& wave) {
    Row& result = wave.temporary[0];
    for_each_lane(wave.exec(), [&](unsigned lane) { result[lane] = value(wave, lane); });
    blend(wave.vgpr[to], result, wave.exec(), wave.lanes);
  });
}

u32 active_or_zero(const Wave& wave, unsigned row, unsigned lane) {
  return has_bit(wave.exec(), lane) ? wave.vgpr[row][lane] : 0;
}

Binder count_lower_lanes(unsigned first_lane) {
  return [=](Assembly& assembly) {
    return gather(assembly.row(0, Bank::destination),
                  [=, mask = LaneSource(assembly, 1, Bank::source0),
                   base = LaneSource(assembly, 2, Bank::source1)](const Wave& wave, unsigned lane) {
                    const u32 lower = low_word(low_bits(lane) >> first_lane);
                    return static_cast<u32>(std::popcount(mask.read(wave, lane) & lower)) +
                           base.read(wave, lane);
                  });
  };
}

void add_single_lane_moves(Table& table) {
  table.add("v_readfirstlane_b32", [](Assembly& assembly) {
    return instruction([to = assembly.scalar_destination(0),
                        from = LaneSource(assembly, 1, Bank::source0)](Wave& wave) {
      wave.sgpr[to] = from.read(wave, wave.first_active_lane());
    });
  });
  table.add("v_readlane_b32", [](Assembly& assembly) {
    return instruction([to = assembly.scalar_destination(0), from = assembly.row(1, Bank::source0),
                        lane = scalar_source(assembly, 2)](Wave& wave) {
      wave.sgpr[to] = wave.vgpr[from][lane.read32(wave) % wave.lanes];
    });
  });
  table.add("v_writelane_b32", [](Assembly& assembly) {
    return instruction([to = assembly.row(0, Bank::destination), from = scalar_source(assembly, 1),
                        lane = scalar_source(assembly, 2)](Wave& wave) {
      wave.vgpr[to][lane.read32(wave) % wave.lanes] = from.read32(wave);
    });
  });
  table.add("v_mbcnt_lo_u32_b32", count_lower_lanes(0));
  table.add("v_mbcnt_hi_u32_b32", count_lower_lanes(32));
}

/// Picks a lane of the own row of 16, or of the one beside it. Here `op_sel` holds two flags:
/// read inactive lanes, and if not, read zero from them.
Binder permute_in_rows(unsigned row_flip, bool per_lane_selector) {
  return [=](Assembly& assembly) {
    const unsigned to = assembly.row(0, Bank::destination);
    const unsigned from = assembly.row(1, Bank::source0);
    const unsigned flags = assembly.mask("op_sel");
    const LaneSource low(assembly, 2, Bank::source1);
    const LaneSource high = per_lane_selector ? low : LaneSource(assembly, 3, Bank::source2);
    return gather(to, [=](const Wave& wave, unsigned lane) {
      const u64 selectors = join(low.read(wave, lane), high.read(wave, lane));
      const unsigned position =
          low_word(selectors >> (per_lane_selector ? 0 : 4 * (lane % 16))) % 16;
      const unsigned source = ((lane & ~15U) ^ row_flip) + position;
      if (has_bit(flags, 0) || has_bit(wave.exec(), source)) return wave.vgpr[from][source];
      return has_bit(flags, 1) ? 0 : wave.vgpr[to][lane];
    });
  };
}

/// Swaps the odd groups of `size` lanes of one register with the even groups of another.
Binder swap_groups(unsigned size) {
  return [=](Assembly& assembly) {
    // These two only speak of inactive lanes.
    assembly.flag("fi");
    assembly.flag("bound_ctrl");
    return instruction([=, first = assembly.row(0, Bank::destination),
                        second = assembly.row(1, Bank::source0)](Wave& wave) {
      if (wave.exec() == 0) return;
      if (wave.exec() != wave.all_lanes) unsupported("this instruction with inactive lanes");
      for (unsigned lane = 0; lane < wave.lanes; ++lane) {
        if ((lane & size) == 0) std::swap(wave.vgpr[first][lane + size], wave.vgpr[second][lane]);
      }
    });
  };
}

Binder swap_registers(unsigned bits) {
  return [=](Assembly& assembly) {
    const unsigned first_shift = assembly.operand(0).is_high_half() ? 16 : 0;
    const unsigned second_shift = assembly.operand(1).is_high_half() ? 16 : 0;
    return instruction([=, first = assembly.row(0, Bank::destination),
                        second = assembly.row(1, Bank::source0)](Wave& wave) {
      for_each_lane(wave.exec(), [&](unsigned lane) {
        u32& a = wave.vgpr[first][lane];
        u32& b = wave.vgpr[second][lane];
        const u32 differing = (a >> first_shift ^ b >> second_shift) & low_word(low_bits(bits));
        a ^= differing << first_shift;
        b ^= differing << second_shift;
      });
    });
  };
}

/// gfx1250's permutations work within groups of lanes, whose size is a scalar.
u32 group_size(const ScalarSource& source, const Wave& wave) {
  const u32 size = source.read32(wave);
  if (!std::has_single_bit(size)) unsupported("groups of lanes whose size is no power of two");
  return std::min(size, wave.lanes);
}

/// A lane keeps its own value if `choose` gives one beyond its group.
Binder permute_in_groups(u64 (*choose)(u32 lane, u32 amount, u32 size)) {
  return [=](Assembly& assembly) {
    return gather(assembly.row(0, Bank::destination),
                  [=, from = assembly.row(1, Bank::source0), amount = scalar_source(assembly, 2),
                   group = scalar_source(assembly, 3)](const Wave& wave, unsigned lane) {
                    const u32 size = group_size(group, wave);
                    const u64 source = choose(lane, amount.read32(wave), size);
                    return wave.vgpr[from][source <= (lane | (size - 1)) ? source : lane];
                  });
  };
}

void add_group_permutations(Table& table) {
  table.add("v_permlane_bcast_b32", permute_in_groups([](u32 lane, u32 n, u32 size) -> u64 {
              return (lane / size * size) + (n % size);
            }));
  table.add("v_permlane_up_b32", permute_in_groups([](u32 lane, u32 n, u32 size) -> u64 {
              return n <= lane % size ? lane - n : lane;
            }));
  table.add("v_permlane_down_b32",
            permute_in_groups([](u32 lane, u32 n, u32 /*size*/) { return u64{lane} + n; }));
  table.add("v_permlane_xor_b32",
            permute_in_groups([](u32 lane, u32 n, u32 /*size*/) { return u64{lane ^ n}; }));
  // It makes the address that ds_bpermute_b32 needs to read a lane of the own group.
  table.add("v_permlane_idx_gen_b32", [](Assembly& assembly) {
    return gather(assembly.row(0, Bank::destination),
                  [index = LaneSource(assembly, 1, Bank::source0),
                   group = scalar_source(assembly, 2)](const Wave& wave, unsigned lane) {
                    const u32 size = group_size(group, wave);
                    return 4 * ((lane / size * size) + (index.read(wave, lane) % size));
                  });
  });
}

/// The lane that `ds_swizzle_b32` reads, in its FFT, rotate, quad or bit-mask mode.
unsigned swizzled(unsigned lane, unsigned pattern) {
  const unsigned fixed = pattern & 31;
  if (pattern >= 0xe000) {
    return (lane & (32 | fixed)) | reverse_bits(lane) >> 27 >> std::popcount(fixed);
  }
  if (pattern >= 0xc000) {
    const unsigned steps = pattern >> 5 & 31;
    const unsigned moved = has_bit(pattern, 10) ? lane - steps : lane + steps;
    return (lane & (32 | fixed)) | (moved & ~fixed & 31);
  }
  if (has_bit(pattern, 15)) return (lane & ~3U) + (pattern >> (2 * (lane % 4)) & 3);
  return (lane & 32) + ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

/// The lane that a byte address selects. On gfx10 and gfx11 it stays within the own 32 lanes.
class LaneSelector {
 public:
  explicit LaneSelector(Assembly& assembly)
      : address_(assembly.row(1, Bank::source0)),
        offset_(static_cast<u32>(assembly.number("offset").value_or(0))) {
    const Generation generation = assembly.isa().generation;
    const bool halves = generation == Generation::gfx10 || generation == Generation::gfx11;
    reach_ = halves ? 31 : assembly.lanes() - 1;
  }

  [[nodiscard]] unsigned select(const Wave& wave, unsigned lane) const {
    return (lane & ~reach_) | ((wave.vgpr[address_][lane] + offset_) / 4 & reach_);
  }

 private:
  unsigned address_;
  u32 offset_;
  unsigned reach_ = 0;
};

void add_permutations(Table& table) {
  table.add("v_permlane16_b32", permute_in_rows(0, false));
  table.add("v_permlanex16_b32", permute_in_rows(16, false));
  table.add("v_permlane16_var_b32", permute_in_rows(0, true));
  table.add("v_permlanex16_var_b32", permute_in_rows(16, true));
  table.add("v_permlane64_b32", [](Assembly& assembly) {
    if (assembly.lanes() == 32) return instruction([](Wave&) {});
    return gather(assembly.row(0, Bank::destination),
                  [from = assembly.row(1, Bank::source0)](const Wave& wave, unsigned lane) {
                    return wave.vgpr[from][lane ^ 32];
                  });
  });
  table.add("v_permlane16_swap_b32", swap_groups(16));
  table.add("v_permlane32_swap_b32", swap_groups(32));
  table.add("v_swap_b32", swap_registers(32));
  table.add("v_swap_b16", swap_registers(16));

  table.add("ds_swizzle_b32", [](Assembly& assembly) {
    assembly.take("offset");
    const unsigned pattern = assembly.immediate16();
    return gather(assembly.row(0, Bank::destination),
                  [=, from = assembly.row(1, Bank::source0)](const Wave& wave, unsigned lane) {
                    return active_or_zero(wave, from, swizzled(lane, pattern));
                  });
  });
  table.add("ds_bpermute_b32 ds_bpermute_fi_b32", [](Assembly& assembly) {
    return gather(assembly.row(0, Bank::destination),
                  [selector = LaneSelector(assembly), from = assembly.row(2, Bank::source1),
                   reads_inactive = assembly.mnemonic().ends_with("fi_b32")](const Wave& wave,
                                                                             unsigned lane) {
                    const unsigned source = selector.select(wave, lane);
                    return reads_inactive ? wave.vgpr[from][source]
                                          : active_or_zero(wave, from, source);
                  });
  });
  table.add("ds_permute_b32", [](Assembly& assembly) {
    return instruction([to = assembly.row(0, Bank::destination), selector = LaneSelector(assembly),
                        from = assembly.row(2, Bank::source1)](Wave& wave) {
      Row received{};
      for_each_lane(wave.exec(), [&](unsigned lane) {
        received[selector.select(wave, lane)] = wave.vgpr[from][lane];
      });
      blend(wave.vgpr[to], received, wave.exec(), wave.lanes);
    });
  });
}

/// A move whose register numbers have M0 added. As on a card, a source beyond the allocation reads
/// the first register and such a destination is dropped: compilers speculate these moves.
InstructionPtr relative_move(const Assembly& assembly, bool source_moves, bool destination_moves,
                             u32 index_mask) {
  const LaneSource fixed(assembly, 1, Bank::source0);
  const unsigned from = source_moves ? assembly.row(1, Bank::source0) : 0;
  return instruction([=, to = assembly.row(0, Bank::destination)](Wave& wave) {
    const u64 index = wave.sgpr[slot::m0] & index_mask;
    const u64 source = from + index < wave.vgpr.size() ? from + index : 0;
    const u64 destination = to + (destination_moves ? index : 0);
    if (destination >= wave.vgpr.size()) return;
    for_each_lane(wave.exec(), [&](unsigned lane) {
      wave.vgpr[destination][lane] =
          source_moves ? wave.vgpr[source][lane] : fixed.read(wave, lane);
    });
  });
}

Binder relative_scalar_move(bool source_moves, unsigned count) {
  return [=](Assembly& assembly) {
    return instruction([=, to = assembly.scalar_destination(0),
                        from = scalar_source(assembly, 1)](Wave& wave) {
      const u64 moved = u64{source_moves ? from.first : to} + wave.sgpr[slot::m0];
      const bool exists = moved + count <= slot::vcc;
      const ScalarSource source = source_moves ? ScalarSource{exists ? low_word(moved) : 0} : from;
      const unsigned destination = source_moves ? to : exists ? low_word(moved) : slot::discard;
      const u64 value = source.read64(wave);
      wave.sgpr[destination] = low_word(value);
      if (count == 2) wave.sgpr[destination + 1] = high_word(value);
    });
  };
}

}  // namespace

InstructionPtr bind_indexed_move(Assembly& assembly) {
  if (assembly.mnemonic() != "v_mov_b32") unsupported("register indexing on this instruction");
  const u8 indexed = assembly.mode().indexed;
  return relative_move(assembly, has_bit(indexed, 0), has_bit(indexed, 3), 0xff);
}

void add_cross_lane(Table& table) {
  add_single_lane_moves(table);
  add_permutations(table);
  add_group_permutations(table);
  table.add("v_movrels_b32", [](Assembly& a) { return relative_move(a, true, false, ~0U); });
  table.add("v_movreld_b32", [](Assembly& a) { return relative_move(a, false, true, ~0U); });
  table.add("v_movrelsd_b32", [](Assembly& a) { return relative_move(a, true, true, ~0U); });
  table.add("s_movrels_b32", relative_scalar_move(true, 1));
  table.add("s_movrels_b64", relative_scalar_move(true, 2));
  table.add("s_movreld_b32", relative_scalar_move(false, 1));
  table.add("s_movreld_b64", relative_scalar_move(false, 2));
}

}  // namespace andesite::detail::sim
