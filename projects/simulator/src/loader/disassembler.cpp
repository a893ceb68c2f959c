#include "loader/disassembler.hpp"

#include <llvm-c/Disassembler.h>
#include <llvm/Support/CrashRecoveryContext.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

#include "core/errors.hpp"
#include "core/isa.hpp"

// llvm-c/Target.h declares these only if its build lists AMDGPU, among every other target.
extern "C" {
void LLVMInitializeAMDGPUTargetInfo();
void LLVMInitializeAMDGPUTargetMC();
void LLVMInitializeAMDGPUDisassembler();
}

namespace andesite::detail::sim {
namespace {

using Encoding = std::array<u8, 20>;  // The longest.
constexpr u8 exec_operand = 126;
constexpr u8 abs_of_two_sources = 0x03;  // In byte 1 of VOP3.
constexpr u8 neg_of_two_sources = 0x60;  // In byte 7.
constexpr std::size_t longest_run = 256;

std::optional<Disassembly> decode(void* context, Encoding encoding, std::size_t available) {
  std::array<char, 512> text{};
  std::size_t size = 0;
  llvm::CrashRecoveryContext().RunSafely([&] {
    size = LLVMDisasmInstruction(context, encoding.data(), available, 0, text.data(), text.size());
  });
  if (size == 0) {
    return std::nullopt;
  }
  std::string line = text.data();
  line.erase(0, line.find_first_not_of(" \t"));
  line.erase(line.find_last_not_of(" \t") + 1);
  return Disassembly{line, size};
}

std::optional<Disassembly> first_instruction(void* context, std::span<const u8> bytes) {
  Encoding encoding{};
  const std::size_t available = std::min(bytes.size(), encoding.size());
  std::copy_n(bytes.begin(), available, encoding.begin());
  if (auto line = decode(context, encoding, available)) return line;
  // A card ignores some fields, and clang 15 fills them in ways that LLVM now refuses.
  const auto decode_as = [&](std::string_view start, const Encoding& mended) {
    auto line = mended == encoding ? std::nullopt : decode(context, mended, available);
    return line && line->text.starts_with(start) ? line : std::nullopt;
  };
  // From gfx10, the destination of v_cmpx is always EXEC. That clang leaves it zero.
  Encoding with_exec = encoding;
  if (with_exec[0] == 0) with_exec[0] = exec_operand;
  if (auto line = decode_as("v_cmpx_", with_exec)) return line;
  // With a bit of v_permlane16's op_sel, it also sets the `abs` and the `neg` of that source.
  Encoding without_modifiers = encoding;
  without_modifiers[1] &= static_cast<u8>(~abs_of_two_sources);
  without_modifiers[7] &= static_cast<u8>(~neg_of_two_sources);
  return decode_as("v_permlane", without_modifiers);
}

/// Kernels have most of their instructions in common, and LLVM is slow to decode one.
class KnownLines {
 public:
  [[nodiscard]] std::optional<Disassembly> find(std::span<const u8> bytes) const {
    for (std::size_t size = 4; size <= std::min(bytes.size(), longest); size += 4) {
      const auto found = texts_.find(key(bytes, size));
      if (found != texts_.end()) return Disassembly{found->second, size};
    }
    return std::nullopt;
  }

  void add(std::span<const u8> bytes, const Disassembly& line) {
    // A faulty instruction, or a prefix by itself, may be the start of a longer one elsewhere.
    const auto has = [&](const char* part) { return line.text.find(part) != std::string::npos; };
    if (line.size > std::min(bytes.size(), longest) || has("/*") || has("ld_scale")) return;
    if (texts_.size() == most_lines) texts_.clear();
    texts_.emplace(key(bytes, line.size), line.text);
  }

 private:
  static constexpr std::size_t longest = 12;
  static constexpr std::size_t most_lines = 1 << 18;

  static std::string key(std::span<const u8> bytes, std::size_t size) {
    return {reinterpret_cast<const char*>(bytes.data()), size};
  }

  std::unordered_map<std::string, std::string> texts_;
};

bool may_jump(const Disassembly& line) {
  const auto has = [&](const char* part) { return line.text.find(part) != std::string::npos; };
  return line.text.starts_with("s_") &&
         (has("branch") || has("pc_") || has("endpgm") || has("trap"));
}

}  // namespace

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
  dialect_ = name + features;
  context_ = LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", name.c_str(), features.c_str(),
                                         nullptr, 0, nullptr, nullptr);
  if (context_ == nullptr) {
    throw BadCodeObject("LLVM has no disassembler for " + name);
  }
}

Disassembler::~Disassembler() { LLVMDisasmDispose(context_); }

std::vector<Disassembly> Disassembler::disassemble(std::span<const u8> bytes) {
  // LLVM crashes on some bytes that no compiler writes. Its signal handlers replace the program's
  // only for this moment, which is too frequent for a child process. Even that takes twelve system
  // calls, which a run of instructions shares.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  // Never destroyed, because a program may launch from the destructor of one of its statics.
  static auto* const dialects = new std::map<std::string, KnownLines>;
  KnownLines& known = (*dialects)[dialect_];
  std::vector<Disassembly> lines;
  while (!bytes.empty() && lines.size() < longest_run) {
    std::optional<Disassembly> line = known.find(bytes);
    if (!line) {
      llvm::CrashRecoveryContext::Enable();
      line = first_instruction(context_, bytes);
      if (!line) break;
      known.add(bytes, *line);
    }
    bytes = bytes.subspan(std::min(line->size, bytes.size()));
    if (may_jump(lines.emplace_back(std::move(*line)))) break;
  }
  llvm::CrashRecoveryContext::Disable();
  return lines;
}

}  // namespace andesite::detail::sim
