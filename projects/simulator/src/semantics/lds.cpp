// Loads, stores and atomics in LDS.
#include "semantics/addressing.hpp"
#include "semantics/atomics.hpp"
#include "semantics/table.hpp"
#include "semantics/transfer.hpp"

namespace andesite::detail::sim {
namespace {

InstructionPtr bind_load(Assembly& assembly, const Format& format) {
  return wide_instruction([format, address = LdsAddress(assembly, 1),
                           to = assembly.row(0, Bank::destination, format.rows())](Wave& wave) {
    LaneAddresses addresses = address.locate(wave);
    load(wave, Space::lds, wave.exec(), addresses, format, &wave.vgpr[to]);
  });
}

InstructionPtr bind_store(Assembly& assembly, const Format& format) {
  return wide_instruction([format, address = LdsAddress(assembly, 0),
                           from = assembly.row(1, Bank::source1, format.rows())](Wave& wave) {
    LaneAddresses addresses = address.locate(wave);
    store(wave, Space::lds, wave.exec(), addresses, format, &wave.vgpr[from]);
  });
}

/// Two elements, at offsets that count `stride` elements.
InstructionPtr bind_load_pair(Assembly& assembly, const Format& format, u32 stride) {
  const LdsAddress first(assembly, 1, "offset0", stride * format.bytes);
  const LdsAddress second(assembly, 1, "offset1", stride * format.bytes);
  return instruction([=, to = assembly.row(0, Bank::destination, 2 * format.rows())](Wave& wave) {
    std::array addresses = {first.locate(wave), second.locate(wave)};
    load(wave, Space::lds, wave.exec(), addresses[0], format, &wave.vgpr[to]);
    load(wave, Space::lds, wave.exec(), addresses[1], format, &wave.vgpr[to + format.rows()]);
  });
}

InstructionPtr bind_store_pair(Assembly& assembly, const Format& format, u32 stride) {
  const LdsAddress first(assembly, 0, "offset0", stride * format.bytes);
  const LdsAddress second(assembly, 0, "offset1", stride * format.bytes);
  const std::array from = {assembly.row(1, Bank::source1, format.rows()),
                           assembly.row(2, Bank::source2, format.rows())};
  return instruction([=](Wave& wave) {
    std::array addresses = {first.locate(wave), second.locate(wave)};
    store(wave, Space::lds, wave.exec(), addresses[0], format, &wave.vgpr[from[0]]);
    store(wave, Space::lds, wave.exec(), addresses[1], format, &wave.vgpr[from[1]]);
  });
}

InstructionPtr bind_atomic(Assembly& assembly, const AtomicOperation& operation, bool returns) {
  const unsigned first = returns ? 1 : 0;
  AtomicRows rows{.data = assembly.row(first + 1, Bank::source1, operation.rows), .result = {}};
  if (returns) rows.result = assembly.row(0, Bank::destination, operation.rows);
  if (operation.compares) {
    rows.compare = assembly.row(first + 2, Bank::source2, operation.rows);
    // Before gfx11 the value to compare with comes first.
    if (assembly.isa().generation < Generation::gfx11) std::swap(rows.data, rows.compare);
  }
  return instruction([=, address = LdsAddress(assembly, first)](Wave& wave) {
    LaneAddresses addresses = address.locate(wave);
    apply_atomic(wave, Space::lds, wave.exec(), addresses, operation, rows);
  });
}

/// Moves a counter at M0 by the number of active lanes, which all get its old value.
Binder count_lanes(bool appends) {
  return [=](Assembly& assembly) {
    const auto offset = static_cast<u32>(assembly.number("offset").value_or(0));
    return instruction([=, to = assembly.row(0, Bank::destination)](Wave& wave) {
      if (wave.exec() == 0) return;
      const unsigned lane = wave.first_active_lane();
      LaneAddresses addresses;
      addresses[lane] = wave.sgpr[slot::m0] + offset;
      wave.memory->resolve(wave, {Space::lds, AccessKind::atomic, 4, u64{1} << lane}, addresses);
      u32& counter = *host_pointer<u32>(addresses[lane]);
      const auto count = static_cast<u32>(std::popcount(wave.exec()));
      const u32 old = std::exchange(counter, appends ? counter + count : counter - count);
      ++wave.effects;
      for_each_lane(wave.exec(), [&](unsigned active) { wave.vgpr[to][active] = old; });
    });
  };
}

void add_pairs(Table& table, std::string_view type, const Format& format) {
  for (const u32 stride : {1U, 64U}) {
    const std::string old_tail = concat({stride == 1 ? "2_" : "2st64_", type});
    const std::string new_tail = concat({stride == 1 ? "_2addr_" : "_2addr_stride64_", type});
    table.add(concat({"ds_read", old_tail, " ds_load", new_tail}),
              [=](Assembly& assembly) { return bind_load_pair(assembly, format, stride); });
    table.add(concat({"ds_write", old_tail, " ds_store", new_tail}),
              [=](Assembly& assembly) { return bind_store_pair(assembly, format, stride); });
  }
}

}  // namespace

void add_lds(Table& table) {
  for (const NamedFormat& named : formats()) {
    const Format format = named.format;
    table.add(concat({"ds_read_", named.name, " ds_load_", named.name}),
              [format](Assembly& assembly) { return bind_load(assembly, format); });
    table.add(concat({"ds_write_", named.name, " ds_store_", named.name}),
              [format](Assembly& assembly) { return bind_store(assembly, format); });
  }
  add_pairs(table, "b32", {4});
  add_pairs(table, "b64", {8});
  table.add("ds_append", count_lanes(true));
  table.add("ds_consume", count_lanes(false));
  for (const NamedAtomic& atomic : atomic_operations()) {
    for_each_name(atomic.lds_stems, [&, operation = atomic.operation](const std::string& stem) {
      const std::string returning = std::string(stem).insert(stem.rfind('_'), "_rtn");
      table.add("ds_" + stem, [=](Assembly& a) { return bind_atomic(a, operation, false); });
      table.add("ds_" + returning, [=](Assembly& a) { return bind_atomic(a, operation, true); });
    });
  }
}

}  // namespace andesite::detail::sim
