// Global, flat, scratch and buffer instructions.
#include "semantics/addressing.hpp"
#include "semantics/atomics.hpp"
#include "semantics/table.hpp"
#include "semantics/transfer.hpp"

namespace andesite::detail::sim {
namespace {

bool is_buffer(const Assembly& assembly) { return assembly.mnemonic().starts_with("buffer_"); }

void load_from(Wave& wave, const Addressing& addressing, const Format& format, Row* to) {
  Targets targets;
  addressing.locate(wave, targets);
  load(wave, targets.space, targets.whole, targets.addresses, format, to);
  if (targets.whole == wave.exec()) return;
  load_zeros(wave.exec() & ~targets.whole, format, to);
  for (unsigned n = 0; n < targets.partial.size(); ++n) {
    load(wave, targets.space, targets.partial[n], targets.addresses, {4 * (n + 1)}, to);
  }
}

/// A load that lands in LDS, at `lds_address(wave, lane)` plus the instruction's offset.
template <class Landing>
InstructionPtr load_to_lds(const Addressing& addressing, const Format& format,
                           unsigned stored_bytes, Landing lds_address) {
  return instruction([=](Wave& wave) {
    load_from(wave, addressing, format, wave.temporary.data());
    LaneAddresses addresses;
    for_each_lane(wave.exec(), [&](unsigned lane) {
      addresses[lane] = low_word(lds_address(wave, lane) + addressing.offset());
    });
    store(wave, Space::lds, wave.exec(), addresses, {stored_bytes}, wave.temporary.data());
  });
}

/// Lanes land one after the other from M0, in slots of 4 or 16 bytes.
InstructionPtr bind_direct_to_lds(Assembly& assembly, const Format& format) {
  const u32 stride = format.bytes <= 4 ? 4 : 16;
  return load_to_lds(
      Addressing(assembly, 0, 1, format.bytes), format, 4 * format.rows(),
      [stride](const Wave& wave, unsigned lane) { return wave.sgpr[slot::m0] + (lane * stride); });
}

InstructionPtr bind_async_to_lds(Assembly& assembly, const Format& format) {
  return load_to_lds(Addressing(assembly, 1, 2, format.bytes), format, format.bytes,
                     [row = assembly.row(0, Bank::destination)](const Wave& wave, unsigned lane) {
                       return wave.vgpr[row][lane];
                     });
}

InstructionPtr bind_async_from_lds(Assembly& assembly, const Format& format) {
  return instruction([format, addressing = Addressing(assembly, 0, 2, format.bytes),
                      row = assembly.row(1, Bank::source1)](Wave& wave) {
    Targets targets;
    for_each_lane(wave.exec(), [&](unsigned lane) {
      targets.addresses[lane] = low_word(wave.vgpr[row][lane] + addressing.offset());
    });
    load(wave, Space::lds, wave.exec(), targets.addresses, format, wave.temporary.data());
    addressing.locate(wave, targets);
    store(wave, Space::global, wave.exec(), targets.addresses, format, wave.temporary.data());
  });
}

InstructionPtr bind_load(Assembly& assembly, const Format& format) {
  if (assembly.flag("lds")) return bind_direct_to_lds(assembly, format);
  return instruction([format, addressing = Addressing(assembly, 1, 2, format.bytes),
                      to = assembly.row(0, Bank::destination, format.rows())](Wave& wave) {
    load_from(wave, addressing, format, &wave.vgpr[to]);
  });
}

// A buffer instruction names its data first, and the others their address.
InstructionPtr bind_store(Assembly& assembly, const Format& format) {
  const bool buffer = is_buffer(assembly);
  const Addressing addressing(assembly, buffer ? 1 : 0, 2, format.bytes);
  const unsigned from = buffer ? assembly.row(0, Bank::destination, format.rows())
                               : assembly.row(1, Bank::source1, format.rows());
  return instruction([=](Wave& wave) {
    Targets targets;
    addressing.locate(wave, targets);
    store(wave, targets.space, targets.whole, targets.addresses, format, &wave.vgpr[from]);
    for (unsigned n = 0; n < targets.partial.size() && targets.whole != wave.exec(); ++n) {
      store(wave, targets.space, targets.partial[n], targets.addresses, {4 * (n + 1)},
            &wave.vgpr[from]);
    }
  });
}

InstructionPtr bind_atomic(Assembly& assembly, const AtomicOperation& operation) {
  const bool returns = assembly.returns_old_value();
  const unsigned data_rows = operation.rows * (operation.compares ? 2 : 1);
  const bool buffer = is_buffer(assembly);
  const unsigned address = buffer || returns ? 1 : 0;
  const unsigned data = buffer ? assembly.row(0, Bank::destination, data_rows)
                               : assembly.row(address + 1, Bank::source1, data_rows);
  AtomicRows rows{.data = data, .compare = data + operation.rows, .result = {}};
  if (returns) rows.result = buffer ? data : assembly.row(0, Bank::destination, operation.rows);
  const Addressing addressing(assembly, address, buffer ? 2 : address + 2, 4 * operation.rows);
  return instruction([=](Wave& wave) {
    Targets targets;
    addressing.locate(wave, targets);
    apply_atomic(wave, targets.space, targets.whole, targets.addresses, operation, rows);
    if (rows.result) {
      load_zeros(wave.exec() & ~targets.whole, {4 * operation.rows}, &wave.vgpr[*rows.result]);
    }
  });
}

}  // namespace

void add_vector_memory(Table& table) {
  for (const auto& [name, format] : formats()) {
    const auto with_format = [format](InstructionPtr (*bind)(Assembly&, const Format&)) {
      return [=](Assembly& assembly) { return bind(assembly, format); };
    };
    for (const std::string_view kind : {"global", "flat", "scratch", "buffer"}) {
      table.add(concat({kind, "_load_", name}), with_format(bind_load));
      table.add(concat({kind, "_store_", name}), with_format(bind_store));
    }
    table.add(concat({"global_load_lds_", name, " scratch_load_lds_", name}),
              with_format(bind_direct_to_lds));
    if (name[0] != 'b' || format.part != Format::Part::whole) continue;
    // Outside a cluster, its loads are plain ones. A monitor only ends a sleep early.
    table.add(
        concat({"global_load_monitor_", name, " flat_load_monitor_", name, " cluster_load_", name}),
        with_format(bind_load));
    table.add(concat({"global_load_async_to_lds_", name, " cluster_load_async_to_lds_", name}),
              with_format(bind_async_to_lds));
    table.add(concat({"global_store_async_from_lds_", name}), with_format(bind_async_from_lds));
  }
  for (const NamedAtomic& atomic : atomic_operations()) {
    for_each_name(atomic.memory_stems, [&](const std::string& stem) {
      table.add(concat({"global_atomic_", stem, " flat_atomic_", stem, " buffer_atomic_", stem}),
                [operation = atomic.operation](Assembly& a) { return bind_atomic(a, operation); });
    });
  }
}

}  // namespace andesite::detail::sim
