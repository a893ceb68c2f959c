// The barrier of a workgroup, whole or split, and gfx1250's named barriers.
#include "core/named_barriers.hpp"
#include "semantics/operands.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

InstructionPtr raising(Event event) {
  return instruction([event](Wave& wave) { wave.event = event; });
}

/// Calls `change(wave, request)`, and lets the workgroup look for waves that can go on.
template <class Change>
InstructionPtr changing_barriers(ScalarSource request, Change change) {
  return instruction([=](Wave& wave) {
    change(wave, request.read32(wave));
    wave.event = Event::named_barrier_change;
  });
}

Binder split_barrier(Event event) {
  return [event](Assembly& assembly) {
    const BarrierKind kind = barrier_kind(assembly);
    if (kind == BarrierKind::workgroup) return raising(event);
    if (event == Event::barrier_signal_first) unsupported("asking who is first at this barrier");
    // No workgroup is in a cluster, whose barrier then does nothing.
    if (kind == BarrierKind::cluster) return instruction([](Wave&) {});
    // A wave waits for the barrier that it has joined, whichever the instruction names.
    if (kind == BarrierKind::named && event == Event::barrier_wait) {
      return raising(Event::named_barrier_wait);
    }
    if (assembly.operand(0).is_constant()) unsupported("this barrier");
    return changing_barriers({slot::m0}, [](Wave& wave, u32 m0) { wave.barriers->signal(m0); });
  };
}

}  // namespace

void add_barriers(Table& table) {
  table.add("s_barrier", [](Assembly&) { return raising(Event::barrier); });
  table.add("s_barrier_signal", split_barrier(Event::barrier_signal));
  table.add("s_barrier_signal_isfirst", split_barrier(Event::barrier_signal_first));
  table.add("s_barrier_wait", split_barrier(Event::barrier_wait));
  table.add("s_barrier_init", [](Assembly& assembly) {
    // The count is in M0, even where the number is a constant.
    return changing_barriers(scalar_source(assembly, 0), [](Wave& wave, u32 request) {
      wave.barriers->initialize((wave.sgpr[slot::m0] & 0xffff'0000) | (request & 0xffff));
    });
  });
  table.add("s_barrier_join", [](Assembly& assembly) {
    return changing_barriers(scalar_source(assembly, 0), [](Wave& wave, u32 request) {
      wave.barriers->join(wave.index, request);
    });
  });
  table.add("s_barrier_leave", [](Assembly&) {
    return changing_barriers({}, [](Wave& wave, u32 /*request*/) {
      wave.sgpr[slot::scc] = wave.barriers->leave(wave.index) ? 1 : 0;
    });
  });
}

}  // namespace andesite::detail::sim
