#include "checks/handover.hpp"

#include <algorithm>

namespace andesite::detail::sim::checks {
namespace {

void raise(std::vector<Advance>& waves, const std::vector<Advance>& others) {
  for (std::size_t wave = 0; wave < waves.size(); ++wave) waves[wave].raise(others[wave]);
}

}  // namespace

void Handover::reset(u32 workgroup, unsigned waves) {
  workgroup_ = workgroup;
  members_.clear();
  members_.resize(waves);
  for (Member& member : members_) member.neighbours.resize(waves);
  barriers_.clear();
  pooled_ = {};
}

Handover::Barrier& Handover::barrier_of(unsigned turn) {
  if (turn >= barriers_.size())
    barriers_.resize(turn + 1, {std::vector<Advance>(members_.size()), {}});
  return barriers_[turn];
}

void Handover::Member::settle(const Counters& counters) {
  const auto is_done = [&](const auto& operation) {
    return operation.ticket <= counters.completed(operation.queue);
  };
  stores.erase(stores.begin(), std::ranges::find_if_not(stores, is_done));
  for (; !write_backs.empty() && is_done(write_backs.front());
       write_backs.erase(write_backs.begin())) {
    raise(neighbours, write_backs.front().covered);
    kept_neighbours = nullptr;
  }
}

u32 Handover::tick(unsigned wave, const Counters& counters, std::optional<Queue> store_queue) {
  Member& member = members_[wave];
  ++member.time;
  if (store_queue) {
    member.settle(counters);
    member.stores.push_back({*store_queue, counters.issued(*store_queue), member.time});
  }
  return member.time;
}

// It follows the wave's own stores through the cache, so they need no wait before it.
void Handover::write_back(unsigned wave, const Counters& counters, Queue queue) {
  Member& member = members_[wave];
  member.settle(counters);
  std::vector<Advance> covered = member.neighbours;
  covered[wave].stored = member.time;
  for (Advance& advance : covered) advance.written_back = advance.stored;
  member.write_backs.push_back({queue, counters.issued(queue), std::move(covered)});
}

void Handover::invalidate(unsigned wave, Grade grade) {
  members_[wave].of(grade).set = members_[wave].of(Grade::observed).set;
}

// The waves of a workgroup reach memory in order through one cache, which is why LLVM's barrier
// need not wait for stores. So another wave's later fence covers all that this one has issued.
void Handover::arrive(unsigned wave, const Counters& counters, unsigned turn) {
  Member& member = members_[wave];
  Barrier& barrier = barrier_of(turn);
  member.settle(counters);
  raise(barrier.waves, member.neighbours);
  barrier.waves[wave].raise({.issued = member.time, .stored = member.time});
  for (unsigned grade = 0; grade < pooled_.size(); ++grade) {
    Knowledge& knowledge = member.grades[grade];
    if (knowledge.set != knowledge.shared) {
      pooled_[grade] = nodes_.unite(knowledge.set, pooled_[grade]);
    }
    knowledge.shared = knowledge.set;
  }
  barrier.grades = pooled_;
}

void Handover::leave(unsigned wave, unsigned turn) {
  Member& member = members_[wave];
  const Barrier& barrier = barrier_of(turn);
  raise(member.neighbours, barrier.waves);
  member.kept_neighbours = nullptr;
  for (unsigned grade = 0; grade < pooled_.size(); ++grade) {
    Knowledge& knowledge = member.grades[grade];
    const Node* const news = knowledge.set == knowledge.shared ? nullptr : knowledge.set;
    knowledge.shared = barrier.grades[grade];
    knowledge.set = nodes_.unite(news, knowledge.shared);
  }
}

const Release* Handover::release(unsigned wave, const Counters& counters) {
  Member& member = members_[wave];
  member.settle(counters);
  if (member.kept_neighbours == nullptr) member.kept_neighbours = nodes_.keep(member.neighbours);
  const u32 stored = member.stores.empty() ? member.time : member.stores.front().time - 1;
  return nodes_.keep({.workgroup = workgroup_,
                      .wave = wave,
                      .own = {.issued = member.time, .stored = stored},
                      .neighbours = member.kept_neighbours,
                      .observed = member.of(Grade::observed).set});
}

void Handover::observe(unsigned wave, const Node* releases) {
  Member& member = members_[wave];
  if (releases == nullptr || !member.read.insert(releases).second) return;
  const Node*& set = member.of(Grade::observed).set;
  set = nodes_.unite(releases, set);
}

bool Handover::knows(unsigned wave, Grade grade, u32 other_workgroup, unsigned other_wave,
                     u32 Advance::* stage, u32 time, const Node* proof) {
  Knowledge& knowledge = members_[wave].of(grade);
  if (!knowledge.search) knowledge.search.emplace();
  return knowledge.search->covers(knowledge.set, other_workgroup, other_wave, stage, time, proof);
}

}  // namespace andesite::detail::sim::checks
