// LLVM's assembler and its table of opcodes, behind an interface that needs no LLVM header.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "andesite/targets/processor.hpp"
#include "core/basics.hpp"

namespace andesite::detail::sim {

using Bytes = std::vector<u8>;

/// Every opcode in every encoding that the processor has, by its text. Each operand is the first
/// register, or zero.
std::map<std::string, Bytes> all_instructions(const Processor& processor);

/// Throws if the text is wrong. Each line is an instruction.
std::vector<Bytes> assemble(const Processor& processor, std::string_view text);

}  // namespace andesite::detail::sim
