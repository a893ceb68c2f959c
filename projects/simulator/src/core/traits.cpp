#include "core/traits.hpp"

#include <algorithm>

#include "core/assembly.hpp"

namespace andesite::detail::sim {
namespace {

using Words = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view name, Words prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

bool contains_any(std::string_view name, Words parts) {
  return std::ranges::any_of(parts, [&](auto part) { return name.find(part) != name.npos; });
}

Unit unit_of(std::string_view name) {
  if (starts_with_any(
          name, {"s_waitcnt_depctr", "s_wait_alu",   "s_nop",        "v_nop",     "ds_nop",
                 "s_clause",         "s_delay_alu",  "s_setprio",    "s_sleep",   "s_wakeup",
                 "s_endpgm",         "s_trap",       "s_sendmsg",    "s_dcache",  "v_pipeflush",
                 "s_monitor_sleep",  "s_wait_event", "s_ttracedata", "s_incperf", "s_decperf"}) ||
      contains_any(name, {"prefetch", "_inv", "_wb"})) {
    return Unit::other;
  }
  if (name.starts_with("s_wait")) return Unit::wait;
  if (name.starts_with("s_barrier")) return Unit::barrier;
  if (starts_with_any(name, {"s_branch", "s_cbranch", "s_call", "s_setpc", "s_set_pc", "s_swappc",
                             "s_swap_pc", "s_add_pc"})) {
    return Unit::branch;
  }
  if (starts_with_any(name, {"s_load", "s_buffer_load", "s_memtime", "s_memrealtime"})) {
    return Unit::scalar_memory;
  }
  if (name.starts_with("s_")) return Unit::scalar_alu;
  if (starts_with_any(name, {"v_mfma", "v_smfmac", "v_wmma", "v_swmmac"})) return Unit::matrix;
  if (name.starts_with("v_")) return Unit::vector_alu;
  return name.starts_with("ds_") ? Unit::lds : Unit::vector_memory;
}

WaitLimits limits_of(const Assembly& assembly) {
  const std::string& name = assembly.mnemonic();
  const Generation generation = assembly.isa().generation;
  const auto field = [&](unsigned first, unsigned bits) {
    return static_cast<u8>(assembly.immediate16() >> first & low_bits(bits));
  };
  WaitLimits limits = Traits{}.limits;
  auto& [vector, vector_store, lds, scalar, asynchronous, tensor] = limits;
  if (name == "s_waitcnt" && generation >= Generation::gfx11) {
    vector = field(10, 6);
    lds = scalar = field(4, 6);
  } else if (name == "s_waitcnt") {
    vector = static_cast<u8>(field(0, 4) | field(14, 2) << 4);
    lds = scalar = field(8, generation == Generation::gfx9 ? 4 : 6);
  } else if (name == "s_wait_idle") {
    limits.fill(0);
  } else {
    // Of two counters in one instruction, that of LDS has the low byte.
    const u8 limit = field(name.ends_with("cnt_dscnt") ? 8 : 0, 6);
    if (contains_any(name, {"_vmcnt", "_loadcnt"})) vector = limit;
    if (contains_any(name, {"_vscnt", "_storecnt"})) vector_store = limit;
    if (contains_any(name, {"_lgkmcnt", "_dscnt"})) lds = field(0, 6);
    if (contains_any(name, {"_lgkmcnt", "_kmcnt"})) scalar = limit;
    if (name.ends_with("_asynccnt")) asynchronous = limit;
    if (name.ends_with("_tensorcnt")) tensor = limit;
  }
  return limits;
}

/// For the generations that write a scope on the instruction.
bool names_device_scope(const Assembly& assembly) {
  const std::optional<std::string> scope = assembly.written("scope");
  return assembly.written("sc1") || scope == "SCOPE_DEV" || scope == "SCOPE_SYS";
}

// These are the encodings that LLVM's memory model gives to atomics and fences of agent scope.
bool has_device_scope(const Assembly& assembly) {
  const Isa& isa = assembly.isa();
  const std::string& name = assembly.mnemonic();
  if (contains_any(name, {"_atomic_"}) && isa.generation < Generation::gfx12) return true;
  if (name.starts_with("s_") && assembly.written("glc") && isa.scoped_accesses) return true;
  if (isa.scoped_accesses) return names_device_scope(assembly);
  if (contains_any(name, {"_store_"})) return true;
  return assembly.written("glc") &&
         (isa.generation != Generation::gfx10 || assembly.written("dlc"));
}

Ordering ordering_of(const Assembly& assembly) {
  const std::string& name = assembly.mnemonic();
  if (name == "s_barrier") return Ordering::barrier;
  if (const bool waits = name == "s_barrier_wait"; waits || name.starts_with("s_barrier_signal")) {
    const BarrierKind kind = barrier_kind(assembly);
    if (kind == BarrierKind::workgroup)
      return waits ? Ordering::barrier_wait : Ordering::barrier_signal;
    if (kind != BarrierKind::named) return Ordering::none;
    return waits ? Ordering::named_barrier_wait : Ordering::named_barrier_signal;
  }
  if (name == "s_endpgm") return Ordering::end;
  if (starts_with_any(name, {"buffer_wbinvl1", "buffer_gl1_inv"})) return Ordering::invalidate;
  if (name == "s_dcache_inv") return Ordering::invalidate_scalar;
  if (!names_device_scope(assembly)) return Ordering::none;
  if (name == "buffer_inv" || name == "global_inv") return Ordering::invalidate;
  return name == "buffer_wbl2" || name == "global_wb" ? Ordering::write_back : Ordering::none;
}

bool has_result(const Assembly& assembly, Unit unit) {
  const std::string& name = assembly.mnemonic();
  if (unit == Unit::lds) {
    return contains_any(name, {"read", "load", "rtn", "permute", "swizzle", "append", "consume"});
  }
  if (unit != Unit::vector_memory) {
    return unit == Unit::scalar_memory || name.starts_with("s_sendmsg_rtn");
  }
  if (contains_any(name, {"_atomic_"})) return assembly.returns_old_value();
  return contains_any(name, {"_load_"}) && !contains_any(name, {"_lds"}) &&
         !assembly.written("lds");
}

std::optional<Queue> queue_of(const Assembly& assembly, Unit unit) {
  const std::string& name = assembly.mnemonic();
  const Queue stores =
      assembly.isa().generation == Generation::gfx9 ? Queue::vector : Queue::vector_store;
  if (unit == Unit::lds) return Queue::lds;
  if (name.starts_with("s_")) {
    return has_result(assembly, unit) ? std::optional(Queue::scalar) : std::nullopt;
  }
  if (name == "global_inv") return Queue::vector;
  if (starts_with_any(name, {"buffer_wbl2", "global_wb"})) return stores;
  if (unit != Unit::vector_memory) return std::nullopt;
  if (name.starts_with("tensor_")) return Queue::tensor;
  if (contains_any(name, {"_async_"})) return Queue::asynchronous;
  return contains_any(name, {"_load_"}) || has_result(assembly, unit) ? Queue::vector : stores;
}

/// A memory instruction's name says which half of its data register it moves.
Operand::Half data_half(const Assembly& assembly, unsigned position) {
  const std::string& name = assembly.mnemonic();
  if (contains_any(name, {"_lds"})) return Operand::Half::both;
  const bool stores = contains_any(name, {"_store_", "_write_"});
  if (position != (stores && !name.starts_with("buffer_") ? 1 : 0)) return Operand::Half::both;
  if (contains_any(name, {"_d16_hi"})) return Operand::Half::high;
  const bool is_narrow = stores && contains_any(name, {"_b8", "_b16", "_byte", "_short"});
  return is_narrow || contains_any(name, {"_d16"}) ? Operand::Half::low : Operand::Half::both;
}

RegisterRange range_of(const Assembly& assembly, unsigned position) {
  const Operand& operand = assembly.operand(position);
  if (operand.kind == Operand::Kind::scalar && operand.index < slot::shared_base) {
    return {2 * operand.index, 2 * operand.count};
  }
  const std::optional<unsigned> row = assembly.bound_row(position);
  if (!row) return {};
  const unsigned first = RegisterRange::first_vector + (2 * *row);
  const Operand::Half half =
      assembly.mnemonic().starts_with("v_") ? operand.half : data_half(assembly, position);
  if (half == Operand::Half::both) return {first, 2 * operand.count};
  return {first + static_cast<unsigned>(half == Operand::Half::high), 1};
}

bool is_vector(const RegisterRange& range) { return range.first >= RegisterRange::first_vector; }

Flow flow_of(const Assembly& assembly, Unit unit) {
  const std::string& name = assembly.mnemonic();
  const bool is_alu = name.starts_with("v_");
  const bool writes_first = is_alu ? !name.starts_with("v_cmp") : has_result(assembly, unit);
  Flow flow;
  if (writes_first && is_vector(range_of(assembly, 0))) flow.to = range_of(assembly, 0);
  for (unsigned position = writes_first ? 1 : 0; position < assembly.operand_count(); ++position) {
    flow.from.push_back(range_of(assembly, position));
  }
  if (contains_any(name, {"mac_", "dot2c", "dot2acc", "dot4c", "dot8c", "_swap_b"})) {
    flow.from.push_back(flow.to);
  }
  const bool names_mask = assembly.operand_count() > 3;
  if (contains_any(name, {"_cndmask"}) && !(names_mask && assembly.operand(3).is_constant())) {
    flow.selector = names_mask ? assembly.scalar(3) : slot::vcc;
    flow.from.resize(2);
  }
  flow.computes =
      is_alu && !contains_any(name, {"_mov", "_cndmask", "lane", "_accvgpr", "_swap", "_perm"});
  flow.leaves_lane = !is_alu || unit == Unit::matrix || flow.to.count == 0 ||
                     contains_any(name, {"lane", "_swap", "_movrel"}) ||
                     assembly.written("row_mask") || assembly.written("dpp8");
  flow.shuffles =
      is_alu ? flow.leaves_lane && !flow.computes : contains_any(name, {"permute", "swizzle"});
  return flow;
}

}  // namespace

BarrierKind barrier_kind(const Assembly& assembly) {
  const auto number = static_cast<i16>(assembly.operand(0).integer);
  if (number == -1) return BarrierKind::workgroup;
  if (number == -3) return BarrierKind::cluster;
  return number >= 0 ? BarrierKind::named : BarrierKind::other;
}

void add_operands(Traits& traits, const Assembly& assembly) {
  for (unsigned position = 0; position < assembly.operand_count(); ++position) {
    const RegisterRange range = range_of(assembly, position);
    if (range.count == 0) continue;
    if (position == 0 && has_result(assembly, traits.unit)) {
      traits.result = range;
    } else {
      traits.operands.push_back(range);
    }
  }
  if (is_vector(traits.result) || std::ranges::any_of(traits.operands, is_vector)) {
    traits.flows.push_back(flow_of(assembly, traits.unit));
  }
}

Traits traits_of(const Assembly& assembly) {
  Traits traits;
  traits.mnemonic = assembly.mnemonic();
  traits.unit = unit_of(traits.mnemonic);
  traits.ordering = ordering_of(assembly);
  const bool is_global = traits.unit == Unit::vector_memory || traits.unit == Unit::scalar_memory;
  traits.device_scope =
      (is_global && has_device_scope(assembly)) || traits.mnemonic == "ds_gws_barrier";
  traits.queue = queue_of(assembly, traits.unit);
  traits.is_flat = traits.unit == Unit::vector_memory && traits.mnemonic.starts_with("flat_");
  if (traits.unit == Unit::wait) traits.limits = limits_of(assembly);
  add_operands(traits, assembly);
  return traits;
}

}  // namespace andesite::detail::sim
