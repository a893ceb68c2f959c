#include "machine_code.hpp"

#include <llvm-c/Disassembler.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/SourceMgr.h>

#include <set>
#include <stdexcept>

#include "core/isa.hpp"

extern "C" {
void LLVMInitializeAMDGPUTargetInfo();
void LLVMInitializeAMDGPUTargetMC();
void LLVMInitializeAMDGPUAsmParser();
void LLVMInitializeAMDGPUDisassembler();
}

namespace andesite::detail::sim {
namespace {

const llvm::Target* amdgpu(const llvm::Triple& triple) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmParser();
  LLVMInitializeAMDGPUDisassembler();
  std::string error;
  return llvm::TargetRegistry::lookupTarget(triple, error);
}

const char* features_of(const Processor& processor) {
  return generation_of(processor.architecture) >= Generation::gfx11 ? "+real-true16" : "";
}

struct Encoder {
  explicit Encoder(const Processor& processor)
      : subtarget(target->createMCSubtargetInfo(triple, processor.name, features_of(processor))) {}

  [[nodiscard]] Bytes encode(const llvm::MCInst& instruction) const {
    llvm::SmallString<32> bytes;
    llvm::SmallVector<llvm::MCFixup, 1> fixups;
    emitter->encodeInstruction(instruction, bytes, fixups, *subtarget);
    return {bytes.begin(), bytes.end()};
  }

  llvm::Triple triple{"amdgcn-amd-amdhsa"};
  const llvm::Target* target = amdgpu(triple);
  llvm::MCTargetOptions options;
  llvm::SourceMgr sources;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCRegisterInfo> registers{target->createMCRegInfo(triple)};
  std::unique_ptr<llvm::MCInstrInfo> opcodes{target->createMCInstrInfo()};
  std::unique_ptr<llvm::MCAsmInfo> syntax{target->createMCAsmInfo(*registers, triple, options)};
  llvm::MCContext context{triple, syntax.get(), registers.get(), subtarget.get(), &sources};
  std::unique_ptr<llvm::MCCodeEmitter> emitter{target->createMCCodeEmitter(*opcodes, context)};
};

struct Collector final : llvm::MCStreamer {
  explicit Collector(Encoder& used) : MCStreamer(used.context), encoder(&used) {}

  void emitInstruction(const llvm::MCInst& instruction,
                       const llvm::MCSubtargetInfo& /*subtarget*/) override {
    lines.push_back(encoder->encode(instruction));
  }
  bool emitSymbolAttribute(llvm::MCSymbol* /*symbol*/, llvm::MCSymbolAttr /*kind*/) override {
    return true;
  }
  void emitCommonSymbol(llvm::MCSymbol* /*symbol*/, u64 /*size*/, llvm::Align /*align*/) override {}

  const Encoder* encoder;
  std::vector<Bytes> lines;
};

/// LLVM's table has the opcodes of all generations.
std::set<Bytes> all_encodings(const Processor& processor) {
  const Encoder encoder(processor);
  const unsigned mode = encoder.subtarget->getHwMode(llvm::MCSubtargetInfo::HwMode_RegInfo);
  std::set<Bytes> encodings;
  for (unsigned opcode = 0; opcode < encoder.opcodes->getNumOpcodes(); ++opcode) {
    const llvm::MCInstrDesc& description = encoder.opcodes->get(opcode);
    if (description.isPseudo() || description.getSize() == 0) continue;
    llvm::MCInst instruction;
    instruction.setOpcode(opcode);
    for (const llvm::MCOperandInfo& operand : description.operands()) {
      const int set = encoder.opcodes->getOpRegClassID(operand, mode);
      instruction.addOperand(
          set < 0 ? llvm::MCOperand::createImm(0)
                  : llvm::MCOperand::createReg(encoder.registers->getRegClass(set).getRegister(0)));
    }
    encodings.insert(encoder.encode(instruction));
  }
  return encodings;
}

}  // namespace

std::map<std::string, Bytes> all_instructions(const Processor& processor) {
  const std::set<Bytes> encodings = all_encodings(processor);
  void* const disassembler =
      LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", std::string(processor.name).c_str(),
                                  features_of(processor), nullptr, 0, nullptr, nullptr);
  std::map<std::string, Bytes> instructions;
  llvm::CrashRecoveryContext::Enable();
  for (Bytes bytes : encodings) {
    std::array<char, 512> text{};
    std::size_t size = 0;
    llvm::CrashRecoveryContext().RunSafely([&] {
      size = LLVMDisasmInstruction(disassembler, bytes.data(), bytes.size(), 0, text.data(),
                                   text.size());
    });
    if (size == bytes.size()) instructions.emplace(llvm::StringRef(text.data()).trim(), bytes);
  }
  llvm::CrashRecoveryContext::Disable();
  LLVMDisasmDispose(disassembler);
  return instructions;
}

std::vector<Bytes> assemble(const Processor& processor, std::string_view text) {
  Encoder encoder(processor);
  encoder.sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text), {});
  const std::unique_ptr<llvm::MCObjectFileInfo> sections(
      encoder.target->createMCObjectFileInfo(encoder.context, false));
  encoder.context.setObjectFileInfo(sections.get());
  Collector collector(encoder);
  const std::unique_ptr<llvm::MCAsmParser> parser(
      llvm::createMCAsmParser(encoder.sources, encoder.context, collector, *encoder.syntax));
  const std::unique_ptr<llvm::MCTargetAsmParser> instructions(encoder.target->createMCAsmParser(
      *encoder.subtarget, *parser, *encoder.opcodes, encoder.options));
  parser->setTargetParser(*instructions);
  if (parser->Run(false, true)) throw std::runtime_error("LLVM refuses " + std::string(text));
  return collector.lines;
}

}  // namespace andesite::detail::sim
