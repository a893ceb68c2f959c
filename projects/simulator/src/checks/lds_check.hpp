// Finds accesses to one workgroup's LDS that nothing orders, and reads of what nothing wrote.
#pragma once

#include <unordered_map>

#include "checks/counters.hpp"
#include "checks/shadow.hpp"
#include "checks/unwritten.hpp"
#include "core/dispatch.hpp"

namespace andesite::detail::sim::checks {

/// An access is ordered before another wave's if its own wave waited for it, and then both went
/// through a barrier, or it wrote a flag that the other polled. Within a wave, only a load that
/// lands in LDS needs a wait.
class LdsCheck {
 public:
  LdsCheck(const Dispatch& dispatch, Excuses& excuses);

  void reset();

  /// A wave can be at most one barrier ahead, so a `turn` of 0 or 1 tells two barriers apart. Named
  /// barriers have the higher turns. A wave that ends has `drained` its queues.
  void arrive(unsigned wave, const Counters& counters, unsigned turn, bool drained);
  void leave(unsigned wave, unsigned turn);

  /// These throw `Trap`.
  void access(const Wave& wave, const Counters& counters, const Access& access,
              const LaneAddresses& addresses);
  void step(const Wave& wave, const Traits& traits) {
    moved_halves_ = 0;
    members_[wave.index].unwritten.step(wave, traits);
  }

 private:
  /// The queues in which something can touch LDS.
  static constexpr std::array queues = {Queue::lds, Queue::vector, Queue::asynchronous,
                                        Queue::tensor};
  static constexpr unsigned sources_per_wave = 4;

  struct Stamp {
    u32 ticket = 0;      ///< Zero where there has been no access.
    u32 source : 8 = 0;  ///< A wave, and one of its `queues`.
    u32 is_atomic : 1 = 0;
    u32 is_polled : 1 = 0;  ///< A write that a poll has met, which makes it a flag.
    u32 is_void : 1 = 0;    ///< A store of what came from unwritten LDS.
    u32 instruction : 21 = 0;

    [[nodiscard]] unsigned wave() const { return source / sources_per_wave; }
    [[nodiscard]] unsigned party() const { return (2 * wave()) + is_atomic; }
  };

  struct Cell {
    LastTwo<Stamp> writes;
    LastTwo<Stamp> reads;

    [[nodiscard]] bool is_written() const {
      return writes.last.ticket != 0 && !writes.last.is_void;
    }
  };

  struct Page {
    ShadowPage<Cell> cells;
    bool is_used = false;
  };

  /// The last ticket of each source that is known to have completed, and to have been issued.
  struct Clock {
    std::vector<u32> completed;
    std::vector<u32> issued;

    void raise(const Clock& other);
    /// Enters how far a wave itself has come.
    void set(unsigned wave, const Counters& counters, bool drained);
  };

  enum class Role : u8 { unknown, plain, first_guess, poll };

  struct Member {
    Clock clock;
    Unwritten unwritten;
    bool has_polled = false;  ///< Since its last barrier.
  };

  template <class Visit>
  void for_each_cell(const Access& access, const LaneAddresses& addresses, Visit visit);
  Clock& barrier_of(unsigned turn);
  Role role_of(const Instruction& instruction, const Access& access);
  /// These two return whether all that the access meets had been written.
  bool check(const Wave& wave, const Counters& counters, const Access& access,
             const LaneAddresses& addresses, bool is_atomic);
  bool poll(unsigned wave, const Access& access, const LaneAddresses& addresses);
  void release(unsigned wave, const Counters& counters, const Access& access,
               const LaneAddresses& addresses);
  void mark_void(unsigned wave, const Access& access, const LaneAddresses& addresses);
  void mark_unwritten(const Wave& wave, const Access& access, const LaneAddresses& addresses);
  void refuse_atomic(const Wave& wave, const Access& access, const LaneAddresses& addresses,
                     u64 address) const;
  void refuse(const Wave& wave, const Access& access, const LaneAddresses& addresses, u64 address,
              const Stamp& stamp, AccessKind kind) const;

  Program* program_;
  Excuses* excuses_;
  std::vector<Page> pages_;
  std::vector<Member> members_;
  std::vector<Clock> barriers_;  ///< By turn.
  /// By address, what the writers of a possible flag could vouch for.
  std::unordered_map<u64, Clock> flags_;
  std::vector<Role> roles_;  ///< By the number of the instruction.
  /// How much of its data the instruction has moved, since it may have two addresses.
  unsigned moved_halves_ = 0;
};

}  // namespace andesite::detail::sim::checks
