#include "core/program.hpp"

#include <fmt/core.h>

#include <cstring>

#include "asan/reports.hpp"
#include "core/errors.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

InstructionPtr trapping(std::string cause, std::string text) {
  InstructionPtr result = instruction([cause = std::move(cause)](Wave&) { throw Trap(cause); });
  result->text = std::move(text);
  return result;
}

}  // namespace

InstructionPtr bind_line(std::string_view text, std::span<const u8> encoding, Location location,
                         DecodeContext& context) {
  constexpr std::string_view separator = " :: ";
  const std::size_t split = text.find(separator);
  Assembly first(text.substr(0, split), encoding, location, context);
  InstructionPtr result;
  Traits traits;
  if (split == std::string_view::npos) {
    result = semantics().bind(first);
    traits = traits_of(first);
  } else {
    Assembly second(text.substr(split + separator.size()), encoding, location, context);
    result = bind_dual(first, second);
    second.require_all_consumed();
    traits = traits_of(first);
    add_operands(traits, second);
  }
  first.require_all_consumed();
  result->next_location = first.next_location();
  result->traits = std::make_unique<Traits>(std::move(traits));
  result->text = text;
  return result;
}

Instruction::~Instruction() = default;

Program::Program(const CodeObject& code, const KernelInfo& kernel, const Processor& processor)
    : code_(&code),
      kernel_(&kernel),
      disassembler_(processor, kernel.registers.lanes),
      context_{isa_of(processor), kernel.registers, {}} {}

const Instruction* Program::at(Location location) {
  const std::scoped_lock lock(mutex_);
  InstructionPtr& entry = instructions_[location];
  if (!entry) {
    entry = decode(location);
    entry->address = location.address;
    entry->number = static_cast<u32>(numbered_.size());
    if (!entry->traits) entry->traits = std::make_unique<Traits>();
    numbered_.push_back(entry.get());
  }
  return entry.get();
}

const Instruction& Program::numbered(u32 number) {
  const std::scoped_lock lock(mutex_);
  return *numbered_.at(number);
}

std::string Program::describe(const Instruction& instruction) const {
  const u64 address = file_address(instruction.address);
  std::string lines = fmt::format("  instruction: {:#x}: {}", address, instruction.text);
  const char* label = "\n  source:      ";
  for (const std::string& place : code_->debug_info().source_of(address)) {
    lines += std::exchange(label, "\n  called from: ") + place;
  }
  return lines;
}

const Instruction* Program::jump_to(Location location) {
  if (code_->code_at(location.address).empty()) {
    throw Trap("invalid jump: the module has no code there", {}, location.address);
  }
  return at(location);
}

InstructionPtr Program::decode(Location location) {
  const std::span<const u8> bytes = code_->code_at(location.address);
  if (bytes.size() < sizeof(u32) || location.address % sizeof(u32) != 0) {
    return trapping("invalid jump: the wave left the code of its module", "(none)");
  }
  const auto& reports = code_->debug_info().asan_reports();
  if (const auto report = reports.find(file_address(location.address)); report != reports.end()) {
    return asan_report(report->second, *this);
  }
  if (!read_ahead_.contains(location.address)) {
    for (u64 address = location.address; Disassembly& line : disassembler_.disassemble(bytes)) {
      const u64 start = std::exchange(address, address + line.size);
      read_ahead_.try_emplace(start, std::move(line));
    }
  }
  const auto found = read_ahead_.extract(location.address);
  if (!found) {
    u32 word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    return trapping("unknown instruction: these bytes encode nothing on this processor",
                    fmt::format(".long {:#010x}", word));
  }
  const Disassembly& line = found.mapped();
  try {
    return bind_line(line.text, bytes.first(line.size), location, context_);
  } catch (const Trap& refusal) {
    return trapping(refusal.what(), line.text);
  }
}

}  // namespace andesite::detail::sim
