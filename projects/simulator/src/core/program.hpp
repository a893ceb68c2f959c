// A kernel's instructions. Each is decoded once, when a wave first reaches it.
#pragma once

#include <map>
#include <mutex>

#include "core/assembly.hpp"
#include "loader/code_object.hpp"
#include "loader/disassembler.hpp"

namespace andesite::detail::sim {

/// A line holds one operation, or the two of a VOPD instruction. Throws `Trap` if it cannot be run.
InstructionPtr bind_line(std::string_view text, std::span<const u8> encoding, Location location,
                         DecodeContext& context);

/// Thread-safe. Decoding never fails: what cannot be run becomes an instruction that traps.
class Program {
 public:
  Program(const CodeObject& code, const KernelInfo& kernel, const Processor& processor);

  [[nodiscard]] const KernelInfo& kernel() const { return *kernel_; }
  [[nodiscard]] const Isa& isa() const { return context_.isa; }
  /// An address as llvm-objdump shows it.
  [[nodiscard]] u64 file_address(u64 address) const { return address - code_->base(); }
  [[nodiscard]] std::vector<std::string> source_of(u64 address) const {
    return code_->debug_info().source_of(file_address(address));
  }
  /// The lines of a report that show an instruction and its source.
  [[nodiscard]] std::string describe(const Instruction& instruction) const;
  /// Whether it was built with AddressSanitizer.
  [[nodiscard]] bool is_instrumented() const { return !code_->debug_info().asan_reports().empty(); }

  const Instruction* at(Location location);
  const Instruction& numbered(u32 number);
  /// Throws `Trap` where there is no code, so that a report shows the jump.
  const Instruction* jump_to(Location location);

  const Instruction* after(const Instruction& current) {
    return follow(current.next, current.next_location);
  }

  const Instruction* target_of(const Instruction& branch) {
    return follow(branch.target, {branch.target_address, branch.next_location.mode});
  }

 private:
  const Instruction* follow(std::atomic<const Instruction*>& link, const Location& location) {
    const Instruction* known = link.load(std::memory_order_acquire);
    if (known == nullptr) [[unlikely]] {
      known = at(location);
      link.store(known, std::memory_order_release);
    }
    return known;
  }

  InstructionPtr decode(Location location);

  const CodeObject* code_;
  const KernelInfo* kernel_;
  std::mutex mutex_;
  Disassembler disassembler_;
  std::map<u64, Disassembly> read_ahead_;  ///< By address, until a wave gets there.
  DecodeContext context_;
  std::map<Location, InstructionPtr> instructions_;
  std::vector<const Instruction*> numbered_;
};

}  // namespace andesite::detail::sim
