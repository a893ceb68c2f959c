#include "core/named_barriers.hpp"

#include <utility>

#include "core/errors.hpp"

namespace andesite::detail::sim {
namespace {

unsigned barrier_number(u32 request) {
  const unsigned number = request & 31;
  if (number > 16)
    throw Trap("invalid barrier: there is no named barrier " + std::to_string(number));
  return number;
}

}  // namespace

void NamedBarriers::reset(unsigned waves) {
  barriers_.fill({});
  waves_.assign(waves, {});
}

NamedBarriers::Barrier& NamedBarriers::requested(u32 request) {
  Barrier& barrier = barriers_[barrier_number(request)];
  if (const u32 members = request >> 16 & 0x7f; members != 0) barrier.members = members;
  return barrier;
}

void NamedBarriers::initialize(u32 request) { requested(request).signals = 0; }

void NamedBarriers::signal(u32 request) {
  const unsigned number = barrier_number(request);
  if (number == 0) return;
  Barrier& barrier = requested(request);
  if (barrier.members == 0) {
    throw Trap("invalid barrier: named barrier " + std::to_string(number) + " has no members");
  }
  ++barrier.signals;
  open_if_full(number);
}

void NamedBarriers::join(unsigned wave, u32 request) {
  waves_[wave] = {.barrier = barrier_number(request)};
}

bool NamedBarriers::leave(unsigned wave) {
  const unsigned number = std::exchange(waves_[wave], {}).barrier;
  Barrier& barrier = barriers_[number];
  if (number == 0 || barrier.members == 0) return true;
  --barrier.members;
  open_if_full(number);
  return barrier.members == 0;
}

// A wave that is alone in its workgroup has no barriers.
bool NamedBarriers::pass(unsigned wave) {
  Joiner& joiner = waves_[wave];
  return std::exchange(joiner.may_pass, false) || joiner.barrier == 0 || waves_.size() == 1;
}

unsigned NamedBarriers::filling_turn(u32 request) const {
  const unsigned number = barrier_number(request);
  return (2 * (number + 1)) + (barriers_[number].turns % 2);
}

void NamedBarriers::open_if_full(unsigned number) {
  Barrier& barrier = barriers_[number];
  if (barrier.signals < barrier.members) return;
  for (Joiner& joiner : waves_) {
    if (joiner.barrier == number) joiner = {number, true, filling_turn(number)};
  }
  barrier.signals = 0;
  ++barrier.turns;
}

}  // namespace andesite::detail::sim
