#include "checks/lds_check.hpp"

#include <limits>

#include "checks/findings.hpp"
#include "checks/idioms.hpp"

namespace andesite::detail::sim::checks {
namespace {

constexpr unsigned widest_flag = 8;

}  // namespace

void LdsCheck::Clock::raise(const Clock& other) {
  for (std::size_t source = 0; source < completed.size(); ++source) {
    completed[source] = std::max(completed[source], other.completed[source]);
    issued[source] = std::max(issued[source], other.issued[source]);
  }
}

void LdsCheck::Clock::set(unsigned wave, const Counters& counters, bool drained) {
  for (unsigned source = wave * sources_per_wave; const Queue queue : queues) {
    issued[source] = counters.issued(queue);
    completed[source++] = drained ? counters.issued(queue) : counters.completed(queue);
  }
}

LdsCheck::LdsCheck(const Dispatch& dispatch, Excuses& excuses)
    : program_(&dispatch.program()),
      excuses_(&excuses),
      pages_(round_up(dispatch.lds_bytes(), page_bytes) / page_bytes),
      members_(dispatch.waves_per_workgroup(), Member{{}, Unwritten(*program_, *excuses_)}) {}

void LdsCheck::reset() {
  for (Page& page : pages_) {
    if (std::exchange(page.is_used, false)) page.cells.clear();
  }
  const std::vector<u32> zeros(members_.size() * sources_per_wave);
  const Member fresh{{zeros, zeros}, Unwritten(*program_, *excuses_)};
  std::ranges::fill(members_, fresh);
  barriers_.assign(2, fresh.clock);
  flags_.clear();
}

LdsCheck::Clock& LdsCheck::barrier_of(unsigned turn) {
  if (turn >= barriers_.size()) {
    const std::vector<u32> zeros(members_.size() * sources_per_wave);
    barriers_.resize(turn + 1, {zeros, zeros});
  }
  return barriers_[turn];
}

void LdsCheck::arrive(unsigned wave, const Counters& counters, unsigned turn, bool drained) {
  barrier_of(turn).set(wave, counters, drained);
}

void LdsCheck::leave(unsigned wave, unsigned turn) {
  members_[wave].clock.raise(barrier_of(turn));
  members_[wave].has_polled = false;
}

template <class Visit>
void LdsCheck::for_each_cell(const Access& access, const LaneAddresses& addresses, Visit visit) {
  for_each_run(access, addresses, [&](u64 address, unsigned bytes) {
    Page& page = pages_[address / page_bytes];
    page.is_used = true;
    page.cells.for_each_cell(address, bytes, visit);
  });
}

LdsCheck::Role LdsCheck::role_of(const Instruction& instruction, const Access& access) {
  if (access.kind == AccessKind::store || access.bytes > widest_flag) return Role::plain;
  if (instruction.number >= roles_.size()) roles_.resize(instruction.number + 1);
  Role& role = roles_[instruction.number];
  if (role != Role::unknown) return role;
  if (is_poll(instruction, *program_)) return role = Role::poll;
  const bool guesses = access.kind == AccessKind::load && is_first_guess(instruction, *program_);
  return role = guesses ? Role::first_guess : Role::plain;
}

void LdsCheck::access(const Wave& wave, const Counters& counters, const Access& access,
                      const LaneAddresses& addresses) {
  const Role role = role_of(*wave.pc, access);
  const bool is_atomic = access.kind == AccessKind::atomic || role == Role::first_guess;
  const bool is_written = role == Role::poll ? poll(wave.index, access, addresses)
                                             : check(wave, counters, access, addresses, is_atomic);
  if (!is_written) mark_unwritten(wave, access, addresses);
  if (access.kind == AccessKind::store) mark_void(wave.index, access, addresses);
  if (access.kind != AccessKind::load && role != Role::poll) {
    release(wave.index, counters, access, addresses);
  }
  moved_halves_ += access.bytes / 2;
}

bool LdsCheck::poll(unsigned wave, const Access& access, const LaneAddresses& addresses) {
  members_[wave].has_polled = true;
  bool is_written = true;
  for_each_cell(access, addresses, [&](Cell& cell, u64 /*address*/) {
    is_written &= cell.is_written();
    cell.writes.last.is_polled = cell.writes.other.is_polled = 1;
  });
  for_each_lane(access.lanes, [&](unsigned lane) {
    const auto flag = flags_.find(addresses[lane]);
    if (flag != flags_.end()) members_[wave].clock.raise(flag->second);
  });
  return is_written;
}

// Any narrow write to a single address may turn out to be a flag.
void LdsCheck::release(unsigned wave, const Counters& counters, const Access& access,
                       const LaneAddresses& addresses) {
  if (access.bytes > widest_flag) return;
  const u64 address = addresses[std::countr_zero(access.lanes)];
  for (u64 lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
    if (addresses[std::countr_zero(lanes)] != address) return;
  }
  Clock& own = members_[wave].clock;
  own.set(wave, counters, false);
  const auto [flag, is_new] = flags_.try_emplace(address, own);
  if (is_new) return;
  // An atomic passes on the releases of the value that it changes.
  if (access.kind == AccessKind::atomic) return flag->second.raise(own);
  flag->second = own;
}

bool LdsCheck::check(const Wave& wave, const Counters& counters, const Access& access,
                     const LaneAddresses& addresses, bool is_atomic) {
  const Traits& traits = *wave.pc->traits;
  const Queue own_queue = traits.is_flat ? Queue::lds : *traits.queue;
  Stamp stamp{
      .ticket = counters.issued(own_queue), .is_atomic = is_atomic, .instruction = wave.pc->number};
  u32* const completed = members_[wave.index].clock.completed.data();
  for (unsigned source = wave.index * sources_per_wave; const Queue queue : queues) {
    if (queue == own_queue) stamp.source = source;
    const bool in_order = queue == own_queue || queue == Queue::lds;
    completed[source++] = in_order ? std::numeric_limits<u32>::max() : counters.completed(queue);
  }

  const auto follow = [&](const LastTwo<Stamp>& history, u64 address, AccessKind kind) {
    for (const Stamp* const before : {&history.last, &history.other}) {
      if (before->ticket > completed[before->source] && !(before->is_atomic && is_atomic) &&
          !before->is_polled) [[unlikely]] {
        refuse(wave, access, addresses, address, *before, kind);
      }
    }
  };
  bool is_written = true;
  if (access.kind == AccessKind::load) {
    for_each_cell(access, addresses, [&](Cell& cell, u64 address) {
      follow(cell.writes, address, AccessKind::store);
      is_written &= cell.is_written();
      cell.reads.record(stamp);
    });
    return is_written;
  }
  for_each_cell(access, addresses, [&](Cell& cell, u64 address) {
    follow(cell.writes, address, AccessKind::store);
    follow(cell.reads, address, AccessKind::load);
    if (is_atomic && !cell.is_written()) [[unlikely]] {
      refuse_atomic(wave, access, addresses, address);
    }
    cell.writes.record(stamp);
  });
  return true;
}

void LdsCheck::mark_void(unsigned wave, const Access& access, const LaneAddresses& addresses) {
  const std::span<const u64> words = members_[wave].unwritten.stored();
  for (unsigned offset = 0; offset < access.bytes && !words.empty(); offset += 4) {
    const u64 lanes = access.lanes & words[(moved_halves_ / 2) + (offset / 4)];
    LaneAddresses places = addresses;
    for (u64& place : places) place += offset;
    for_each_cell({access.space, access.kind, std::min(access.bytes, 4U), lanes}, places,
                  [](Cell& cell, u64 /*address*/) { cell.writes.last.is_void = 1; });
  }
}

// A register of which one byte has been written counts as written: the rest may be padding.
void LdsCheck::mark_unwritten(const Wave& wave, const Access& access,
                              const LaneAddresses& addresses) {
  // For each word of the access, the lanes in which something of it has been written.
  std::array<u64, 4> written{};
  std::array<u64, 4> voids{};
  for_each_lane(access.lanes, [&](unsigned lane) {
    for (unsigned offset = 0; offset < access.bytes; offset += 4) {
      const u64 first = addresses[lane] + offset;
      const u64 end = first + std::min(access.bytes, 4U);
      for (u64 address = first; address != end; ++address) {
        const Stamp& write = pages_[address / page_bytes].cells.at(address).writes.last;
        written[offset / 4] |= u64{write.ticket != 0} << lane;
        voids[offset / 4] |= u64{write.is_void} << lane;
      }
    }
  });
  const u64 partly = written[0] | written[1] | written[2] | written[3];
  const RegisterRange result = wave.pc->traits->result;
  for (unsigned offset = 0; offset < access.bytes; offset += 4) {
    const u64 lanes = access.lanes & (~written[offset / 4] | voids[offset / 4]);
    if (lanes == 0) continue;
    if (access.kind == AccessKind::atomic) {
      return refuse_atomic(wave, access, addresses, addresses[std::countr_zero(lanes)]);
    }
    const RegisterRange range{result.first + moved_halves_ + (offset / 2),
                              std::min(result.count, 2U)};
    const u64 padding = lanes & partly & ~voids[offset / 4];
    members_[wave.index].unwritten.add(wave, range, padding, lanes & ~padding, addresses, offset);
  }
}

void LdsCheck::refuse_atomic(const Wave& wave, const Access& access, const LaneAddresses& addresses,
                             u64 address) const {
  if (excuses_->cover(Finding::unwritten_lds, *wave.pc, *wave.pc)) return;
  throw Trap("unwritten LDS: an atomic changes what nothing has written",
             lane_at(address, access, addresses), address);
}

void LdsCheck::refuse(const Wave& wave, const Access& access, const LaneAddresses& addresses,
                      u64 address, const Stamp& stamp, AccessKind kind) const {
  const bool is_own = stamp.wave() == wave.index;
  const bool lacks_wait = is_own || stamp.ticket <= members_[wave.index].clock.issued[stamp.source];
  const Instruction& before = program_->numbered(stamp.instruction);
  if (excuses_->cover(lacks_wait ? Finding::missing_wait : Finding::lds_race, *wave.pc, before))
    return;

  const std::string now = name_of(access.kind);
  const std::string then = name_of(stamp.is_atomic ? AccessKind::atomic : kind);
  const std::string counter =
      counter_name(queues.at(stamp.source % sources_per_wave), program_->isa().generation);
  const std::string other = "wave " + std::to_string(stamp.wave());
  std::string cause =
      "LDS race: no barrier separates this " + now + " from " + other + "'s " + then;
  if (is_own) {
    cause = "missing wait: this LDS " + now + " comes before " + counter +
            " shows that a copy into LDS has landed";
  } else if (lacks_wait) {
    const bool by_flag = members_[wave.index].has_polled;
    cause = "missing wait: this LDS " + now + " follows " +
            (by_flag ? "a flag that " + other + " set" : "a barrier that " + other + " reached") +
            " before " + counter + " showed its " + then + " complete";
  }
  throw Trap(cause, lane_at(address, access, addresses), address,
             earlier("the " + then + " of " + other, before, *program_));
}

}  // namespace andesite::detail::sim::checks
