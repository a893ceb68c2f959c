// Kernels that the shipped pack lacks: those of generated packs, and those compiled on request.
// Any thread may call these functions. See docs/compiling.md.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "andesite/runtime/pack.hpp"

namespace andesite::detail::jit {

// The pack, with the kernels of the device's packs in $ANDESITE_PACK_PATH after its own. Throws
// Error(no_pack), Error(damaged_pack) or Error(incompatible_pack) for a bad one among those.
[[nodiscard]] runtime::Pack with_generated_packs(runtime::Pack shipped, std::string_view device);

enum class Compiling : std::uint8_t { allowed, forbidden };

struct Kernel {
  runtime::KernelRecord record;  // under its canonical name
  std::string image;             // for a runtime::Module
};

// A kernel of any operation, built as those of `pack` were: from the cache, or else compiled, which
// takes seconds. Throws Error(invalid_argument) for a bad name or setting. Throws
// Error(unsupported) for a spec that breaks a rule or spills, and for one that is not in the cache
// where compiling is forbidden, has no compiler, or fails.
[[nodiscard]] Kernel kernel_for(std::string_view name, const runtime::Manifest& pack,
                                Compiling compiling);

// What kernel_for() would throw, as far as that is known without compiling.
[[nodiscard]] std::optional<std::string> why_unavailable(std::string_view name,
                                                         const runtime::Manifest& pack,
                                                         Compiling compiling);

}  // namespace andesite::detail::jit
