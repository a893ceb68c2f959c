// The barrier of a cooperative launch, on the processors that have hardware for it.
#include <atomic>

#include "core/errors.hpp"
#include "core/memory_port.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

/// The count of all arrivals is in memory, so that checks see what the barrier orders.
std::atomic_ref<u32> arrivals(Wave& wave, AccessKind kind) {
  LaneAddresses addresses;
  addresses[0] = wave.read64(slot::grid_barrier);
  if (addresses[0] == 0) throw Trap("a grid barrier needs a cooperative launch");
  wave.memory->resolve(wave, {Space::global, kind, sizeof(u32), 1}, addresses);
  return std::atomic_ref(*host_pointer<u32>(addresses[0]));
}

// It branches to itself while it waits, so that the wave is seen to loop. Its operand is one less
// than the number of waves that take part.
InstructionPtr grid_barrier(Assembly& assembly) {
  constexpr u64 own_bytes = 8;
  assembly.flag("gds");
  if (assembly.number("offset").value_or(0) != 0) unsupported("a second grid barrier");
  InstructionPtr result = instruction([row = assembly.row(0, Bank::source0)](Wave& wave) {
    u32& awaited = wave.sgpr[slot::grid_awaited];
    if (awaited == 0) {
      if (wave.exec() == 0) return;
      const u64 members = u64{wave.vgpr[row][wave.first_active_lane()]} + 1;
      awaited = low_word(round_up(arrivals(wave, AccessKind::atomic).fetch_add(1) + 1, members));
      ++wave.effects;
    } else if (arrivals(wave, AccessKind::load).load() >= awaited) {
      awaited = 0;
      return;
    }
    wave.event = Event::branch;
  });
  result->target_address = assembly.next_address() - own_bytes;
  return result;
}

}  // namespace

void add_grid_barrier(Table& table) { table.add("ds_gws_barrier", grid_barrier); }

}  // namespace andesite::detail::sim
