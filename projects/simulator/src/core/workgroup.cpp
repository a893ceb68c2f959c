#include "core/workgroup.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace andesite::detail::sim {
namespace {

constexpr unsigned instructions_per_turn = 1U << 15;
constexpr u64 instructions_per_share = 1U << 21;
/// The longest loop that is recognized as waiting.
constexpr unsigned longest_spin = 1024;
/// A wave is probed for such a loop after so many instructions without an effect.
constexpr unsigned quiet_before_probe = 2048;
constexpr unsigned instructions_per_sleep = 512;

// Shuffled workgroups go at different paces, so that some fall far behind.
constexpr unsigned slowest_pace = 5;
constexpr unsigned paces = 7;
constexpr unsigned shuffled_turns_bits = 4;

std::vector<Watcher*> watchers_of(std::span<Monitor* const> monitors) {
  std::vector<Watcher*> watchers;
  for (Monitor* const monitor : monitors) watchers.push_back(&monitor->add_watcher());
  return watchers;
}

}  // namespace

Workgroup::Workgroup(const Dispatch& dispatch, std::span<Monitor* const> monitors,
                     Shuffler* shuffler)
    : dispatch_(&dispatch),
      program_(&dispatch.program()),
      shuffler_(shuffler),
      watchers_(watchers_of(monitors)),
      memory_(dispatch.space(), watchers_),
      members_(dispatch.waves_per_workgroup()) {
  if (program_->is_instrumented()) memory_.map_shadow();
}

void Workgroup::start(Dim3 id) {
  id_ = id;
  if (shuffler_ != nullptr) pace_ = slowest_pace + low_word(shuffler_->below(paces));
  lds_.assign(round_up(dispatch_->lds_bytes(), 4) / 4, poison);
  for (Watcher* const watcher : watchers_) watcher->start(id);
  memory_.attach(std::as_writable_bytes(std::span(lds_)).first(dispatch_->lds_bytes()));
  named_barriers_.reset(dispatch_->waves_per_workgroup());
  for (unsigned index = 0; index < members_.size(); ++index) {
    Member& member = members_[index];
    dispatch_->start(member.wave, id, index);
    member.wave.memory = &memory_;
    member.wave.barriers = &named_barriers_;
    member.state = State::running;
    member.signalled = false;
    member.barrier_opened = false;
    member.progress = Progress::busy;
    member.quiet = 0;
  }
}

Progress Workgroup::run(u64 most) {
  stop_at_ = instructions_ + std::min(most, ~instructions_);
  const auto is_busy = [](const Member& member) {
    return member.state == State::running && member.progress == Progress::busy;
  };
  if (shuffler_ != nullptr && std::ranges::any_of(members_, is_busy)) {
    take_shuffled_turns();
    return has_ended() ? Progress::finished : Progress::busy;
  }
  // Others must get their time before this one has used up a low limit.
  const u64 end = instructions_ + std::min(instructions_per_share, most / 16);
  for (bool first_round = true;; first_round = false) {
    const Progress progress = take_turns_in_order();
    if (has_ended()) return Progress::finished;
    if (progress != Progress::busy) return first_round ? progress : Progress::busy;
    if (shuffler_ != nullptr || instructions_ >= end) return Progress::busy;
  }
}

Progress Workgroup::take_turns_in_order() {
  Progress progress = Progress::idle;
  for (Member& member : members_) {
    if (member.state == State::running) progress = std::min(progress, take_turn(member));
  }
  return progress;
}

void Workgroup::take_shuffled_turns() {
  for (unsigned turns = shuffler_->length(shuffled_turns_bits); turns != 0; --turns) {
    const auto running = std::ranges::count(members_, State::running, &Member::state);
    if (running == 0) return;
    u64 skipped = shuffler_->below(static_cast<u64>(running));
    take_turn(*std::ranges::find_if(members_, [&](const Member& member) {
      return member.state == State::running && skipped-- == 0;
    }));
  }
}

bool Workgroup::has_ended() const {
  const auto any_is = [&](State state) {
    return std::ranges::find(members_, state, &Member::state) != members_.end();
  };
  if (any_is(State::running)) return false;
  if (any_is(State::at_barrier) || any_is(State::at_named_barrier)) throw stuck();
  return true;
}

Progress Workgroup::take_turn(Member& member) try {
  if (member.progress != Progress::busy) return member.progress = probe(member, member.loop);
  const unsigned budget = shuffler_ == nullptr ? instructions_per_turn : shuffler_->length(pace_);
  const u64 effects = member.wave.effects;
  const u64 end = instructions_ + budget;
  execute(member, budget);
  if (member.wave.effects != effects) {
    member.quiet = 0;
  } else {
    member.quiet += instructions_ < end ? instructions_per_sleep : budget;
    if (member.quiet >= quiet_before_probe) member.progress = probe(member, longest_spin);
  }
  return member.progress;
} catch (const Trap& trap) {
  throw report(member.wave, trap);
}

// A wave that comes back to the same instruction with the same registers and scratch, and has
// written nothing else, will do so for as long as nobody else writes.
Progress Workgroup::probe(Member& member, unsigned steps) {
  Wave& wave = member.wave;
  const Instruction* const pc = wave.pc;
  const u64 effects = wave.effects;
  const auto sgpr = wave.sgpr;
  const std::vector<Row> vgpr = wave.vgpr;
  const std::vector<u32> scratch = wave.scratch;
  member.quiet = 0;
  bool loops = false;
  bool polls = false;
  for (unsigned step = 1; step <= steps; ++step) {
    if (instructions_ == stop_at_) return Progress::busy;
    polls |= wave.pc->traits->device_scope;
    execute(member, 1);
    if (wave.effects != effects) return Progress::busy;
    if (wave.pc != pc) continue;
    loops = true;
    member.loop = step;
    if (wave.sgpr == sgpr && wave.vgpr == vgpr && wave.scratch == scratch) return Progress::idle;
  }
  member.loop = longest_spin;
  return loops && polls ? Progress::polling : Progress::busy;
}

void Workgroup::execute(Member& member, unsigned budget) {
  budget = low_word(std::min<u64>(budget, stop_at_ - instructions_));
  watchers_.empty() ? execute<false>(member, budget) : execute<true>(member, budget);
}

template <bool Watched>
void Workgroup::execute(Member& member, unsigned budget) {
  Wave& wave = member.wave;
  Program& program = *program_;
  const Instruction* current = wave.pc;
  unsigned left = budget;
  while (left != 0) {
    if constexpr (Watched) {
      for (Watcher* const watcher : watchers_) watcher->before(wave, *current);
    }
    current->execute(wave, *current);
    --left;
    if (wave.event == Event::none) [[likely]] {
      current = program.after(*current);
    } else if (const Event event = std::exchange(wave.event, Event::none); event == Event::branch) {
      current = program.target_of(*current);
    } else if (event == Event::jump) {
      current = program.jump_to({wave.jump_address, current->next_location.mode});
    } else {
      handle(member, event);
      // A waiting wave stays on its barrier, so that a report can show it.
      if (member.state != State::running) break;
      current = wave.pc = program.after(*current);
      if (event == Event::sleep) break;
    }
    wave.pc = current;
  }
  instructions_ += budget - left;
}

void Workgroup::handle(Member& member, Event event) {
  if (event == Event::sleep) return dispatch_->on_sleep();
  if (event == Event::barrier_signal_first) {
    member.wave.sgpr[slot::scc] = std::ranges::none_of(members_, &Member::signalled) ? 1 : 0;
    event = Event::barrier_signal;
  }
  ++member.wave.effects;
  if (event == Event::named_barrier_change) return update_named_barriers();
  if (event == Event::named_barrier_wait) {
    if (!named_barriers_.pass(member.wave.index)) member.state = State::at_named_barrier;
    return;
  }
  if (event == Event::end) member.state = State::ended;
  if (event == Event::barrier || event == Event::barrier_signal) member.signalled = true;
  update_barrier();
  if ((event == Event::barrier || event == Event::barrier_wait) &&
      !std::exchange(member.barrier_opened, false)) {
    member.state = State::at_barrier;
  }
}

// As on a card, a barrier does not wait for waves that have ended.
void Workgroup::update_barrier() {
  const auto is_awaited = [](const Member& m) { return m.state != State::ended && !m.signalled; };
  if (std::ranges::any_of(members_, is_awaited)) return;
  for (Member& member : members_) {
    member.signalled = false;
    member.barrier_opened = member.state != State::at_barrier;
    if (member.state == State::at_barrier) {
      member.state = State::running;
      member.wave.pc = program_->after(*member.wave.pc);
    }
  }
}

void Workgroup::update_named_barriers() {
  for (Member& member : members_) {
    if (member.state == State::at_named_barrier && named_barriers_.pass(member.wave.index)) {
      member.state = State::running;
      member.wave.pc = program_->after(*member.wave.pc);
    }
  }
}

Fault Workgroup::stopped(const std::string& cause) const {
  const auto busiest = std::ranges::min_element(
      members_, {}, [](const Member& member) { return std::pair(member.state, member.progress); });
  return report(busiest->wave, Trap(cause));
}

// Where workgroups are yet to start, the loop says more than a barrier behind it.
Fault Workgroup::stuck(const std::string& remark) const {
  const auto named = std::ranges::find(members_, State::at_named_barrier, &Member::state);
  if (named != members_.end() && remark.empty()) {
    return report(named->wave,
                  Trap("a barrier can never complete; too few waves signal the named one"));
  }
  const auto waiting = std::ranges::find(members_, State::at_barrier, &Member::state);
  if (waiting == members_.end() || !remark.empty()) {
    return stopped("deadlock: the wave loops, and no wave that could end its loop can run" +
                   remark);
  }
  std::string cause = "a barrier can never complete";
  for (const Member& member : members_) {
    if (member.state == State::ended || member.signalled) continue;
    cause += fmt::format(
        "; wave {} {} at {:#x}", member.wave.index,
        member.state == State::running ? "loops for ever" : "waits without having signalled",
        program_->file_address(member.wave.pc->address));
  }
  return report(waiting->wave, Trap(cause));
}

Fault Workgroup::report(const Wave& wave, const Trap& trap) const {
  const KernelInfo& kernel = program_->kernel();
  const unsigned lane = trap.lane().value_or(wave.first_active_lane());
  const Dim3& block = dispatch_->shape().block;
  const u32 thread = (wave.index * wave.lanes) + lane;
  return Fault(fmt::format(
      "{}\n"
      "  kernel:      {}\n"
      "  workgroup:   ({}, {}, {})\n"
      "  lane:        {} of wave {}, which is thread ({}, {}, {})\n"
      "  address:     {:#x}\n"
      "{}{}",
      trap.what(), kernel.name, id_.x, id_.y, id_.z, lane, wave.index, thread % block.x,
      thread / block.x % block.y, thread / block.x / block.y,
      trap.address().value_or(wave.pc->address), program_->describe(*wave.pc), trap.earlier()));
}

}  // namespace andesite::detail::sim
