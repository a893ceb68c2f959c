// An AMDGPU code object, loaded into a device's address space.
#pragma once

#include <list>
#include <memory>
#include <vector>

#include "andesite/targets/target_id.hpp"
#include "core/address_space.hpp"
#include "loader/debug_info.hpp"
#include "loader/kernel_info.hpp"

namespace andesite::detail::sim {

/// What the ELF header says that a code object is for.
struct CodeObjectTarget {
  TargetId id;
  int version = 0;
};

/// The bytes of the ELF file that starts at `image`. Like HIP, this trusts the file's headers for
/// its size; unlike HIP, it throws `BadCodeObject` where they lead to unreadable memory.
std::span<const u8> elf_extent(const void* image);

CodeObjectTarget read_target(std::span<const u8> file);

inline constexpr std::string_view managed_suffix = ".managed";

class CodeObject {
 public:
  /// Throws `BadCodeObject`.
  CodeObject(std::span<const u8> file, AddressSpace& space);

  [[nodiscard]] const std::vector<KernelInfo>& kernels() const { return kernels_; }
  [[nodiscard]] const DebugInfo& debug_info() const { return debug_info_; }
  [[nodiscard]] u64 base() const { return pages_->address(); }
  /// The executable bytes from `address` on; empty if it is not in a code segment.
  [[nodiscard]] std::span<const u8> code_at(u64 address) const;
  /// Where an exported variable lies.
  [[nodiscard]] std::optional<Region> variable(const std::string& name) const;
  /// A `__managed__` variable is a pointer, which this sets if the code object has it.
  void place_managed(const std::string& name, u64 address) const;
  /// Points each of them at the variable `NAME.managed`, which has its first value.
  void place_own_managed() const;

 private:
  std::unique_ptr<Pages> pages_;
  std::list<AddressSpace::Grant> segments_;
  std::vector<Region> code_;
  std::vector<KernelInfo> kernels_;
  std::map<std::string, Region> variables_;
  DebugInfo debug_info_;
};

}  // namespace andesite::detail::sim
