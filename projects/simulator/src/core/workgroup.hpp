// Runs the waves of one workgroup in turn, and keeps its LDS and its barrier.
#pragma once

#include <vector>

#include "core/dispatch.hpp"
#include "core/errors.hpp"

namespace andesite::detail::sim {

enum class Progress : u8 {
  finished,
  busy,
  /// Every wave waits at the barrier, or goes round a loop that only another workgroup can end.
  idle,
};

class Workgroup {
 public:
  Workgroup(const Dispatch& dispatch, AccessObserver* observer);

  /// Makes this the workgroup with that id. The storage of a finished one is used again.
  void start(Dim3 id);

  /// Runs until the workgroup ends or has had its share of time. Throws `Fault`.
  Progress run();

  /// The report for a workgroup that is idle when nothing else can run.
  [[nodiscard]] Fault stuck() const;

  [[nodiscard]] u64 instructions() const { return instructions_; }

 private:
  enum class State : u8 { running, at_barrier, ended };

  struct Member {
    Wave wave;
    State state = State::running;
    bool signalled = false;       ///< It has arrived at the barrier that is now filling.
    bool barrier_opened = false;  ///< A barrier completed that it has not yet waited for.
  };

  /// Returns whether the wave did anything but spin.
  bool take_turn(Member& member);
  bool is_spinning(Member& member);
  void execute(Member& member, unsigned budget);
  void handle(Member& member, Event event);
  void update_barrier();
  [[nodiscard]] Fault report(const Wave& wave, const Trap& trap) const;

  const Dispatch* dispatch_;
  Program* program_;
  Dim3 id_;
  std::vector<u32> lds_;
  MemoryPort memory_;
  std::vector<Member> members_;
  u64 instructions_ = 0;
};

}  // namespace andesite::detail::sim
