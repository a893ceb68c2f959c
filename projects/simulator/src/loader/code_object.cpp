#include "loader/code_object.hpp"

#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/BinaryFormat/MsgPackReader.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/AMDHSAKernelDescriptor.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "core/errors.hpp"
#include "loader/caller_memory.hpp"
#include "semantics/float_mode.hpp"

namespace andesite::detail::sim {
namespace {

namespace elf = llvm::ELF;
namespace hsa = llvm::amdhsa;
using ElfFile = llvm::object::ELF64LEFile;
using Node = llvm::msgpack::DocNode;

void require(bool condition, const std::string& complaint) {
  if (!condition) throw BadCodeObject(complaint);
}

template <class T>
T checked(llvm::Expected<T> value) {
  if (!value) throw BadCodeObject("damaged ELF file: " + llvm::toString(value.takeError()));
  return std::move(*value);
}

template <class T>
T read_at(std::span<const u8> bytes, u64 offset) {
  require(Region{0, bytes.size()}.contains(offset, sizeof(T)), "damaged ELF file: it is cut short");
  T value;
  std::memcpy(&value, bytes.subspan(offset).data(), sizeof(T));
  return value;
}

void check_magic(std::span<const u8> file) {
  require(std::memcmp(read_at<std::array<char, 4>>(file, 0).data(), elf::ElfMagic, 4) == 0,
          "the image is not an ELF file");
}

elf::Elf64_Ehdr read_header(std::span<const u8> file) {
  check_magic(file);
  const auto header = read_at<elf::Elf64_Ehdr>(file, 0);
  require(header.e_machine == elf::EM_AMDGPU, "the image is an ELF file, but not for an AMD GPU");
  return header;
}

/// The loaded segments, in which everything is addressed relative to the start.
struct Image {
  std::span<u8> bytes;
  std::map<std::string, Region> symbols;
};

void relocate(const ElfFile& file, const ElfFile::Elf_Shdr& section, const Image& image) {
  const u64 base = address_of(image.bytes.data());
  const auto* symbols = checked(file.getSection(section.sh_link));
  for (const auto& relocation : checked(file.relas(section))) {
    const u32 type = relocation.getType(false);
    u64 value = base + static_cast<u64>(static_cast<i64>(relocation.r_addend));
    if (type == elf::R_AMDGPU_ABS64) {
      const auto* symbol = checked(file.getSymbol(symbols, relocation.getSymbol(false)));
      const llvm::StringRef names = checked(file.getStringTableForSymtab(*symbols));
      const std::string name = checked(symbol->getName(names)).str();
      require(name.empty() || symbol->isDefined(), "the symbol " + name + " is undefined");
      value += symbol->st_value;
    } else {
      require(type == elf::R_AMDGPU_RELATIVE64, "unknown relocation type " + std::to_string(type));
    }
    require(Region{0, image.bytes.size()}.contains(relocation.r_offset, sizeof value),
            "damaged ELF file: a relocation lies outside the segments");
    std::memcpy(image.bytes.subspan(relocation.r_offset).data(), &value, sizeof value);
  }
}

void link(const ElfFile& file, Image& image) {
  for (const auto& section : checked(file.sections())) {
    if (section.sh_type == elf::SHT_RELA && (section.sh_flags & elf::SHF_ALLOC) != 0) {
      relocate(file, section, image);
    } else if (section.sh_type == elf::SHT_DYNSYM) {
      const llvm::StringRef names = checked(file.getStringTableForSymtab(section));
      for (const auto& symbol : checked(file.symbols(&section))) {
        const std::string name = checked(symbol.getName(names)).str();
        // Clang 15 leaves dynamic LDS undefined, with no relocation that needs it.
        if (!symbol.isDefined()) continue;
        image.symbols[name] = {symbol.st_value, symbol.st_size, RegionKind::module_data};
      }
    }
  }
}

/// Link-time optimization, as with `-fgpu-rdc`, writes one for each of its partitions.
std::vector<llvm::StringRef> metadata_notes(const ElfFile& file) {
  std::vector<llvm::StringRef> found;
  for (const auto& segment : checked(file.program_headers())) {
    if (segment.p_type != elf::PT_NOTE) continue;
    llvm::Error error = llvm::Error::success();
    for (const auto& note : file.notes(segment, error)) {
      if (note.getType() == elf::NT_AMDGPU_METADATA) found.push_back(note.getDescAsStringRef(4));
    }
    if (error) throw BadCodeObject("damaged ELF file: " + llvm::toString(std::move(error)));
  }
  require(!found.empty(), "the code object has no metadata note");
  return found;
}

/// LLVM's `Document` crashes on a key that is an array or a map.
void check_keys(llvm::StringRef note) {
  using llvm::msgpack::Type;
  struct Level {
    bool is_map;
    u64 remaining;
  };
  llvm::msgpack::Reader reader(note);
  for (std::vector<Level> levels = {{false, 1}}; !levels.empty();) {
    if (levels.back().remaining == 0) {
      levels.pop_back();
      continue;
    }
    const bool is_key = levels.back().remaining-- % 2 == 0 && levels.back().is_map;
    llvm::msgpack::Object object;
    require(checked(reader.read(object)), "damaged metadata: it is cut short");
    require(!is_key || object.Kind == Type::String, "damaged metadata: a key is not a string");
    if (object.Kind == Type::Map) levels.push_back({true, 2 * object.Length});
    if (object.Kind == Type::Array) levels.push_back({false, object.Length});
  }
}

Node* find_field(Node& node, const char* key, llvm::msgpack::Type type) {
  require(!node.isEmpty() && node.isMap(), "damaged metadata: a map was expected");
  const auto entry = node.getMap().find(key);
  if (entry == node.getMap().end()) return nullptr;
  require(!entry->second.isEmpty() && entry->second.getKind() == type,
          std::string("damaged metadata: ") + key + " has the wrong type");
  return &entry->second;
}

Node& field(Node& node, const char* key, llvm::msgpack::Type type) {
  Node* const found = find_field(node, key, type);
  if (found == nullptr) throw BadCodeObject(std::string("damaged metadata: no ") + key);
  return *found;
}

u32 number_field(Node& node, const char* key) {
  const u64 value = field(node, key, llvm::msgpack::Type::UInt).getUInt();
  require(value < (1U << 24), std::string("damaged metadata: ") + key + " is too large");
  return low_word(value);
}

std::string text_field(Node& node, const char* key) {
  return field(node, key, llvm::msgpack::Type::String).getString().str();
}

/// The field of a descriptor word that one of LLVM's masks selects.
unsigned bits(u32 word, i32 mask) {
  return (word & static_cast<u32>(mask)) >> std::countr_zero(static_cast<u32>(mask));
}

RegisterFile read_registers(const hsa::kernel_descriptor_t& descriptor, const Isa& isa) {
  const bool wave32 = isa.generation == Generation::gfx1250 ||
                      (isa.generation != Generation::gfx9 &&
                       bits(descriptor.kernel_code_properties,
                            hsa::KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32) != 0);
  unsigned granule = wave32 || isa.unified_register_file ? 8 : 4;
  if (isa.generation == Generation::gfx1250) granule = 16;
  const unsigned count =
      granule * (1 + bits(descriptor.compute_pgm_rsrc1,
                          hsa::COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT));
  RegisterFile file{.lanes = wave32 ? 32U : 64U, .vector_rows = count, .rows = count};
  if (isa.unified_register_file) {
    const unsigned offset =
        bits(descriptor.compute_pgm_rsrc3, hsa::COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET);
    file.vector_rows = std::min(count, 4 * (1 + offset));
  } else if (isa.has_accumulators) {
    file.rows = 2 * count;
  }
  return file;
}

EntryInputs read_inputs(const hsa::kernel_descriptor_t& descriptor, const Isa& isa) {
  using namespace llvm::amdhsa;
  const auto wants = [&](i32 mask) { return bits(descriptor.kernel_code_properties, mask) != 0; };
  const auto rsrc2 = [&](i32 mask) { return bits(descriptor.compute_pgm_rsrc2, mask); };
  return {
      .private_segment_buffer = wants(KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER),
      .dispatch_pointer = wants(KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR),
      .queue_pointer = wants(KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR),
      .kernarg_pointer = wants(KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR),
      .dispatch_id = wants(KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID),
      .flat_scratch_init = wants(KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT),
      .private_segment_size = wants(KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE),
      .preload_dwords = bits(descriptor.kernarg_preload, KERNARG_PRELOAD_SPEC_LENGTH),
      .preload_offset = bits(descriptor.kernarg_preload, KERNARG_PRELOAD_SPEC_OFFSET),
      .user_sgpr_count = isa.generation == Generation::gfx1250
                             ? rsrc2(COMPUTE_PGM_RSRC2_GFX125_USER_SGPR_COUNT)
                             : rsrc2(COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT),
      .workgroup_id = {rsrc2(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X) != 0,
                       rsrc2(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y) != 0,
                       rsrc2(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z) != 0},
      .workgroup_info = rsrc2(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO) != 0,
      .scratch_wave_offset =
          !isa.architected_scratch && rsrc2(COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT) != 0,
      .workitem_dimensions = std::min(3U, 1 + rsrc2(COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID)),
  };
}

Usage read_usage(Node& metadata, const hsa::kernel_descriptor_t& descriptor, const Isa& isa) {
  const auto count = [&](const char* key) {
    return find_field(metadata, key, llvm::msgpack::Type::UInt) ? number_field(metadata, key) : 0;
  };
  const bool is_rdna = isa.generation != Generation::gfx9 && isa.generation != Generation::gfx1250;
  return {
      .vector_registers = count(".vgpr_count"),
      .accumulator_registers = count(".agpr_count"),
      .scalar_registers = count(".sgpr_count"),
      .vector_spills = count(".vgpr_spill_count"),
      .scalar_spills = count(".sgpr_spill_count"),
      .spans_two_units = is_rdna && bits(descriptor.compute_pgm_rsrc1,
                                         hsa::COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE) != 0,
  };
}

u32 read_mode(u32 rsrc1, const Isa& isa) {
  const auto flag = [&](i32 field, u32 mode_bit) { return bits(rsrc1, field) != 0 ? mode_bit : 0; };
  const u32 mode = (rsrc1 >> hsa::COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32_SHIFT & 0xffU) |
                   flag(hsa::COMPUTE_PGM_RSRC1_GFX9_PLUS_FP16_OVFL, FloatMode::fp16_overflow);
  if (isa.generation >= Generation::gfx12) return mode;
  return mode | flag(hsa::COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP, FloatMode::dx10_clamp) |
         flag(hsa::COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE, FloatMode::ieee);
}

KernelInfo read_kernel(Node& metadata, const Image& image, const Isa& isa) {
  const std::string symbol = text_field(metadata, ".symbol");
  const auto found = image.symbols.find(symbol);
  require(found != image.symbols.end(), "the kernel descriptor " + symbol + " is missing");
  const auto descriptor = read_at<hsa::kernel_descriptor_t>(image.bytes, found->second.begin);
  KernelInfo kernel{
      .name = text_field(metadata, ".name"),
      .entry = address_of(image.bytes.data()) + found->second.begin +
               static_cast<u64>(descriptor.kernel_code_entry_byte_offset),
      .registers = read_registers(descriptor, isa),
      .inputs = read_inputs(descriptor, isa),
      .float_mode = read_mode(descriptor.compute_pgm_rsrc1, isa),
      .lds_bytes = descriptor.group_segment_fixed_size,
      .scratch_bytes = descriptor.private_segment_fixed_size,
      .dynamic_stack = bits(descriptor.kernel_code_properties,
                            hsa::KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK) != 0,
      .kernarg_bytes = number_field(metadata, ".kernarg_segment_size"),
      .arguments = {},
      .max_workgroup_size = number_field(metadata, ".max_flat_workgroup_size"),
      .usage = read_usage(metadata, descriptor, isa),
  };
  if (Node* const arguments = find_field(metadata, ".args", llvm::msgpack::Type::Array)) {
    for (Node& entry : arguments->getArray()) {
      const KernelArgument argument{text_field(entry, ".value_kind"),
                                    number_field(entry, ".offset"), number_field(entry, ".size")};
      require(argument.offset + argument.size <= kernel.kernarg_bytes,
              "damaged metadata: an argument of " + kernel.name + " lies outside its segment");
      kernel.arguments.push_back(argument);
    }
  }
  const EntryInputs& inputs = kernel.inputs;
  require(inputs.preload_dwords <= 32 && u64{4} * (inputs.preload_offset + inputs.preload_dwords) <=
                                             round_up(kernel.kernarg_bytes, 4),
          "the descriptor of " + kernel.name + " preloads more arguments than there are");
  return kernel;
}

Feature feature_setting(u32 flags, u32 mask, u32 on, u32 off) {
  if ((flags & mask) == on) return Feature::on;
  if ((flags & mask) == off) return Feature::off;
  return Feature::any;
}

}  // namespace

std::span<const u8> elf_extent(const void* image) {
  const auto first = [&](u64 size) { return first_bytes(image, size, "ELF file"); };
  check_magic(first(4));
  const auto header = read_header(first(sizeof(elf::Elf64_Ehdr)));
  std::span<const u8> bytes =
      first(std::min(header.e_shoff, largest_image) + (header.e_shnum * sizeof(elf::Elf64_Shdr)));
  for (unsigned index = 0; index < header.e_shnum; ++index) {
    const auto section =
        read_at<elf::Elf64_Shdr>(bytes, header.e_shoff + (index * sizeof(elf::Elf64_Shdr)));
    if (section.sh_type != elf::SHT_NOBITS && section.sh_offset + section.sh_size > bytes.size()) {
      bytes = first(section.sh_offset + section.sh_size);
    }
  }
  return bytes;
}

CodeObjectTarget read_target(std::span<const u8> file) {
  const auto header = read_header(file);
  const int version = header.e_ident[elf::EI_ABIVERSION] + 2;
  require(header.e_ident[elf::EI_OSABI] == elf::ELFOSABI_AMDGPU_HSA && header.e_type == elf::ET_DYN,
          "the image is not a linked AMDHSA code object");
  require(version >= 4 && version <= 6,
          "the code object has version " + std::to_string(version) + ", not 4, 5 or 6");
  const u32 machine = header.e_flags & elf::EF_AMDGPU_MACH;
  const auto* const processor = std::ranges::find_if(processors, [&](const Processor& entry) {
    return entry.vendor == Vendor::amd && entry.elf_machine == machine;
  });
  require(processor != processors.end(),
          "the code object is for an unknown processor, number " + std::to_string(machine));
  const TargetId id{
      .processor = processor,
      .sramecc = feature_setting(header.e_flags, elf::EF_AMDGPU_FEATURE_SRAMECC_V4,
                                 elf::EF_AMDGPU_FEATURE_SRAMECC_ON_V4,
                                 elf::EF_AMDGPU_FEATURE_SRAMECC_OFF_V4),
      .xnack =
          feature_setting(header.e_flags, elf::EF_AMDGPU_FEATURE_XNACK_V4,
                          elf::EF_AMDGPU_FEATURE_XNACK_ON_V4, elf::EF_AMDGPU_FEATURE_XNACK_OFF_V4),
  };
  return {id, version};
}

CodeObject::CodeObject(std::span<const u8> file, AddressSpace& space) : debug_info_(file) {
  const Isa isa = isa_of(*read_target(file).id.processor);
  const ElfFile parsed =
      checked(ElfFile::create({reinterpret_cast<const char*>(file.data()), file.size()}));
  std::vector<ElfFile::Elf_Phdr> loads;
  u64 size = 0;
  for (const auto& segment : checked(parsed.program_headers())) {
    if (segment.p_type != elf::PT_LOAD || segment.p_memsz == 0) continue;
    require(segment.p_filesz <= segment.p_memsz && segment.p_vaddr >= size &&
                Region{0, file.size()}.contains(segment.p_offset, segment.p_filesz) &&
                Region{0, largest_image}.contains(segment.p_vaddr, segment.p_memsz),
            "damaged ELF file: a segment is out of place");
    loads.push_back(segment);
    size = segment.p_vaddr + segment.p_memsz;
  }
  require(size != 0, "damaged ELF file: it has no segments");
  pages_ = std::make_unique<Pages>(size);
  // Variables start at zero, and large ones cost only the pages touched.
  if (mmap(host_pointer(base()), size, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) == MAP_FAILED) {
    throw std::bad_alloc();
  }
  Image image{{host_pointer<u8>(base()), size}, {}};
  for (const auto& segment : loads) {
    const std::span<u8> loaded = image.bytes.subspan(segment.p_vaddr, segment.p_memsz);
    std::ranges::copy(file.subspan(segment.p_offset, segment.p_filesz), loaded.begin());
    const bool writable = (segment.p_flags & elf::PF_W) != 0;
    const Region region{base() + segment.p_vaddr, segment.p_memsz,
                        writable ? RegionKind::module_data : RegionKind::constant};
    segments_.emplace_back(space, region);
    if ((segment.p_flags & elf::PF_X) != 0) code_.push_back(region);
  }
  link(parsed, image);
  for (const auto& [name, symbol] : image.symbols) {
    const Region variable{base() + symbol.begin, symbol.size, symbol.kind};
    const auto holds_it = [&](const AddressSpace::Grant& segment) {
      return segment.region().contains(variable.begin, variable.size);
    };
    if (code_at(variable.begin).empty() && variable.size != 0 &&
        std::ranges::any_of(segments_, holds_it)) {
      variables_[name] = variable;
    }
  }

  for (const llvm::StringRef note : metadata_notes(parsed)) {
    check_keys(note);
    llvm::msgpack::Document metadata;
    require(metadata.readFromBlob(note, false), "damaged metadata: not MessagePack");
    for (Node& kernel :
         field(metadata.getRoot(), "amdhsa.kernels", llvm::msgpack::Type::Array).getArray()) {
      kernels_.push_back(read_kernel(kernel, image, isa));
    }
  }
}

std::optional<Region> CodeObject::variable(const std::string& name) const {
  const auto found = variables_.find(name);
  if (found == variables_.end()) return std::nullopt;
  return found->second;
}

void CodeObject::place_managed(const std::string& name, u64 address) const {
  const std::optional<Region> pointer = variable(name);
  if (pointer && pointer->size == sizeof address) {
    std::memcpy(host_pointer(pointer->begin), &address, sizeof address);
  }
}

void CodeObject::place_own_managed() const {
  for (const auto& [name, storage] : variables_) {
    if (name.ends_with(managed_suffix)) {
      place_managed(name.substr(0, name.size() - managed_suffix.size()), storage.begin);
    }
  }
}

std::span<const u8> CodeObject::code_at(u64 address) const {
  for (const Region& segment : code_) {
    if (segment.contains(address, 1)) {
      return {host_pointer<const u8>(address), segment.begin + segment.size - address};
    }
  }
  return {};
}

}  // namespace andesite::detail::sim
