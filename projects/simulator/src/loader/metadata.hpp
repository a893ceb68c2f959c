// Reads a code object's kernels from its metadata and their descriptors.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/address_space.hpp"
#include "loader/kernel_info.hpp"

namespace andesite::detail::sim {

/// The loaded segments, in which everything is addressed relative to the start.
struct LoadedImage {
  std::span<u8> bytes;
  std::map<std::string, Region> symbols;
};

/// The kernels that one metadata note lists. Throws `BadCodeObject`.
std::vector<KernelInfo> read_kernels(std::string_view note, const LoadedImage& image,
                                     const Isa& isa);

}  // namespace andesite::detail::sim
