// One wave's wait counters: which of its operations a card may not have completed yet.
#pragma once

#include <vector>

#include "checks/excuses.hpp"
#include "core/memory_port.hpp"
#include "core/program.hpp"

namespace andesite::detail::sim::checks {

/// The operations of a queue get the tickets 1, 2, 3 and so on.
class Counters {
 public:
  Counters(const Program& program, Excuses& excuses);

  void reset();

  /// Throws `Trap` if the instruction names a register that an operation has yet to write.
  void step(const Instruction& instruction) {
    const Traits& traits = *instruction.traits;
    if (awaited_ != 0) check_registers(instruction);
    if (traits.queue) issue(instruction);
    if (traits.unit == Unit::wait) wait(traits.limits);
  }

  /// A flat instruction's result comes by the queue of the memory that it turns out to address.
  void route_flat(const Instruction& instruction, Space space);

  [[nodiscard]] u32 issued(Queue queue) const { return line(queue).issued; }
  [[nodiscard]] u32 completed(Queue queue) const { return line(queue).completed; }

 private:
  struct Result {
    const Instruction* instruction;
    RegisterRange range;
    u32 ticket;
  };

  struct Line {
    u32 issued = 0;
    u32 completed = 0;
    std::vector<Result> results;  ///< Oldest first.
  };

  [[nodiscard]] Line& line(Queue queue) { return lines_[static_cast<unsigned>(queue)]; }
  [[nodiscard]] const Line& line(Queue queue) const { return lines_[static_cast<unsigned>(queue)]; }

  void check_registers(const Instruction& instruction) const;
  [[nodiscard]] bool is_awaited(const RegisterRange& range) const;
  /// Looks at every queue but `safe`.
  void refuse_use(const Instruction& instruction, const RegisterRange& range,
                  std::optional<Queue> safe) const;
  void issue(const Instruction& instruction);
  void await(const Instruction& instruction, Queue queue);
  void wait(const WaitLimits& limits);
  void complete(Line& line, u32 limit);

  const Program* program_;
  Excuses* excuses_;
  std::array<Line, queue_count> lines_;
  /// For each half of a register, how many operations have yet to write it.
  std::vector<u8> writers_;
  unsigned awaited_ = 0;
};

}  // namespace andesite::detail::sim::checks
