// A view of a 64-bit little-endian ELF file, in which every access is checked against its length.
#pragma once

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "andesite/targets/error.hpp"

namespace andesite::detail::runtime {

inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw Error(ErrorKind::invalid_argument, "it is cut short or malformed");
  }
  return bytes.substr(offset, size);
}

template <class Value>
Value value_at(std::string_view bytes, std::uint64_t offset) {
  Value value;
  std::memcpy(&value, slice(bytes, offset, sizeof(value)).begin(), sizeof(value));
  return value;
}

class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes) : bytes_(bytes) {
    if (!bytes.starts_with(ELFMAG "\2\1")) {
      throw Error(ErrorKind::invalid_argument, "it is not a 64-bit little-endian ELF file");
    }
    header_ = value_at<Elf64_Ehdr>(bytes, 0);
    sections_ = table<Elf64_Shdr>(
        slice(bytes, header_.e_shoff, std::uint64_t{header_.e_shnum} * sizeof(Elf64_Shdr)));
  }

  [[nodiscard]] const Elf64_Ehdr& header() const { return header_; }

  // Null if there is none.
  [[nodiscard]] const Elf64_Shdr* find_section(std::string_view name) const {
    for (const Elf64_Shdr& section : sections_) {
      if (string_at(header_.e_shstrndx, section.sh_name) == name) return &section;
    }
    return nullptr;
  }

  // Empty if there is no such section.
  [[nodiscard]] std::string_view contents(std::string_view name) const {
    const Elf64_Shdr* section = find_section(name);
    return section ? slice(bytes_, section->sh_offset, section->sh_size) : std::string_view();
  }

  [[nodiscard]] std::vector<Elf64_Sym> symbols() const {
    return table<Elf64_Sym>(contents(".symtab"));
  }

  [[nodiscard]] std::string_view name_of(const Elf64_Sym& symbol) const {
    return string_at(find_section(".symtab")->sh_link, symbol.st_name);
  }

 private:
  template <class Entry>
  static std::vector<Entry> table(std::string_view bytes) {
    std::vector<Entry> entries;
    for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(Entry)) {
      entries.push_back(value_at<Entry>(bytes, offset));
    }
    return entries;
  }

  [[nodiscard]] std::string_view string_at(std::uint64_t section, std::uint64_t offset) const {
    const auto strings =
        value_at<Elf64_Shdr>(bytes_, header_.e_shoff + section * sizeof(Elf64_Shdr));
    const std::string_view all = slice(bytes_, strings.sh_offset, strings.sh_size);
    return slice(all, offset, all.find('\0', offset) - offset);
  }

  std::string_view bytes_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace andesite::detail::runtime
