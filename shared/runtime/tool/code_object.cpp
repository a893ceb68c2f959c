#include "andesite/runtime/code_object.hpp"

#include <nlohmann/json.hpp>

#include <map>

#include "elf_file.hpp"

namespace andesite::detail::runtime {
namespace {

using Json = nlohmann::json;

// The MessagePack document that LLVM's AMDGPU usage guide calls the code object's metadata.
Json amd_metadata(const ElfFile& elf) {
  constexpr std::uint32_t metadata_note = 32;
  const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
  const std::string_view notes = elf.contents(".note");
  for (std::uint64_t offset = 0; offset < notes.size();) {
    const auto note = value_at<Elf64_Nhdr>(notes, offset);
    offset += sizeof(note) + padded(note.n_namesz);
    if (note.n_type == metadata_note)
      return Json::from_msgpack(slice(notes, offset, note.n_descsz));
    offset += padded(note.n_descsz);
  }
  throw Error(ErrorKind::invalid_argument, "it has no AMDGPU metadata");
}

Sanitizer sanitizer_of(const ElfFile& elf) {
  Sanitizer found = Sanitizer::none;
  for (const Elf64_Sym& symbol : elf.symbols()) {
    const std::string_view name = elf.name_of(symbol);
    if (name == "andesite_asan_for_simulator") return Sanitizer::asan_simulator;
    if (name.starts_with("__asan_report_")) found = Sanitizer::asan_rocm;
  }
  return found;
}

CodeObject inspect_amd(const ElfFile& elf) {
  const Json metadata = amd_metadata(elf);
  CodeObject object{.target = parse_target_id(metadata.at("amdhsa.target").get<std::string>()),
                    .sanitizer = sanitizer_of(elf)};
  for (const Json& entry : metadata.at("amdhsa.kernels")) {
    const auto number = [&](const char* key) { return entry.at(key).get<std::uint64_t>(); };
    CompiledKernel kernel{
        .symbol = entry.at(".name").get<std::string>(),
        .resources = {.vector_registers = number(".vgpr_count"),
                      .scalar_registers = number(".sgpr_count"),
                      .lds_bytes = number(".group_segment_fixed_size"),
                      .scratch_bytes = number(".private_segment_fixed_size"),
                      .spills = number(".vgpr_spill_count") + number(".sgpr_spill_count")},
        .threads = number(".max_flat_workgroup_size"),
        .has_dynamic_stack = entry.value(".uses_dynamic_stack", false)};
    for (const Json& argument : entry.value(".args", Json::array())) {
      kernel.needs_hostcall |= argument.at(".value_kind") == "hidden_hostcall_buffer";
    }
    object.kernels.push_back(std::move(kernel));
  }
  return object;
}

// The values of one attribute in a .nv.info section. NVIDIA does not document those; the tests hold
// this reading to kernels whose needs are known.
std::vector<std::string_view> cubin_payloads(std::string_view info, std::uint8_t wanted) {
  struct Record {
    std::uint8_t format;
    std::uint8_t attribute;
    std::uint16_t size;
  };
  constexpr std::uint8_t has_payload = 4;

  std::vector<std::string_view> payloads;
  for (std::uint64_t offset = 0; offset < info.size();) {
    const auto record = value_at<Record>(info, offset);
    offset += sizeof(record);
    if (record.format != has_payload) continue;
    if (record.attribute == wanted) payloads.push_back(slice(info, offset, record.size));
    offset += record.size;
  }
  return payloads;
}

// By the index of the symbol that each describes.
std::map<std::uint32_t, std::uint32_t> cubin_attribute(const ElfFile& elf, std::uint8_t wanted) {
  std::map<std::uint32_t, std::uint32_t> values;
  for (const std::string_view payload : cubin_payloads(elf.contents(".nv.info"), wanted)) {
    values[value_at<std::uint32_t>(payload, 0)] = value_at<std::uint32_t>(payload, 4);
  }
  return values;
}

std::uint64_t cubin_threads(const ElfFile& elf, const std::string& symbol) {
  constexpr std::uint8_t launch_bounds = 0x05;
  const auto bounds = cubin_payloads(elf.contents(".nv.info." + symbol), launch_bounds);
  return bounds.empty() ? 0 : value_at<std::uint32_t>(bounds.front(), 0);
}

TargetId cubin_target(const Elf64_Ehdr& header) {
  // CUDA 13 moved the processor's number up by a byte.
  const unsigned number = header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xffU;
  return parse_target_id("sm_" + std::to_string(number) + "a");
}

CodeObject inspect_cubin(const ElfFile& elf) {
  constexpr unsigned char entry_point = 0x10;
  // Spills go to the stack, so a cubin has no count of its own for them.
  const auto stack_bytes = cubin_attribute(elf, 0x12);
  const auto registers = cubin_attribute(elf, 0x2f);

  CodeObject object{.target = cubin_target(elf.header())};
  const std::vector<Elf64_Sym> symbols = elf.symbols();
  for (std::uint32_t index = 0; index < symbols.size(); ++index) {
    const Elf64_Sym& symbol = symbols[index];
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || (symbol.st_other & entry_point) == 0) continue;
    const std::string name(elf.name_of(symbol));
    if (!registers.contains(index) || !stack_bytes.contains(index)) {
      throw Error(ErrorKind::invalid_argument, "it does not record the resources of " + name);
    }
    const Elf64_Shdr* shared = elf.find_section(".nv.shared." + name);
    object.kernels.push_back({.symbol = name,
                              .resources = {.vector_registers = registers.at(index),
                                            .lds_bytes = shared ? shared->sh_size : 0,
                                            .scratch_bytes = stack_bytes.at(index)},
                              .threads = cubin_threads(elf, name)});
  }
  return object;
}

}  // namespace

CodeObject inspect_code_object(std::string_view bytes) {
  const ElfFile elf(bytes);
  if (elf.header().e_type == ET_REL) throw Error(ErrorKind::invalid_argument, "it is not linked");
  try {
    if (elf.header().e_machine == EM_AMDGPU) return inspect_amd(elf);
    if (elf.header().e_machine == EM_CUDA) return inspect_cubin(elf);
  } catch (const Json::exception& error) {
    throw Error(ErrorKind::invalid_argument, std::string("its metadata is bad: ") + error.what());
  }
  throw Error(ErrorKind::invalid_argument, "it holds no GPU code");
}

}  // namespace andesite::detail::runtime
