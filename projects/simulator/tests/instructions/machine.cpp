#include "machine.hpp"

#include "core/program.hpp"
#include "machine_code.hpp"
#include "semantics/float_mode.hpp"

namespace andesite::detail::sim {

Machine::Machine(std::string_view processor, std::string_view text) {
  const Processor& found = *find_processor(processor);
  wave.lanes = static_cast<unsigned>(found.wave_size);
  wave.all_lanes = low_bits(wave.lanes);
  context_ = {isa_of(found), {wave.lanes, 64, 64}, {}};

  Row poisoned{};
  poisoned.fill(poison);
  wave.vgpr.assign(context_.registers.rows, poisoned);
  wave.sgpr.fill(poison);
  wave.write64(slot::exec, wave.all_lanes);
  wave.write64(slot::zero, 0);
  const bool has_flags = context_.isa.generation < Generation::gfx12;
  wave.sgpr[slot::mode] =
      FloatMode::usual | (has_flags ? FloatMode::ieee | FloatMode::dx10_clamp : 0);

  Disassembler disassembler(found, wave.lanes);
  Location location;
  for (const Bytes& bytes : assemble(found, text)) {
    instructions_.push_back(
        bind_line(disassembler.disassemble(bytes).at(0).text, bytes, location, context_));
    location = instructions_.back()->next_location;
  }
}

void Machine::run() {
  for (const InstructionPtr& instruction : instructions_) instruction->execute(wave, *instruction);
}

}  // namespace andesite::detail::sim
