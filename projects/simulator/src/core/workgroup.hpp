// Runs the waves of one workgroup in turn, and keeps its LDS and its barrier.
#pragma once

#include <vector>

#include "core/dispatch.hpp"
#include "core/errors.hpp"
#include "core/monitor.hpp"
#include "core/named_barriers.hpp"
#include "core/shuffler.hpp"

namespace andesite::detail::sim {

/// What a wave did in its turn. A workgroup has the earliest that one of its waves has, apart from
/// those at the barrier.
enum class Progress : u8 {
  finished,
  busy,
  /// It reads memory again and again and writes none, but its registers change. It may be counting
  /// the turns of a wait, and may yet give up.
  polling,
  /// It goes round a loop that only a write from elsewhere can end.
  idle,
};

class Workgroup {
 public:
  /// Without a shuffler, waves take long turns in the order of their numbers.
  Workgroup(const Dispatch& dispatch, std::span<Monitor* const> monitors, Shuffler* shuffler);

  /// Makes this the workgroup with that id. The storage of a finished one is used again.
  void start(Dim3 id);

  /// Runs until the workgroup ends, waits or has had its share of time, which is never more than
  /// `most` instructions. Throws `Fault`.
  Progress run(u64 most);

  /// The report for a workgroup that is idle when nothing else can run. `remark` speaks of the
  /// workgroups that are yet to start, if there are any.
  [[nodiscard]] Fault stuck(const std::string& remark = "") const;
  /// A report that shows where the busiest wave is.
  [[nodiscard]] Fault stopped(const std::string& cause) const;

  [[nodiscard]] u64 instructions() const { return instructions_; }

 private:
  enum class State : u8 { running, at_barrier, at_named_barrier, ended };

  struct Member {
    Wave wave;
    State state = State::running;
    bool signalled = false;       ///< It has arrived at the barrier that is now filling.
    bool barrier_opened = false;  ///< A barrier completed that it has not yet waited for.
    Progress progress = Progress::busy;
    unsigned quiet = 0;  ///< Instructions since it had an effect, or was probed.
    unsigned loop = 0;   ///< The instructions of its loop, while it waits.
  };

  Progress take_turns_in_order();
  void take_shuffled_turns();
  [[nodiscard]] bool has_ended() const;
  Progress take_turn(Member& member);
  Progress probe(Member& member, unsigned steps);
  void execute(Member& member, unsigned budget);
  template <bool Watched>
  void execute(Member& member, unsigned budget);
  void handle(Member& member, Event event);
  void update_barrier();
  void update_named_barriers();
  [[nodiscard]] Fault report(const Wave& wave, const Trap& trap) const;

  const Dispatch* dispatch_;
  Program* program_;
  Shuffler* shuffler_;
  unsigned pace_ = 0;  ///< A shuffled turn has at most 2^pace_ instructions.
  Dim3 id_;
  std::vector<u32> lds_;
  std::vector<Watcher*> watchers_;
  MemoryPort memory_;
  NamedBarriers named_barriers_;
  std::vector<Member> members_;
  u64 instructions_ = 0;
  u64 stop_at_ = 0;  ///< The value of `instructions_` that this share must not pass.
};

}  // namespace andesite::detail::sim
