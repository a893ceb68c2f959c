// LLVM's AMDGPU disassembler, behind an interface that needs no LLVM header.
#pragma once

#include <string>
#include <vector>

#include "andesite/targets/processor.hpp"
#include "core/basics.hpp"

namespace andesite::detail::sim {

struct Disassembly {
  std::string text;
  std::size_t size = 0;
};

/// Not thread-safe.
class Disassembler {
 public:
  Disassembler(const Processor& processor, unsigned lanes);
  Disassembler(const Disassembler&) = delete;
  Disassembler& operator=(const Disassembler&) = delete;
  ~Disassembler();

  /// Some of the instructions that run in a row from the start of `bytes`. None only if the bytes
  /// start with none.
  std::vector<Disassembly> disassemble(std::span<const u8> bytes);

 private:
  void* context_ = nullptr;
  std::string dialect_;  ///< The processor and its features.
};

}  // namespace andesite::detail::sim
