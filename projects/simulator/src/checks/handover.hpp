// The fences and barriers of one workgroup: what its waves can hand to other workgroups, and what
// they have taken over from them.
#pragma once

#include "checks/causality.hpp"
#include "checks/counters.hpp"

namespace andesite::detail::sim::checks {

class Handover {
 public:
  /// Releases that a wave has read, and those after which it has also invalidated its vector
  /// caches, or its scalar cache.
  enum class Grade : u8 { observed, acquired, acquired_by_scalar };
  static constexpr unsigned grade_count = 3;

  void reset(u32 workgroup, unsigned waves);

  /// Counts a global access, and returns its time. A store is done once `counters` say so.
  u32 tick(unsigned wave, const Counters& counters, std::optional<Queue> store_queue);
  void write_back(unsigned wave, const Counters& counters, Queue queue);
  void invalidate(unsigned wave, Grade grade);
  void arrive(unsigned wave, const Counters& counters, unsigned turn);
  void leave(unsigned wave, unsigned turn);

  [[nodiscard]] const Release* release(unsigned wave, const Counters& counters);
  void observe(unsigned wave, const Node* releases);

  /// See `Search::covers`.
  bool knows(unsigned wave, Grade grade, u32 other_workgroup, unsigned other_wave,
             u32 Advance::* stage, u32 time, const Node* proof);

  [[nodiscard]] Nodes& nodes() { return nodes_; }

 private:
  struct InFlight {
    Queue queue;
    u32 ticket;
    u32 time;
  };

  struct WriteBack {
    Queue queue;
    u32 ticket;
    std::vector<Advance> covered;
  };

  /// One grade of a wave's knowledge.
  struct Knowledge {
    const Node* set = nullptr;
    const Node* shared = nullptr;  ///< What `set` was at the last barrier.
    std::optional<Search> search;
  };

  struct Member {
    u32 time = 0;
    std::vector<InFlight> stores;
    std::vector<WriteBack> write_backs;
    std::vector<Advance> neighbours;
    const std::vector<Advance>* kept_neighbours = nullptr;  ///< Null once they have changed.
    std::array<Knowledge, grade_count> grades;
    std::unordered_set<const Node*> read;

    Knowledge& of(Grade grade) { return grades[static_cast<unsigned>(grade)]; }
    void settle(const Counters& counters);
  };

  struct Barrier {
    std::vector<Advance> waves;
    std::array<const Node*, grade_count> grades{};
  };

  Barrier& barrier_of(unsigned turn);

  u32 workgroup_ = 0;
  std::vector<Member> members_;
  std::vector<Barrier> barriers_;  ///< By turn.
  /// All that the waves have brought to any barrier.
  std::array<const Node*, grade_count> pooled_{};
  Nodes nodes_;
};

}  // namespace andesite::detail::sim::checks
