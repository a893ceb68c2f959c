#include "loader/disassembler.hpp"

#include <llvm-c/Disassembler.h>

#include <algorithm>
#include <mutex>

#include "core/errors.hpp"
#include "core/isa.hpp"

// llvm-c/Target.h declares these only if its build lists AMDGPU, among every other target.
extern "C" {
void LLVMInitializeAMDGPUTargetInfo();
void LLVMInitializeAMDGPUTargetMC();
void LLVMInitializeAMDGPUDisassembler();
}

namespace andesite::detail::sim {

Disassembler::Disassembler(const Processor& processor, unsigned lanes) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
  });
  const Generation generation = generation_of(processor.architecture);
  std::string features = lanes == 32 ? "+wavefrontsize32" : "+wavefrontsize64";
  if (generation >= Generation::gfx11) {
    // Otherwise LLVM prints the upper half of v0 as if it were v128.
    features += ",+real-true16";
  }
  const std::string name(processor.name);
  context_ = LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", name.c_str(), features.c_str(),
                                         nullptr, 0, nullptr, nullptr);
  if (context_ == nullptr) {
    throw BadCodeObject("LLVM has no disassembler for " + name);
  }
}

Disassembler::~Disassembler() { LLVMDisasmDispose(context_); }

std::optional<Disassembly> Disassembler::disassemble(std::span<const u8> bytes) {
  std::array<u8, 20> longest{};
  const std::size_t available = std::min(bytes.size(), longest.size());
  std::copy_n(bytes.begin(), available, longest.begin());
  std::array<char, 512> text{};
  const std::size_t size =
      LLVMDisasmInstruction(context_, longest.data(), available, 0, text.data(), text.size());
  if (size == 0) {
    return std::nullopt;
  }
  std::string line = text.data();
  line.erase(0, line.find_first_not_of(" \t"));
  line.erase(line.find_last_not_of(" \t") + 1);
  return Disassembly{line, size};
}

}  // namespace andesite::detail::sim
