// Finds global memory that two workgroups of a launch share without device-scope ordering.
#pragma once

#include "checks/global_history.hpp"
#include "checks/handover.hpp"
#include "core/dispatch.hpp"
#include "core/errors.hpp"

namespace andesite::detail::sim::checks {

/// Follows one workgroup at a time.
class GlobalCheck {
 public:
  GlobalCheck(const Dispatch& dispatch, GlobalHistory& history, Excuses& excuses)
      : dispatch_(&dispatch), history_(&history), excuses_(&excuses) {}

  void reset(Dim3 workgroup);

  /// Throws `Trap`.
  void access(const Wave& wave, const Counters& counters, const Access& access,
              const LaneAddresses& addresses);

  /// Call it before each instruction. Another thread may write a flag between the check of a load
  /// and the load itself, so what the load has learnt is looked up only afterwards.
  void finish_load() {
    if (load_) observe();
  }

  [[nodiscard]] Handover& handover() { return handover_; }

 private:
  using Stamp = GlobalHistory::Stamp;

  enum class Lack : u8 { nothing, order, release, acquire, scalar_acquire };

  struct Load {
    unsigned wave;
    Access access;
    LaneAddresses addresses;
  };

  template <class Visit>
  void for_each_cell(const Access& access, const LaneAddresses& addresses, Visit visit);
  GlobalHistory::Page& page_of(u64 address);
  void observe();
  Lack lack_between(const Stamp& before, const Node* proof, const Stamp& now, Unit unit);
  [[nodiscard]] Trap report(Lack lack, const Stamp& before, const Access& access,
                            const LaneAddresses& addresses, u64 address) const;

  const Dispatch* dispatch_;
  GlobalHistory* history_;
  Excuses* excuses_;
  u32 workgroup_ = 0;
  Handover handover_;
  std::optional<Load> load_;
  /// The accesses that some cell points to.
  std::deque<GlobalHistory::Event> firsts_;
  /// Spares most accesses the history's lock.
  std::array<std::pair<u64, GlobalHistory::Block*>, 509> recent_{};
};

}  // namespace andesite::detail::sim::checks
