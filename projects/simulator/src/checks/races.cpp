#include "checks/races.hpp"

#include "checks/global_check.hpp"
#include "checks/lds_check.hpp"
#include "core/named_barriers.hpp"

namespace andesite::detail::sim {
namespace {

using namespace checks;

class RaceWatcher final : public Watcher {
 public:
  RaceWatcher(const Dispatch& dispatch, GlobalHistory& history, Excuses& excuses)
      : members_(dispatch.waves_per_workgroup(), Member{Counters(dispatch.program(), excuses)}),
        lds_(dispatch, excuses),
        global_(dispatch, history, excuses),
        host_calls_(dispatch.services().host_calls),
        is_alone_(dispatch.shape().grid.volume() == 1) {}

  void start(Dim3 workgroup) override {
    for (Member& member : members_) {
      member.counters.reset();
      member.signals = member.waits = 0;
      member.is_leaving = false;
    }
    lds_.reset();
    global_.reset(workgroup);
  }

  void before(const Wave& wave, const Instruction& instruction) override {
    Member& member = members_[wave.index];
    global_.finish_load();
    if (member.is_leaving) [[unlikely]] {
      leave_barrier(wave);
    }
    member.counters.step(instruction);
    lds_.step(wave, *instruction.traits);
    if (instruction.traits->ordering != Ordering::none) [[unlikely]] {
      order(wave, *instruction.traits);
    }
  }

  void access(const Wave& wave, const Access& access, const LaneAddresses& addresses) override {
    Counters& counters = members_[wave.index].counters;
    if (wave.pc->traits->is_flat) counters.route_flat(*wave.pc, access.space);
    if (access.space == Space::lds) lds_.access(wave, counters, access, addresses);
    // Host calls share their packets by a protocol of the runtime's, and order nothing for a
    // kernel.
    if (access.space == Space::global && !is_alone_ &&
        !host_calls_.contains(addresses[std::countr_zero(access.lanes)], 1)) {
      global_.access(wave, counters, access, addresses);
    }
  }

 private:
  struct Member {
    Counters counters;
    unsigned signals = 0;
    unsigned waits = 0;
    /// It waits at a barrier, so its next instruction comes after that has opened.
    bool is_leaving = false;
    bool is_at_named_barrier = false;
  };

  void order(const Wave& state, const Traits& traits) {
    const unsigned wave = state.index;
    Member& member = members_[wave];
    Handover& handover = global_.handover();
    const Ordering ordering = traits.ordering;
    if (ordering == Ordering::write_back) {
      handover.write_back(wave, member.counters, *traits.queue);
    } else if (ordering == Ordering::invalidate) {
      handover.invalidate(wave, Handover::Grade::acquired);
    } else if (ordering == Ordering::invalidate_scalar) {
      handover.invalidate(wave, Handover::Grade::acquired_by_scalar);
    } else if (ordering != Ordering::barrier_wait && ordering != Ordering::named_barrier_wait) {
      // A wave that ends counts as having reached the next barrier.
      const unsigned turn = ordering == Ordering::named_barrier_signal
                                ? state.barriers->filling_turn(state.sgpr[slot::m0])
                                : member.signals++ % 2;
      lds_.arrive(wave, member.counters, turn, ordering == Ordering::end);
      handover.arrive(wave, member.counters, turn);
    }
    member.is_at_named_barrier = ordering == Ordering::named_barrier_wait;
    member.is_leaving = ordering == Ordering::barrier || ordering == Ordering::barrier_wait ||
                        member.is_at_named_barrier;
  }

  void leave_barrier(const Wave& wave) {
    Member& member = members_[wave.index];
    member.is_leaving = false;
    const unsigned turn =
        member.is_at_named_barrier ? wave.barriers->opened_turn(wave.index) : member.waits++ % 2;
    if (member.is_at_named_barrier && turn == 0) return;  // It had joined none.
    lds_.leave(wave.index, turn);
    global_.handover().leave(wave.index, turn);
  }

  std::vector<Member> members_;
  LdsCheck lds_;
  GlobalCheck global_;
  Region host_calls_;
  bool is_alone_;
};

class RaceMonitor final : public Monitor {
 public:
  RaceMonitor(const Dispatch& dispatch, std::span<const KnownRace> known)
      : dispatch_(&dispatch), excuses_(dispatch.program(), known) {}

  Watcher& add_watcher() override { return watchers_.emplace_back(*dispatch_, history_, excuses_); }

 private:
  const Dispatch* dispatch_;
  GlobalHistory history_;
  Excuses excuses_;
  std::deque<RaceWatcher> watchers_;
};

}  // namespace

std::unique_ptr<Monitor> race_monitor(const Dispatch& dispatch, std::span<const KnownRace> known) {
  return std::make_unique<RaceMonitor>(dispatch, known);
}

}  // namespace andesite::detail::sim
