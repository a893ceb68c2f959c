// Branches, calls, waits and the wave's hardware registers.
#include <atomic>
#include <chrono>

#include "core/errors.hpp"
#include "core/memory_port.hpp"
#include "semantics/numbers.hpp"
#include "semantics/operands.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

InstructionPtr signalling(Event event) {
  return instruction([event](Wave& wave) { wave.event = event; });
}

InstructionPtr nothing() {
  return instruction([](Wave&) {});
}

InstructionPtr with_target(InstructionPtr branch, const Assembly& assembly) {
  const i64 words = static_cast<i16>(assembly.immediate16());
  branch->target_address = assembly.next_address() + static_cast<u64>(4 * words);
  return branch;
}

template <class Condition>
Binder branch_if(Condition /*condition*/) {
  return [](Assembly& assembly) {
    return with_target(instruction([](Wave& wave) {
                         if (Condition{}(wave)) wave.event = Event::branch;
                       }),
                       assembly);
  };
}

InstructionPtr jump(unsigned link, ScalarSource target, u64 base, u64 next) {
  return instruction([=](Wave& wave) {
    wave.jump_address = base + target.read64(wave);
    wave.write64(link, next);
    wave.event = Event::jump;
  });
}

void add_branches(Table& table) {
  table.add("s_branch", branch_if([](const Wave&) { return true; }));
  table.add("s_cbranch_scc0", branch_if([](const Wave& w) { return w.sgpr[slot::scc] == 0; }));
  table.add("s_cbranch_scc1", branch_if([](const Wave& w) { return w.sgpr[slot::scc] != 0; }));
  table.add("s_cbranch_vccz", branch_if([](const Wave& w) { return w.read_mask(slot::vcc) == 0; }));
  table.add("s_cbranch_vccnz",
            branch_if([](const Wave& w) { return w.read_mask(slot::vcc) != 0; }));
  table.add("s_cbranch_execz", branch_if([](const Wave& w) { return w.exec() == 0; }));
  table.add("s_cbranch_execnz", branch_if([](const Wave& w) { return w.exec() != 0; }));
  table.add("s_getpc_b64 s_get_pc_i64", [](Assembly& assembly) {
    return instruction([to = assembly.scalar_destination(0),
                        next = assembly.next_address()](Wave& wave) { wave.write64(to, next); });
  });
  table.add("s_setpc_b64 s_set_pc_i64", [](Assembly& assembly) {
    return jump(slot::discard, scalar_source(assembly, 0, Type::uint64), 0, 0);
  });
  table.add("s_swappc_b64 s_swap_pc_i64", [](Assembly& assembly) {
    return jump(assembly.scalar_destination(0), scalar_source(assembly, 1, Type::uint64), 0,
                assembly.next_address());
  });
  table.add("s_add_pc_i64", [](Assembly& assembly) {
    return jump(slot::discard, scalar_source(assembly, 0, Type::int64), assembly.next_address(), 0);
  });
  table.add("s_call_b64 s_call_i64", [](Assembly& assembly) {
    return with_target(instruction([link = assembly.scalar_destination(0),
                                    next = assembly.next_address()](Wave& wave) {
                         wave.write64(link, next);
                         wave.event = Event::branch;
                       }),
                       assembly);
  });
  table.add("s_endpgm", [](Assembly&) { return signalling(Event::end); });
  table.add("s_trap", [](Assembly& assembly) {
    // Trap 3 is a debugger's breakpoint, and does nothing without one.
    if (assembly.immediate16() == 3) return nothing();
    return instruction([](Wave&) { throw Trap("the kernel trapped"); });
  });
}

void add_synchronization(Table& table) {
  table.add("s_sleep s_sleep_var s_monitor_sleep",
            [](Assembly&) { return signalling(Event::sleep); });

  // Every instruction completes before the next starts, so these have nothing to wait for.
  const auto no_effect = [](Assembly& assembly) {
    assembly.ignore_modifiers();
    return nothing();
  };
  table.add(
      "s_waitcnt s_waitcnt_vscnt s_waitcnt_vmcnt s_waitcnt_lgkmcnt s_waitcnt_expcnt "
      "s_wait_loadcnt s_wait_storecnt s_wait_dscnt s_wait_kmcnt s_wait_samplecnt "
      "s_wait_bvhcnt s_wait_expcnt s_wait_loadcnt_dscnt s_wait_storecnt_dscnt s_wait_xcnt "
      "s_wait_asynccnt s_wait_tensorcnt s_wait_idle",
      no_effect);
  table.add(
      "s_nop v_nop ds_nop s_clause s_delay_alu s_waitcnt_depctr s_wait_alu s_setprio "
      "s_setprio_inc_wg s_wakeup s_wakeup_barrier s_version "
      "s_inst_prefetch s_set_inst_prefetch_distance s_icache_inv "
      "s_prefetch_inst s_prefetch_inst_pc_rel s_prefetch_data s_prefetch_data_pc_rel "
      "global_prefetch_b8 flat_prefetch_b8 s_buffer_prefetch_data v_pipeflush "
      "s_wait_event s_incperflevel s_decperflevel s_ttracedata s_ttracedata_imm",
      no_effect);
  table.add(
      "buffer_wbinvl1 buffer_wbinvl1_vol buffer_wbl2 buffer_invl2 buffer_inv buffer_gl0_inv "
      "buffer_gl1_inv global_inv global_wb global_wbinv s_dcache_inv s_dcache_wb "
      "s_dcache_inv_vol s_dcache_wb_vol s_gl1_inv",
      [](Assembly& assembly) {
        assembly.ignore_cache_policy();
        return instruction([](Wave&) { std::atomic_thread_fence(std::memory_order_seq_cst); });
      });
  table.add("s_sendmsg", [](Assembly& assembly) {
    if (assembly.take("sendmsg") != "MSG_DEALLOC_VGPRS)") unsupported("this message");
    return nothing();
  });
}

/// The `hwreg(id, offset, size)` of `s_getreg` and `s_setreg`.
struct HardwareField {
  static constexpr u32 mode = 1;
  static constexpr u32 old_hardware_id = 4;
  static constexpr u32 memory_bases = 15;
  static constexpr u32 chiplet_id = 20;
  static constexpr u32 flat_scratch_low = 20;
  static constexpr u32 flat_scratch_high = 21;
  static constexpr u32 hardware_id = 23;
  static constexpr u32 second_hardware_id = 24;
  static constexpr u32 ib_sts2 = 28;
  static constexpr u32 cycles_low = 29;
  static constexpr u32 cycles_high = 30;

  explicit HardwareField(Assembly& assembly)
      : id(assembly.immediate16() & 63U),
        offset(assembly.immediate16() >> 6 & 31U),
        mask(low_word(low_bits((assembly.immediate16() >> 11) + 1U) << offset)) {
    assembly.take("hwreg");
  }

  [[nodiscard]] unsigned slot(const Isa& isa) const {
    if (id == mode) return slot::mode;
    if (isa.generation == Generation::gfx10 &&
        (id == flat_scratch_low || id == flat_scratch_high)) {
      return slot::flat_scratch + id - flat_scratch_low;
    }
    unsupported("this hardware register");
  }

  u32 id;
  u32 offset;
  u32 mask;
};

InstructionPtr set_field(unsigned to, u32 offset, u32 mask, ScalarSource source) {
  return instruction([=](Wave& wave) {
    wave.sgpr[to] = (wave.sgpr[to] & ~mask) | (source.read32(wave) << offset & mask);
  });
}

u64 clock_ticks() {
  using Tick = std::chrono::duration<u64, std::ratio<1, 100'000'000>>;
  return std::chrono::duration_cast<Tick>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

InstructionPtr read_clock(Assembly& assembly) {
  return instruction([to = assembly.scalar_destination(0)](Wave& wave) {
    wave.write64(to, clock_ticks());
    ++wave.effects;
  });
}

using HardwareValue = u32 (*)(Wave& wave);

template <unsigned First, unsigned Bits>
u32 clock_bits(Wave& wave) {
  ++wave.effects;
  return low_word(clock_ticks() >> First & low_bits(Bits));
}

/// Null unless the register only reports. Every workgroup is on the first compute unit, in no
/// cluster, and a wave's slot is its number.
HardwareValue reported_value(u32 id, Generation generation) {
  using Field = HardwareField;
  const HardwareValue zero = [](Wave&) { return 0U; };
  const bool is_gfx9 = generation == Generation::gfx9;
  if (id == (is_gfx9 ? Field::old_hardware_id : Field::hardware_id)) {
    return [](Wave& wave) { return wave.index; };
  }
  if (id == (is_gfx9 ? Field::chiplet_id : Field::second_hardware_id)) return zero;
  if (id == Field::ib_sts2 && generation == Generation::gfx1250) return zero;
  if (generation >= Generation::gfx12) {
    if (id == Field::cycles_high) return clock_bits<32, 32>;
    return id == Field::cycles_low ? clock_bits<0, 32> : nullptr;
  }
  // Clang 15 reads the apertures here: the top 16 bits of LDS's, above those of scratch's.
  if (id == Field::memory_bases) {
    return [](Wave&) { return high_word(shared_aperture) | high_word(private_aperture) >> 16; };
  }
  return id == Field::cycles_low && !is_gfx9 ? clock_bits<0, 20> : nullptr;
}

void add_hardware_registers(Table& table) {
  table.add("s_getreg_b32", [](Assembly& assembly) {
    const HardwareField field(assembly);
    if (const HardwareValue value = reported_value(field.id, assembly.isa().generation)) {
      return instruction([field, value, to = assembly.scalar_destination(0)](Wave& wave) {
        wave.sgpr[to] = (value(wave) & field.mask) >> field.offset;
      });
    }
    const unsigned from = field.slot(assembly.isa());
    return instruction([field, from, to = assembly.scalar_destination(0)](Wave& wave) {
      wave.sgpr[to] = (wave.sgpr[from] & field.mask) >> field.offset;
    });
  });
  table.add("s_setreg_b32 s_setreg_imm32_b32", [](Assembly& assembly) {
    const HardwareField field(assembly);
    if (assembly.isa().generation == Generation::gfx1250 && (field.mask & 0xff000) != 0) {
      unsupported("setting register banks through MODE");
    }
    return set_field(field.slot(assembly.isa()), field.offset, field.mask,
                     scalar_source(assembly, 0));
  });
  table.add("s_round_mode",
            [](Assembly& a) { return set_field(slot::mode, 0, 0x0f, scalar_source(a, 0)); });
  table.add("s_denorm_mode",
            [](Assembly& a) { return set_field(slot::mode, 4, 0xf0, scalar_source(a, 0)); });
  table.add("s_memtime s_memrealtime s_get_shader_cycles_u64", read_clock);
  table.add("s_sendmsg_rtn_b32 s_sendmsg_rtn_b64", [](Assembly& assembly) {
    const std::optional<std::string> message = assembly.take("sendmsg");
    const bool is_time = message == "MSG_RTN_GET_REALTIME)";
    if (is_time && assembly.mnemonic().ends_with("64")) return read_clock(assembly);
    if (!is_time && (message != "MSG_RTN_GET_SE_AID_ID)" || assembly.mnemonic().ends_with("64"))) {
      unsupported("this message");
    }
    return instruction([is_time, to = assembly.scalar_destination(0)](Wave& wave) {
      wave.sgpr[to] = is_time ? clock_bits<0, 32>(wave) : 0;
    });
  });

  table.add("s_set_vgpr_msb", [](Assembly& assembly) {
    assembly.set_next_mode({.banks = static_cast<u8>(assembly.immediate16())});
    assembly.ignore_modifiers();
    return nothing();
  });
  table.add("s_set_gpr_idx_on", [](Assembly& assembly) {
    assembly.take("gpr_idx");
    assembly.set_next_mode({.indexed = static_cast<u8>(assembly.immediate16() >> 8)});
    return set_field(slot::m0, 0, 0xff, scalar_source(assembly, 0));
  });
  table.add("s_set_gpr_idx_idx",
            [](Assembly& a) { return set_field(slot::m0, 0, 0xff, scalar_source(a, 0)); });
  table.add("s_set_gpr_idx_off", [](Assembly& assembly) {
    assembly.set_next_mode({});
    return nothing();
  });
}

}  // namespace

void add_control(Table& table) {
  add_branches(table);
  add_synchronization(table);
  add_hardware_registers(table);
}

}  // namespace andesite::detail::sim
