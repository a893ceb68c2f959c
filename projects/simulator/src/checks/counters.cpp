#include "checks/counters.hpp"

#include <algorithm>
#include <cstring>

#include "checks/findings.hpp"

namespace andesite::detail::sim::checks {
namespace {

/// No counter is wider than six bits, and a wave stalls rather than overflow one.
constexpr u32 most_in_flight = 63;

}  // namespace

Counters::Counters(const Program& program, Excuses& excuses)
    : program_(&program),
      excuses_(&excuses),
      writers_(RegisterRange::first_vector + (2 * program.kernel().registers.rows) + sizeof(u64)) {}

void Counters::reset() {
  for (Line& line : lines_) {
    complete(line, 0);
    line.issued = line.completed = 0;
  }
}

bool Counters::is_awaited(const RegisterRange& range) const {
  u64 any = 0;
  for (unsigned done = 0; done < range.count; done += sizeof(u64)) {
    u64 counts = 0;
    std::memcpy(&counts, &writers_[range.first + done], sizeof counts);
    any |= counts & low_bits(8 * (range.count - done));
  }
  return any != 0;
}

void Counters::check_registers(const Instruction& instruction) const {
  const Traits& traits = *instruction.traits;
  for (const RegisterRange& range : traits.operands) {
    if (is_awaited(range)) refuse_use(instruction, range, std::nullopt);
  }
  // Two results for one register arrive in order if they take the same queue.
  if (is_awaited(traits.result)) {
    refuse_use(instruction, traits.result,
               traits.queue == Queue::scalar ? std::nullopt : traits.queue);
  }
}

void Counters::refuse_use(const Instruction& instruction, const RegisterRange& range,
                          std::optional<Queue> safe) const {
  for (unsigned index = 0; index < queue_count; ++index) {
    const auto queue = static_cast<Queue>(index);
    if (queue == safe) continue;
    const auto& results = line(queue).results;
    const auto found = std::find_if(results.rbegin(), results.rend(),
                                    [&](const Result& r) { return r.range.overlaps(range); });
    if (found == results.rend()) continue;
    if (excuses_->cover(Finding::missing_wait, instruction, *found->instruction)) continue;
    const u32 limit = queue == Queue::scalar ? 0 : issued(queue) - found->ticket;
    throw Trap(
        "missing wait: " +
            register_name(std::max(range.first, found->range.first), program_->kernel().registers) +
            " is used before " + counter_name(queue, program_->isa().generation) +
            " has been waited down to " + std::to_string(limit),
        {}, {}, earlier("what has yet to write it", *found->instruction, *program_));
  }
}

void Counters::issue(const Instruction& instruction) {
  const Traits& traits = *instruction.traits;
  const auto join = [&](Queue queue) {
    ++line(queue).issued;
    complete(line(queue), most_in_flight);
  };
  join(*traits.queue);
  if (traits.is_flat) {
    join(Queue::lds);
  } else {
    await(instruction, *traits.queue);
  }
}

void Counters::route_flat(const Instruction& instruction, Space space) {
  await(instruction, space == Space::lds ? Queue::lds : *instruction.traits->queue);
}

void Counters::await(const Instruction& instruction, Queue queue) {
  const RegisterRange range = instruction.traits->result;
  if (range.count == 0) return;
  line(queue).results.push_back({&instruction, range, issued(queue)});
  for (u8& writers : std::span(writers_).subspan(range.first, range.count)) ++writers;
  ++awaited_;
}

// Where queues share a counter, those of the others may all have completed, so they do not help.
void Counters::wait(const WaitLimits& limits) {
  for (unsigned index = 0; index < queue_count; ++index) {
    const bool in_order = static_cast<Queue>(index) != Queue::scalar;
    if (limits[index] == 0 || (in_order && limits[index] != no_limit)) {
      complete(lines_[index], limits[index]);
    }
  }
}

void Counters::complete(Line& line, u32 limit) {
  if (line.issued - line.completed <= limit) return;
  line.completed = line.issued - limit;
  auto result = line.results.begin();
  for (; result != line.results.end() && result->ticket <= line.completed; ++result) {
    for (u8& writers : std::span(writers_).subspan(result->range.first, result->range.count)) {
      --writers;
    }
    --awaited_;
  }
  line.results.erase(line.results.begin(), result);
}

}  // namespace andesite::detail::sim::checks
