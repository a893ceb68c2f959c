#include "core/workgroup.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace andesite::detail::sim {
namespace {

constexpr unsigned instructions_per_turn = 1U << 15;
constexpr u64 instructions_per_share = 1U << 21;
/// The longest loop that is recognized as waiting.
constexpr unsigned longest_spin = 1024;

}  // namespace

Workgroup::Workgroup(const Dispatch& dispatch, AccessObserver* observer)
    : dispatch_(&dispatch),
      program_(&dispatch.program()),
      memory_(dispatch.space(), observer),
      members_(dispatch.waves_per_workgroup()) {
  if (program_->is_instrumented()) memory_.map_shadow();
}

void Workgroup::start(Dim3 id) {
  id_ = id;
  lds_.assign(round_up(dispatch_->lds_bytes(), 4) / 4, poison);
  memory_.attach(id, std::as_writable_bytes(std::span(lds_)).first(dispatch_->lds_bytes()));
  for (unsigned index = 0; index < members_.size(); ++index) {
    Member& member = members_[index];
    dispatch_->start(member.wave, id, index);
    member.wave.memory = &memory_;
    member.state = State::running;
    member.signalled = false;
    member.barrier_opened = false;
  }
}

Progress Workgroup::run() {
  const auto in_state = [&](State state) {
    return std::ranges::count(members_, state, &Member::state);
  };
  const u64 limit = instructions_ + instructions_per_share;
  for (bool first_round = true; instructions_ < limit; first_round = false) {
    bool moved = false;
    for (Member& member : members_) {
      if (member.state != State::running) continue;
      try {
        moved |= take_turn(member);
      } catch (const Trap& trap) {
        throw report(member.wave, trap);
      }
    }
    if (in_state(State::ended) == std::ssize(members_)) return Progress::finished;
    if (in_state(State::running) == 0) throw stuck();
    if (!moved) return first_round ? Progress::idle : Progress::busy;
  }
  return Progress::busy;
}

bool Workgroup::take_turn(Member& member) {
  const u64 effects = member.wave.effects;
  execute(member, instructions_per_turn);
  const auto is_quiet = [&] {
    return member.state == State::running && member.wave.effects == effects;
  };
  return !(is_quiet() && is_spinning(member) && is_quiet());
}

// A wave that comes back to the same instruction with the same registers and scratch, and has
// written nothing else, will do so for as long as nobody else writes.
bool Workgroup::is_spinning(Member& member) {
  Wave& wave = member.wave;
  const Instruction* const pc = wave.pc;
  const auto sgpr = wave.sgpr;
  const std::vector<Row> vgpr = wave.vgpr;
  const std::vector<u32> scratch = wave.scratch;
  for (unsigned step = 0; step < longest_spin && member.state == State::running; ++step) {
    execute(member, 1);
    if (wave.pc == pc) return wave.sgpr == sgpr && wave.vgpr == vgpr && wave.scratch == scratch;
  }
  return false;
}

void Workgroup::execute(Member& member, unsigned budget) {
  Wave& wave = member.wave;
  Program& program = *program_;
  const Instruction* current = wave.pc;
  unsigned executed = 0;
  for (bool go_on = true; go_on && executed < budget; ++executed) {
    current->execute(wave, *current);
    if (wave.event == Event::none) [[likely]] {
      current = program.after(*current);
    } else if (const Event event = std::exchange(wave.event, Event::none); event == Event::branch) {
      current = program.target_of(*current);
    } else if (event == Event::jump) {
      current = program.jump_to({wave.jump_address, current->next_location.mode});
    } else {
      handle(member, event);
      go_on = member.state == State::running && event != Event::sleep;
      // A waiting wave stays on its barrier, so that a report can show it.
      if (member.state == State::running) current = program.after(*current);
    }
    wave.pc = current;
  }
  instructions_ += executed;
}

void Workgroup::handle(Member& member, Event event) {
  if (event == Event::sleep) return;
  ++member.wave.effects;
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
    member.barrier_opened = member.state == State::running;
    if (member.state == State::at_barrier) {
      member.state = State::running;
      member.wave.pc = program_->after(*member.wave.pc);
    }
  }
}

Fault Workgroup::stuck() const {
  const auto waiting = std::ranges::find(members_, State::at_barrier, &Member::state);
  if (waiting == members_.end()) {
    const auto spinning = std::ranges::find(members_, State::running, &Member::state);
    return report(spinning->wave,
                  Trap("deadlock: the wave loops, and no wave that could end its loop can run"));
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
  std::string source;
  for (const std::string& place : program_->source_of(wave.pc->address)) {
    source += (source.empty() ? "\n  source:      " : "\n  called from: ") + place;
  }
  return Fault(
      fmt::format("{}\n"
                  "  kernel:      {}\n"
                  "  workgroup:   ({}, {}, {})\n"
                  "  lane:        {} of wave {}, which is thread ({}, {}, {})\n"
                  "  address:     {:#x}\n"
                  "  instruction: {:#x}: {}{}",
                  trap.what(), kernel.name, id_.x, id_.y, id_.z, lane, wave.index, thread % block.x,
                  thread / block.x % block.y, thread / block.x / block.y,
                  trap.address().value_or(wave.pc->address),
                  program_->file_address(wave.pc->address), wave.pc->text, source));
}

}  // namespace andesite::detail::sim
