// Global memory, through a pointer whose origin the compiler cannot see.
#pragma once

#include <cstddef>

#include "andesite/device/entry.hpp"

namespace andesite::detail::device::hopper {

// Without this, an access through a pointer that came from shared memory is a generic one, which
// is slower and might overlap shared memory.
ANDESITE_DEVICE void assume_global(const std::byte* address) {
  __builtin_assume(__isGlobal(address));
}

}  // namespace andesite::detail::device::hopper
