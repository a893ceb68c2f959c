#include "loader/code_object.hpp"

#include <llvm/Object/ELF.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <iterator>

#include "core/errors.hpp"
#include "loader/caller_memory.hpp"
#include "loader/metadata.hpp"
#include "loader/reading.hpp"

namespace andesite::detail::sim {
namespace {

namespace elf = llvm::ELF;
using ElfFile = llvm::object::ELF64LEFile;
using reading::checked;
using reading::read_at;
using reading::require;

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

void relocate(const ElfFile& file, const ElfFile::Elf_Shdr& section, const LoadedImage& image) {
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

void link(const ElfFile& file, LoadedImage& image) {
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
  LoadedImage image{{host_pointer<u8>(base()), size}, {}};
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
    std::ranges::move(read_kernels(note, image, isa), std::back_inserter(kernels_));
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
