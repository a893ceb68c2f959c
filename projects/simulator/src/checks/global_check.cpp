#include "checks/global_check.hpp"

#include "checks/findings.hpp"
#include "checks/idioms.hpp"

namespace andesite::detail::sim::checks {

void GlobalCheck::reset(Dim3 workgroup) {
  const Dim3& grid = dispatch_->shape().grid;
  workgroup_ = 1 + workgroup.x + (grid.x * (workgroup.y + (grid.y * workgroup.z)));
  handover_.reset(workgroup_, dispatch_->waves_per_workgroup());
  load_.reset();
}

GlobalHistory::Page& GlobalCheck::page_of(u64 address) {
  const u64 page = address / page_bytes;
  const u64 number = page / GlobalHistory::pages_per_block;
  auto& [known, block] = recent_[number % recent_.size()];
  if (known != number) [[unlikely]] {
    block = &history_->block(known = number);
  }
  return (*block)[page % GlobalHistory::pages_per_block];
}

// Taking a lock waits for every earlier cache miss, so all the misses are started first.
template <class Visit>
void GlobalCheck::for_each_cell(const Access& access, const LaneAddresses& addresses, Visit visit) {
  struct Run {
    GlobalHistory::Page* page;
    u64 address;
    unsigned bytes;
  };
  std::array<Run, 2 * max_lanes> storage;
  Run* end = storage.data();
  for_each_run(access, addresses, [&](u64 address, unsigned bytes) {
    *end = {&page_of(address), address, bytes};
    __builtin_prefetch(end++->page);
  });
  const std::span runs(storage.data(), end);
  for (const Run& run : runs) run.page->prefetch(run.address, run.bytes);
  for (const Run& run : runs) run.page->for_each_cell(run.address, run.bytes, visit);
}

void GlobalCheck::access(const Wave& wave, const Counters& counters, const Access& access,
                         const LaneAddresses& addresses) {
  const Traits& traits = *wave.pc->traits;
  const bool writes = access.kind != AccessKind::load;
  // An atomic that returns a value has been performed by the time that value is used.
  const bool is_unconfirmed = writes && traits.result.count == 0;
  const Stamp now{
      .workgroup = workgroup_,
      .time = handover_.tick(wave.index, counters, is_unconfirmed ? traits.queue : std::nullopt),
      .wave = wave.index,
      .device_scope = traits.device_scope,
      .kind = access.kind,
      .instruction = wave.pc->number};
  const auto follow = [&](const Stamp& before, const Node* proof, u64 address) {
    if (before.workgroup == 0 || before.workgroup == workgroup_) return;
    if (before.device_scope && now.device_scope) return;
    const Lack lack = lack_between(before, proof, now, traits.unit);
    if (lack == Lack::nothing) return;
    const Instruction& theirs = dispatch_->program().numbered(before.instruction);
    if (excuses_->cover(Finding::between_workgroups, *wave.pc, theirs)) return;
    throw report(lack, before, access, addresses, address);
  };

  Nodes& nodes = handover_.nodes();
  const Release* const release =
      writes && now.device_scope ? handover_.release(wave.index, counters) : nullptr;
  const Node* const alone = release != nullptr ? nodes.add(release, nullptr) : nullptr;
  const GlobalHistory::Event* first = nullptr;
  for_each_cell(access, addresses, [&](GlobalHistory::Cell& place, u64 address) {
    if (place.is_superseded_by(now)) {
      if (first == nullptr) first = &firsts_.emplace_back(now, alone);
      return place.touch(*first);
    }
    GlobalHistory::Accesses& cell = place.accesses();
    const auto& [last, other] = cell.writes;
    follow(last, last.releases, address);
    follow(other, other.releases, address);
    if (!writes) return cell.reads.record(now);
    follow(cell.reads.last, nullptr, address);
    follow(cell.reads.other, nullptr, address);
    // An atomic passes on the releases of the value that it changes.
    const bool chains =
        access.kind == AccessKind::atomic && release != nullptr && last.releases != nullptr;
    const Node* releases = alone;
    if (chains) {
      releases =
          last.releases->release == release ? last.releases : nodes.add(release, last.releases);
    }
    cell.writes.record({now, releases});
  });
  if (now.device_scope && !is_unconfirmed) {
    finish_load();
    load_ = {wave.index, access, addresses};
  }
}

void GlobalCheck::observe() {
  for_each_cell(load_->access, load_->addresses, [&](const GlobalHistory::Cell& cell, u64) {
    handover_.observe(load_->wave, cell.releases());
  });
  load_.reset();
}

GlobalCheck::Lack GlobalCheck::lack_between(const Stamp& before, const Node* proof,
                                            const Stamp& now, Unit unit) {
  using enum Handover::Grade;
  const auto knows = [&](Handover::Grade grade, u32 Advance::* stage) {
    return handover_.knows(now.wave, grade, before.workgroup, before.wave, stage, before.time,
                           proof);
  };
  const auto is_load = [](const Stamp& stamp) { return stamp.kind == AccessKind::load; };
  Program& program = dispatch_->program();
  const auto is_guess = [&](const Stamp& load, const Stamp& write) {
    return is_load(load) && write.device_scope &&
           is_first_guess(program.numbered(load.instruction), program);
  };
  if (is_guess(before, now) || is_guess(now, before)) return Lack::nothing;

  const bool is_cached = program.isa().write_back_cache && !before.device_scope;
  u32 Advance::* stage = is_cached ? &Advance::written_back : &Advance::stored;
  if (is_load(before)) stage = &Advance::issued;

  const bool is_scalar = unit == Unit::scalar_memory;
  Handover::Grade needed = observed;
  if (is_load(now) && !now.device_scope) needed = is_scalar ? acquired_by_scalar : acquired;

  if (knows(needed, stage)) return Lack::nothing;
  if (knows(observed, stage)) return is_scalar ? Lack::scalar_acquire : Lack::acquire;
  return knows(observed, &Advance::issued) ? Lack::release : Lack::order;
}

Trap GlobalCheck::report(Lack lack, const Stamp& before, const Access& access,
                         const LaneAddresses& addresses, u64 address) const {
  const std::string now = "this " + name_of(access.kind);
  const std::string then = name_of(before.kind);
  std::string cause = "no device-scope atomic orders " + now + " after another workgroup's " + then;
  if (lack == Lack::release) {
    cause = now + " follows another workgroup's " + then + ", which no device-scope fence released";
  } else if (lack == Lack::acquire) {
    cause = now + " follows another workgroup's " + then + " without a device-scope acquire fence";
  } else if (lack == Lack::scalar_acquire) {
    cause = now + " follows another workgroup's " + then +
            " through the scalar cache, which no fence invalidates";
  }

  const Dim3& grid = dispatch_->shape().grid;
  const u32 number = before.workgroup - 1;
  const std::string who = "wave " + std::to_string(before.wave) + " in workgroup (" +
                          std::to_string(number % grid.x) + ", " +
                          std::to_string(number / grid.x % grid.y) + ", " +
                          std::to_string(number / grid.x / grid.y) + ")";
  Program& program = dispatch_->program();
  return Trap("race between workgroups: " + cause, lane_at(address, access, addresses), address,
              earlier("the " + then + " of " + who, program.numbered(before.instruction), program));
}

}  // namespace andesite::detail::sim::checks
