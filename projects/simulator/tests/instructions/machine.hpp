// One wave that runs lines of assembly, for tests of single instructions.
#pragma once

#include <string_view>
#include <vector>

#include "core/assembly.hpp"

namespace andesite::detail::sim {

/// The text goes through LLVM's assembler and disassembler, so the simulator reads what it would
/// read in a kernel. It has no memory and does not branch. Registers start as poison, and MODE as
/// in a kernel of clang's.
class Machine {
 public:
  Machine(std::string_view processor, std::string_view text);

  void run();

  Wave wave;

 private:
  DecodeContext context_;
  std::vector<InstructionPtr> instructions_;
};

}  // namespace andesite::detail::sim
